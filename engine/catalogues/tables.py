"""Checks what a caller says about the tables that an import names."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...ontology.errors import InputError
from ...ontology.values import read_claims, spelling_key
from ..core import arguments
from ..core.context import ReadOptions
from ..core.project import StrPath
from ..core.settings import read_date_order, read_row_kind


def with_table(
    options: ReadOptions,
    paths: Sequence[StrPath],
    as_: str | None,
    columns: Mapping[str, str] | None,
    sheet: str | None,
    date_order: str | None,
) -> ReadOptions:
    """Adds to the options how the named files are to be read as tables."""
    written = arguments.read_as(read_claims, columns or {}, "The columns")
    given = {
        "as_": as_ and arguments.read_as(read_row_kind, as_, "The kind of rows"),
        "columns": {spelling_key(field): header for field, header in written.items()},
        "sheet": sheet and arguments.text(sheet, "The sheet"),
        "date_order": date_order and arguments.read_as(read_date_order, date_order, "The order"),
    }
    if any(given.values()) and (not paths or any(Path(path).is_dir() for path in paths)):
        message = "--as, --column, --sheet and --date-order apply to files that are named."
        raise InputError("usage", message, "Name each CSV file or workbook, and no folder.")
    given |= {"name": options.collection, "assume_status": options.assume_status}
    return options._replace(table={key: value for key, value in given.items() if value})
