"""Finds the rows of a table that match an input, and applies the hit policy."""

from __future__ import annotations

import copy
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ...ontology.rules.scalars import EXACT, as_number, number_json
from ...ontology.rules.tables import AGGREGATES, SINGLE_HITS, RowResult, Table
from ...ontology.rules.unary import Test
from .bits import members, stretch, transpose

if TYPE_CHECKING:
    from .results import Decided

_BLOCK = 1_024  # an index grows with the square of its rows
_FOLDS: dict[str, Any] = {
    "collect sum": lambda numbers: reduce(EXACT.add, numbers),
    "collect min": min,
    "collect max": max,
}


class Firing(NamedTuple):
    rows: Sequence[int]
    """Those that fired, counted from 0."""
    answers: Sequence[RowResult]
    failure: Literal["gap", "overlap", "refused"] | None = None
    """`gap` or `overlap`."""


class RowIndex:
    """For each input, the rows that pass at and between the values which its tests name.

    Matching takes one binary search for each input and block of rows.
    """

    def __init__(self, table: Table) -> None:
        self._blocks = []
        for start in range(0, len(table.rows), _BLOCK):
            block = table._replace(rows=table.rows[start : start + _BLOCK])
            columns = [(key, *_column(tests)) for key, tests in tests_by_input(block).items()]
            self._blocks.append((start, stretch(0, len(block.rows)), columns))

    def matching(self, values: Mapping[str, Any]) -> int:
        found = 0
        for start, rows, columns in self._blocks:
            for key, points, passing in columns:
                if (value := values[key]) is None:
                    rows &= passing[-1]
                else:
                    rows &= passing[bisect_left(points, value) + bisect_right(points, value)]
            found |= rows << start
        return found


def _column(tests: Mapping[tuple[Test, ...], int]) -> tuple[list[Any], list[int]]:
    points = sorted({point for each in tests for test in each for point in test.points()})
    size, rows_by_slots = 2 * len(points) + 2, defaultdict[int, int](int)
    for each, rows in tests.items():
        slots = stretch(0, size)
        for test in each:
            slots &= _slots(test, points)
        rows_by_slots[slots] |= rows
    return points, transpose(rows_by_slots, size)


def tests_by_input(table: Table) -> dict[str, dict[tuple[Test, ...], int]]:
    """For each input, its distinct cells and the rows that have each."""
    found = {key: defaultdict[tuple[Test, ...], int](int) for key in table.domains}
    for number, row in enumerate(table.rows):
        cells: dict[str, tuple[Test, ...]] = dict.fromkeys(found, ())
        for key, test in row.tests:
            cells[key] += (test,)
        for key, tests in cells.items():
            found[key][tests] |= 1 << number
    return dict(found)


def _slots(test: Test, points: Sequence[Any]) -> int:
    """Slot 2n+1 is the nth point, the even slots lie between, and the last is null."""
    null, slots = 2 * len(points) + 1, 0
    for low, high, low_open, high_open in test.spans:
        start = 0 if low is None else 2 * bisect_left(points, low) + 1 + low_open
        stop = null if high is None else 2 * bisect_left(points, high) + 2 - high_open
        slots |= stretch(start, stop)
    return (slots ^ stretch(0, null) if test.negated else slots) | test.passes_null << null


def decide(table: Table, matching: int) -> Firing:
    if not matching:
        if table.default:
            return Firing((), (table.default,))
        return Firing((), (), "gap" if table.hit in SINGLE_HITS else None)
    if matching.bit_count() == 1 or table.hit == "first":
        row = (matching & -matching).bit_length() - 1
        return Firing((row,), (table.rows[row].answer,))
    rows = table.in_rank_order(list(members(matching)))
    answers = [table.rows[row].answer for row in rows]
    if table.hit not in SINGLE_HITS:
        return Firing(rows, answers)
    if table.hit == "priority":
        return Firing(rows[:1], answers[:1])
    if table.hit == "any" and len({answer.identity for answer in answers}) == 1:
        return Firing(rows, answers[:1])
    return Firing(rows, (), "overlap")


def result_of(table: Table, hit: Firing) -> Decided:
    """What `eval` gives."""
    rows = [] if table.from_predicate else [row + 1 for row in hit.rows]
    if table.hit in SINGLE_HITS and hit.answers:
        return single_result(hit.answers[0], rows)
    values = [copy.deepcopy(answer.value) for answer in hit.answers]
    return {
        "outcome": None,
        "outcomes": [answer.outcome for answer in hit.answers if answer.outcome],
        "value": None if hit.failure else _combined(table.hit, hit, values),
        "rows": rows,
    }


def single_result(answer: RowResult, rows: list[int]) -> Decided:
    outcome, value = answer.outcome, answer.value
    return {
        "outcome": outcome,
        "outcomes": [outcome] if outcome else [],
        "value": copy.deepcopy(value) if isinstance(value, dict | list) else value,
        "rows": rows,
    }


def _combined(policy: str, hit: Firing, values: list[Any]) -> Any:
    if policy not in AGGREGATES:
        return values
    if values and not hit.rows:
        return values[0]
    if policy == "collect count":
        return len(values)
    numbers = [as_number(value) for value in values if value is not None]
    return number_json(_FOLDS[policy](numbers)) if numbers else None
