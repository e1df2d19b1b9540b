"""Cuts a set of entities out of the graph, with only the links between them."""

from collections.abc import Collection, Iterator

from ..ontology.documents import Document, Fields
from ..ontology.vocabulary import LINKS
from .graph import Graph, Nodes, in_order


def subgraph(graph: Graph, nodes: Nodes) -> Iterator[Document]:
    """The documents of `nodes`, without their links to any other entity."""
    ids = set(graph.ids(nodes).values())
    for _, document in in_order(graph, nodes):
        additions = (a._replace(fields=_within(a.fields, ids)) for a in document.additions)
        yield document._replace(
            fields=_within(document.fields, ids),
            additions=tuple(addition for addition in additions if addition.fields),
        )


def _within(fields: Fields, ids: Collection[str]) -> Fields:
    kept = {}
    for name, value in fields.items():
        if name in LINKS:
            value = [target for target in value if target in ids]
        elif name == "found":
            value = [each for each in value if each["link"] not in LINKS or each["target"] in ids]
        if value or (name not in LINKS and name != "found"):
            kept[name] = value
    return kept
