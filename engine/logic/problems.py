"""Finds the problems of one table: gaps, overlaps, dead rows and misplaced outcomes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from ...formats.display import one_line, to_json
from ...ontology.rules.tables import SINGLE_HITS, RowResult, Table, table_of
from .bits import members, stretch
from .space import BUDGET, Box, OverBudgetError, Space, intersection

if TYPE_CHECKING:
    from .results import LogicProblem, ProblemKind, Verdict

MOST_OF_A_KIND = 20


def find_problems(fields: Mapping[str, Any], budget: int = BUDGET) -> Verdict:
    return run_search(
        lambda notes: _ProblemFinder(table_of(fields), budget, notes).problems(), budget
    )


def run_search(search: Callable[[list[str]], Iterator[LogicProblem]], budget: int) -> Verdict:
    """Collects a search's problems into a verdict.

    `proved` needs a search that ran to its end. `reason` says what cut one short.
    """
    problems: list[LogicProblem] = []
    notes: list[str] = []
    result: Verdict = {"verdict": "proved", "problems": problems}
    try:
        for found in search(notes):
            problems.append(found)
    except OverBudgetError:
        result["reason"] = f"The search was not finished within its budget of {budget:,} steps."
    except ValueError as error:
        result["reason"] = f"It cannot be proved: {error}."
    if problems or "reason" in result:
        result["verdict"] = "refuted" if problems else "unknown"
    if notes:
        result["notes"] = notes
    return result


def first_few(
    problems: Iterator[LogicProblem], plural: str, notes: list[str]
) -> Iterator[LogicProblem]:
    yield from islice(problems, MOST_OF_A_KIND)
    if next(problems, None):
        notes.append(f"Only the first {MOST_OF_A_KIND} {plural} are listed.")


def problem(
    kind: ProblemKind, message: str, space: Space, box: Box | None, rows: list[int]
) -> LogicProblem:
    found: LogicProblem = {"kind": kind, "witness": None, "rows": rows, "message": message}
    if box is not None:
        found["witness"] = space.witness(box)
        found["where"] = space.describe(box)
    return found


def blocking_rows(table: Table) -> list[int]:
    """For each row, the rows that keep it from deciding when they match too."""
    size = len(table.rows)
    if table.hit not in SINGLE_HITS:
        return [0] * size
    if table.hit == "unique":
        return [stretch(0, size) ^ 1 << row for row in range(size)]
    if table.hit == "any":
        alike = defaultdict[Any, int](int)
        for number, row in enumerate(table.rows):
            alike[row.answer.identity] |= 1 << number
        return [stretch(0, size) ^ alike[row.answer.identity] for row in table.rows]
    found, ahead = [0] * size, 0
    for row in table.in_rank_order(range(size)):
        found[row], ahead = ahead, ahead | 1 << row
    return found


def forbids_overlap(table: Table) -> bool:
    return table.hit in ("unique", "any")


def name_rows(rows: list[int]) -> str:
    *most, last = map(str, rows)
    return f"rows {', '.join(most)} and {last}" if most else f"row {last}"


class _ProblemFinder:
    def __init__(self, table: Table, budget: int, notes: list[str]) -> None:
        self._table = table
        self._space = Space([table], budget)
        self._rows = self._space.placed[0].rows
        self._blocking_rows = blocking_rows(table)
        self._notes = notes

    def problems(self) -> Iterator[LogicProblem]:
        """The cheap searches come first, so that their finds survive a spent budget."""
        table = self._table
        yield from self._undeclared()
        if forbids_overlap(table):
            yield from first_few(self._overlaps(), "overlaps", self._notes)
        if table.hit in SINGLE_HITS and not table.default:
            yield from first_few(self._gaps(), "gaps", self._notes)
        reached = set()
        for number, row in enumerate(table.rows):
            if table.from_predicate and row.answer.outcome in reached:
                break
            if self._deciding(number) is not None:
                reached.add(row.answer.outcome)
            elif not table.from_predicate:
                yield self._dead(number)
        default = table.default
        if default and default.outcome not in reached and self._deciding(None) is not None:
            reached.add(default.outcome)
        for outcome in table.outcomes:
            if outcome not in reached:
                message = f"No input leads to {outcome}."
                found = problem("unreachable-outcome", message, self._space, None, [])
                yield {**found, "outcome": outcome}

    def _deciding(self, row: int | None) -> Box | None:
        """Inputs that a row decides, or the default. An overlap is reported as that alone."""
        if row is None:
            return self._space.uncovered(self._space.everything, self._rows)
        ahead = 0 if forbids_overlap(self._table) else self._blocking_rows[row]
        return self._space.uncovered(self._space.boxes[row], ahead)

    def _undeclared(self) -> Iterator[LogicProblem]:
        table = self._table
        answers: list[tuple[int | None, RowResult | None]] = [(None, table.default)]
        answers[:0] = enumerate(row.answer for row in table.rows)
        for row, answer in answers:
            if answer and not answer.declared:
                rows = [] if row is None or table.from_predicate else [row + 1]
                source = (
                    "It" if table.from_predicate else f"Row {rows[0]}" if rows else "The default"
                )
                shown = answer.outcome if answer.value == answer.outcome else to_json(answer.value)
                message = f"{source} yields {one_line(str(shown), 200)}, which is not declared."
                yield problem("undeclared-outcome", message, self._space, self._deciding(row), rows)

    def _overlaps(self) -> Iterator[LogicProblem]:
        space = self._space
        for row, forbidden in enumerate(self._blocking_rows):
            for other in members(space.neighbours(row) & forbidden & ~stretch(0, row)):
                rows = [row + 1, other + 1]
                why = "differ" if self._table.hit == "any" else "the hit policy is unique"
                message = f"Rows {rows[0]} and {rows[1]} both match, and {why}."
                shared = intersection(space.boxes[row], space.boxes[other])
                yield problem("overlap", message, space, shared, rows)

    def _gaps(self) -> Iterator[LogicProblem]:
        space = self._space
        named = tuple(axis.without_unnamed_text() for axis in space.axes)
        for box in space.all_uncovered(named, self._rows):
            yield problem("gap", "No row matches.", space, box, [])
        for index, axis in enumerate(space.axes):
            if unnamed := axis.everything ^ named[index]:
                beyond = (*named[:index], unnamed, *space.everything[index + 1 :])
                if (box := space.uncovered(beyond, self._rows)) is not None:
                    message = f"No row matches, since {axis.key} may be any text."
                    yield {**problem("gap", message, space, box, []), "open_input": axis.key}

    def _dead(self, row: int) -> LogicProblem:
        box = self._space.boxes[row]
        if not all(box):
            message = f"Row {row + 1} matches no possible input."
            return problem("dead-row", message, self._space, None, [row + 1])
        ahead = [
            other + 1 for other in members(self._space.neighbours(row) & self._blocking_rows[row])
        ]
        named = name_rows(ahead) if len(ahead) <= 8 else f"{len(ahead):,} other rows"
        message = f"Row {row + 1} never decides: it is hidden by {named}."
        return {**problem("dead-row", message, self._space, box, [row + 1]), "hidden_by": ahead}
