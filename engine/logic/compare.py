"""Finds the inputs on which two rules, or two versions of one, answer differently."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any, NamedTuple

from ...formats.display import one_line, to_json
from ...ontology.rules.naming import fitting, is_placed
from ...ontology.rules.tables import SINGLE_HITS, RowResult, Table, table_of
from .bits import members, stretch
from .matching import Firing, decide, result_of
from .problems import blocking_rows, first_few, forbids_overlap, problem, run_search
from .space import BUDGET, Box, Placed, Space, intersection

if TYPE_CHECKING:
    from .results import LogicProblem, Side, Verdict

Fields = Mapping[str, Any]
_REFUSED = Firing((), (), "refused")
_FAILURES = {"gap": "no answer", "overlap": "an overlap", "refused": "a refusal of the input"}


class _Case(NamedTuple):
    """What a table does with the inputs in `box` that none of `unless` covers."""

    box: Box
    unless: int
    meaning: Any
    is_shared: bool
    """It is a row that both tables have, or the case that no row matches."""


def compare(
    sides: Sequence[Fields], names: Sequence[str], versions: bool = False, budget: int = BUDGET
) -> Verdict:
    """Two rules disagree where both answer. Between `versions`, a new or lost answer counts too."""

    def search(notes: list[str]) -> Iterator[LogicProblem]:
        tables = [_table(*side) for side in zip(sides, names, strict=True)]
        found = Comparison(tables, names, versions, budget).disagreements()
        return first_few(found, "disagreements", notes)

    return run_search(search, budget)


def _table(fields: Fields, name: str) -> Table:
    try:
        return table_of(fields)
    except ValueError as error:
        raise ValueError(f"{error} ({name})") from None


class Comparison:
    def __init__(
        self, tables: Sequence[Table], names: Sequence[str], versions: bool, budget: int
    ) -> None:
        self._tables = _with_shared_keys(*tables)
        self._names = names
        self._versions = versions
        self._by_outcome = all(table.outcomes for table in tables)
        self._space = Space(self._tables, budget)
        self._shared = _shared_rows(*self._space.placed)

    def disagreements(self) -> Iterator[LogicProblem]:
        first, second = self._tables
        single = first.hit in SINGLE_HITS and second.hit in SINGLE_HITS
        for box, hits in self._by_rows() if single else self._by_regions():
            yield self._problem(box, hits)
        for key in first.domains.keys() & second.domains.keys() if self._versions else ():
            a, b = first.domains[key], second.domains[key]
            if (a.type, a.whole, a.optional) != (b.type, b.whole, b.optional):
                raise ValueError(f"the type of {key} has changed")

    def _by_rows(self) -> Iterator[tuple[Box, Sequence[Firing]]]:
        """Where one row decides, only rows that meet need to be compared."""
        space, (left, right) = self._space, self._space.placed
        theirs = list(self._cases(right))
        by_row, others = theirs[: len(right.table.rows)], theirs[len(right.table.rows) :]
        for case in self._cases(left):
            # A shared row matches in both tables or in neither, so two cannot part them.
            candidates = right.rows & ~self._shared if case.is_shared else right.rows
            met = (space.meeting(case.box) & candidates) >> right.first
            space.spend(met.bit_count() + len(others))
            for other in [*(by_row[row] for row in members(met)), *others]:
                if self._differ(case.meaning, other.meaning):
                    shared = intersection(case.box, other.box)
                    for box in space.all_uncovered(shared, case.unless | other.unless):
                        yield box, self._hits_at(box)

    def _by_regions(self) -> Iterator[tuple[Box, Sequence[Firing]]]:
        left, right = self._space.placed
        alike = len({repr(table._replace(rows=())) for table in self._tables}) == 1
        edited = (left.rows | right.rows) & ~self._shared
        for box, inside in self._space.regions(edited if alike else None):
            self._space.spend(10 + 3 * inside.bit_count())
            hits = self._hits(inside)
            if self._differ(*map(self._meaning, self._tables, hits)):
                yield box, hits

    def _cases(self, placed: Placed) -> Iterator[_Case]:
        space, table, first = self._space, placed.table, placed.first

        def case(box: Box, unless: int, hit: Firing, is_shared: bool = False) -> _Case:
            return _Case(box, unless, self._meaning(table, hit), is_shared)

        ahead = blocking_rows(table)
        for row, unless in enumerate(ahead):
            if table.hit == "any":  # of rows that agree, the first speaks for all
                unless |= stretch(0, row)
            is_shared = bool(self._shared >> first + row & 1)
            yield case(
                space.boxes[first + row], unless << first, decide(table, 1 << row), is_shared
            )
        yield case(space.boxes[placed.accepted], placed.rows, decide(table, 0), True)
        if not self._versions:
            return
        yield case(space.everything, 1 << placed.accepted, _REFUSED)
        for row, forbidden in enumerate(ahead if forbids_overlap(table) else ()):
            for other in members(space.neighbours(first + row) >> first & forbidden):
                space.spend(20)
                if other > row:
                    box = intersection(space.boxes[first + row], space.boxes[first + other])
                    yield case(box, 0, decide(table, 1 << row | 1 << other))

    def _hits_at(self, box: Box) -> list[Firing]:
        return self._hits(self._space.meeting(self._space.point_in(box)))

    def _hits(self, inside: int) -> list[Firing]:
        return [
            decide(placed.table, (inside & placed.rows) >> placed.first)
            if inside >> placed.accepted & 1
            else _REFUSED
            for placed in self._space.placed
        ]

    def _meaning(self, table: Table, hit: Firing) -> Any:
        """What counts as the same answer. None is no answer."""
        if hit.failure or not all(answer.declared for answer in hit.answers):
            return None
        result = result_of(table, hit)
        if self._by_outcome and not self._versions:
            return frozenset(result["outcomes"])
        return to_json(result["outcomes"]), RowResult(None, result["value"]).identity

    def _differ(self, a: Any, b: Any) -> bool:
        return a != b and (self._versions or (a is not None and b is not None))

    def _problem(self, box: Box, hits: Sequence[Firing]) -> LogicProblem:
        answers: list[Side] = []
        for name, table, hit in zip(self._names, self._tables, hits, strict=True):
            answers.append({"of": name, **result_of(table, hit)})
            if hit.failure:
                answers[-1]["failure"] = hit.failure
        first, second = (f"{answer['of']} gives {_say(answer)}" for answer in answers)
        found = problem("disagreement", f"{first}, but {second}.", self._space, box, [])
        return {**found, "rows": answers[0]["rows"], "answers": answers}


def _shared_rows(left: Placed, right: Placed) -> int:
    """The boxes of the rows that two tables have in the same order, under one hit policy."""
    if left.table.hit != right.table.hit:
        return 0
    a, b = ([repr(row) for row in placed.table.rows] for placed in (left, right))
    shared = 0
    for at_left, at_right, size in SequenceMatcher(None, a, b).get_matching_blocks():
        shared |= stretch(0, size) << left.first + at_left
        shared |= stretch(0, size) << right.first + at_right
    return shared


def _say(answer: Side) -> str:
    if "failure" in answer:
        return _FAILURES[answer["failure"]]
    outcomes, value = answer["outcomes"], answer["value"]
    plain = outcomes and value in (outcomes, outcomes[0])
    return one_line(", ".join(outcomes) if plain else to_json(value), 200)


def _with_shared_keys(first: Table, second: Table) -> tuple[Table, Table]:
    """`amount` in one is `refund/amount` in the other, just as `eval` would take it."""
    shared: dict[str, str] = {}
    for key in second.domains:
        found = fitting(key, first.domains)
        if len(found) > 1 or (found and len(fitting(found[0], second.domains)) > 1):
            raise ValueError(f"it is unclear which input of the one is {key} of the other")
        if found:
            shared[key] = shared[found[0]] = key if is_placed(key) else found[0]
    return _renamed(first, shared), _renamed(second, shared)


def _renamed(table: Table, names: Mapping[str, str]) -> Table:
    rows = [
        row._replace(tests=tuple((names.get(key, key), test) for key, test in row.tests))
        for row in table.rows
    ]
    domains = {names.get(key, key): domain for key, domain in table.domains.items()}
    return table._replace(rows=rows, domains=domains)
