"""Documents as a networkx graph, and as GraphML."""

import copy
import io
from collections.abc import Iterable
from typing import Any

import networkx

from ..ontology.documents import Document, headline
from ..ontology.vocabulary import LINKS
from .display import printable, to_json
from .edges import all_edges


def to_networkx(documents: Iterable[Document]) -> networkx.MultiDiGraph:
    documents = list(documents)
    graph = networkx.MultiDiGraph()
    for document in documents:
        if document.type:
            fields = {key: value for key, value in document.merged().items() if key not in LINKS}
            about = {"type": document.type, "label": headline(fields) or document.id}
            graph.add_nodes_from([(document.id, copy.deepcopy(fields) | about)])
    for source, link, target in all_edges(documents):
        for id in (source, target):
            if id not in graph:
                graph.add_node(id, type="absent", label=id)
        graph.add_edge(source, target, key=link, link=link)
    return graph


def write_graphml(documents: Iterable[Document]) -> str:
    graph, flat = to_networkx(documents), networkx.MultiDiGraph()
    for id, fields in graph.nodes(data=True):
        flat.add_nodes_from([(id, {key: _scalar(value) for key, value in fields.items()})])
    # A key becomes the edge's id, which GraphML wants unique in the whole file.
    for number, (source, target, link) in enumerate(graph.edges(keys=True)):
        flat.add_edge(source, target, key=f"e{number}", link=link, label=link)
    file = io.BytesIO()
    networkx.write_graphml_xml(flat, file)
    return file.getvalue().decode()


def _scalar(value: Any) -> Any:
    """Converts a value for GraphML.

    GraphML has no lists or mappings, and XML no control characters.
    """
    if isinstance(value, list | dict):
        return to_json(value)
    return printable(value) if isinstance(value, str) else value
