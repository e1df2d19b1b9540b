"""One input's values, cut into the few atoms that no test can tell apart."""

import datetime
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import count, pairwise
from typing import Any

from ...ontology.rules.domains import Domain
from ...ontology.rules.scalars import EXACT, Number, scalar_json
from ...ontology.rules.unary import Span, Test, write_test
from .bits import members, stretch, stretches

_LAST_DAY = datetime.date.max.toordinal()


class Axis:
    """Each atom is known by one sample. They are in order, with null last if it is allowed."""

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
        self._samples = [*self._values, *[None] * any(domain.nullable for domain in domains)]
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
            spans = [Span(v, v) for v in self._values if (v in inside) != negated]
        return write_test(Test(self.type, tuple(spans), negated, null, bool(self._null)))

    def _span(self, start: int, stop: int) -> Span:
        first, last, points = self._values[start], self._values[stop - 1], self._points
        below, above = bisect_right(points, first) - 1, bisect_left(points, last)
        low = points[below] if below >= 0 else None
        high = points[above] if above < len(points) else None
        return Span(low, high, low != first, high != last)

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
