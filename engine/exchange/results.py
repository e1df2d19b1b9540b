"""The shapes that `sparql` returns: the standard's JSON results, and triples in its notation."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

# One key is no Python name.
SparqlTerm = TypedDict(
    "SparqlTerm",
    {
        "type": Literal["uri", "literal", "bnode"],
        "value": str,
        "datatype": NotRequired[str],
        "xml:lang": NotRequired[str],
    },
)


class SparqlHead(TypedDict):
    vars: NotRequired[list[str]]


class SparqlBindings(TypedDict):
    bindings: list[dict[str, SparqlTerm]]


class SparqlTriple(TypedDict):
    subject: SparqlTerm
    predicate: SparqlTerm
    object: SparqlTerm


class SparqlResult(TypedDict, total=False):
    """SELECT gives `head` and `results`, ASK `head` and `boolean`, and the others `triples`."""

    head: SparqlHead
    results: SparqlBindings
    boolean: bool
    triples: list[SparqlTriple]
