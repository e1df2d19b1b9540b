"""Splits a file of many decisions into its entries: sections, rows of a table, or list items.

How much an entry must show depends on how plainly the file says that it holds decisions.
"""

import posixpath
import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from ...markup.outline import ATTRIBUTE, HEADING, ITEM, PARAGRAPH, ROW, Block, joined
from ..fields.references import link_target
from ..fields.titles import Title
from ..layout import DATE_ROLES, Layout, field_in
from ..names import FileName, file_name, stem_of
from ..phrases import words_of
from ..vocabulary import Vocabulary
from .log_labels import Label, entry_code, entry_names, first_sentence, is_sample, read_label
from .parsed import NO_HEADER, ParsedRecord, from_layout

_LEFTOVER_LINE = re.compile(r"\s*(?:([-=*_~^#'])\1{2,}|<a [^>]*></a>|\[\[.*\]\]|\.\. _.*:)?\s*")
_FOLDER_PAGES = ("readme", "index", "_index", "log")


class Sign(IntEnum):
    """How plainly a name or heading says that decisions follow."""

    NONE = 0
    LOOSE = 1
    """As "Key project decisions" does, and "How we make decisions" too."""
    PLAIN = 2
    """As `DECISIONS.md` and "9. Architecture Decisions" do."""


class _Entry(NamedTuple):
    label: Label
    line: int
    blocks: list[Block]
    """All but its heading."""
    end: int | None
    """The line on which the next thing starts."""
    row: Block | None = None


def sign_of(text: str, vocabulary: Vocabulary) -> Sign:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:100])
    words = [word for word in words_of(spaced) if word.isalpha() and word != "md"]
    names = vocabulary.folder_names | {f"{name}s" for name in vocabulary.record_names}
    if " ".join(words) in names:
        return Sign.PLAIN
    spans = (words[start:end] for start in range(6) for end in range(start + 1, start + 7))
    is_named = len(words) <= 12 and any(" ".join(span) in names - {"adr", "madr"} for span in spans)
    return Sign.LOOSE if is_named else Sign.NONE


def sign_of_path(path: str, vocabulary: Vocabulary) -> Sign:
    folder, name = posixpath.split(path)
    if stem_of(name).lower() in _FOLDER_PAGES:
        # The page of a folder of records is more often a guide to writing them.
        return min(sign_of(posixpath.basename(folder), vocabulary), Sign.LOOSE)
    return sign_of(stem_of(name), vocabulary)


def log_entries(file: ParsedRecord) -> list[ParsedRecord] | None:
    """Returns a log's entries. None if the file is no log; empty if it only lists other files."""
    vocabulary, blocks = file.layout.vocabulary, file.outline.blocks
    if (file.name.marked and file.name.number) or file.name.date or file.series:
        return None
    sign = sign_of_path(file.path, vocabulary)
    if file.layout.title and not _has_a_record_title(file):
        sign = max(sign, min(sign_of(file.layout.title.text, vocabulary), Sign.LOOSE))
    rows = list(_rows(blocks, sign, vocabulary)) if sign else []
    entries = _with_summary(_Sections(blocks, vocabulary).entries(sign), rows, vocabulary) or rows
    if not entries and sign == Sign.PLAIN:
        entries = list(_items(blocks, vocabulary))
    entries = [entry for entry in entries if not is_sample(entry.label, vocabulary)]
    if not entries or _is_one_record(file, entries, sign):
        return None
    if 2 * sum(map(_points_elsewhere, entries)) >= len(entries):
        return []
    lines = ["", *(file.front + file.body).split("\n")]
    names = entry_names(file.name.stem, [entry.label for entry in entries])
    return [_parse(file, lines, entry, name) for entry, name in zip(entries, names, strict=True)]


def _is_one_record(file: ParsedRecord, entries: list[_Entry], sign: Sign) -> bool:
    """Whether a file is one record rather than a log.

    A record may have sections or a table that look like entries, but it has its own status.
    """
    if len(entries) == 1 and sign != Sign.PLAIN:
        return True
    if all("adr" in entry.label.prefix.lower() for entry in entries):
        return _has_a_record_title(file) and file.titles[0].line < entries[0].line
    has_own_status = file.has_status and file.status.line < entries[0].line
    is_plainly_a_log = sign == Sign.PLAIN and not file.parts - {"decision"}
    return (has_own_status or _has_a_record_title(file)) and not is_plainly_a_log


def _has_a_record_title(file: ParsedRecord) -> bool:
    return any(title.marked and title.number is not None for title in file.titles[:1])


def _points_elsewhere(entry: _Entry) -> bool:
    """Whether it is a line of an index: it links to the file of the record that it names."""
    targets = (link_target(link.target) for block in entry.blocks for link in block.links)
    names = [file_name(target[1]) for target in targets if target]
    if entry.label.digits:
        return any(name.number == int(entry.label.digits) for name in names)
    return bool(entry.row) and any(name.identified for name in names)


# Sections


class _Sections:
    """Finds the headings that start an entry, at whatever depth they stand."""

    def __init__(self, blocks: list[Block], vocabulary: Vocabulary) -> None:
        self._blocks = blocks
        self._vocabulary = vocabulary

    def entries(self, sign: Sign) -> list[_Entry]:
        spans = self._children(0, len(self._blocks))
        if len(spans) == 1:  # the file's own title
            spans = self._children(spans[0][0] + 1, spans[0][1])
        found = list(self._search(spans, sign, False, None))
        if 2 * sum(entry.label.is_coded for entry in found) > len(found):
            # The rest are remarks on the log, unless they have a status.
            found = [
                e
                for e in found
                if e.label.is_coded or "status" in _own_roles(e.blocks, self._vocabulary)
            ]
        return found

    def _children(self, start: int, end: int) -> list[tuple[int, int]]:
        """Returns the outermost sections among some blocks, each from its heading to its end."""
        starts, level = [], None
        for index in range(start, end):
            block = self._blocks[index]
            if block.kind == HEADING and (level is None or block.level <= level):
                starts.append(index)
                level = block.level
        return list(zip(starts, [*starts[1:], end], strict=False))

    def _search(
        self, spans: list[tuple[int, int]], sign: Sign, announced: bool, date: str | None
    ) -> Iterator[_Entry]:
        """Searches sections for the entries of a log.

        `announced` says that a heading above names decisions; `date` is that heading's.
        """
        for start, end in spans:
            heading, blocks = self._blocks[start], self._blocks[start + 1 : end]
            role = self._vocabulary.role(heading.text)
            if role not in (None, "decision", "summary", "history"):
                continue
            label = read_label(heading, self._vocabulary)
            label = label._replace(date=label.date or date)
            names_decisions = sign_of(heading.text, self._vocabulary) == Sign.PLAIN
            inner = []
            if not label.is_coded:
                children = self._children(start + 1, end)
                inner = list(self._search(children, sign, announced or names_decisions, label.date))
            is_entry = not (role or names_decisions) and self._is_entry(
                label, blocks, sign, announced
            )
            is_own = is_entry and bool(
                _own_roles(blocks, self._vocabulary) & {"status", "decision"}
            )
            if inner and not is_own:
                yield from inner
            elif is_entry:
                following = self._blocks[end].line if end < len(self._blocks) else None
                links = [heading._replace(kind=PARAGRAPH, text="")] if heading.links else []
                yield _Entry(label, heading.line, [*links, *blocks], following)

    def _is_entry(self, label: Label, blocks: list[Block], sign: Sign, announced: bool) -> bool:
        is_adr = "adr" in label.prefix.lower()
        if not (sign or announced or is_adr):
            return False
        roles = _own_roles(blocks, self._vocabulary) | ({"status"} if label.status else set())
        has_decision = bool(roles & {"decision", "chosen"})
        if not sign:
            return "status" in roles and (has_decision or is_adr)
        if has_decision or roles & {"status", "rationale"}:
            return True
        is_labelled = label.is_coded or label.date or (label.digits and sign == Sign.PLAIN)
        return bool(is_labelled and blocks)


def _own_roles(blocks: list[Block], vocabulary: Vocabulary) -> set[str | None]:
    """Returns the roles of a section's own fields and of the headings right under it."""
    first = next((i for i, block in enumerate(blocks) if block.kind == HEADING), len(blocks))
    lines = (line for block in blocks[: min(first, 30)] for line in block.lines())
    roles: set[str | None] = {field[0] for line in lines if (field := field_in(line, vocabulary))}
    headings = (b for b in blocks if b.kind == HEADING and b.level <= blocks[first].level)
    return roles | {vocabulary.role(heading.text) for heading in headings}


# Tables and lists


def _rows(blocks: list[Block], sign: Sign, vocabulary: Vocabulary) -> Iterator[_Entry]:
    """Yields the rows of each table that has a column of decisions."""
    for is_table, grouped in groupby(blocks, lambda block: block.kind == ROW):
        header, *rows = grouped
        if not is_table:
            continue
        labels = list(header.cells())
        roles = [vocabulary.role(label.text) for label in labels]
        subject = next((roles.index(role) for role in ("title", "decision") if role in roles), None)
        is_dated = any(role in ("status", *DATE_ROLES) for role in roles)
        if subject is not None and (is_dated or sign == Sign.PLAIN):
            for row in rows:
                yield _row(row, labels, roles, subject, vocabulary)


def _row(
    row: Block, labels: list[Block], roles: list[str | None], subject: int, vocabulary: Vocabulary
) -> _Entry:
    cells = [*row.cells(), *[row.part(0, 0)] * len(labels)][: len(labels)]
    label = Label(first_sentence(cells[subject].text))
    fields = []
    for column, (name, role, cell) in enumerate(zip(labels, roles, cells, strict=True)):
        code = entry_code(cell.text, vocabulary) if column <= subject and not label.digits else None
        if code and role not in DATE_ROLES and (column == subject or code.end() == len(cell.text)):
            label = label._replace(prefix=code["prefix"], digits=code["digits"])
            if column == subject:
                label = label._replace(title=first_sentence(cell.text[code.end() :]))
            cell = cell._replace(text="") if column < subject else cell
        elif role is None and column == subject - 1 and roles[subject] == "decision" and cell.text:
            # As in "Database | PostgreSQL", where the decision alone would be a poor title.
            label = label._replace(title=f"{first_sentence(cell.text)}: {label.title}")
        if cell.text and role != "title":
            fields.append(_field(name.text, cell))
        elif cell.links:
            fields.append(cell._replace(kind=PARAGRAPH, text=""))
    return _Entry(label, row.line, fields, row.line + 1, row)


def _field(label: str, value: Block) -> Block:
    return joined([Block(ATTRIBUTE, f"{label}:", value.line), value], " ")


def _with_summary(
    entries: list[_Entry], rows: list[_Entry], vocabulary: Vocabulary
) -> list[_Entry]:
    """Adds to each entry its row of a summary table.

    A table above the sections may be the only place that gives their status or date.
    """
    summaries = {int(row.label.digits): row.blocks for row in rows if row.label.digits}
    completed = []
    for entry in entries:
        fields = summaries.get(int(entry.label.digits), []) if entry.label.digits else []
        wanted = {"status", *DATE_ROLES} - _own_roles(entry.blocks, vocabulary) if fields else ()
        lent = [f for f in fields if vocabulary.role(f.text.partition(":")[0]) in wanted]
        completed.append(entry._replace(blocks=[*lent, *entry.blocks]))
    return completed


def _items(blocks: list[Block], vocabulary: Vocabulary) -> Iterator[_Entry]:
    """Yields the list items that start with a date or a code."""
    for index, block in enumerate(blocks):
        if block.kind != ITEM or block.level != 1:
            continue
        label = read_label(block, vocabulary)
        if label.is_coded or (label.date and not block.text.startswith(label.title)):
            end = index + 1
            while end < len(blocks) and _continues_item(blocks[end]):
                end += 1
            text = block.part(max(block.text.find(label.title[:20]), 0))._replace(kind=PARAGRAPH)
            following = blocks[end].line if end < len(blocks) else None
            label = label._replace(title=first_sentence(label.title))
            yield _Entry(label, block.line, [text, *blocks[index + 1 : end]], following)


def _continues_item(block: Block) -> bool:
    return block.level > 1 if block.kind == ITEM else block.kind == PARAGRAPH and block.level > 0


# Records


def _parse(file: ParsedRecord, lines: list[str], entry: _Entry, name: FileName) -> ParsedRecord:
    """Parses one entry as a record. `lines` are the file's, by their numbers."""
    blocks = [Block(HEADING, entry.label.title, entry.line, 1)]
    if entry.label.status:
        blocks.append(_field("Status", entry.label.status))
    blocks += [block for block in entry.blocks if block.text or block.kind != PARAGRAPH]
    last = min(entry.end or len(lines), len(lines)) - 1
    while last > entry.line and _LEFTOVER_LINE.fullmatch(lines[last]):
        last -= 1
    if entry.row:
        body = " · ".join(block.text for block in blocks[1:])
    else:
        body = "\n".join(lines[entry.line : last + 1]) + "\n"
    parsed = from_layout(file.path, name, NO_HEADER, Layout(blocks, file.layout.vocabulary))
    own_lines = range(entry.line, max(last, entry.line) + 1)
    titles = [Title(entry.label.title, entry.line)]
    return parsed._replace(titles=titles, body=body, entry_lines=own_lines, is_row=bool(entry.row))
