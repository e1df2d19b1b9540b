"""One predicate or link of all nodes, as a server keeps it in memory."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from pyroaring import BitMap

from ...queries.graph import Nodes

Rows = Mapping[int, Sequence[Any]]


class Table:
    """A list by node, which is smaller and quicker than a dict. It is never changed."""

    def __init__(self, rows: list[tuple[Any, ...]], keys: BitMap) -> None:
        self._rows = rows
        self.keys = keys
        """The nodes that have a row."""

    @classmethod
    def of(cls, found: Rows) -> "Table":
        rows: list[tuple[Any, ...]] = [()] * (max(found, default=0) + 1)
        # Most rows repeat, and one copy of each is enough.
        shared: dict[Any, Any] = {}
        for node, row in zip(found, map(tuple, found.values()), strict=True):
            rows[node] = shared.setdefault(row, row)
        return cls(rows, BitMap(found))

    def pick(self, nodes: Nodes) -> Rows:
        keys = (self.keys & nodes).to_array() if self.keys else ()
        return dict(zip(keys, map(self._rows.__getitem__, keys), strict=True))

    def rows(self, nodes: Nodes) -> Iterable[Sequence[Any]]:
        return map(self._rows.__getitem__, (self.keys & nodes).to_array())

    def targets(self, nodes: Nodes) -> Nodes:
        """For a link: every node in the rows of these."""
        return self._all_targets if self.keys <= nodes else joined([self.rows(nodes)])

    def patched(self, lost: Rows, gained: Rows) -> "Table":
        if lost == gained:
            return self
        rows = self._rows + [()] * (max(gained, default=0) + 1 - len(self._rows))
        touched = BitMap([*lost, *gained])
        for node in touched:
            kept = set(rows[node]).difference(lost.get(node, ()))
            rows[node] = tuple(sorted(kept.union(gained.get(node, ()))))
        return Table(rows, (self.keys - touched) | BitMap(filter(rows.__getitem__, touched)))

    @cached_property
    def _all_targets(self) -> Nodes:
        return joined([self._rows])


def joined(tables: Iterable[Iterable[Sequence[int]]]) -> Nodes:
    """Every node in these rows of links."""
    nodes: list[int] = []
    for rows in tables:
        nodes += chain.from_iterable(rows)
    return BitMap(nodes, optimize=False)
