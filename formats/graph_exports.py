"""Formats of other graph tools. A writer's module loads only when it is used."""

from collections.abc import Callable, Iterable
from importlib import import_module

from ..ontology.documents import Document


def _writer(module: str, function: str) -> Callable[[Iterable[Document]], str]:
    return lambda documents: getattr(import_module(module, __package__), function)(documents)


GRAPH_WRITERS = {
    "turtle": _writer(".rdf.writing", "write_turtle"),
    "jsonld": _writer(".rdf.writing", "write_jsonld"),
    "graphml": _writer(".network", "write_graphml"),
    "dot": _writer(".diagrams", "write_dot"),
    "mermaid": _writer(".diagrams", "write_mermaid"),
    "csv": _writer(".spreadsheet", "write_csv"),
}
