"""Reads a CSV file or a workbook into sheets of text cells. No cell is ever evaluated."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ...ontology.errors import error_at
from ...ontology.limits import MB, too_large
from ..display import one_line

# A zip archive, and the container of .xls and of encrypted workbooks.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNPACKED_BYTES = 100 * MB
_MOST_CELLS = 5_000_000
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}[0-9]{1,7}:[A-Z]{1,3}[0-9]{1,7})"')

Row = tuple[int, list[str]]
"""The line at which a row starts, and its cells."""


class Sheet(NamedTuple):
    name: str
    """Empty for a CSV file."""
    rows: list[Row]
    merged: Mapping[tuple[int, int], str] = MappingProxyType({})
    """By line and column, the text of the cell above into which an empty one is merged."""


def is_workbook(data: bytes, path: str) -> bool:
    return data.startswith(_SIGNATURES) or path.lower().endswith((".xlsx", ".xlsm"))


def read_workbook(data: bytes, path: str) -> list[Sheet]:
    """Returns the visible sheets.

    A formula gives its saved result, or its own text if it has none.
    """
    formulas = _load(data, path, results=False)
    results = None
    sheets = []
    for sheet in formulas.worksheets:
        if sheet.sheet_state != "visible":
            continue
        if sheet.max_row * sheet.max_column > _MOST_CELLS:
            raise _too_many_cells(path)
        rows = []
        for line, cells in enumerate(sheet.iter_rows(), 1):
            values = [cell.value for cell in cells]
            for column in (n for n, cell in enumerate(cells) if cell.data_type == "f"):
                results = results or _load(data, path, results=True)
                saved = results[sheet.title].cell(line, column + 1)
                if saved.value is not None or saved.data_type == "str":
                    values[column] = saved.value
            rows.append((line, [*map(_text, values)]))
        merged = {
            (line, area.min_col - 1): rows[area.min_row - 1][1][area.min_col - 1]
            for area in sheet.merged_cells.ranges
            for line in range(area.min_row + 1, area.max_row + 1)
        }
        sheets.append(Sheet(sheet.title, rows, merged))
    return sheets


def _load(data: bytes, path: str, results: bool) -> Any:
    import openpyxl

    try:
        too_much = _excess(data, path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and validations, which are not read
            workbook = (
                None
                if too_much
                else openpyxl.load_workbook(io.BytesIO(data), data_only=results, keep_links=False)
            )
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        message = f"cannot be read as a workbook: {one_line(str(error), 100)}."
        hint = "Save it again as .xlsx, without a password, or as CSV."
        raise error_at(path, None, "bad-workbook", message, hint) from None
    if too_much:
        raise too_much
    return workbook


def _excess(data: bytes, path: str) -> Exception | None:
    """Returns the error for a small file that would fill the memory once it is loaded."""
    from openpyxl.worksheet.cell_range import CellRange

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _UNPACKED_BYTES:
            return too_large(path, _UNPACKED_BYTES)
        parts = (archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
        sizes = [CellRange(area.decode()).size for part in parts for area in _MERGED.findall(part)]
    if sum(size["rows"] * size["columns"] for size in sizes) > _MOST_CELLS // 10:
        return _too_many_cells(path)
    return None


def _too_many_cells(path: str) -> Exception:
    hint = "Delete the unused rows and columns, or save the sheet as CSV."
    return error_at(path, None, "too-large", "a sheet spans too many cells.", hint)


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.date().isoformat() if value.time() == datetime.time() else value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(getattr(value, "text", value))
