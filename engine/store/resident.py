"""A long-lived process's copy of the index: loaded as it is used, caught up from the log."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from threading import Lock

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.vocabulary import LINKS
from ...queries.graph import Edges, Graph, Nodes, union
from ...queries.memory import subgraph
from .graph import StoredGraph
from .log import was_rebuilt
from .table import Table, joined

# After a larger change, loading afresh is quicker than patching.
_MOST_PATCHED = 2_000
# Callers choose what is looked up, so they must not choose how much is kept.
_MOST_POSTINGS, _LONGEST_VALUE = 20_000, 300
_COMMON_ASPECTS = 500


class Index:
    """What is known of the state after one transaction. Entries are added, never changed."""

    def __init__(self, stored: StoredGraph) -> None:
        self.tx = stored.tx
        self.size = stored.size
        self.postings: dict[tuple[str, str], Nodes] = {}
        self.has_aspects = False
        self.tables: dict[tuple[str, str], Table] = {}
        self.links: dict[tuple[str, ...], list[Table]] = {}
        """For some links, the tables of those of their ends that ever state them."""

    def caught_up(self, stored: StoredGraph) -> "Index":
        """The index of a later state. It shares whatever the changes left alone."""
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
        everything = _everything(stored)
        for (read, name), table in self.tables.copy().items():
            lost, gained = (getattr(graph, read)(name, everything) for graph in (old, new))
            index.tables[read, name] = table.patched(lost, gained)
        return index


class Names:
    """A node keeps its id for good, so every state shares these, and they only grow."""

    def __init__(self) -> None:
        self.ids = [""]
        self.numbers: dict[str, int] = {}

    def catch_up(self, stored: StoredGraph) -> None:
        first = len(self.ids)
        added = stored.ids_from(first)
        self.numbers.update(zip(added, count(first), strict=False))
        self.ids += added


class Residence:
    """Hands each reader a graph over the index of the state that its transaction sees."""

    def __init__(self) -> None:
        self._index: Index | None = None
        self._names = Names()
        self._lock = Lock()

    def graph(self, stored: StoredGraph) -> Graph:
        with self._lock:
            if self._index is None:
                self._index = Index(stored)
            elif self._index.tx < stored.tx:
                self._index = self._index.caught_up(stored)
            index = self._index
            if len(self._names.ids) <= index.size:
                self._names.catch_up(stored)
        return ResidentGraph(stored, index, self._names) if index.tx == stored.tx else stored


class ResidentGraph(Graph):
    def __init__(self, stored: StoredGraph, index: Index, names: Names) -> None:
        self._stored = stored
        self._index = index
        self._ids = names.ids
        self._numbers = names.numbers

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
            nodes = nodes & _everything(self)
        keys = nodes.to_array()
        return dict(zip(keys, map(self._ids.__getitem__, keys), strict=True))

    def documents(self, nodes: Nodes) -> Mapping[int, Document]:
        return self._stored.documents(nodes)

    def postings(self, predicate: str, value: str) -> Nodes:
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
        return self._table("values", predicate).pick(nodes)

    def outbound(self, link: str, nodes: Nodes) -> Edges:
        return self._table("outbound", link).pick(nodes)

    def inbound(self, link: str, nodes: Nodes) -> Edges:
        return self._table("inbound", link).pick(nodes)

    def linked(self, link: str, nodes: Nodes) -> Nodes:
        return union([table.keys & nodes for table in self._tables_of((link,))])

    def ends(self, link: str, nodes: Nodes) -> Nodes:
        return union([table.targets(nodes) for table in self._tables_of((link,))])

    def ends_of_any(self, links: tuple[str, ...], nodes: Nodes) -> Nodes:
        return joined([table.rows(nodes) for table in self._tables_of(links)])

    def _load_aspects(self) -> None:
        """The commonest are the slowest to load, so the first question waits for all of them."""
        self._index.has_aspects = True
        for aspect, _ in Counter(self.counts(facts.ASPECT)).most_common(_COMMON_ASPECTS):
            self.postings(facts.ASPECT, aspect)

    def _tables_of(self, links: tuple[str, ...]) -> list[Table]:
        tables = self._index.links.get(links)
        if tables is None:
            stated = [self._table("outbound", link) for link in links]
            stated += [self._table("inbound", LINKS[link].inverse) for link in links]
            tables = self._index.links[links] = [table for table in stated if table.keys]
        return tables

    def _table(self, read: str, name: str) -> Table:
        table = self._index.tables.get((read, name))
        if table is None:
            rows = getattr(self._stored, read)(name, _everything(self))
            table = self._index.tables[read, name] = Table.of(rows)
        return table


def _everything(graph: Graph) -> Nodes:
    return BitMap(range(1, graph.size + 1))
