"""The formats that a whole knowledge base can be written in."""

from collections.abc import Callable, Iterable
from importlib import import_module

from ..ontology.documents import Document
from ..ontology.errors import InputError, did_you_mean, quote

Writer = Callable[[Iterable[Document]], str]


def _writer(module: str, function: str) -> Writer:
    """Returns a writer whose module loads only when it is used."""
    return lambda documents: getattr(import_module(module, __package__), function)(documents)


WRITERS: dict[str, Writer] = {
    "yaml": _writer(".native", "write_yaml"),
    "json": _writer(".native", "write_json"),
    "dmn": _writer(".dmn.writing", "write_dmn"),
    "turtle": _writer(".rdf.writing", "write_turtle"),
    "jsonld": _writer(".rdf.writing", "write_jsonld"),
    "graphml": _writer(".network", "write_graphml"),
    "dot": _writer(".diagrams", "write_dot"),
    "mermaid": _writer(".diagrams", "write_mermaid"),
    "edn": _writer(".edn_export", "write_edn"),
    "csv": _writer(".spreadsheet", "write_csv"),
}


def writer_for(format: str) -> Writer:
    if writer := WRITERS.get(format.lower()):
        return writer
    message = f"There is no export format {quote(format)}."
    raise InputError("unknown-format", message, did_you_mean(format, [*WRITERS, "oscal"]))
