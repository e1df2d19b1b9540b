"""The formats that a whole knowledge base can be written in."""

from collections.abc import Callable, Iterable

from ..ontology.documents import Document
from ..ontology.errors import InputError, did_you_mean, quote
from .graph_exports import GRAPH_WRITERS
from .native import write_json, write_yaml

Writer = Callable[[Iterable[Document]], str]


def _write_dmn(documents: Iterable[Document]) -> str:
    from .dmn.writing import write_dmn

    return write_dmn(documents)


WRITERS: dict[str, Writer] = {
    "yaml": write_yaml,
    "json": write_json,
    "dmn": _write_dmn,
    **GRAPH_WRITERS,
}


def writer_for(format: str) -> Writer:
    if writer := WRITERS.get(format.lower()):
        return writer
    message = f"There is no export format {quote(format)}."
    raise InputError("unknown-format", message, did_you_mean(format, WRITERS))
