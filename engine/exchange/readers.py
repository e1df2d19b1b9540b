"""The readers of RDF and EDN files. Their parsers load only when such a file is read."""

import re

from ...formats.rdf.terms import BASE
from ...ontology.documents import Document
from ...ontology.limits import FILE_BYTES
from ..sources.reader import Reader, Skip, Source, Tools

_NO_RDF = "it states nothing in the decisis vocabulary"
_NO_REGISTRY = "it has no `register!` form with an Atlas type such as :atlas/decision"
_ATLAS_TYPE = re.compile(r":atlas/(?:decision|risk-failure-mode|execution-function)")


def _is_rdf(text: str, source: Source, tools: Tools) -> bool:
    return source.named or f"{BASE}vocabulary" in text


def _read_rdf(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    from ...formats.rdf.parsing import parse_jsonld, parse_turtle
    from ...formats.rdf.reading import read_rdf

    parse = parse_turtle if source.path.lower().endswith(".ttl") else parse_jsonld
    return read_rdf(parse(text, source.path), source.path) or Skip(_NO_RDF)


def _is_registry(text: str, source: Source, tools: Tools) -> bool:
    return source.named or ("register!" in text and bool(_ATLAS_TYPE.search(text)))


def _read_registry(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    from ...formats.edn_registry import read_registry

    return read_registry(text, source.path) or Skip(_NO_REGISTRY)


RDF = Reader("rdf", (".ttl", ".jsonld"), FILE_BYTES, _is_rdf, _read_rdf, _NO_RDF)
EDN = Reader(
    "edn", (".edn", ".clj", ".cljc"), FILE_BYTES, _is_registry, _read_registry, _NO_REGISTRY
)
