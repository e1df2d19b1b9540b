"""A long-lived process's copy of the index: loaded as it is used, caught up from the log."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from threading import Lock
from typing import Any

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.deadline import check_deadline
from ...ontology.documents import Document
from ...ontology.vocabulary import LINKS
from ...queries.graph import Edges, Graph, Nodes, Value, union
from ...queries.memory import subgraph
from .graph import StoredGraph
from .log import was_rebuilt

# After a larger change, loading afresh is quicker than patching.
_MOST_PATCHED = 2_000
# Callers choose what is looked up, so they must not choose how much is kept.
_MOST_POSTINGS, _LONGEST_VALUE = 20_000, 300
_MOST_DERIVED = 50_000
_COMMON_ASPECTS = 500

Rows = Mapping[int, Sequence[Any]]


class Column:
    """One predicate or link of all nodes, in an immutable list: which is quicker than a dict."""

    def __init__(self, rows: list[tuple[Any, ...]], keys: BitMap) -> None:
        self._rows = rows
        self.keys = keys
        """The nodes that have a row."""

    @classmethod
    def of(cls, found: Rows) -> "Column":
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
        """Returns every node that this link leads to from the given ones."""
        return self._all_targets if self.keys <= nodes else nodes_in([self.rows(nodes)])

    def patched(self, lost: Rows, gained: Rows) -> "Column":
        if lost == gained:
            return self
        rows = self._rows + [()] * (max(gained, default=0) + 1 - len(self._rows))
        touched = BitMap([*lost, *gained])
        for node in touched:
            kept = set(rows[node]).difference(lost.get(node, ()))
            rows[node] = tuple(sorted(kept.union(gained.get(node, ()))))
        return Column(rows, (self.keys - touched) | BitMap(filter(rows.__getitem__, touched)))

    @cached_property
    def _all_targets(self) -> Nodes:
        return nodes_in([self._rows])


def nodes_in(columns: Iterable[Iterable[Sequence[int]]]) -> Nodes:
    """Returns every node in these rows of links."""
    nodes: list[int] = []
    for rows in columns:
        nodes += chain.from_iterable(rows)
    return BitMap(nodes, optimize=False)


class Index:
    """The loaded part of the index after one transaction. Entries are added, never changed."""

    def __init__(self, stored: StoredGraph) -> None:
        self.tx = stored.tx
        self.size = stored.size
        self.postings: dict[tuple[str, str], Nodes] = {}
        self.has_aspects = False
        self.columns: dict[tuple[str, str], Column] = {}
        self.links: dict[tuple[str, ...], list[Column]] = {}
        """For some links, the columns of those of their ends that ever state them."""
        self.derived: dict[Callable[[Document], Any], dict[int, Any]] = {}
        """For each function given to `Graph.derived`, its value for the documents read so far."""

    def caught_up(self, stored: StoredGraph) -> "Index":
        """Returns the index of a later state. It shares whatever the changes left alone."""
        index = Index(stored)
        changed = stored.changed_between(self.tx, stored.tx)
        if len(changed) > _MOST_PATCHED or was_rebuilt(stored.connection, self.tx):
            return index
        earlier = StoredGraph(stored.connection, self.tx, stored.tx)
        old, new = (subgraph(stored, state.documents(changed)) for state in (earlier, stored))
        index.has_aspects = self.has_aspects
        index.postings = postings = self.postings.copy()
        for predicate in {predicate for predicate, _ in postings}:
            for value in old.holders(predicate).keys() | new.holders(predicate).keys():
                if (key := (predicate, value)) in postings:
                    postings[key] = (postings[key] - old.postings(*key)) | new.postings(*key)
        everything = _all_nodes(stored)
        for (read, name), column in self.columns.copy().items():
            lost, gained = (getattr(graph, read)(name, everything) for graph in (old, new))
            index.columns[read, name] = column.patched(lost, gained)
        for derive, values in self.derived.copy().items():
            index.derived[derive] = kept = values.copy()
            for node in changed:
                kept.pop(node, None)
        return index


class NodeIds:
    """The id of each node. A node keeps its id for good, so all states share this."""

    def __init__(self) -> None:
        self.ids = [""]
        self.numbers: dict[str, int] = {}

    def catch_up(self, stored: StoredGraph) -> None:
        first = len(self.ids)
        added = stored.ids_from(first)
        self.numbers.update(zip(added, count(first), strict=False))
        self.ids += added


class ResidentIndexes:
    """Hands each reader a graph over the index of the state that its transaction sees."""

    def __init__(self) -> None:
        self._index: Index | None = None
        self._node_ids = NodeIds()
        self._lock = Lock()

    def graph(self, stored: StoredGraph) -> Graph:
        with self._lock:
            if self._index is None:
                self._index = Index(stored)
            elif self._index.tx < stored.tx:
                self._index = self._index.caught_up(stored)
            index = self._index
            if len(self._node_ids.ids) <= index.size:
                self._node_ids.catch_up(stored)
        return ResidentGraph(stored, index, self._node_ids) if index.tx == stored.tx else stored


class ResidentGraph(Graph):
    def __init__(self, stored: StoredGraph, index: Index, node_ids: NodeIds) -> None:
        self._stored = stored
        self._index = index
        self._ids = node_ids.ids
        self._numbers = node_ids.numbers

    @property
    def size(self) -> int:
        return self._index.size

    def numbers(self, ids: Iterable[str]) -> Mapping[str, int]:
        numbers, size = self._numbers, self.size
        return {id: node for id in ids if 0 < (node := numbers.get(id, 0)) <= size}

    def listed(self, nodes: Sequence[int]) -> Iterable[str]:
        return map(self._ids.__getitem__, nodes)

    def ids(self, nodes: Nodes) -> Mapping[int, str]:
        if nodes and (nodes.min() == 0 or nodes.max() > self.size):
            nodes = nodes & _all_nodes(self)
        keys = nodes.to_array()
        return dict(zip(keys, map(self._ids.__getitem__, keys), strict=True))

    def documents(self, nodes: Nodes) -> Mapping[int, Document]:
        return self._stored.documents(nodes)

    def derived(self, derive: Callable[[Document], Value], nodes: Nodes) -> Mapping[int, Value]:
        check_deadline()
        kept = self._index.derived.setdefault(derive, {})
        found = {node: value for node in nodes.to_array() if (value := kept.get(node)) is not None}
        if len(found) < len(nodes):
            added = self._stored.derived(derive, nodes - BitMap(found))
            if len(kept) + len(added) > _MOST_DERIVED:
                kept.clear()
            if len(added) <= _MOST_DERIVED:
                kept.update(added)
            found.update(added)
        return found

    def postings(self, predicate: str, value: str) -> Nodes:
        check_deadline()
        kept = self._index.postings
        nodes = kept.get((predicate, value))
        if nodes is None:
            if predicate == facts.ASPECT and not self._index.has_aspects:
                self._load_aspects()
                return self.postings(predicate, value)
            nodes = self._stored.postings(predicate, value)
            if len(kept) >= _MOST_POSTINGS:
                kept.clear()
            if len(value) <= _LONGEST_VALUE:
                kept[predicate, value] = nodes
        return nodes

    def counts(self, predicate: str, prefix: str = "") -> Mapping[str, int]:
        return self._stored.counts(predicate, prefix)

    def values(self, predicate: str, nodes: Nodes) -> Mapping[int, Sequence[str]]:
        return self._column("values", predicate).pick(nodes)

    def outbound(self, link: str, nodes: Nodes) -> Edges:
        return self._column("outbound", link).pick(nodes)

    def inbound(self, link: str, nodes: Nodes) -> Edges:
        return self._column("inbound", link).pick(nodes)

    def linked(self, link: str, nodes: Nodes) -> Nodes:
        return union([column.keys & nodes for column in self._columns_of((link,))])

    def ends(self, link: str, nodes: Nodes) -> Nodes:
        return union([column.targets(nodes) for column in self._columns_of((link,))])

    def ends_of_any(self, links: tuple[str, ...], nodes: Nodes) -> Nodes:
        return nodes_in([column.rows(nodes) for column in self._columns_of(links)])

    def _load_aspects(self) -> None:
        """Loads the commonest aspects at the first question, since they are the slowest."""
        self._index.has_aspects = True
        for aspect, _ in Counter(self.counts(facts.ASPECT)).most_common(_COMMON_ASPECTS):
            self.postings(facts.ASPECT, aspect)

    def _columns_of(self, links: tuple[str, ...]) -> list[Column]:
        check_deadline()
        columns = self._index.links.get(links)
        if columns is None:
            stated = [self._column("outbound", link) for link in links]
            stated += [self._column("inbound", LINKS[link].inverse) for link in links]
            columns = self._index.links[links] = [column for column in stated if column.keys]
        return columns

    def _column(self, read: str, name: str) -> Column:
        check_deadline()
        column = self._index.columns.get((read, name))
        if column is None:
            rows = getattr(self._stored, read)(name, _all_nodes(self))
            column = self._index.columns[read, name] = Column.of(rows)
        return column


def _all_nodes(graph: Graph) -> Nodes:
    return BitMap(range(1, graph.size + 1))
