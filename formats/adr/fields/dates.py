"""Reads dates as people write them. A date that can be read two ways is never guessed."""

import datetime
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ....ontology.documents import Fault
from ....ontology.errors import quote
from ...markup.outline import Block
from ..layout import Layout
from ..phrases import key_of
from ..vocabulary import Vocabulary

_ORDINAL = r"(?:st|nd|rd|th|er|º|°|\.)?"
_MONTH = r"[^\W\d_]{3,12}"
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
    r"(?P<year_e>\d{4}) ?[-/.年년‐‑–] ?(?P<month_e>\d\d?) ?[-/.月월‐‑–] ?(?P<day_e>\d\d?)"
    r"|(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year_f>\d{4}|\d\d)"
    r")(?!\d)"
    # A month alone.
    rf"|(?<![\w./-])(?:(?P<month_g>{_MONTH})[ .,]{{1,2}}(?:del? )?(?P<year_g>(?:19|20)\d\d)"
    r"|(?P<year_h>(?:19|20)\d\d) ?[-/年년] ?(?P<month_h>\d\d|\d(?=[月월]))"
    r"|(?P<month_i>\d\d?)[/.](?P<year_i>(?:19|20)\d\d)"
    r")(?![\d]|[-/.]\d)"
)
_TWO_DIGITS = re.compile(r"\d\d")
_DECADE = 10
_LONGEST_TEXT = 2000
_BARE_DATE_SLACK = 12


class WrittenDate(NamedTuple):
    """A date in a text, with each day that it can mean: none if the calendar has no such day."""

    start: int
    end: int
    readings: tuple[str, ...]
    month: str | None = None
    """Set, as YYYY-MM, if no day is given."""
    by_order: Mapping[str, str] = MappingProxyType({})
    """For a date such as 05/02/24, its day in each order of the parts that is possible."""

    @property
    def day(self) -> str | None:
        return self.readings[0] if len(self.readings) == 1 else None


def find_dates(text: str, vocabulary: Vocabulary) -> list[WrittenDate]:
    if not _TWO_DIGITS.search(text, 0, _LONGEST_TEXT):
        return []
    found, position = [], 0
    while match := _DATE.search(text, position, _LONGEST_TEXT):
        date = (
            _numeric(match, vocabulary.date_order) if match["first"] else _worded(match, vocabulary)
        )
        position = match.end() if date else match.start() + 1
        if date:
            found.append(date)
    return found


def is_due(text: str, date: WrittenDate, vocabulary: Vocabulary) -> bool:
    """Says whether a date is a deadline, as in `decision due 2025-03-01`."""
    terms = vocabulary.due.scan(text[max(0, date.start - 40) : date.start])
    words = [term.meaning for term in terms if term.meaning not in ("colon", "open", "dash")]
    return "due" in words[-1:] or words[-2:] == ["due", "word"]


def _worded(match: re.Match[str], vocabulary: Vocabulary) -> WrittenDate | None:
    """Reads a date whose order is plain. None if it only looks like a date."""
    form = (match.lastgroup or "")[-1]
    year, month, day = (
        match.groupdict().get(f"{part}_{form}") for part in ("year", "month", "day")
    )
    assert year and month
    number = int(month) if month.isdecimal() else vocabulary.months.get(key_of(month))
    if number is None or not int(year):
        return None
    if day is None:
        return WrittenDate(*match.span(), (), f"{year}-{number:02}") if 0 < number < 13 else None
    return (
        WrittenDate(*match.span(), _days((int(year), number, int(day))))
        if number or int(day)
        else None
    )


def _numeric(match: re.Match[str], order: str | None) -> WrittenDate | None:
    first, second, year = int(match["first"]), int(match["second"]), int(match["year_f"])
    dotted, short = match["mark"] == ".", len(match["year_f"]) == 2
    if not (first or second) or (short and dotted and len(match[0]) < 8):
        return None
    full_year = year + 2000 if short else year
    day_first = _days((full_year, second, first))
    month_first = _days((full_year, first, second))
    if dotted or order == "day-first":
        return WrittenDate(*match.span(), day_first or month_first)
    if order == "month-first":
        return WrittenDate(*match.span(), month_first or day_first)
    year_first = _days((2000 + first, second, year)) if short else ()
    orders = {"day-first": day_first, "month-first": month_first, "year-first": year_first}
    by_order = {name: days[0] for name, days in orders.items() if days}
    return WrittenDate(*match.span(), tuple(dict.fromkeys(by_order.values())), None, by_order)


def shared_order(dates: Sequence[Mapping[str, str]]) -> str | None:
    """Finds the one order in which all the dates of a folder can be read, given each `by_order`."""
    orders = [order for order in dates[0] if all(order in date for date in dates)]
    if len(orders) == 2 and "year-first" in orders:
        # Read the wrong way round, days become years, and the records scatter over decades.
        years = {order: [int(date[order][:4]) for date in dates] for order in orders}
        spans = {order: max(years[order]) - min(years[order]) for order in orders}
        orders = [order for order in orders if spans[order] < min(spans.values()) + _DECADE]
    return orders[0] if len(orders) == 1 else None


def _days(parts: tuple[int, int, int]) -> tuple[str, ...]:
    try:
        return (datetime.date(*parts).isoformat(),)
    except ValueError:
        return ()


class DatedLine(NamedTuple):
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


def labelled_date(layout: Layout, role: str) -> DatedLine | None:
    for entry in layout.entries.get(role, ()):
        for value in entry.values[:1]:
            value = value._replace(text=unicodedata.normalize("NFKC", value.text[:_LONGEST_TEXT]))
            for date in find_dates(value.text, layout.vocabulary):
                if not is_due(value.text, date, layout.vocabulary):
                    return DatedLine(date, value)
    return None


def unreadable_date(layout: Layout) -> Fault | None:
    """Reports an unreadable date that has a day and a year, unlike a placeholder or month."""
    for value in (*layout.values("decided"), *layout.values("date")):
        numbers = re.findall(r"0*[1-9]\d*", value.text[:_LONGEST_TEXT])
        if find_dates(value.text, layout.vocabulary):
            continue
        if len(value.text) < 40 and len(numbers) >= 3 - any(map(str.isalpha, value.text)):
            message = f"The date {quote(value.text)} cannot be read."
            return Fault("record-date-ambiguous", message, "Write it as YYYY-MM-DD.", value.line)
    return None


def bare_date(layout: Layout) -> DatedLine | None:
    """Returns a line under the title that holds a date and little else."""
    for block in layout.preamble[:4]:
        for line in block.lines() if len(block.text) < 200 else ():
            found = find_dates(line.text, layout.vocabulary)
            alone = found and len(line.text) - found[0].end + found[0].start <= _BARE_DATE_SLACK
            if (
                alone
                and not layout.field(line)
                and not is_due(line.text, found[0], layout.vocabulary)
            ):
                return DatedLine(found[0], line)
    return None


def first_change(layout: Layout) -> DatedLine | None:
    """Returns the earliest entry of a changelog, which may run in either direction."""
    entries = list(_changes(layout))
    clear = [entry for entry in entries if entry.written.readings]
    return min(clear or entries, key=lambda entry: sorted(entry.written.readings), default=None)


def _changes(layout: Layout) -> Iterator[DatedLine]:
    section = layout.section("history")
    for block in section.all_blocks() if section else layout.values("history"):
        found = find_dates(block.text[:200], layout.vocabulary)
        # A history told in prose is the subject's, not the record's.
        if found and (block.level or found[0].start < 20):
            yield DatedLine(found[0], block)
