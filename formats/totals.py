"""Tells a spreadsheet's rows of totals from its data."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

Row = Mapping[str, str]

_WORD = (
    r"(?:grand |sub-? ?)?totals?|sum|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|totaal|totale"
    r"|合計|合计|总计|итого"
)
# Excel's own subtotals are called "North Total".
_LABEL = re.compile(rf"(?:{_WORD})\b.{{0,40}}|.{{1,40}} total:?", re.I)
_AMOUNT = re.compile(r"[^\w-]{0,3}(-?[0-9][0-9.,' \xa0]{0,30})[^\w-]{0,3}")


def total_rows(rows: Sequence[tuple[int, Row]], is_input: Callable[[str], bool]) -> set[int]:
    """Returns the lines of the rows that sum others up.

    A label alone is not enough, for a customer may be called Total. The row must also hold the sum
    of a column, leave blank what all the data fills, or come last with its label in no input.
    """
    if len(rows) < 2:
        return set()
    labels = {line: _label_column(row) for line, row in rows}
    plain = [row for line, row in rows[:-1] if labels[line] is None] or [rows[0][1]]
    always = {name for name in plain[0] if all(row[name] for row in plain)}
    overall, running = _Sums(), _Sums()
    found = set()
    for position, (line, row) in enumerate(rows):
        label, is_last = labels[line], position == len(rows) - 1
        is_total = False
        if position and (label is not None or is_last):
            has_sum = overall.are_in(row) or running.are_in(row)
            has_gap = any(not row[name] for name in always)
            if label is None:
                is_total = has_sum and not next(iter(row.values())) and has_gap
            else:
                is_total = has_sum or has_gap or (is_last and not is_input(label))
        if is_total:
            found.add(line)
            running = _Sums()
        else:
            overall.add(row)
            running.add(row)
    return found


class _Sums:
    def __init__(self) -> None:
        self._sums: dict[str, Decimal] = {}
        self._terms = Counter[str]()

    def add(self, row: Row) -> None:
        for name, cell in row.items():
            if amount := _amount(cell):
                self._sums[name] = self._sums.get(name, 0) + amount
                self._terms[name] += 1

    def are_in(self, row: Row) -> bool:
        """Whether the row holds the sum of two or more numbers in some column."""
        return any(self._terms[n] > 1 and _amount(row[n]) == self._sums[n] for n in self._sums)


def _label_column(row: Row) -> str | None:
    """Returns the column of a row's first text, if that calls the row a total."""
    name = next((name for name, cell in row.items() if cell and _amount(cell) is None), None)
    return name if name is not None and _LABEL.fullmatch(row[name]) else None


def _amount(cell: str) -> Decimal | None:
    """Returns a number as a sheet shows it.

    A last mark that is not before three digits is the point.
    """
    found = _AMOUNT.fullmatch(cell)
    if not found:
        return None
    whole, fraction = found[1].strip(), ""
    if parts := re.fullmatch(r"(.*)[.,]([0-9]{1,2}|[0-9]{4,})", whole):
        whole, fraction = parts.groups()
    return Decimal(f"{re.sub(r'[^0-9-]', '', whole)}.{fraction}0")
