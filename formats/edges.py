"""Links as edges: one for each, in its forward direction, whichever end states it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..ontology.documents import Document
from ..ontology.values import KEYWORD
from ..ontology.vocabulary import LINKS, TYPES


class Edge(NamedTuple):
    source: str
    link: str
    target: str


def is_symmetric(link: str) -> bool:
    return LINKS[link].inverse == link


def edge_of(source: str, link: str, target: str) -> Edge:
    """Returns the same value for a link and for that link read backwards."""
    if not LINKS[link].forward or (is_symmetric(link) and target < source):
        return Edge(target, LINKS[link].inverse, source)
    return Edge(source, link, target)


def stated_edges(documents: Iterable[Document]) -> list[Edge]:
    """Lists each edge as often as it is stated."""
    return [edge_of(d.id, link, target) for d in documents for link, target in d.links()]


def all_edges(documents: Sequence[Document]) -> list[Edge]:
    """Returns each link once, and an edge to each outcome or entity that a field names."""
    present = {document.id for document in documents if document.type}
    edges = stated_edges(documents)
    for document in documents:
        for name, value in document.fields.items():
            field = TYPES[document.type or ""].fields.get(name)
            if name == "outcomes" or (field and field.kind is KEYWORD):
                named = value if isinstance(value, list) else [value]
                edges += (Edge(document.id, name, id) for id in named if id in present)
    return list(dict.fromkeys(edges))


def links_by_end(edges: Iterable[Edge]) -> dict[str, dict[str, list[str]]]:
    """Maps each id, then each link in either direction, to the sorted ids that it leads to."""
    ends: dict[str, dict[str, set[str]]] = {}
    for source, link, target in edges:
        ends.setdefault(source, {}).setdefault(link, set()).add(target)
        ends.setdefault(target, {}).setdefault(LINKS[link].inverse, set()).add(source)
    return {
        id: {link: sorted(others) for link, others in links.items()} for id, links in ends.items()
    }
