"""Many inputs for one rule: reading them from CSV or JSON Lines, and writing answers as CSV."""

import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..ontology.errors import InputError, error_at, quote
from ..ontology.limits import FILE_BYTES
from ..ontology.rules.domains import Domain
from ..ontology.rules.scalars import NUMERAL, exact, number_json, parse_number
from ..ontology.values import WrittenNumber, read_data, read_date
from .decoding import decode, read_file, read_stream
from .display import printable, to_json
from .spreadsheet import DELIMITERS, csv_rows
from .totals import total_rows

Records = list[tuple[int, Mapping[str, Any]]]
"""Each input with its line."""

_HEADER_WITHIN = 20
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_THOUSANDS_OR_FRACTION = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Untyped(NamedTuple):
    """Text from a CSV file or the command line. Its input's domain says what it is."""

    text: str
    decimal_comma: bool = False
    """Whether its file is of the kind in which 1,5 is a number."""

    def as_json(self, domain: Domain) -> Any:
        text = self.text.strip()
        if text in ("", "null") and domain.nullable:
            return None
        if not text:
            raise ValueError("must have a value, but is empty")
        if domain.type is None:
            is_scalar = _JSON_SCALAR.fullmatch(text)
            return exact(json.loads(text, parse_float=WrittenNumber)) if is_scalar else text
        if domain.type == "boolean":
            return _TRUTHS.get(text.lower(), text)
        if domain.type == "date":
            return text if re.search("[T:]", text) else read_date(text)
        if domain.type != "number":
            return text
        if self.decimal_comma and _THOUSANDS_OR_FRACTION.fullmatch(text):
            raise ValueError(f"{quote(text)} may be thousands or a fraction; add a 0 to a fraction")
        numeral = text.replace(",", ".") if self.decimal_comma else text
        return number_json(parse_number(numeral)) if re.fullmatch(NUMERAL, numeral) else text


def shown(inputs: Any) -> Any:
    """Inputs as plain JSON, to stand beside their answer."""
    if isinstance(inputs, Mapping):
        inputs = {key: v.text if isinstance(v, Untyped) else v for key, v in inputs.items()}
    try:
        return read_data(exact(inputs))
    except ValueError:
        return None


def records_of(
    source: Any, is_input: Callable[[str], bool], totals: list[int] | None = None
) -> Records:
    """Reads inputs from a path, a binary stream, or a list that is already parsed.

    A spreadsheet's rows of totals are left out, and their lines are added to `totals`.
    """
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        data = read_file(Path(path), path, FILE_BYTES)
    elif hasattr(source, "read"):
        path = str(getattr(source, "name", "<input>"))
        data = read_stream(source, path, FILE_BYTES)
    else:
        return list(enumerate(source, 1))
    text = decode(data, path)
    if re.match(r"\s*\[\s*\{", text):
        from .yaml_json import load_json

        return [(getattr(item, "line", 1), item) for item in load_json(text, path)]
    is_json = path.lower().endswith((".jsonl", ".ndjson", ".json")) or re.match(r"\s*\{", text)
    records = list(_json_lines(text, path) if is_json else _csv(text, path, is_input))
    if not is_json:
        rows = [
            (line, {name: cell.text.strip() for name, cell in row.items()}) for line, row in records
        ]
        left_out = total_rows(rows, is_input)
        records = [record for record in records if record[0] not in left_out]
        if totals is not None:
            totals += sorted(left_out)
    if records:
        return records
    raise error_at(path, None, "nothing-found", "holds no inputs.", "Give one on each line.")


def _json_lines(text: str, path: str) -> Iterator[tuple[int, Any]]:
    from .yaml_json import load_json

    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, load_json(line, "")
            except InputError as error:
                message = error.message.partition(": ")[2]
                hint = "Write one JSON object on each line."
                raise error_at(path, number, error.code, message, hint) from None


def _csv(text: str, path: str, is_input: Callable[[str], bool]) -> Iterator[tuple[int, Any]]:
    delimiter, start, names = _header(text, path, is_input)
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        message = f"the column {quote(twice[0])} is there twice."
        raise error_at(path, start, "bad-csv", message, "Keep one of the two.")
    width = max(place for place, name in enumerate(names, 1) if name)
    for line, cells in csv_rows(text, path, delimiter):
        if line <= start or not any(cell.strip() for cell in cells):
            continue
        if any(cell.strip() for cell in cells[width:]):
            message = f"has {len(cells)} cells, but the header names {width}."
            hint = f"Put quotes round a value that holds {quote(delimiter)}."
            raise error_at(path, line, "bad-csv", message, hint)
        padded = zip(names, [*cells, *[""] * width], strict=False)
        yield line, {name: Untyped(cell, delimiter == ";") for name, cell in padded if name}


def _header(text: str, path: str, is_input: Callable[[str], bool]) -> tuple[str, int, list[str]]:
    """Finds the header: the early line that names the most inputs. It also tells the delimiter."""
    best, found = (0, 0), None
    for delimiter in DELIMITERS:
        for line, cells in islice(csv_rows(text, path, delimiter, strict=False), _HEADER_WITHIN):
            names = [cell.strip() for cell in cells]
            score = (sum(map(is_input, set(names) - {""})), len(names))
            if score[0] and score > best:
                best, found = score, (delimiter, line, names)
    if found is None:
        hint = "Start it with a header that has a column for each input."
        raise error_at(path, 1, "bad-csv", "no column is named after an input of the rule.", hint)
    return found


def write_csv(rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
    return out.getvalue()


def _inert(value: Any) -> str:
    """Defuses text that a spreadsheet would run as a formula."""
    text = printable(value) if isinstance(value, str) else "" if value is None else to_json(value)
    is_formula = re.match(r"\s*[=+\-@]|[\t\n]", text) and not re.fullmatch(NUMERAL, text)
    return f"'{text}" if is_formula else text
