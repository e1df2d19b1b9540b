"""Reads a risk register, a list of controls or services, or a decision log from its sheets.

Every row is accounted for: it becomes an entry, or a finding names its line.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ...ontology.documents import Document, Fault, Origin
from ...ontology.errors import did_you_mean, error_at, quote
from ...ontology.keywords import as_name, parse_keyword, slug
from ...ontology.vocabulary import TYPES
from ..adr import Vocabulary
from ..display import counted, one_line
from ..spreadsheet import DELIMITERS, csv_rows
from .cells import CellReader, date_order
from .columns import HeaderRow, find_header, fit, header_key, no_header, require_usable
from .entries import entry, require_distinct, unused_name
from .sheets import Row, Sheet

FORMAT = "table"
_NOT_THE_REGISTER = re.compile(r"example|sample|guid|instruction|template|help|read ?me", re.I)
_SUMMARY_WORDS = ("total", "totals", "grand total", "subtotal", "sum", "count")
_ASVS_VERSION = re.compile(r"(?<!\d)\d\.\d(?:\.\d)?(?!\d)")
_NAME_CHARACTERS = 60
_MOST_WORDS_IN_AN_ID = 4


class TableOptions(NamedTuple):
    """How to read one table."""

    type: str
    """The type of entity that each row is."""
    file: str
    """The file's name without its suffix."""
    name: str | None = None
    """What goes into the namespace of ids; by default the file's name."""
    columns: Mapping[str, str] = MappingProxyType({})
    sheet: str | None = None
    date_order: str | None = None
    assume_status: str | None = None


def read_csv(text: str, path: str, layout: TableOptions) -> list[Sheet]:
    """Reads a CSV file, split at the separator under which its header makes most sense."""

    def sense(delimiter: str) -> tuple[int, ...]:
        rows = [
            row for _, row in zip(range(200), csv_rows(text, path, delimiter, False), strict=False)
        ]
        header = find_header(Sheet("", rows), layout.type, layout.columns)
        widest = max((len(cells) for _, cells in rows), default=0)
        return (*fit(header, layout.columns), 0) if header else (0, 0, 0, widest)

    return [Sheet("", list(csv_rows(text, path, max(DELIMITERS, key=sense))))]


def read_table(
    sheets: Sequence[Sheet], path: str, layout: TableOptions, vocabulary: Vocabulary
) -> list[Document]:
    """Returns an entry for each row. The first one's memo says how the table was understood."""
    chosen = _with_headers(sheets, path, layout)
    used: set[str] = set()
    documents, faults = [], []
    for sheet, header in chosen:
        require_usable(header, layout.columns, path)
        reader = _SheetReader(sheet, header, path, layout, vocabulary)
        documents += reader.documents(used)
        faults += reader.left_out
    if not documents:
        line, hint = chosen[0][1].line, "Give each row an id or a title."
        why = f" At line {faults[0].line}: {faults[0].message}" if faults else ""
        raise error_at(
            path, line, "nothing-found", f"there is no entry below the header.{why}", hint
        )
    first, *rest = require_distinct(documents)
    assert first.origin
    memo = {**(first.origin.memo or {}), "reading": _describe(chosen, sheets, layout)}
    origin = first.origin._replace(memo=memo, faults=(*first.origin.faults, *faults))
    return [first._replace(origin=origin), *rest]


def _with_headers(
    sheets: Sequence[Sheet], path: str, layout: TableOptions
) -> list[tuple[Sheet, HeaderRow]]:
    """Returns the sheet that was asked for; else the one that fits best, and all others like it."""
    if layout.sheet is not None:
        names = [sheet.name for sheet in sheets]
        wanted = layout.sheet.strip().casefold()
        sheets = [sheet for sheet in sheets if sheet.name.strip().casefold() == wanted]
        if not sheets:
            hint = did_you_mean(layout.sheet, names) if any(names) else "A CSV file has no sheets."
            raise error_at(path, None, "bad-table", f"has no sheet {quote(layout.sheet)}.", hint)
    found = [(sheet, find_header(sheet, layout.type, layout.columns)) for sheet in sheets]
    fitting = [(sheet, header) for sheet, header in found if header]
    if not fitting:
        raise no_header(sheets, layout.type, path)
    plural = TYPES[layout.type].plural
    own = re.compile(rf"{plural[:-3]}|regist|\blog\b", re.IGNORECASE)
    _, best = max(
        fitting, key=lambda pair: (fit(pair[1], layout.columns), bool(own.search(pair[0].name)))
    )
    alike = [pair for pair in fitting if pair[1].columns.keys() == best.columns.keys()]
    return [pair for pair in alike if not _NOT_THE_REGISTER.search(pair[0].name)] or alike


def _describe(
    chosen: Sequence[tuple[Sheet, HeaderRow]], sheets: Sequence[Sheet], layout: TableOptions
) -> str:
    header, read = chosen[0][1], [sheet.name for sheet, _ in chosen]
    pairs = sorted(header.columns.items(), key=lambda pair: pair[1])
    mapped = ", ".join(f"{field}={one_line(header.names[column], 40)}" for field, column in pairs)
    text = f"Read as {TYPES[layout.type].plural}, with {mapped}."
    others = [name for n, name in enumerate(header.names) if name and n not in dict(pairs).values()]
    if others:
        text += f" Kept under extra: {one_line(', '.join(others), 200)}."
    if header.columns.keys().isdisjoint(("title", "statement", "description")):
        text += " No column gives a title; name one with --column title=HEADER."
    if len(sheets) > 1:
        text += f" Sheets read: {', '.join(read)}."
    if unread := [sheet.name for sheet in sheets if sheet.name not in read]:
        text += f" Not read: {', '.join(unread)}."
    return text


class _SheetReader:
    def __init__(
        self,
        sheet: Sheet,
        header: HeaderRow,
        path: str,
        layout: TableOptions,
        vocabulary: Vocabulary,
    ) -> None:
        self._sheet, self._header, self._path, self._layout = sheet, header, path, layout
        self._rows = [
            (line, cells)
            for line, cells in sheet.rows
            if line > header.line and any(cell.strip() for cell in cells)
        ]
        self._naming = [
            header.columns[field]
            for field in ("title", "statement", "description")
            if field in header.columns
        ]
        values = [(line, self._values(line, cells)) for line, cells in self._rows]
        order = layout.date_order or vocabulary.date_order or date_order(layout.type, values, path)
        self._cells = CellReader(layout.type, path, order, vocabulary, layout.assume_status)
        self._width = len(header.names)
        self._named_width = max(n for n, name in enumerate(header.names, 1) if name)
        # Some programs leave out empty cells at the end of every row.
        widths = Counter(len(cells) for _, cells in self._rows)
        self._is_ragged = 2 * widths[self._width] < len(self._rows)
        self.left_out: list[Fault] = []

    def documents(self, used: set[str]) -> Iterator[Document]:
        for row in self._rows:
            if reason := self._no_entry(row):
                hint = "If it is an entry, give it a short id and a title."
                message = f"This row{self._on_sheet()} is left out, because {reason}."
                self.left_out.append(Fault("table-row-used", message, hint, row[0]))
            else:
                yield self._document(*row, used)

    def _on_sheet(self) -> str:
        return f" of the sheet {quote(self._sheet.name)}" if self._sheet.name else ""

    def _values(self, line: int, cells: Sequence[str]) -> dict[str, str]:
        """Returns each field's text.

        A merged cell counts for all its rows, unless it names an entry.
        """
        values = {}
        for field, column in self._header.columns.items():
            text = cells[column].strip() if column < len(cells) else ""
            if not text and field != "id" and column not in self._naming:
                text = self._sheet.merged.get((line, column), "").strip()
            if text:
                values[field] = unicodedata.normalize("NFC", text)
        return values

    def _no_entry(self, row: Row) -> str | None:
        """Returns why a row is no entry, if it is none."""
        cells, values = row[1], self._values(*row)
        filled = [cell.strip() for cell in cells if cell.strip()]
        keys = [header_key(cell) for cell in cells[: self._named_width]]
        if keys == [header_key(name) for name in self._header.names[: self._named_width]]:
            return "it repeats the header"
        if not any(map(header_key, filled)):
            return "it has no letter and no digit"
        if header_key(filled[0]) in _SUMMARY_WORDS:
            return "it is a total"
        has_name = any(field in values for field in ("title", "statement", "description"))
        if len(values.get("id", "").split()) > _MOST_WORDS_IN_AN_ID:
            return "its id is a sentence, as in a line of help or a footnote"
        is_first = row is self._rows[0]
        if is_first and "id" not in values and any("id" in self._values(*r) for r in self._rows):
            return "it has no id, like a line of help below the header"
        if self._naming and not has_name and len(filled) == 1:
            return "it has only one cell"
        if not (has_name or "id" in values):
            return "it has no id and no title"
        if len(filled) == 1 and row is self._rows[-1] and self._is_apart(row):
            return "it stands alone below the table"
        return None

    def _is_apart(self, row: Row) -> bool:
        """Whether an empty row comes before it, in a table of several columns."""
        before = self._sheet.rows[self._sheet.rows.index(row) - 1][1]
        return self._named_width > 1 and not any(cell.strip() for cell in before)

    def _document(self, line: int, cells: list[str], used: set[str]) -> Document:
        values, faults = self._values(line, cells), []
        mapped = self._header.columns.values()
        extra: dict[str, object] = {}
        for column, cell in enumerate(cells):
            name = self._header.names[column] if column < self._width else ""
            if cell.strip() and column not in mapped:
                extra[unused_name(name or f"column {column + 1}", set(extra))] = cell.strip()
        if torn := self._torn(line, cells):
            faults.append(torn)
        fields, links = self._cells.fields(values, line, faults, extra)
        id = self._id(values, used)
        if "id" in values and self._layout.type in ("authority", "risk") and id != values["id"]:
            fields["code"] = values["id"]
        if self._sheet.name:
            extra["sheet"] = self._sheet.name
        memo = {
            key: value for key, value in {"code": values.get("id"), "links": links}.items() if value
        }
        origin = Origin(self._path, line, faults=tuple(faults), memo=memo or None, catalogue=FORMAT)
        return entry(id, self._layout.type, fields | {"extra": extra}, origin)

    def _torn(self, line: int, cells: Sequence[str]) -> Fault | None:
        is_long = any(cell.strip() for cell in cells[self._width :])
        is_long = is_long or (len(cells) > self._width and not self._is_ragged)
        if not (is_long or (len(cells) < self._named_width and not self._is_ragged)):
            return None
        message = (
            f"Its row is torn: it has {counted(len(cells), 'cell')}, but the header has "
            f"{self._width}, so a value may be in the wrong field."
        )
        hint = "Look for a lost or stray line break, or a separator in a value without quotes."
        return Fault("table-row-whole", message, hint, line)

    def _id(self, values: Mapping[str, str], used: set[str]) -> str:
        written = values.get("id", "")
        if (
            "/" in written
            and "." in written.partition("/")[0]
            and (whole := parse_keyword(written))
        ):
            return whole
        if written:
            # AC-2(3) is spelled as OSCAL spells it.
            name = as_name(re.sub(r" ?\((\d+)\)", r".\1", written))
            used.add(name)
        else:
            text = next(values[f] for f in ("title", "statement", "description") if f in values)
            words = slug(text)
            if len(words) > _NAME_CHARACTERS:
                words = words[: _NAME_CHARACTERS + 1].rpartition("-")[0] or words[:_NAME_CHARACTERS]
            name = unused_name(words, used)
        return f"{self._layout.type}.{self._namespace()}/{name}"

    def _namespace(self) -> str:
        layout = self._layout
        if not layout.name and {"req_id", "chapter_id"} <= set(self._header.names):
            # The ids of OWASP ASVS change between its versions.
            version = _ASVS_VERSION.search(layout.file)
            return f"asvs-{version[0]}" if version else "asvs"
        return as_name(layout.name or slug(layout.file))
