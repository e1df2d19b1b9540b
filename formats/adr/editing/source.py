"""The lines of a record's file, and the places in them of what the reader found."""

import re
import unicodedata
from collections.abc import Sequence

from ....ontology.documents import Document
from ...markup import ASCIIDOC, MARKDOWN, markup_of
from ...markup.outline import HEADING, ROW, Block
from ..layout import FRONT_MATTER, Entry
from ..names import HEADER_SUFFIXES
from ..parsing.detect import parse_records
from ..parsing.header_files import parse_header_file
from ..parsing.parsed import ParsedRecord, parse_record, split_front
from ..vocabulary import Vocabulary
from .header import EditedHeader
from .templates import LABEL

_WORD = re.compile(r"[^\W_]+")
_CLOSERS = re.compile(r"(?:\]\([^)\s]*\)|\[\^\w+\]| <[^<>]*>`_*|[*_`)\]>/.）。\"'])*")
_LIST_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) +(?=\S)")
_CELL = re.compile(r"(?:\\.|[^|\\])+")


def parse(text: str, record: Document, vocabulary: Vocabulary) -> ParsedRecord:
    """Parses a record from the text of its file, which may be a log or only a header."""
    assert record.origin
    path, memo = record.origin.path, record.origin.memo or {}
    text = unicodedata.normalize("NFC", text)
    if path.lower().endswith(HEADER_SUFFIXES):
        return parse_header_file(text, path, "", memo.get("body_path", path), vocabulary)
    entries = parse_records(text, path, vocabulary) if memo.get("log") else None
    if isinstance(entries, list):
        return next(entry for entry in entries if entry.first_line == record.origin.line)
    return parse_record(*split_front(text, path, vocabulary), path, vocabulary)


class EditedText:
    """A record's text while it is edited. Line numbers stay those of the text that was parsed."""

    def __init__(self, text: str, parsed: ParsedRecord, models: Sequence[str] = ()) -> None:
        """`models` are the headers of the records beside it."""
        self.parsed = parsed
        self.markup = markup_of(parsed.path)
        lines = text.split("\n")
        self._first = parsed.front.count("\n") + 1
        front = "".join(f"{line}\n" for line in lines[: self._first - 1])
        self._lines = dict(enumerate(lines[self._first - 1 :], self._first))
        if parsed.body_path:  # the file is all header
            front, self._lines = text, {}
        self.header = EditedHeader(front, parsed, models)
        self._added: dict[int, list[str]] = {}

    def text(self) -> str:
        lines = list(self._added.get(self._first - 1, ()))
        for number, line in self._lines.items():
            lines += [line, *self._added.get(number, ())]
        return self.header.text + "\n".join(lines)

    def line(self, number: int) -> str:
        """Returns a line in the composed form that the reader saw."""
        return unicodedata.normalize("NFC", self._lines.get(number, ""))

    def entries(self, role: str) -> list[Entry]:
        """Returns where a role is stated outside the front matter."""
        return [e for e in self.parsed.layout.entries.get(role, ()) if e.place != FRONT_MATTER]

    def span(self, block: Block, start: int = 0, end: int | None = None) -> tuple[int, int] | None:
        """Finds the words of `block.text[start:end]` in the block's line, if they are there."""
        end = len(block.text) if end is None else end
        line, found = self.line(block.line), []
        position = self._cell_start(block) if self._is_row(block) else 0
        for word in _WORD.finditer(block.text, 0, end):
            position = line.find(word[0], position)
            if position < 0:
                return None
            if word.end() > start:
                found.append((position + max(0, start - word.start()), position + len(word[0])))
            position += len(word[0])
        return (found[0][0], found[-1][1]) if found else None

    def past_markup(self, number: int, position: int) -> int:
        """Skips the emphasis, link target or bracket that closes at `position`."""
        closers = _CLOSERS.match(self.line(number), position)
        return closers.end() if closers else position

    def value_end(self, block: Block) -> int:
        """Returns where more can be written behind a value: in its cell, and before any comment."""
        if span := self.span(block):
            end = self.past_markup(block.line, span[1])
            if any(map(str.isalnum, self.line(block.line)[end:])) or self._is_row(block):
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
        """Returns the last line of a heading, which may be underlined."""
        underline = self.line(number + 1).strip()
        is_rule = len(set(underline)) == 1 and not underline[0].isalnum()
        return number + 1 if is_rule and not self.line(number).startswith("#") else number

    def title_end(self) -> int:
        title = self.parsed.layout.title
        if title is None:
            return self._first - 1
        end = self.heading_end(title.line)
        return self.paragraph_end(end) if self.markup == ASCIIDOC else end

    @property
    def may_have_header(self) -> bool:
        """Only Markdown's tools expect front matter, so it is not added to other markups."""
        return bool(self.header.text) or (self.markup == MARKDOWN and not self.parsed.entry_lines)

    @property
    def is_list_item(self) -> bool:
        """Whether the record is one item of a list of decisions."""
        lines = self.parsed.entry_lines
        return bool(lines and _LIST_ITEM.match(self.line(lines[0])) and not self.parsed.is_row)

    def add_field(self, text: str) -> None:
        """Adds a line such as `Status: x` to a record that has no place for it yet."""
        if self.parsed.is_row:
            return
        if self.is_list_item and (bullet := _LIST_ITEM.match(self.line(self.parsed.first_line))):
            self.add_line(self.parsed.last_line, f"{' ' * bullet.end()}- {text}")
        else:
            self.add_paragraph(self.title_end(), text)

    def cell(self, row: int, role: str) -> tuple[int, int] | None:
        """Returns where the text of a Markdown table's row stands in the column with this role."""
        top = self._table_top(row)
        roles = self._column_roles(top)
        cells = _cells(self.line(row))
        if role not in roles[: len(cells)] or row < top + 2:
            return None
        return cells[roles.index(role)]

    def set_cell(self, row: int, role: str, label: str, text: str) -> None:
        """Writes a cell of a Markdown table, which gets the column if it lacks it."""
        top = self._table_top(row)
        if self.markup != MARKDOWN or not self.line(top).rstrip().endswith("|"):
            return
        if role not in self._column_roles(top):
            self._lines[top] = f"{self.line(top).rstrip()} {label} |"
            self._lines[top + 1] = f"{self.line(top + 1).rstrip()} --- |"
        # A row may leave out its last cells, so the other rows can stay as they are.
        while self.cell(row, role) is None and len(_cells(self.line(row))) < len(
            _cells(self.line(top))
        ):
            self._lines[row] = f"{self.line(row).rstrip()} |"
        if span := self.cell(row, role):
            gap = " " if self.line(row)[span[1] :].startswith("|") and span[0] == span[1] else ""
            self.replace(row, *span, text + gap)

    def summary_rows(self) -> list[int]:
        """Returns the rows of a log's tables that start with this entry's number."""
        own, number = self.parsed.entry_lines, self.parsed.name.number
        if not own or number is None or self.parsed.is_row:
            return []
        start = re.compile(rf"\| *[\[*`]*(?:[A-Za-z]+[-_ ]?)?#?0*{number}(?![\w.-])")
        return [at for at, line in self._lines.items() if at not in own and start.match(line)]

    def _table_top(self, row: int) -> int:
        while "|" in self.line(row - 1):
            row -= 1
        return row

    def _column_roles(self, top: int) -> list[str | None]:
        role_of, line = self.parsed.layout.vocabulary.role, self.line(top)
        return [role_of(line[start:end].strip("*_` ")) for start, end in _cells(line)]

    def _is_row(self, block: Block) -> bool:
        return block.kind == ROW or self.line(block.line).lstrip().startswith("|")

    def _is_heading(self, number: int) -> bool:
        return any(b.kind == HEADING and b.line == number for b in self.parsed.outline.blocks)

    def _cell_start(self, block: Block) -> int:
        """Returns the start of the table cell that holds just this block, else 0."""
        words = _WORD.findall(block.text)
        cells = _CELL.finditer(self.line(block.line))
        return next(
            (cell.start() for cell in cells if words and _WORD.findall(cell[0]) == words), 0
        )


def _cells(row: str) -> list[tuple[int, int]]:
    """Returns where each cell's text starts and ends. An empty one is a place to write in."""
    spans = []
    for cell in re.finditer(r"(?:^\s*\||\||^)(?!$)((?:\\.|[^|\\])*)", row.rstrip()):
        text = cell[1]
        padding = len(text) - len(text.lstrip()) if text.strip() else min(1, len(text))
        spans.append((cell.start(1) + padding, cell.start(1) + padding + len(text.strip())))
    return spans


def _text_end(line: str) -> int:
    """Returns the end of a line, less any comment and spaces."""
    line = line.rstrip()
    return len(line.partition("<!--")[0].rstrip()) if line.endswith("-->") else len(line)


def _realigned(rest: str, growth: int) -> str:
    """Changes a cell's padding in the rest of a table row, to keep the columns in line."""
    padding = re.search(r" {2,}(?=\|)|\|", rest)
    if not padding or padding[0] == "|":
        return rest
    return rest[: padding.start()] + " " * max(1, len(padding[0]) - growth) + rest[padding.end() :]
