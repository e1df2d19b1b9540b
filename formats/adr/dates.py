"""Reads dates as people write them. A date that can be read two ways is never guessed."""

import datetime
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ...ontology.documents import Fault
from ...ontology.errors import quote
from ..markup.outline import Block
from .layout import Layout
from .phrases import key_of
from .vocabulary import Vocabulary

_ORDINAL = r"(?:st|nd|rd|th|er|º|°|\.)?"
_MONTH = r"[^\W\d_]{3,10}+"
_DATE = re.compile(
    r"(?<![^\W_])(?:"
    rf"(?P<day_a>\d\d?){_ORDINAL}[-/ ]{{0,3}}(?:(?:of|de) )?(?P<month_a>{_MONTH})"
    r"[-/ .,]{0,3}(?:del? )?(?P<year_a>\d{4})"
    rf"|(?P<month_b>{_MONTH})[-/ .]{{1,3}}(?P<day_b>\d\d?){_ORDINAL}[-/ ,]{{1,3}}"
    rf"(?P<year_b>\d{{4}})"
    rf"|(?P<year_c>\d{{4}})[-/ ,]{{1,2}}(?P<month_c>{_MONTH})[-/ .]{{1,2}}(?P<day_c>\d\d?)"
    r"|(?P<year_d>(?:19|20)\d\d)(?P<month_d>[01]\d)(?P<day_d>[0-3]\d)"
    r")(?!\d)"
    r"|(?<![\d.])(?:"
    r"(?P<year_e>\d{4}) ?[-/.年‐‑–] ?(?P<month_e>\d\d?) ?[-/.月‐‑–] ?(?P<day_e>\d\d?)"
    r"|(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year_f>\d{4}|\d\d)"
    r")(?!\d)"
)
_TWO_DIGITS = re.compile(r"\d\d")
_LONGEST_TEXT = 2000
_BARE_DATE_SLACK = 12


class WrittenDate(NamedTuple):
    """A date in a text, with each day that it can mean: none if the calendar has no such day."""

    start: int
    end: int
    readings: tuple[str, ...]

    @property
    def day(self) -> str | None:
        return self.readings[0] if len(self.readings) == 1 else None


def find_dates(text: str, vocabulary: Vocabulary) -> list[WrittenDate]:
    if not _TWO_DIGITS.search(text, 0, _LONGEST_TEXT):
        return []
    found, position = [], 0
    while match := _DATE.search(text, position, _LONGEST_TEXT):
        readings = _readings(match, vocabulary)
        position = match.start() + 1 if readings is None else match.end()
        if readings is not None:
            found.append(WrittenDate(match.start(), match.end(), readings))
    return found


def _readings(match: re.Match[str], vocabulary: Vocabulary) -> tuple[str, ...] | None:
    """None if it only looks like a date."""
    if match["first"]:
        return _numeric_readings(match, vocabulary.date_order)
    form = (match.lastgroup or "")[-1]
    year, month, day = (match[f"{part}_{form}"] for part in ("year", "month", "day"))
    number = int(month) if month.isdecimal() else vocabulary.months.get(key_of(month))
    if number is None or not int(year) or not (number or int(day)):
        return None
    return _days((int(year), number, int(day)))


def _numeric_readings(match: re.Match[str], order: str | None) -> tuple[str, ...] | None:
    first, second, year = int(match["first"]), int(match["second"]), int(match["year_f"])
    dotted, short = match["mark"] == ".", len(match["year_f"]) == 2
    if not (first or second) or (short and dotted and len(match[0]) < 8):
        return None
    full_year = year + 2000 if short else year
    day_first = _days((full_year, second, first))
    month_first = _days((full_year, first, second))
    if dotted or order == "day-first":
        return day_first or month_first
    if order == "month-first":
        return month_first or day_first
    year_first = _days((2000 + first, second, year)) if short else ()
    return tuple(dict.fromkeys(day_first + month_first + year_first))


def _days(parts: tuple[int, int, int]) -> tuple[str, ...]:
    try:
        return (datetime.date(*parts).isoformat(),)
    except ValueError:
        return ()


class Dated(NamedTuple):
    """A date and the line that holds it."""

    written: WrittenDate
    block: Block

    def fault(self) -> Fault:
        text = quote(self.block.text[self.written.start : self.written.end])
        hint = "Write it as YYYY-MM-DD"
        if self.written.readings:
            message = f"The date {text} can mean {' or '.join(self.written.readings)}."
            hint += ', or set date_order = "day-first" or "month-first" under [vocabulary]'
        else:
            message = f"The date {text} is not a day of the calendar."
        return Fault("record-date-ambiguous", message, f"{hint}.", self.block.line)


def labelled_date(layout: Layout, role: str) -> Dated | None:
    for entry in layout.entries.get(role, ()):
        for value in entry.values[:1]:
            value = value._replace(text=unicodedata.normalize("NFKC", value.text[:_LONGEST_TEXT]))
            if found := find_dates(value.text, layout.vocabulary):
                return Dated(found[0], value)
    return None


def unreadable_date(layout: Layout) -> Fault | None:
    """A stated date with the numbers of a day and a year, which a placeholder or month lacks."""
    for value in layout.values("date"):
        numbers = re.findall(r"0*[1-9]\d*", value.text[:_LONGEST_TEXT])
        if len(value.text) < 40 and len(numbers) >= 3 - any(map(str.isalpha, value.text)):
            message = f"The date {quote(value.text)} cannot be read."
            return Fault("record-date-ambiguous", message, "Write it as YYYY-MM-DD.", value.line)
    return None


def bare_date(layout: Layout) -> Dated | None:
    """A line under the title that holds a date and little else."""
    for block in layout.preamble[:4]:
        for line in block.lines() if len(block.text) < 200 else ():
            found = find_dates(line.text, layout.vocabulary)
            alone = found and len(line.text) - found[0].end + found[0].start <= _BARE_DATE_SLACK
            if alone and not layout.field(line):
                return Dated(found[0], line)
    return None


def first_change(layout: Layout) -> Dated | None:
    """The earliest entry of a changelog, which may run in either direction."""
    entries = list(_changes(layout))
    clear = [entry for entry in entries if entry.written.readings]
    return min(clear or entries, key=lambda entry: sorted(entry.written.readings), default=None)


def _changes(layout: Layout) -> Iterator[Dated]:
    section = layout.section("history")
    for block in section.all_blocks() if section else layout.values("history"):
        found = find_dates(block.text[:200], layout.vocabulary)
        # A history told in prose is the subject's, not the record's.
        if found and (block.level or found[0].start < 20):
            yield Dated(found[0], block)
