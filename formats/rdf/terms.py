"""The RDF terms that stand for ids, fields and values."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from ...ontology.values import Kind
from ..display import to_json

BASE = "urn:decisis:"
"""An id or keyword follows it. A URN names no host, so it claims nobody's domain."""
VOCABULARY = f"{BASE}vocabulary#"
PREFIXES = {
    "d": VOCABULARY,
    "dcterms": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

# Terms that are no field. Their capitals keep them apart from any field to come.
AS_STATED = "asStated"
IS_IMPLIED = "isImplied"
EVIDENCE_PATH = "evidencePath"
EVIDENCE_LINE = "evidenceLine"
EVIDENCE_MARK = "#found-"
"""Follows a decision's IRI in that of each piece of its evidence."""

IRI = "@id"
JSON = "rdf:JSON"
STRING = "xsd:string"
_DATATYPE_OF_KIND = {
    "keyword": IRI,
    "text": STRING,
    "word": STRING,
    "date": "xsd:date",
    "boolean": "xsd:boolean",
}
# `?` would start a query, and IRIs exclude the variation selectors, which count as letters.
_NOT_IN_IRI = re.compile("[?\U000e0000-\U000e0fff]")


class RdfTerm(NamedTuple):
    text: str
    datatype: str = STRING
    """A prefixed name, or IRI if the term is no literal."""


def expand(name: str) -> str:
    prefix, _, local = name.partition(":")
    return PREFIXES[prefix] + local


def class_name(type_name: str) -> str:
    return type_name.title().replace("_", "")


def iri_of(keyword: str) -> str:
    return BASE + _NOT_IN_IRI.sub(lambda match: quote(match[0]), keyword)


def keyword_of(iri: str) -> str | None:
    """Returns what an IRI has in a keyword's place, or None if the IRI is another's."""
    is_ours = iri.startswith(BASE) and "#" not in iri
    return unquote(iri.removeprefix(BASE)) if is_ours else None


def datatype_of(kind: Kind) -> str:
    """Returns the datatype of a value.

    Whatever is no plain value goes as one JSON literal, which keeps its order.
    """
    if kind.name == "number":
        schema = kind.schema.get("items", kind.schema)
        return "xsd:integer" if schema.get("type") == "integer" else "xsd:double"
    return _DATATYPE_OF_KIND.get(kind.name, JSON)


def is_spread(kind: Kind) -> bool:
    """Whether each item of the value is a triple of its own."""
    return kind.many and datatype_of(kind) != JSON


def terms_of(kind: Kind, value: Any) -> list[RdfTerm]:
    datatype = datatype_of(kind)
    values = value if is_spread(kind) else [value]
    if datatype == IRI:
        return [RdfTerm(iri_of(keyword), IRI) for keyword in values]
    is_text = datatype in (STRING, "xsd:date")
    return [RdfTerm(item if is_text else to_json(item), datatype) for item in values]


def quoted(text: str) -> str:
    """Returns a Turtle or N-Triples string. Every escape that JSON writes means the same there."""
    return to_json(text)
