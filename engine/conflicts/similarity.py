"""Whether statements are about the same thing, judged by the words they share."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations

from ...ontology.documents import Fields, headline
from ...ontology.text import stems

SIMILAR = 0.2
"""The score from which two statements count as similar."""

_SHORT_STATEMENT = 300
_RAREST = 4
# A statement meets this many others under each key; in a small collection, more.
_LEAST_WINDOW, _WINDOW_BUDGET = 3, 20_000


def statement_of(decision: Fields) -> str:
    """A decision in a sentence or two. A long statement would drown its subject."""
    title, statement = headline(decision) or "", decision.get("statement", "")
    is_telling = statement not in ("", title) and len(statement) <= _SHORT_STATEMENT
    return f"{title}: {statement}" if is_telling else title


class Wordings:
    """The TF-IDF cosine of statements, with word weights taken from these statements alone."""

    def __init__(self, statements: Mapping[int, str]) -> None:
        self._stems = {key: frozenset(stems(text)) for key, text in statements.items()}
        self._counts = Counter(stem for own in self._stems.values() for stem in own)
        self._squares = {
            stem: (1 + math.log((1 + len(statements)) / (1 + count))) ** 2
            for stem, count in self._counts.items()
        }
        self._lengths = {key: math.sqrt(self._weight(s)) for key, s in self._stems.items()}

    def score(self, a: int, b: int) -> float:
        shared = self._stems[a] & self._stems[b]
        return self._weight(shared) / (self._lengths[a] * self._lengths[b]) if shared else 0.0

    def closest(
        self, count: int, least: float, wanted: Callable[[int, int], bool], only: int | None = None
    ) -> list[tuple[float, int, int]]:
        """The best wanted pairs that share rare words, as (score, later, earlier).

        With `only`, that statement is compared with every other, and comes first in its pairs.
        """
        pairs = (
            self._neighbours() if only is None else ((only, b) for b in self._stems if b != only)
        )
        best: list[tuple[float, int, int]] = []
        for a, b in pairs if count else ():
            entry = (round(self.score(a, b), 6), a, b)
            if entry[0] >= least and (len(best) < count or entry > best[0]) and wanted(a, b):
                (heapq.heappush if len(best) < count else heapq.heapreplace)(best, entry)
        return sorted(best, reverse=True)

    def _neighbours(self) -> Iterator[tuple[int, int]]:
        """A bounded number of pairs for each statement, so the work grows in step with them."""
        window = max(_LEAST_WINDOW, _WINDOW_BUDGET // max(len(self._stems), 1))
        counts = self._counts
        earlier: dict[object, list[int]] = defaultdict(list)
        for key, own in self._stems.items():
            rare = sorted((counts[stem], stem) for stem in own if counts[stem] > 1)[:_RAREST]
            met = set()
            for bucket in (*rare, *combinations(rare[:3], 2), own):
                members = earlier[bucket]
                met.update(members[-window:])
                members.append(key)
            yield from ((key, other) for other in met)

    def _weight(self, terms: frozenset[str]) -> float:
        return math.fsum(map(self._squares.__getitem__, terms))
