"""Graphs that live in memory: a set of documents, and a pending change over another graph."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeVar

from pyroaring import BitMap

from ..ontology import facts
from ..ontology.deadline import check_deadline
from ..ontology.documents import Document
from .graph import Edges, Graph, Nodes

Key = TypeVar("Key")
Value = TypeVar("Value")
Change = Mapping[str, Document | None]
"""The new document of each id that changes; None removes it."""


def pick(table: Mapping[int, Value], nodes: Nodes) -> dict[int, Value]:
    """The rows of `table` for `nodes`, found by walking the smaller of the two."""
    check_deadline()
    if len(nodes) < 2 * len(table):
        return {node: table[node] for node in nodes if node in table}
    return {node: row for node, row in table.items() if node in nodes}


def invert(table: Mapping[int, Iterable[Key]]) -> dict[Key, list[int]]:
    inverted: dict[Key, list[int]] = defaultdict(list)
    for node in sorted(table):
        for key in table[node]:
            inverted[key].append(node)
    return dict(inverted)


class MemoryGraph(Graph):
    """Documents, indexed as each index is first needed."""

    def __init__(self, documents: Mapping[int, Document], numbers: Mapping[str, int]) -> None:
        """`numbers` covers every id that the documents have or link to."""
        self.by_node = documents
        self._numbers = numbers
        self._holders: dict[str, dict[str, list[int]]] = {}
        self._postings: dict[tuple[str, str], Nodes] = {}
        self._inbound: dict[str, Edges] = {}

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "MemoryGraph":
        change = {document.id: document for document in documents}
        numbers = {id: node for node, id in enumerate(named_by(change), 1)}
        return cls({numbers[id]: document for id, document in change.items()}, numbers)

    def part(self, nodes: Nodes) -> "MemoryGraph":
        """Some of the documents, numbered as they are here."""
        return MemoryGraph(self.documents(nodes), self._numbers)

    @property
    def size(self) -> int:
        return self._size

    @cached_property
    def _size(self) -> int:
        return max(self._numbers.values(), default=0)

    @cached_property
    def _ids(self) -> dict[int, str]:
        return {node: id for id, node in self._numbers.items()}

    @cached_property
    def columns(self) -> dict[str, dict[int, list[str]]]:
        """Predicate, then node, then values."""
        columns: dict[str, dict[int, list[str]]] = defaultdict(dict)
        for node, document in self.by_node.items():
            check_deadline()
            for predicate, values in facts.facts_of(document).items():
                columns[predicate][node] = values
        return dict(columns)

    @cached_property
    def links(self) -> dict[str, dict[int, list[int]]]:
        """Link, then the node that states it, then its targets."""
        links: dict[str, dict[int, list[int]]] = defaultdict(dict)
        for node, document in self.by_node.items():
            for link, id in document.links():
                links[link].setdefault(node, []).append(self._numbers[id])
        for column in links.values():
            column |= {node: sorted(set(ends)) for node, ends in column.items() if len(ends) > 1}
        return dict(links)

    def holders(self, predicate: str) -> dict[str, list[int]]:
        """Value, then the nodes that have it."""
        if predicate not in self._holders:
            if predicate == facts.WORD:
                holders = defaultdict(list)
                for node in sorted(self.by_node):
                    for word in facts.words_of(self.by_node[node]):
                        holders[word].append(node)
                self._holders[predicate] = dict(holders)
            else:
                self._holders[predicate] = invert(self.columns.get(predicate, {}))
        return self._holders[predicate]

    def numbers(self, ids: Iterable[str]) -> Mapping[str, int]:
        return {id: self._numbers[id] for id in ids if id in self._numbers}

    def ids(self, nodes: Nodes) -> Mapping[int, str]:
        return pick(self._ids, nodes)

    def documents(self, nodes: Nodes) -> Mapping[int, Document]:
        return pick(self.by_node, nodes)

    def postings(self, predicate: str, value: str) -> Nodes:
        check_deadline()
        if (key := (predicate, value)) not in self._postings:
            if value not in self.holders(predicate):
                return BitMap()
            self._postings[key] = BitMap(self.holders(predicate)[value])
        return self._postings[key]

    def counts(self, predicate: str, prefix: str = "") -> Mapping[str, int]:
        holders = self.holders(predicate).items()
        return {value: len(nodes) for value, nodes in holders if value.startswith(prefix)}

    def values(self, predicate: str, nodes: Nodes) -> Mapping[int, Sequence[str]]:
        return pick(self.columns.get(predicate, {}), nodes)

    def outbound(self, link: str, nodes: Nodes) -> Edges:
        return pick(self.links.get(link, {}), nodes)

    def inbound(self, link: str, nodes: Nodes) -> Edges:
        if link not in self._inbound:
            self._inbound[link] = invert(self.links.get(link, {}))
        return pick(self._inbound[link], nodes)


def named_by(change: Change) -> list[str]:
    """The ids in a change, in the order in which they get numbers: entities come first."""
    documents = [document for document in change.values() if document]
    stated = [document.id for document in documents if document.stated]
    linked = (target for document in documents for _, target in document.links())
    return list(dict.fromkeys(chain(stated, change, linked)))


class Overlay(Graph):
    """`base` as it would be after a change. Invariants run on this before anything is stored."""

    def __init__(self, base: Graph, change: Change) -> None:
        self.base = base
        named = named_by(change)
        numbers = dict(base.numbers(named))
        unnumbered = [id for id in named if id not in numbers]
        self.new_ids = dict(enumerate(unnumbered, base.size + 1))
        numbers |= {id: node for node, id in self.new_ids.items()}
        self._earlier = BitMap(range(base.size + 1))
        self.changed = BitMap(numbers[id] for id in change)
        self.after = MemoryGraph({numbers[id]: doc for id, doc in change.items() if doc}, numbers)
        # Read now: storing the change will alter what `base` reads from.
        self.before = subgraph(base, base.documents(self._old(self.changed)))
        """The documents that the change replaces."""
        self._postings: dict[tuple[str, str], Nodes] = {}

    @property
    def size(self) -> int:
        return self.base.size + len(self.new_ids)

    def _old(self, nodes: Nodes) -> Nodes:
        return nodes & self._earlier if self.new_ids else nodes

    def _kept(self, nodes: Nodes) -> Nodes:
        return self._old(nodes) - self.changed

    def numbers(self, ids: Iterable[str]) -> Mapping[str, int]:
        ids = list(ids)
        known = self.after.numbers(ids)
        return {**known, **self.base.numbers(id for id in ids if id not in known)}

    def ids(self, nodes: Nodes) -> Mapping[int, str]:
        return {**self.base.ids(self._old(nodes)), **pick(self.new_ids, nodes)}

    def documents(self, nodes: Nodes) -> Mapping[int, Document]:
        return {**self.base.documents(self._kept(nodes)), **self.after.documents(nodes)}

    def derived(self, derive: Callable[[Document], Value], nodes: Nodes) -> Mapping[int, Value]:
        kept = self.base.derived(derive, self._kept(nodes))
        return {**kept, **self.after.derived(derive, nodes & self.changed)}

    def postings(self, predicate: str, value: str) -> Nodes:
        if (key := (predicate, value)) not in self._postings:
            kept = self.base.postings(*key) - self.changed
            self._postings[key] = kept | self.after.postings(*key)
        return self._postings[key]

    def counts(self, predicate: str, prefix: str = "") -> Mapping[str, int]:
        counts = Counter(self.base.counts(predicate, prefix))
        counts.subtract(self.before.counts(predicate, prefix))
        counts.update(self.after.counts(predicate, prefix))
        return +counts

    def values(self, predicate: str, nodes: Nodes) -> Mapping[int, Sequence[str]]:
        kept = self.base.values(predicate, self._kept(nodes))
        return {**kept, **self.after.values(predicate, nodes)}

    def outbound(self, link: str, nodes: Nodes) -> Edges:
        return {**self.base.outbound(link, self._kept(nodes)), **self.after.outbound(link, nodes)}

    def inbound(self, link: str, nodes: Nodes) -> Edges:
        found = dict(self.after.inbound(link, nodes))
        for node, sources in self.base.inbound(link, self._old(nodes)).items():
            if kept := [source for source in sources if source not in self.changed]:
                found[node] = sorted([*kept, *found.get(node, ())])
        return found


def subgraph(graph: Graph, documents: Mapping[int, Document]) -> MemoryGraph:
    """Some documents as a graph of their own, numbered as in `graph`."""
    named = named_by({document.id: document for document in documents.values()})
    return MemoryGraph(documents, graph.numbers(named))
