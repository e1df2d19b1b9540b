"""Reads the cells of a table's row as the fields of an entity."""

import datetime
import re
from collections.abc import Iterable, Mapping
from posixpath import basename
from typing import Any

from ...ontology.documents import Fault, Fields
from ...ontology.errors import error_at, quote
from ...ontology.keywords import as_name, parse_keyword
from ...ontology.normalise import is_structural
from ...ontology.vocabulary import KEYS, LINKS
from ..adr import Vocabulary
from ..adr.fields.dates import find_dates
from ..display import one_line
from .columns import header_key

_SEPARATORS = re.compile(r"[;,\n](?![^{}]{0,100}\})")
_SLASHED_DATE = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)(?!\d)")
# A date cell that has lost its format shows the days since this one. These are 1982 to 2091.
_SERIAL_EPOCH = datetime.date(1899, 12, 30)
_SERIAL_DATE = re.compile(r"[3-6][0-9]{4}(?:\.[0-9]+)?")
_NOTHING = ("", "n a", "na", "none", "tbd", "tbc", "tba", "unknown")
_NO = ("no", "n", "false", "0", "not applicable", "n a", "na", "excluded", "out of scope")
_ASPECT_FIELDS = ("family", "section", "level")
_RISK_STATUSES = {
    "open": ("open", "new", "active", "identified", "in progress", "monitoring", "ongoing"),
    "mitigated": ("mitigated", "treated"),
    "accepted": ("accepted", "accept", "risk accepted", "tolerated", "tolerate"),
    "transferred": ("transferred", "transfer"),
    "closed": ("closed", "resolved", "retired", "withdrawn", "avoided"),
}
_RISK_EXCEPTIONS = {"accepted": "accepted", "transferred": "inherited"}
_DECISION_STATUSES = ("proposed", "active", "rejected", "superseded", "retired")
_REVOKED = ("revoked", "withdrawn", "retired", "deprecated", "obsolete", "superseded")
_EXCEPTED = {"not applicable": "not-applicable", "n a": "not-applicable", "inherited": "inherited"}


def date_order(
    type_name: str, rows: Iterable[tuple[int, Mapping[str, str]]], path: str
) -> str | None:
    """Whether a table puts the day or the month first, if a date such as 31/01/2025 tells."""
    orders: dict[str, tuple[int, str]] = {}
    for line, values in rows:
        for text in (text for field, text in values.items() if _is_date(type_name, field)):
            if (date := _SLASHED_DATE.match(text)) and (int(date[1]) > 12) != (int(date[2]) > 12):
                orders.setdefault("day-first" if int(date[1]) > 12 else "month-first", (line, text))
    if len(orders) > 1:
        (first, one), (line, other) = sorted(orders.values())
        message = f"{quote(other)} has day and month in another order than {one} at line {first}."
        raise error_at(path, line, "ambiguous-date", message, "Write all dates in one order.")
    return next(iter(orders), None)


def _is_date(type_name: str, field: str) -> bool:
    return field in KEYS[type_name] and KEYS[type_name][field].kind.name == "date"


class CellReader:
    def __init__(
        self,
        type_name: str,
        path: str,
        order: str | None,
        vocabulary: Vocabulary,
        assume_status: str | None,
    ) -> None:
        self._type = type_name
        self._path = path
        self._order = order
        self._vocabulary = vocabulary
        self._assume_status = assume_status

    def fields(
        self, values: Mapping[str, str], line: int, faults: list[Fault], extra: dict[str, Any]
    ) -> tuple[Fields, dict[str, list[str]]]:
        """Returns the fields of a row, and the names that it links to.

        A cell that does not fit its field is kept in `extra`, and gets one of the `faults`.
        """
        fields: Fields = {"aspects": []}
        links = {}
        for field, text in values.items():
            if field in LINKS:
                links[field] = [name for name in _items(text) if header_key(name) not in _NOTHING]
            elif field in _ASPECT_FIELDS:
                fields["aspects"].append(f"{field}/{as_name(text)}")
            elif field == "aspects":
                fields["aspects"] += map(_tag, _items(text))
            elif field not in ("id", "status", "applicable"):
                try:
                    fields[field] = self._value(field, text, line)
                except ValueError as error:
                    extra[field] = text
                    message = f"Its {field} is left out: {str(error).rstrip('.?')}."
                    faults.append(Fault("table-cell-readable", message, "Correct the cell.", line))
        fields |= self._standing(values, fields, extra)
        return fields, {link: names for link, names in links.items() if names}

    def _value(self, field: str, text: str, line: int) -> Any:
        kind = KEYS[self._type][field].kind
        if kind.name == "date":
            return None if header_key(text) in _NOTHING else self._date(text, line)
        if kind.many:
            return kind.read(_items(text))
        is_prose = KEYS[self._type][field].searched and field != "title"
        return kind.read(text if is_prose else one_line(text))

    def _date(self, text: str, line: int) -> str:
        if _SERIAL_DATE.fullmatch(text):
            return (_SERIAL_EPOCH + datetime.timedelta(int(text[:5]))).isoformat()
        if slashed := _SLASHED_DATE.match(text):
            first, second, year = map(int, slashed.groups())
            if self._order is None and first != second and max(first, second) <= 12:
                message = f"{quote(text)} may have the day or the month first."
                hint = "Say which, with --date-order day-first or --date-order month-first."
                raise error_at(self._path, line, "ambiguous-date", message, hint)
            month, day = (first, second) if self._order == "month-first" else (second, first)
            try:
                return datetime.date(year + 2000 if year < 100 else year, month, day).isoformat()
            except ValueError:
                raise ValueError(f"{quote(text)} is no day of the calendar") from None
        days = {date.day for date in find_dates(text, self._vocabulary)}
        if len(days) != 1 or not (day := days.pop()):
            raise ValueError(f"{quote(text)} is not one date")
        return day

    def _standing(self, values: Mapping[str, str], fields: Fields, extra: dict[str, Any]) -> Fields:
        """Returns the status in decisis's own words, and what follows from it."""
        written = one_line(values.get("status", ""))
        word, reason = header_key(written), f"It is marked {written} in {basename(self._path)}."
        if self._type == "realization":
            return {"status": written}
        if self._type == "decision":
            return self._of_decision(written, fields.get("retirement_reason") or reason)
        if self._type == "risk":
            status = next((s for s, words in _RISK_STATUSES.items() if word in words), written)
            return {
                "status": status,
                "excepted": fields.get("excepted") or _RISK_EXCEPTIONS.get(status),
            }
        standing: Fields = {"kind": fields.get("kind", "control")}
        if word in _REVOKED:
            return standing | {"status": "revoked", "revocation_reason": reason}
        if written:
            extra["status"] = written
        is_out = header_key(values.get("applicable", "")) in _NO
        excepted = "not-applicable" if is_out else _EXCEPTED.get(word) or fields.get("excepted")
        if not excepted and "exception_reason" in fields:
            # Such a column also says why a control does apply.
            extra["justification"] = fields.pop("exception_reason")
        return standing | {"excepted": excepted}

    def _of_decision(self, written: str, reason: str) -> Fields:
        # Only its first words count, as in "Superseded by D-4".
        first = next(iter(self._vocabulary.statuses.scan(written[:200])), None)
        status = first.meaning if first and first.meaning in _DECISION_STATUSES else None
        status = status or ("unknown" if written else self._assume_status or "unknown")
        fields = {"form": "choice", "status": status, "status_text": written}
        has_ended = status in ("superseded", "retired", "rejected")
        return fields | {"retirement_reason": reason} if has_ended else fields


def _items(text: str) -> list[str]:
    return [item for part in _SEPARATORS.split(text) if (item := part.strip(" -•\t"))]


def _tag(text: str) -> str:
    keyword = parse_keyword(text) if "/" in text else None
    return keyword if keyword and not is_structural(keyword) else f"tag/{as_name(text)}"
