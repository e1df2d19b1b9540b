"""The Graph protocol, and the few reads that everything else builds on.

A node is an id's number, given when the id is first named, so bitmap order is creation order.
An id that is only linked to has a number but is no entity.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Protocol, TypeVar

from pyroaring import AbstractBitMap, BitMap

from ..ontology import facts
from ..ontology.deadline import check_deadline
from ..ontology.documents import Document
from ..ontology.vocabulary import LINKS

Nodes = AbstractBitMap
Edges = Mapping[int, Sequence[int]]
Value = TypeVar("Value")


class Graph(Protocol):
    """One unchanging state of the knowledge base. Reads are batched; results are read-only.

    Each mapping leaves out the keys that it has nothing for.
    """

    @property
    def size(self) -> int:
        """The highest node number given so far."""
        ...

    def numbers(self, ids: Iterable[str]) -> Mapping[str, int]: ...

    def ids(self, nodes: Nodes) -> Mapping[int, str]: ...

    def documents(self, nodes: Nodes) -> Mapping[int, Document]: ...

    def postings(self, predicate: str, value: str) -> Nodes:
        """The nodes that have this fact."""
        ...

    def counts(self, predicate: str, prefix: str = "") -> Mapping[str, int]:
        """How many nodes have each value that starts with `prefix`."""
        ...

    def values(self, predicate: str, nodes: Nodes) -> Mapping[int, Sequence[str]]: ...

    def outbound(self, link: str, nodes: Nodes) -> Edges:
        """What these nodes name under `link`."""
        ...

    def inbound(self, link: str, nodes: Nodes) -> Edges:
        """Who names these nodes under `link`."""
        ...

    # An index has quicker ways to the rest.

    def listed(self, nodes: Sequence[int]) -> Iterable[str]:
        """The id of each node, in the order given."""
        return map(self.ids(BitMap(nodes)).__getitem__, nodes)

    def linked(self, link: str, nodes: Nodes) -> Nodes:
        """The nodes among these from which `link` leads somewhere, whichever end states it."""
        return BitMap(edges(self, link, nodes))

    def ends(self, link: str, nodes: Nodes) -> Nodes:
        """Everywhere that `link` leads from these nodes, absent targets too."""
        return targets(edges(self, link, nodes))

    def ends_of_any(self, links: tuple[str, ...], nodes: Nodes) -> Nodes:
        return union([self.ends(link, nodes) for link in links])

    def derived(self, derive: Callable[[Document], Value], nodes: Nodes) -> Mapping[int, Value]:
        """What `derive` makes of each of these documents, in no order.

        An index keeps it until the document changes. So `derive` must be a module's function
        that depends on the document alone, and never gives None.
        """
        return {node: derive(document) for node, document in in_order(self, nodes)}


def marked(graph: Graph, mark: str) -> Nodes:
    return graph.postings(facts.MARK, mark)


def entities(graph: Graph) -> Nodes:
    return marked(graph, facts.ENTITY)


def documented(graph: Graph) -> Nodes:
    """Returns the entities, and the absent ones that something annotates."""
    return entities(graph) | marked(graph, facts.ORPHAN)


def of_type(graph: Graph, *types: str) -> Nodes:
    return union(graph.postings(facts.TYPE, name) for name in types)


def with_status(graph: Graph, type_name: str, *statuses: str) -> Nodes:
    holders = union([graph.postings("status", status) for status in statuses])
    return graph.postings(facts.TYPE, type_name) & holders


def union(bitmaps: Iterable[Nodes]) -> Nodes:
    parts = [*filter(None, bitmaps)]
    return parts[0].union(*parts[1:]) if len(parts) > 1 else parts[0] if parts else BitMap()


def edges(graph: Graph, link: str, nodes: Nodes) -> Edges:
    """Returns each node's targets under `link`, whichever end states it. They may be absent."""
    stated = graph.outbound(link, nodes)
    implied = graph.inbound(LINKS[link].inverse, nodes)
    if not stated or not implied:
        return stated or implied
    both = {**stated, **implied}
    for node in stated.keys() & implied.keys():
        both[node] = sorted({*stated[node], *implied[node]})
    return both


def targets(found: Edges) -> BitMap:
    return BitMap([*chain.from_iterable(found.values())])


def neighbours(graph: Graph, link: str, nodes: Nodes) -> Nodes:
    """The entities one hop away."""
    return graph.ends(link, nodes) & entities(graph)


def reachable(graph: Graph, link: str, nodes: Nodes) -> Nodes:
    """The entities one or more hops away. A start is among them only if a path leads to it."""
    reached, frontier = BitMap(), nodes
    while frontier := neighbours(graph, link, frontier) - reached:
        reached |= frontier
    return reached


def id_of(graph: Graph, node: int) -> str:
    (id,) = graph.listed([node])
    return id


def document_of(graph: Graph, id: str) -> Document | None:
    return documents_by_id(graph, [id]).get(id)


def documents_by_id(graph: Graph, ids: Iterable[str]) -> dict[str, Document]:
    found = graph.documents(BitMap(graph.numbers(ids).values()))
    return {document.id: document for document in found.values()}


def in_order(graph: Graph, nodes: Nodes) -> Iterable[tuple[int, Document]]:
    """Documents in creation order, fetched a batch at a time to bound memory."""
    for start in range(0, len(nodes), 2_000):
        for item in sorted(graph.documents(nodes[start : start + 2_000]).items()):
            check_deadline()
            yield item
