"""Documents as RDF.

The triples say what holds: annotations are applied, and links run forwards. What a set of triples
cannot say, the order of a list and who states what, goes in one `d:asStated` note per subject.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from ...ontology.documents import Document, Fields, headline
from ...ontology.evidence import FINDABLE
from ...ontology.facts import aspects_of
from ...ontology.values import BOOLEAN, INTEGER, KEYWORDS, MAPPING
from ...ontology.vocabulary import KEYS, LINKS, TYPES
from ..edges import Edge, edge_of, is_symmetric, links_by_end, stated_edges
from .terms import (
    AS_STATED,
    BASE,
    EVIDENCE_LINE,
    EVIDENCE_MARK,
    EVIDENCE_PATH,
    IRI,
    IS_IMPLIED,
    VOCABULARY,
    RdfTerm,
    class_name,
    expand,
    iri_of,
    is_spread,
    terms_of,
)

Properties = dict[str, list[RdfTerm]]
"""Objects by predicate, which is a prefixed name."""


class Description(NamedTuple):
    subject: str
    properties: Properties


def describe(documents: Iterable[Document]) -> Iterator[Description]:
    by_id = {document.id: document for document in documents}
    times_stated = Counter(stated_edges(by_id.values()))
    links = links_by_end(times_stated)
    for id in dict.fromkeys([*by_id, *links]):
        document = by_id.get(id) or Document(id, None, {})
        merged = document.merged()
        properties = _entity(document, merged) if document.type else {}
        for link, others in links.get(id, {}).items():
            if LINKS[link].forward:
                properties[f"d:{link}"] = terms_of(KEYWORDS, others)
        if named := sorted({target for _, target in document.links()}):
            properties["dcterms:references"] = terms_of(KEYWORDS, named)
        if note := _as_stated(document, merged, times_stated):
            properties[f"d:{AS_STATED}"] = terms_of(MAPPING, note)
        evidence = list(_evidence(document))
        if evidence:
            properties["prov:wasInfluencedBy"] = [RdfTerm(each.subject, IRI) for each in evidence]
        if properties:
            yield Description(iri_of(id), properties)
        yield from evidence


def _evidence(document: Document) -> Iterator[Description]:
    """Describes each found link as a statement, with the line that it was quoted from."""
    subject = iri_of(document.id)
    for number, found in enumerate(document.found, 1):
        kind = FINDABLE[found["link"]]
        target = [found["target"]] if kind.many else found["target"]
        yield Description(
            f"{subject}{EVIDENCE_MARK}{number}",
            {
                "rdf:type": [
                    RdfTerm(expand(name), IRI) for name in ("prov:Entity", "rdf:Statement")
                ],
                "rdf:subject": [RdfTerm(subject, IRI)],
                "rdf:predicate": [RdfTerm(VOCABULARY + found["link"], IRI)],
                "rdf:object": terms_of(kind, target),
                "prov:value": [RdfTerm(found["quote"])],
                "prov:wasQuotedFrom": [RdfTerm(f"{BASE}file#{quote(found['path'])}", IRI)],
                "prov:wasAttributedTo": [RdfTerm(f"{BASE}finder#{found['how']}", IRI)],
                f"d:{EVIDENCE_PATH}": [RdfTerm(found["path"])],
                f"d:{EVIDENCE_LINE}": terms_of(INTEGER, found["line"]),
            },
        )


def _entity(document: Document, merged: Fields) -> Properties:
    assert document.type
    properties = {
        "rdf:type": [RdfTerm(VOCABULARY + class_name(document.type), IRI)],
        "dcterms:identifier": [RdfTerm(document.id)],
        "rdfs:label": [RdfTerm(headline(merged) or document.id)],
    }
    # A file or standard that was found is exported as stated, since an import cannot find it.
    if document.implied and not document.is_found:
        properties[f"d:{IS_IMPLIED}"] = terms_of(BOOLEAN, True)
    for name, field in TYPES[document.type].fields.items():
        if name in merged:
            properties[f"d:{name}"] = terms_of(field.kind, merged[name])
    if aspects := aspects_of(merged):
        properties["dcterms:subject"] = terms_of(KEYWORDS, aspects)
    return properties


def _as_stated(document: Document, merged: Fields, times_stated: Counter[Edge]) -> dict[str, Any]:
    """Returns the annotations, and the owner's values that triples alone would change."""
    own = {}
    annotated = {key for addition in document.additions for key in addition.fields}
    annotated |= {found["link"] for found in document.found}
    for key, field in KEYS.get(document.type or "", {}).items():
        if key not in merged:
            continue
        value = document.fields.get(key)
        if not is_spread(field.kind):
            is_plain = value == merged[key]
        elif value is None:
            continue
        else:
            is_plain = key not in annotated and value == sorted(value)
            if key in LINKS:
                is_plain &= LINKS[key].forward and not is_symmetric(key)
                is_plain &= all(times_stated[edge_of(document.id, key, t)] == 1 for t in value)
        if not is_plain:
            own[key] = value
    note = {"own": own, "annotations": [addition.fields for addition in document.additions]}
    return {key: value for key, value in note.items() if value}
