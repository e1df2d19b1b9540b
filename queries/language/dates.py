"""Dates as a query writes them: a day, a month, a year, or a day counted from today."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from ...ontology.errors import quote
from ...ontology.values import read_date

_OFFSET = re.compile(r"\s*([-+])\s*([0-9]{1,6})\s*(day|week|month|year)s?$", re.I)
_MONTH_OR_YEAR = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2}))?")
_FORMS = "Write 2025-03-01, 2025-03, 2025, today or today - 6 months"


class Period(NamedTuple):
    """The days from `first` to `last`. All of them, as ISO text, start with `name`."""

    name: str
    first: str
    last: str


def read_period(text: str, today: str) -> Period:
    """Raises ValueError if the text names no day, month or year."""
    text = text.strip()
    found = _MONTH_OR_YEAR.fullmatch(text)
    if not found:
        day = _day(text, today)
        return Period(day, day, day)
    year = found[1]
    if not found[2]:
        return Period(year, f"{year}-01-01", f"{year}-12-31")
    month = int(found[2])
    if not 1 <= month <= 12:
        raise ValueError(f"{quote(text)} is not a month of the calendar")
    name = f"{year}-{month:02}"
    return Period(name, f"{name}-01", f"{name}-{_days_in(int(year), month)}")


def _day(text: str, today: str) -> str:
    offset = _OFFSET.search(text[-40:])
    start = text.removesuffix(offset[0]) if offset else text
    if start.lower() == "today":
        start = today
    elif not re.fullmatch(r"[0-9]{4}\W[0-9]{1,2}\W[0-9].*", start):
        raise ValueError(f"{quote(text)} is not a date. {_FORMS}")
    if not offset:
        return read_date(start)
    day = date.fromisoformat(read_date(start))
    try:
        return _moved(day, int(offset[1] + offset[2]), offset[3].lower()).isoformat()
    except (OverflowError, ValueError):
        raise ValueError(f"{quote(text)} is outside the calendar") from None


def _moved(day: date, amount: int, unit: str) -> date:
    """A step of months from the 31st ends on the last day of a shorter month."""
    if unit in ("day", "week"):
        return day + timedelta(**{f"{unit}s": amount})
    months = amount * 12 if unit == "year" else amount
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, _days_in(year, month + 1)))


def _days_in(year: int, month: int) -> int:
    from calendar import monthrange

    return monthrange(year, month)[1]
