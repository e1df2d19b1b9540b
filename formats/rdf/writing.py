"""Turtle and JSON-LD.

rdflib's writers are not used: they sort entities out of their order, round doubles, and leave
control characters raw.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ...ontology.documents import Document
from ..display import to_json
from .describing import describe
from .terms import IRI, PREFIXES, STRING, RdfTerm, quoted

_USED = {prefix: PREFIXES[prefix] for prefix in ("d", "dcterms", "prov", "rdf", "rdfs", "xsd")}


def turtle_document(prefixes: Mapping[str, str], blocks: Iterable[str]) -> str:
    head = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items())
    return "\n".join([head, *blocks])


def turtle_block(subject: str, *statements: str) -> str:
    """Writes one subject in Turtle.

    Each statement is a predicate and its objects. Empty ones are left out.
    """
    return f"{subject}\n    " + " ;\n    ".join(filter(None, statements)) + " .\n"


def write_turtle(documents: Iterable[Document]) -> str:
    blocks = (
        turtle_block(f"<{subject}>", *(_statement(*pair) for pair in properties.items()))
        for subject, properties in describe(documents)
    )
    return turtle_document(_USED, blocks)


def _statement(predicate: str, terms: list[RdfTerm]) -> str:
    if predicate == "rdf:type":
        return f"a {', '.join(map(_class, terms))}"
    return f"{predicate} {', '.join(map(_turtle_term, terms))}"


def _turtle_term(term: RdfTerm) -> str:
    if term.datatype == IRI:
        return f"<{term.text}>"
    if term.datatype in ("xsd:integer", "xsd:boolean"):
        return term.text
    if term.datatype == STRING:
        return quoted(term.text)
    return f"{quoted(term.text)}^^{term.datatype}"


def _class(term: RdfTerm) -> str:
    prefix, start = next(pair for pair in _USED.items() if term.text.startswith(pair[1]))
    return f"{prefix}:{term.text.removeprefix(start)}"


def write_jsonld(documents: Iterable[Document]) -> str:
    nodes = []
    for subject, properties in describe(documents):
        node: dict[str, Any] = {"@id": subject}
        for predicate, terms in properties.items():
            if predicate == "rdf:type":
                classes = list(map(_class, terms))
                node["@type"] = classes if len(classes) > 1 else classes[0]
            else:
                values = [_jsonld_value(term) for term in terms]
                node[predicate] = values if len(values) > 1 else values[0]
        nodes.append(node)
    return to_json({"@context": _USED, "@graph": nodes}, indent=2) + "\n"


def _jsonld_value(term: RdfTerm) -> Any:
    if term.datatype == IRI:
        return {"@id": term.text}
    return term.text if term.datatype == STRING else {"@value": term.text, "@type": term.datatype}
