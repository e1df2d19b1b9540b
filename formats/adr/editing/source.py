"""The lines of a record's file, and the places in them of what the reader found."""

import json
import re
import unicodedata
from collections.abc import Sequence

from ....ontology.documents import Document
from ....ontology.values import spelling_key
from ... import front_matter
from ...markup import ASCIIDOC, MARKDOWN, markup_of
from ...markup.outline import HEADING, ROW, Block
from ...yaml_edits import MappingEditor
from ..detect import ParsedRecord, parse_record
from ..layout import FRONT_MATTER, Entry
from ..templates import LABEL
from ..vocabulary import Vocabulary

_WORD = re.compile(r"[^\W_]+")
_CLOSERS = re.compile(r"(?:\]\([^)\s]*\)|\[\^\w+\]| <[^<>]*>`_*|[*_`)\]>/.）。\"'])*")
_CELL = re.compile(r"(?:\\.|[^|\\])+")


def parse(text: str, record: Document, vocabulary: Vocabulary) -> ParsedRecord:
    """The parts of a record in the text of its file."""
    assert record.origin
    front, body = front_matter.split(unicodedata.normalize("NFC", text))
    return parse_record(front, body, record.origin.path, vocabulary)


class Source:
    """A record's text while it is edited. Line numbers stay those of the text that was parsed."""

    def __init__(self, text: str, parsed: ParsedRecord) -> None:
        self.parsed = parsed
        self.markup = markup_of(parsed.path)
        lines = text.split("\n")
        self._first = parsed.front.count("\n") + 1
        self._front = "".join(f"{line}\n" for line in lines[: self._first - 1])
        self._lines = dict(enumerate(lines[self._first - 1 :], self._first))
        self._added: dict[int, list[str]] = {}

    def text(self) -> str:
        lines = list(self._added.get(self._first - 1, ()))
        for number, line in self._lines.items():
            lines += [line, *self._added.get(number, ())]
        return self._front + "\n".join(lines)

    def line(self, number: int) -> str:
        """A line in the composed form that the reader saw."""
        return unicodedata.normalize("NFC", self._lines.get(number, ""))

    def entries(self, role: str) -> list[Entry]:
        """Where a role is stated outside the front matter."""
        return [e for e in self.parsed.layout.entries.get(role, ()) if e.place != FRONT_MATTER]

    def span(self, block: Block, start: int = 0, end: int | None = None) -> tuple[int, int] | None:
        """Where the words of `block.text[start:end]` stand in the block's line, if they do."""
        end = len(block.text) if end is None else end
        line, found = self.line(block.line), []
        position = self._cell_start(block) if block.kind == ROW else 0
        for word in _WORD.finditer(block.text, 0, end):
            position = line.find(word[0], position)
            if position < 0:
                return None
            if word.end() > start:
                found.append((position + max(0, start - word.start()), position + len(word[0])))
            position += len(word[0])
        return (found[0][0], found[-1][1]) if found else None

    def past_markup(self, number: int, position: int) -> int:
        """The position behind the emphasis, link target or bracket that closes at `position`."""
        closers = _CLOSERS.match(self.line(number), position)
        return closers.end() if closers else position

    def value_end(self, block: Block) -> int:
        """Where more can be written behind a value: in its cell, and before any comment."""
        if span := self.span(block):
            end = self.past_markup(block.line, span[1])
            if any(map(str.isalnum, self.line(block.line)[end:])) or block.kind == ROW:
                return end
        return _text_end(self.line(block.line))

    def replace(self, number: int, start: int, end: int, text: str) -> None:
        line = self.line(number)
        rest = line[end:]
        if line.lstrip().startswith("|"):
            text = re.sub(r"(?<!\\)\|", r"\\|", text)
            rest = _realigned(rest, len(text) - (end - start))
        self._lines[number] = line[:start] + text + rest

    def set_value(self, entry: Entry, text: str) -> None:
        """Replaces all that stands behind or below a label, or writes the first value there."""
        if not entry.values and self._is_heading(entry.line):
            self.add_paragraph(self.heading_end(entry.line), text)
            return
        value = entry.values[0] if entry.values else None
        number = value.line if value else entry.line
        line = self.line(number)
        label = LABEL.match(line) if number == entry.line else re.match(r"\s*(?:[-*+#]+ )?", line)
        start = label.end() if label else len(line)
        end = max(start, _text_end(line))
        if line.lstrip().startswith("|"):
            start = (value and self._cell_start(value)) or start
            cell = _CELL.match(line, start)
            end = start + len(cell[0].rstrip()) if cell else start
        gap = " " if line[:start].strip() and not line[:start].endswith(" ") else ""
        self.replace(number, start, end, gap + text)

    def add_line(self, after: int, text: str) -> None:
        self._added.setdefault(after, []).append(text)

    def add_paragraph(self, after: int, text: str) -> None:
        added = self._added.setdefault(after, [])
        if added[-1:] != [""] and after > 0:
            added.append("")
        added.append(text)
        if self.line(after + 1).strip():
            added.append("")

    def paragraph_end(self, number: int) -> int:
        while self.line(number + 1).strip() and not self._is_heading(number + 1):
            number += 1
        return number

    def heading_end(self, number: int) -> int:
        """The last line of a heading, which may be underlined."""
        underline = self.line(number + 1).strip()
        is_rule = len(set(underline)) == 1 and not underline[0].isalnum()
        return number + 1 if is_rule and not self.line(number).startswith("#") else number

    def title_end(self) -> int:
        title = self.parsed.layout.title
        if title is None:
            return self._first - 1
        end = self.heading_end(title.line)
        return self.paragraph_end(end) if self.markup == ASCIIDOC else end

    # Front matter

    @property
    def has_front_matter(self) -> bool:
        return bool(self._front)

    @property
    def may_have_front_matter(self) -> bool:
        """Only Markdown's tools expect it, so it is not added to other markups."""
        return self.has_front_matter or self.markup == MARKDOWN

    def front_key(self, role: str) -> str | None:
        """The key that states a role or field, as it is spelled."""
        keys = front_matter.read(self._front, self.parsed.path).values
        role_of = self.parsed.layout.vocabulary.role
        return next((key for key in keys if role in (spelling_key(key), role_of(key))), None)

    def set_key(self, key: str, value: str) -> None:
        self._change_key(key, value)

    def extend_key(self, key: str, items: Sequence[str]) -> None:
        self._change_key(key, list(items))

    def _change_key(self, key: str, value: str | list[str]) -> None:
        front = self._front or "---\n---\n"
        fence = front.lstrip()[:3]
        start = front.index("\n", front.index(fence)) + 1
        end = front.rstrip("\n").rindex("\n") + 1
        inside = front[start:end]
        if fence == "+++":
            old = front_matter.read(front, self.parsed.path).values.get(key)
            inside = _with_toml_key(inside, key, value, old)
        else:
            if not front_matter.read(front, self.parsed.path).values:
                inside += f"{key}:\n"
            editor = MappingEditor(inside)
            if isinstance(value, list):
                editor.extend(key, value)
            else:
                editor.set(key, value)
            inside = editor.text
        self._front = front[:start] + inside + front[end:]

    def _is_heading(self, number: int) -> bool:
        return any(b.kind == HEADING and b.line == number for b in self.parsed.outline.blocks)

    def _cell_start(self, block: Block) -> int:
        """The start of the table cell that holds just this block, else 0."""
        words = _WORD.findall(block.text)
        cells = _CELL.finditer(self.line(block.line))
        return next(
            (cell.start() for cell in cells if words and _WORD.findall(cell[0]) == words), 0
        )


def _text_end(line: str) -> int:
    """The end of a line, less any comment and spaces."""
    line = line.rstrip()
    return len(line.partition("<!--")[0].rstrip()) if line.endswith("-->") else len(line)


def _realigned(rest: str, growth: int) -> str:
    """The rest of a table row, with the cell's padding changed to keep the columns in line."""
    padding = re.search(r" {2,}(?=\|)|\|", rest)
    if not padding or padding[0] == "|":
        return rest
    return rest[: padding.start()] + " " * max(1, len(padding[0]) - growth) + rest[padding.end() :]


def _with_toml_key(source: str, key: str, value: str | list[str], old: object) -> str:
    if isinstance(value, list) and old:
        value = [*map(str, old if isinstance(old, list) else [old]), *value]
    written = json.dumps(value, ensure_ascii=False)
    tables = re.search(r"^\[", source, re.M)
    end = tables.start() if tables else len(source)
    stated = re.compile(
        rf"""^["']?{re.escape(key)}["']?[ \t]*=[ \t]*("(?:\\.|[^"\\])*"|'[^']*'|\[[^\]]*\]|\S+)""",
        re.M,
    ).search(source, 0, end)
    if stated:
        return source[: stated.start(1)] + written + source[stated.end(1) :]
    end = len(source[:end].rstrip("\n")) + 1
    return f"{source[:end]}{key} = {written}\n{source[end:]}"
