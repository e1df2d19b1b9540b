"""Reads CSV, and writes CSV that a spreadsheet shows as it is and never runs."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

from ..ontology.documents import Document
from ..ontology.errors import error_at
from ..ontology.vocabulary import KEYS, LINKS
from .display import printable, to_json
from .edges import links_by_end, stated_edges

DELIMITERS = ",;\t|"
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_rows(
    text: str, path: str, delimiter: str, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Yields each row with its first line. Unless `strict`, broken quotes just end the rows."""
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            message = f"broken CSV: {error}."
            raise error_at(path, line, "bad-csv", message, "Check its quotes.") from None


def csv_cell(value: Any) -> str:
    """Returns a value as a cell's text.

    An apostrophe goes before text that would start a formula.
    """
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    if not isinstance(value, str):
        return "" if value is None else to_json(value)
    text = printable(value)
    return (
        f"'{text}" if text.startswith("\t") or text.lstrip().startswith(_FORMULA_STARTS) else text
    )


def csv_text(rows: Iterable[Iterable[Any]], line_end: str = "\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(map(csv_cell, row) for row in rows)
    return text.getvalue()


def write_csv(documents: Iterable[Document]) -> str:
    """Writes a row for each entity, and a column for each field and link that any of them has."""
    documents = list(documents)
    links = links_by_end(stated_edges(documents))
    rows = [
        {"id": document.id, "type": document.type} | document.merged() | links.get(document.id, {})
        for document in documents
        if document.type
    ]
    used = {key for row in rows for key in row}
    fields = dict.fromkeys(key for keys in KEYS.values() for key in keys if key not in LINKS)
    columns = ["id", "type", *(key for key in (*fields, *LINKS) if key in used)]
    return csv_text([columns, *([row.get(key) for key in columns] for row in rows)])
