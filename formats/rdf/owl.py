"""Writes the ontology as an OWL vocabulary."""

from collections.abc import Iterator, Sequence

from ...ontology.declaring import Field, Link
from ...ontology.vocabulary import FIELDS, LINKS, TYPES
from ..edges import is_symmetric
from .terms import (
    AS_STATED,
    EVIDENCE_LINE,
    EVIDENCE_PATH,
    IRI,
    IS_IMPLIED,
    JSON,
    PREFIXES,
    VOCABULARY,
    class_name,
    datatype_of,
    is_spread,
    quoted,
)
from .writing import turtle_block, turtle_document

# Where a well-known term says the same, or something wider. A term without one stands alone.
_WIDER_CLASSES = {"outcome": "skos:Concept", "map": "prov:Plan"}
_WIDER_PROPERTIES = {
    "title": "dcterms:title",
    "description": "dcterms:description",
    "aspects": "dcterms:subject",
    "date": "dcterms:date",
    "mandated_by": "prov:wasInfluencedBy",
    "amends": "prov:wasDerivedFrom",
    "supersedes": "dcterms:replaces",
    "depends_on": "dcterms:requires",
    "relates_to": "dcterms:relation",
    "part_of": "dcterms:isPartOf",
}
_NOTES = {
    AS_STATED: "The order of an entity's lists, and which end or annotation states what.",
    EVIDENCE_PATH: "The file that the evidence for a found link was quoted from.",
    EVIDENCE_LINE: "The number of the quoted line.",
    IS_IMPLIED: "Nobody declared this outcome: it exists because a decision uses it.",
}


def write_vocabulary() -> str:
    return turtle_document(PREFIXES, _blocks())


def _blocks() -> Iterator[str]:
    title = 'dcterms:title "The decisis vocabulary"'
    yield turtle_block(f"<{VOCABULARY.removesuffix('#')}>", "a owl:Ontology", title)
    yield turtle_block(JSON, "a rdfs:Datatype")
    about = _about("entity", "Anything that has an id in a knowledge base of decisions.")
    yield turtle_block("d:Entity", "a owl:Class", *about, "rdfs:subClassOf prov:Entity")
    for name, entity_type in TYPES.items():
        wider = ", ".join(filter(None, ["d:Entity", _WIDER_CLASSES.get(name)]))
        about = _about(name, entity_type.description)
        yield turtle_block(
            f"d:{class_name(name)}", "a owl:Class", *about, f"rdfs:subClassOf {wider}"
        )
    for name in sorted(FIELDS):
        yield _field(
            name, {t: each.fields[name] for t, each in TYPES.items() if name in each.fields}
        )
    yield from map(_link, LINKS.values())
    for name, description in _NOTES.items():
        yield turtle_block(f"d:{name}", "a owl:AnnotationProperty", *_about(name, description))


def _field(name: str, uses: dict[str, Field]) -> str:
    """Types that share a field's name share its property, which says only what holds for all."""
    datatypes = {datatype_of(field.kind) for field in uses.values()}
    if IRI in datatypes:
        classes = ["owl:ObjectProperty" if len(datatypes) == 1 else "rdf:Property"]
    else:
        classes = ["owl:DatatypeProperty"]
    if not any(is_spread(field.kind) for field in uses.values()):
        classes.append("owl:FunctionalProperty")
    return turtle_block(
        f"d:{name}",
        f"a {', '.join(classes)}",
        *_about(name, *dict.fromkeys(field.description for field in uses.values())),
        f"rdfs:domain {_any_of(list(uses))}",
        f"rdfs:range {min(datatypes)}" if len(datatypes) == 1 and IRI not in datatypes else "",
        _wider_property(name),
    )


def _link(link: Link) -> str:
    classes = ["owl:ObjectProperty"]
    if is_symmetric(link.name):
        classes.append("owl:SymmetricProperty")
    return turtle_block(
        f"d:{link.name}",
        f"a {', '.join(classes)}",
        *_about(link.name, link.description),
        f"rdfs:domain {_any_of(link.sources + link.within)}",
        f"rdfs:range {_any_of(link.targets + link.within)}",
        "" if link.forward else f"owl:inverseOf d:{link.inverse}",
        _wider_property(link.name),
    )


def _about(name: str, *descriptions: str) -> tuple[str, str]:
    label = quoted(name.replace("_", " "))
    return f"rdfs:label {label}", f"skos:definition {', '.join(map(quoted, descriptions))}"


def _wider_property(name: str) -> str:
    return f"rdfs:subPropertyOf {_WIDER_PROPERTIES[name]}" if name in _WIDER_PROPERTIES else ""


def _any_of(types: Sequence[str]) -> str:
    if len(types) == len(TYPES):
        return "d:Entity"
    classes = " ".join(f"d:{class_name(name)}" for name in types)
    return classes if len(types) == 1 else f"[ a owl:Class ; owl:unionOf ( {classes} ) ]"
