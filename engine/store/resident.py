"""A long-lived process's copy of the index: loaded as it is used, caught up from the log."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from threading import Lock
from typing import Any

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...queries.graph import Edges, Graph, Nodes
from ...queries.memory import pick, subgraph
from .graph import StoredGraph
from .log import was_rebuilt

# After a larger change, loading afresh is quicker than patching.
_MOST_PATCHED = 2_000

Table = Mapping[int, Any]


class Index:
    """What is known of the state after one transaction. Entries are added, never changed."""

    def __init__(self, tx: int) -> None:
        self.tx = tx
        self.postings: dict[tuple[str, str], Nodes] = {}
        self.tables: dict[tuple[str, str], Table] = {}

    def caught_up(self, stored: StoredGraph) -> "Index":
        """The index of a later state. It shares whatever the changes left alone."""
        index = Index(stored.tx)
        changed = stored.changed_between(self.tx, stored.tx)
        if len(changed) > _MOST_PATCHED or was_rebuilt(stored.connection, self.tx):
            return index
        earlier = StoredGraph(stored.connection, self.tx, stored.tx)
        old, new = (subgraph(stored, state.documents(changed)) for state in (earlier, stored))
        for key, nodes in self.postings.copy().items():
            lost, gained = old.postings(*key), new.postings(*key)
            index.postings[key] = nodes if lost == gained else (nodes - lost) | gained
        everything = _everything(stored)
        for (read, name), table in self.tables.copy().items():
            lost, gained = (getattr(graph, read)(name, everything) for graph in (old, new))
            index.tables[read, name] = table if lost == gained else _patched(table, lost, gained)
        return index


class Residence:
    """Hands each reader a graph over the index of the state that its transaction sees."""

    def __init__(self) -> None:
        self._index: Index | None = None
        self._ids: dict[int, str] = {}
        self._lock = Lock()

    def graph(self, stored: StoredGraph) -> Graph:
        with self._lock:
            if self._index is None:
                self._index = Index(stored.tx)
            elif self._index.tx < stored.tx:
                self._index = self._index.caught_up(stored)
            index = self._index
        return ResidentGraph(stored, index, self._ids) if index.tx == stored.tx else stored


class ResidentGraph:
    def __init__(self, stored: StoredGraph, index: Index, ids: dict[int, str]) -> None:
        self._stored = stored
        self._index = index
        self._ids = ids

    @property
    def size(self) -> int:
        return self._stored.size

    def numbers(self, ids: Iterable[str]) -> Mapping[str, int]:
        return self._stored.numbers(ids)

    def ids(self, nodes: Nodes) -> Mapping[int, str]:
        if missing := [node for node in nodes if node not in self._ids]:
            self._ids.update(self._stored.ids(BitMap(missing)))
        return {node: self._ids[node] for node in nodes if node in self._ids}

    def documents(self, nodes: Nodes) -> Mapping[int, Document]:
        return self._stored.documents(nodes)

    def postings(self, predicate: str, value: str) -> Nodes:
        nodes = self._index.postings.get((predicate, value))
        if nodes is None:
            nodes = self._stored.postings(predicate, value)
            # Callers choose the values, so only what the store really holds may stay.
            if nodes and predicate in facts.POSTED:
                self._index.postings[predicate, value] = nodes
        return nodes

    def counts(self, predicate: str, prefix: str = "") -> Mapping[str, int]:
        return self._stored.counts(predicate, prefix)

    def values(self, predicate: str, nodes: Nodes) -> Mapping[int, Sequence[str]]:
        return self._read(self._stored.values, predicate, nodes)

    def outbound(self, link: str, nodes: Nodes) -> Edges:
        return self._read(self._stored.outbound, link, nodes)

    def inbound(self, link: str, nodes: Nodes) -> Edges:
        return self._read(self._stored.inbound, link, nodes)

    def _read(self, read: Callable[[str, Nodes], Table], name: str, nodes: Nodes) -> Table:
        if (key := (read.__name__, name)) not in self._index.tables:
            self._index.tables[key] = read(name, _everything(self._stored))
        return pick(self._index.tables[key], nodes)


def _everything(graph: Graph) -> Nodes:
    return BitMap(range(1, graph.size + 1))


def _patched(table: Table, lost: Table, gained: Table) -> Table:
    patched = dict(table)
    for node in lost.keys() | gained.keys():
        kept = set(patched.pop(node, ())).difference(lost.get(node, ()))
        if row := sorted(kept.union(gained.get(node, ()))):
            patched[node] = row
    return patched
