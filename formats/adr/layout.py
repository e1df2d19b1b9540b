"""The parts of a record, whatever its dialect: title heading, sections and labelled entries.

A status may stand in front matter, a field line, a table or under a heading. Each becomes an
`Entry` with the role `status`, so that what reads a status knows nothing of where it stood.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from ..markup.outline import ATTRIBUTE, HEADING, ITEM, PARAGRAPH, ROW, RULE, Block, joined
from .vocabulary import LINK_LABELS, Vocabulary

FRONT_MATTER, FIELD, SECTION = "front matter", "field", "section"

DATE_ROLES = ("decided", "date", "created", "updated")
_VALUE_ROLES = frozenset(
    {"title", "status", "ended", "deciders", "authors", "tags", *DATE_ROLES, *LINK_LABELS}
)
CORE_ROLES = frozenset({"context", "decision", "consequences", "options", "comparison"})
_PROSE_ROLES = ("decision", "proposal", "chosen", "rationale")
_MOST_HEADER_LINES = 120
_LONGEST_IMPLIED_HEADING = 61
_LONGEST_FIELD_LINE = 2000
_LABEL = re.compile(r"([^:：\t`]{1,50}?)(?:[:：]+[ ]*\t?|\t| [-–—] )")
_NEXT_FIELD = re.compile(r"[|·•.,;—–/] (?=([^:：|·•.,;—–/]{1,30})[:：])")
_HEADING_TAIL = re.compile(r"[:：(（/]| [-–—&] ")


class Entry(NamedTuple):
    """A label and what stands under it."""

    values: Sequence[Block]
    line: int
    place: str


class Section(NamedTuple):
    role: str | None
    heading: Block
    parent: "Section | None"
    blocks: list[Block]
    """Up to the next heading of any rank."""
    children: list["Section"]

    def all_blocks(self) -> Iterator[Block]:
        pending: list[Section] = [self]
        while pending:
            section = pending.pop()
            if section is not self:
                yield section.heading
            yield from section.blocks
            pending += reversed(section.children)

    @property
    def weighs_options(self) -> bool:
        return self.role in ("options", "comparison") or self.in_an_option

    @property
    def in_an_option(self) -> bool:
        section = self.parent
        while section and section.role not in ("options", "comparison"):
            section = section.parent
        return section is not None


def field_in(line: Block, vocabulary: Vocabulary) -> tuple[str, Block] | None:
    """Returns the role and value of a line such as `Status: x`."""
    text = line.text
    if (label := _LABEL.match(text)) and (role := vocabulary.role(label[1])):
        return role, line.part(label.end())
    if line.bold and line.bold[0].start == 0:
        role = vocabulary.role(text[: line.bold[0].end])
        return (role, line.part(line.bold[0].end)) if role else None
    role = vocabulary.role(text)
    return (role, line.part(len(text))) if role in _VALUE_ROLES else None


class Layout:
    def __init__(self, blocks: list[Block], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        has_sections = sum(block.kind == HEADING for block in blocks) > 1
        self.blocks = blocks if has_sections else list(self._with_implied_headings(blocks))
        self.title: Block | None = None
        self.preamble: list[Block] = []
        """What stands before the first section."""
        self.sections: list[Section] = []
        self.by_role: dict[str, list[Section]] = {}
        self.entries: dict[str, list[Entry]] = {}
        self._divide()
        self._collect_entries()

    def add(self, role: str, entry: Entry) -> None:
        self.entries.setdefault(role, []).append(entry)

    def values(self, role: str) -> Iterator[Block]:
        return (value for entry in self.entries.get(role, ()) for value in entry.values)

    def section(self, *roles: str) -> Section | None:
        """Returns the highest-ranking section of the first of these roles that the record has."""
        for role in roles:
            found = [s for s in self.by_role.get(role, ()) if not s.in_an_option]
            if found:
                return min(found, key=lambda section: section.heading.level)
        return None

    def field(self, line: Block) -> tuple[str, Block] | None:
        return field_in(line, self.vocabulary)

    def _heading_role(self, text: str) -> str | None:
        role = self.vocabulary.role(text)
        if role is None and (tail := _HEADING_TAIL.search(text)):
            return self.vocabulary.role(text[: tail.start()])
        return role

    def _with_implied_headings(self, blocks: list[Block]) -> Iterator[Block]:
        """Turns bold lines into headings.

        In a record without section headings, a line such as **Decision** serves as one.
        """
        for block in blocks:
            first = block.text[:_LONGEST_IMPLIED_HEADING].partition("\n")[0]
            role = self.vocabulary.role(first) if block.kind == PARAGRAPH else None
            if role in CORE_ROLES or role in ("rationale", "links"):
                yield block.part(0, len(first))._replace(kind=HEADING, level=2)
                if (rest := block.part(len(first), line=block.line + 1)).text:
                    yield rest
            else:
                yield block

    def _divide(self) -> None:
        current, parent = self.preamble, None
        for block in self.blocks:
            if block.kind != HEADING:
                current.append(block)
            elif not self.title and not self.sections and self._is_title(block):
                self.title = block
            else:
                while parent and parent.heading.level >= block.level:
                    parent = parent.parent
                section = Section(self._heading_role(block.text), block, parent, [], [])
                self.sections.append(section)
                if section.role:
                    self.by_role.setdefault(section.role, []).append(section)
                if parent:
                    parent.children.append(section)
                current, parent = section.blocks, section

    def _is_title(self, heading: Block) -> bool:
        role = self._heading_role(heading.text)
        if role is None or role == "number":
            return True
        if role == "title":
            # It is a label if the title stands under it, else a template's stand-in.
            below = self.blocks[self.blocks.index(heading) + 1 :][:1]
            return all(block.kind != PARAGRAPH or self.field(block) for block in below)
        # A record may be called "Tags" or "Decision: ...", if no other heading has that rank.
        peers = sum(block.kind == HEADING and block.level == 1 for block in self.blocks)
        worded = role not in _VALUE_ROLES and self.vocabulary.role(heading.text) is None
        return heading.level == 1 and (peers == 1 or worded)

    def _collect_entries(self) -> None:
        self._read_fields(self.preamble)
        for position, section in enumerate(self.sections):
            role, heading = section.role, section.heading
            if section.in_an_option:
                continue
            if role in _VALUE_ROLES and self._speaks_for_the_record(section, position):
                field = self.field(heading)
                values = [field[1]] if field and field[1].text else []
                values += section.blocks or [child.heading for child in section.children[:1]]
                self.add(role, Entry(values, heading.line, SECTION))
                self._read_fields(section.blocks)
            elif role == "metadata" or (position == 0 and role in (None, "summary")):
                self._read_fields(section.blocks)
        if "status" not in self.entries:
            self._read_late_fields()

    def _speaks_for_the_record(self, section: Section, position: int) -> bool:
        """Whether an entry is about the record itself.

        A late or nested "Status" is more often about the record's subject than about it.
        """
        if position < 3:
            return True
        if section.role == "depends_on":
            return False
        nested = section.parent and section.parent.role not in ("metadata", "decision", "summary")
        outermost = not section.parent or section.parent is self.sections[0]
        return section.role not in self.entries and (outermost or not nested)

    def _read_late_fields(self) -> None:
        """Fields under the decision, or at the foot of the page below a rule."""
        if decision := self.section("decision"):
            self._read_fields(decision.blocks, ("status", "decided", "date", "deciders"))
        foot = self.blocks[-8:]
        rules = [index for index, block in enumerate(foot) if block.kind == RULE]
        if rules and self.sections and all(b.kind != HEADING for b in foot[rules[-1] :]):
            self._read_fields(foot[rules[-1] :])

    def _read_fields(self, blocks: Sequence[Block], only: Sequence[str] = ()) -> None:
        every_line = (line for block in blocks for line in block.lines())
        lines = list(islice(every_line, _MOST_HEADER_LINES))
        starts = {block.line for block in blocks[:_MOST_HEADER_LINES]}
        for index, line in enumerate(lines):
            if line.kind == ROW and self._read_columns(lines, index):
                continue
            for piece in self._split_fields(line):
                if (field := self.field(piece)) and (not only or field[0] in only):
                    role, value = field
                    if value.text and role in _PROSE_ROLES:
                        value = self._with_wrapped_lines(value, lines, index, starts)
                    values = [value] if value.text else self._values_below(lines, index)
                    place = ATTRIBUTE if line.kind == ATTRIBUTE else FIELD
                    self.add(role, Entry(values, line.line, place))

    def _with_wrapped_lines(
        self, value: Block, lines: list[Block], index: int, starts: set[int]
    ) -> Block:
        """Adds the rest of a value's paragraph. `starts` are the lines on which blocks start."""
        rest = takewhile(lambda b: b.line not in starts and not self.field(b), lines[index + 1 :])
        return joined([value, *rest], "\n")

    def _split_fields(self, line: Block) -> list[Block]:
        """Splits `Status: x | Date: y` into two lines."""
        text = line.text
        if text.count(":") + text.count("：") < 2 or len(text) > _LONGEST_FIELD_LINE:
            return [line]
        role = self.vocabulary.role
        cuts = {(m.start(), m.end()) for m in _NEXT_FIELD.finditer(text) if role(m[1])}
        ends = {end for _, end in cuts}
        for start, end, _ in line.bold:
            labelled = ":" in text[end - 1 : end + 1] and role(text[start:end])
            if start and start not in ends and labelled:
                cuts.add((start, start))
        pieces, position = [], 0
        for start, end in sorted(cuts):
            pieces.append(line.part(position, start))
            position = end
        return [*pieces, line.part(position)]

    def _read_columns(self, lines: list[Block], index: int) -> bool:
        """Reads a table whose header row holds the labels and whose only other row the values."""
        if index and lines[index - 1].kind == ROW and lines[index].line - lines[index - 1].line < 3:
            return False
        roles = [self.vocabulary.role(text) for text in lines[index].text.split("\t")[:20]]
        if sum(role is not None for role in roles) < 2:
            return False
        rows = [line for line in lines[index + 1 : index + 3] if line.kind == ROW]
        if len(rows) == 1:
            for role, cell in zip(roles, rows[0].cells(), strict=False):
                if role:
                    self.add(role, Entry([cell], cell.line, FIELD))
        return True

    def _values_below(self, lines: list[Block], index: int) -> list[Block]:
        """Returns what a label that stands alone introduces: a list, or the next line."""
        label, below = lines[index], lines[index + 1 :]
        depth = label.level if label.kind == ITEM else 0
        items = []
        for line in below:
            if line.kind != ITEM or line.level <= depth:
                break
            items.append(line)
        if items or not below or label.kind == ROW:
            return items
        following = below[0]
        if following.text.startswith(":"):
            return [following.part(1)]
        apart = label.kind in (ITEM, ATTRIBUTE) or _LABEL.match(following.text)
        return [] if apart or self.field(following) else [following]
