"""Tables as boxes in the space of their inputs, and searches for what the boxes leave uncovered.

A box holds a set of atoms for each axis. A set of boxes is an int with a bit for each.
"""

import datetime
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, count, pairwise
from operator import mul
from typing import Any, NamedTuple

from ...ontology.deadline import check_deadline
from ...ontology.rules.domains import Domain
from ...ontology.rules.scalars import EXACT, Number, scalar_json
from ...ontology.rules.tables import Table
from ...ontology.rules.unary import Interval, Test, write_test
from .bits import RangeUnions, members, stretch, stretches, transpose
from .matching import tests_by_input

Box = tuple[int, ...]
BUDGET = 3_000_000
"""Steps, each about one look at a row. They are counted, so a verdict is the same everywhere."""
_MOST_AXES = 500  # searches recurse once for each
_BITS_PER_STEP = 1_000  # so the budget bounds memory too
_RECENT = 16
_LAST_DAY = datetime.date.max.toordinal()


class OverBudgetError(Exception):
    pass


class Axis:
    """One input's values, cut into atoms: runs of values that no test tells apart.

    Each atom is known by one sample. They are in order, with null last if it is allowed.
    """

    def __init__(self, key: str, domains: Sequence[Domain], tests: Iterable[Test]) -> None:
        types = {domain.type for domain in domains if domain.type}
        if len(types) > 1:
            raise ValueError(f"{key} is {' in one and '.join(sorted(types))} in the other")
        self.key = key
        self.type = types.pop() if types else "text"
        self._whole = self.type == "date" or any(domain.whole for domain in domains)
        limits = [limit for domain in domains for limit in domain.limits]
        self._named = {point for test in (*tests, *limits) for point in test.points()}
        self._points = sorted(self._named)
        self._values = [v for v in self._candidates() if any(d.admits(v) for d in domains)]
        self._samples = list(self._values)
        if any(domain.nullable for domain in domains):
            self._samples.append(None)
        self.size = len(self._samples)
        self.everything = stretch(0, self.size)
        self._null = self.everything ^ stretch(0, len(self._values))

    def passing(self, test: Test) -> int:
        values, atoms = self._values, 0
        for low, high, low_open, high_open in test.spans:
            start = 0 if low is None else (bisect_right if low_open else bisect_left)(values, low)
            find_stop = bisect_left if high_open else bisect_right
            atoms |= stretch(start, len(values) if high is None else find_stop(values, high))
        if test.negated:
            atoms ^= self.everything ^ self._null
        return atoms | self._null if test.passes_null else atoms

    def admitted(self, domain: Domain) -> int:
        return sum(1 << atom for atom, sample in enumerate(self._samples) if domain.admits(sample))

    def without_unnamed_text(self) -> int:
        """Leaves out the atom that exists only because a text input lists no values."""
        if self.type != "text" or not self._named:
            return self.everything
        named = (atom for atom, value in enumerate(self._values) if value in self._named)
        return sum(1 << atom for atom in named) | self._null

    def pick(self, atoms: int) -> int:
        """One of `atoms`: if there is one, a value that a test names."""
        named = (atom for atom in members(atoms) if self._samples[atom] in self._named)
        return next(named, next(members(atoms)))

    def sample(self, atoms: int) -> Any:
        return scalar_json(self.type, self._samples[self.pick(atoms)])

    def describe(self, atoms: int) -> str:
        """A cell that passes just these atoms."""
        null, atoms = bool(atoms & self._null), atoms & ~self._null
        negated = atoms | self._null == self.everything
        if self.type in ("number", "date"):
            spans = [] if negated else [self._span(*run) for run in stretches(atoms)]
        else:
            inside = {self._values[atom] for atom in members(atoms)}
            negated = negated or (self.type == "text" and not inside <= self._named)
            spans = [Interval(v, v) for v in self._values if (v in inside) != negated]
        return write_test(Test(self.type, tuple(spans), negated, null, bool(self._null)))

    def _span(self, start: int, stop: int) -> Interval:
        first, last, points = self._values[start], self._values[stop - 1], self._points
        below, above = bisect_right(points, first) - 1, bisect_left(points, last)
        low = points[below] if below >= 0 else None
        high = points[above] if above < len(points) else None
        return Interval(low, high, low != first, high != last)

    def _candidates(self) -> Iterator[Any]:
        if self.type == "boolean":
            yield from (False, True)
        elif self.type == "text":
            others = (f"other-{number}" if number > 1 else "other" for number in count(1))
            yield from sorted([*self._points, next(o for o in others if o not in self._named)])
        elif not self._points:
            yield datetime.date(2000, 1, 1).toordinal() if self.type == "date" else 0
        else:
            for low, high in pairwise([None, *self._points, None]):
                for value in (_between(low, high, self._whole), high):
                    if value is not None and self._exists(value):
                        yield value

    def _exists(self, value: Number) -> bool:
        if self.type == "date":
            return 1 <= value <= _LAST_DAY
        return not self._whole or isinstance(value, int)


def _between(low: Any, high: Any, whole: bool) -> Number | None:
    """The plainest number strictly between two, of which one may be no bound."""
    if low is None:
        return math.ceil(high) - 1
    candidate, places = math.floor(low) + 1, 0
    while high is not None and candidate >= high:
        if whole:
            return None
        places += 1
        candidate = Decimal(math.floor(EXACT.scaleb(low, places)) + 1).scaleb(-places, EXACT)
    return candidate


class Placed(NamedTuple):
    """Where a table's boxes are in a space: one for each row, then one for all that it accepts."""

    table: Table
    first: int

    @property
    def rows(self) -> int:
        return stretch(self.first, self.accepted)

    @property
    def accepted(self) -> int:
        return self.first + len(self.table.rows)


class Space:
    def __init__(self, tables: Sequence[Table], budget: int) -> None:
        self._left = budget
        size = sum(len(table.rows) + 1 for table in tables)
        self.spend(size * size // _BITS_PER_STEP)
        cells = [tests_by_input(table) for table in tables]
        keys = dict.fromkeys(key for table in tables for key in table.domains)
        if len(keys) > _MOST_AXES:
            raise OverBudgetError
        self.axes = [
            Axis(
                key,
                [table.domains[key] for table in tables if key in table.domains],
                [test for each in cells for tests in each.get(key, ()) for test in tests],
            )
            for key in keys
        ]
        self.spend(size * sum(axis.size for axis in self.axes) // _BITS_PER_STEP)
        self.everything: Box = tuple(axis.everything for axis in self.axes)
        self.boxes: list[Box] = []
        self.placed = [self._place(*pair) for pair in zip(tables, cells, strict=True)]
        self._fixed = len(self.boxes)
        self._at = [self._boxes_at(index) for index in range(len(self.axes))]
        self._ranges = [RangeUnions(at) for at in self._at]
        self._touching: list[dict[int, int]] = [{} for _ in self.axes]
        self._neighbours: dict[int, int] = {}

    def spend(self, steps: int) -> None:
        check_deadline()
        self._left -= steps
        if self._left < 0:
            raise OverBudgetError

    def point_in(self, box: Box) -> Box:
        """Where the box's witness is."""
        return tuple(1 << axis.pick(atoms) for axis, atoms in zip(self.axes, box, strict=True))

    def witness(self, box: Box) -> dict[str, Any]:
        return {axis.key: axis.sample(atoms) for axis, atoms in zip(self.axes, box, strict=True)}

    def describe(self, box: Box) -> dict[str, str]:
        """The box as a row's `when`."""
        pairs = zip(self.axes, box, strict=True)
        return {axis.key: axis.describe(atoms) for axis, atoms in pairs if atoms != axis.everything}

    def meeting(self, box: Box) -> int:
        """The boxes that share a point with this one."""
        found = stretch(0, len(self.boxes))
        for index, atoms in enumerate(box):
            found &= self._touch(index, atoms)
        return found

    def neighbours(self, number: int) -> int:
        if number not in self._neighbours:
            self._neighbours[number] = self.meeting(self.boxes[number]) & ~(1 << number)
        return self._neighbours[number]

    def uncovered(self, box: Box, covers: int) -> Box | None:
        """A box inside `box` that none of `covers` touches, or None if they cover it."""
        if not all(box):
            return None
        covers &= self.meeting(box)
        if not covers:
            return box
        point = _Search(self, box, covers).find(0, covers)
        return None if point is None else self._grow(point, box, covers)

    def all_uncovered(self, box: Box, covers: int) -> Iterator[Box]:
        """Disjoint boxes that together are what `covers` leave of `box`."""
        while (found := self.uncovered(box, covers)) is not None:
            yield found
            if found == box:
                return
            covers |= self.add(found)

    def add(self, box: Box) -> int:
        bit = 1 << len(self.boxes)
        self.boxes.append(box)
        for at, atoms in zip(self._at, box, strict=True):
            for atom in members(atoms):
                at[atom] |= bit
        return bit

    def regions(self, needed: int | None) -> Iterator[tuple[Box, int]]:
        """Each set of boxes that some point lies in, with a box of such points.

        With `needed`, only the sets that hold one of those boxes.
        """
        seen = set[tuple[int, int]]()

        def split(box: Box, live: int) -> Iterator[tuple[Box, int]]:
            if len(box) == len(self.axes):
                yield box, live
                return
            for part, atoms in self.parts(len(box), self.everything[len(box)], live).items():
                if (needed is None or part & needed) and (len(box), part) not in seen:
                    seen.add((len(box), part))
                    yield from split((*box, atoms), part)

        return split((), stretch(0, self._fixed))

    def parts(self, index: int, atoms: int, live: int) -> dict[int, int]:
        """The atoms of one axis, grouped by which of the live boxes hold them."""
        self.spend(atoms.bit_count() + 3)
        at, groups = self._at[index], defaultdict[int, int](int)
        for atom in members(atoms):
            groups[at[atom] & live] |= 1 << atom
        return groups

    def _grow(self, point: Box, within: Box, covers: int) -> Box:
        box = list(point)
        touching = [self._touch(index, atoms) for index, atoms in enumerate(box)]
        for index in range(len(box)):
            in_line = covers
            for other in (*touching[:index], *touching[index + 1 :]):
                in_line &= other
            box[index] = self.parts(index, within[index], in_line)[0]
            touching[index] = self._touch(index, box[index])
        return tuple(box)

    def _touch(self, index: int, atoms: int) -> int:
        found = self._touching[index].get(atoms)
        if found is None:
            found = 0
            for start, stop in stretches(atoms):
                found |= self._ranges[index].union(start, stop)
            self._touching[index][atoms] = found
        for added in range(self._fixed, len(self.boxes)):
            found |= bool(self.boxes[added][index] & atoms) << added
        return found

    def _place(self, table: Table, cells: dict[str, Any]) -> Placed:
        placed, columns = Placed(table, len(self.boxes)), []
        for axis in self.axes:
            domain = table.domains.get(axis.key)
            admitted = axis.admitted(domain) if domain else axis.everything
            column = [admitted] * (len(table.rows) + 1)
            for tests, rows in cells.get(axis.key, {}).items():
                atoms = admitted
                for test in tests:
                    atoms &= axis.passing(test)
                for row in members(rows):
                    column[row] = atoms
            columns.append(column)
        self.boxes += zip(*columns, strict=True) if columns else [()] * (len(table.rows) + 1)
        return placed

    def _boxes_at(self, index: int) -> list[int]:
        by_atoms = defaultdict[int, int](int)
        for number, box in enumerate(self.boxes):
            by_atoms[box[index]] |= 1 << number
        return transpose(by_atoms, self.axes[index].size)


def intersection(a: Box, b: Box) -> Box:
    return tuple(x & y for x, y in zip(a, b, strict=True))


class _Search:
    """Splits a box axis by axis, keeping the covers that are still live.

    Covers that do not overlap fill a box exactly when their volumes add up to its own, which
    settles a well-made table without splitting it at all.
    """

    def __init__(self, space: Space, box: Box, covers: int) -> None:
        space.spend(covers.bit_count() * len(box) // 2)
        self._space = space
        self._box = box
        self._covered = set[tuple[int, int]]()
        self._volumes = {
            number: _volumes(intersection(space.boxes[number], box)) for number in members(covers)
        }
        self._room = _volumes(box)

    def find(self, index: int, live: int) -> Box | None:
        if not live:
            return self._box[index:]
        if (index, live) in self._covered or self._is_filled(index, live):
            return None
        parts = self._space.parts(index, self._box[index], live)
        covered: list[int] = []
        for part in sorted(parts, key=int.bit_count):
            # More covers cannot open a hole that fewer have closed.
            if not any(fewer & part == fewer for fewer in covered[-_RECENT:]):
                if (rest := self.find(index + 1, part)) is not None:
                    return (parts[part], *rest)
                covered.append(part)
        self._covered.add((index, live))
        return None

    def _is_filled(self, index: int, live: int) -> bool:
        numbers = list(members(live))
        self._space.spend(len(numbers))
        volumes, room = [self._volumes[number][index] for number in numbers], self._room[index]
        if sum(volumes) < room:
            return False
        return room in volumes or not any(self._space.neighbours(n) & live for n in numbers)


def _volumes(box: Box) -> list[int]:
    """How many atoms a box holds from each axis on."""
    return list(accumulate(map(int.bit_count, reversed(box)), mul, initial=1))[::-1]
