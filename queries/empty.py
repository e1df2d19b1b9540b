"""Notes for an empty answer, where nothing could have matched whatever was asked."""

from collections.abc import Callable, Iterable, Sized

from ..ontology.vocabulary import FIELDS, TYPES
from .graph import Graph, Nodes, entities, of_type

_FIRST_LOOK = 200


def notes_on_types(graph: Graph, types: Iterable[str]) -> list[str]:
    absent = (name for name in dict.fromkeys(types) if not of_type(graph, name))
    return [f"There are no {TYPES[name].plural} at all, so none could match." for name in absent]


def notes_on_fields(graph: Graph, fields: Iterable[str]) -> list[str]:
    return [
        f"Nothing has the field {name}, so nothing could match on it."
        for name in dict.fromkeys(fields)
        if name in FIELDS and FIELDS[name].indexed
        if not _any_has(graph, lambda nodes, name=name: graph.values(name, nodes))
    ]


def notes_on_links(graph: Graph, links: Iterable[str]) -> list[str]:
    absent = (name for name in dict.fromkeys(links) if not is_used(graph, name))
    return [f"Nothing has the link {name}, so nothing could match through it." for name in absent]


def notes_on_walk(graph: Graph, links: Iterable[str]) -> list[str]:
    """For a walk that reached nothing: whether it would from any start."""
    links = list(links)
    if any(is_used(graph, link) for link in links):
        return []
    return [
        f"Cannot tell: nothing here has any of the links that are followed ({', '.join(links)}). "
        "The answer would be empty for any entity."
    ]


def is_used(graph: Graph, link: str) -> bool:
    return _any_has(graph, lambda nodes: graph.linked(link, nodes))


def _any_has(graph: Graph, having: Callable[[Nodes], Sized]) -> bool:
    """What is common shows among the first few, which spares a large store a scan."""
    everything = entities(graph)
    return bool(len(having(everything[:_FIRST_LOOK])) or len(having(everything[_FIRST_LOOK:])))
