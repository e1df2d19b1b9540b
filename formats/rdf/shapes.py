"""SHACL shapes for an export: the values of each type, and five of the invariants.

A shape that stands for an invariant has that invariant's name as its `rdfs:label`.
"""

from collections.abc import Iterator

from ...ontology.declaring import Field, Link
from ...ontology.vocabulary import LINKS, TYPES
from .terms import AS_STATED, BASE, IRI, PREFIXES, class_name, datatype_of, is_spread, quoted
from .writing import turtle_block, turtle_document

_PREFIXES = PREFIXES | {"sh": "http://www.w3.org/ns/shacl#", "shape": f"{BASE}shapes#"}
_DECISIONS = "sh:targetClass d:Decision"
_CHOSEN_IS_NO_OUTCOME = f"""PREFIX d: <{PREFIXES["d"]}> PREFIX dcterms: <{PREFIXES["dcterms"]}>
SELECT $this WHERE {{
  $this d:chosen ?chosen .
  FILTER NOT EXISTS {{ $this d:body ?body }}
  FILTER NOT EXISTS {{ $this d:outcomes/dcterms:identifier ?id . FILTER (?id = LCASE(?chosen)) }}
}}"""


def write_shapes() -> str:
    blocks = [*_value_shapes(), *_lifecycle_shapes(), *_reference_shapes()]
    return turtle_document(_PREFIXES, blocks)


def _value_shapes() -> Iterator[str]:
    for name, entity_type in TYPES.items():
        yield turtle_block(
            f"shape:{class_name(name)}",
            "a sh:NodeShape",
            f"sh:targetClass d:{class_name(name)}",
            *(f"sh:property [ {_values(field)} ]" for field in entity_type.fields.values()),
        )


def _values(field: Field) -> str:
    datatype = datatype_of(field.kind)
    constraints = [
        f"sh:path d:{field.name}",
        "sh:nodeKind sh:IRI" if datatype == IRI else f"sh:datatype {datatype}",
    ]
    if not is_spread(field.kind):
        constraints.append("sh:maxCount 1")
    if words := field.kind.schema.get("enum"):
        constraints.append(f"sh:in ( {' '.join(map(quoted, words))} )")
    return " ; ".join(constraints)


def _lifecycle_shapes() -> Iterator[str]:
    rule, active = _is("form", "rule"), _is("status", "active")
    ended, record = _is("status", "superseded", "retired"), _has("d:body")
    reason, realized = _has("d:retirement_reason"), _has("d:realized_by")

    name = "decision-outcomes-closed"
    holds = _either(_not(rule), _has("d:outcomes", 2))
    yield _shape(name, "rule", "Violation", "A rule needs two or more outcomes.", _DECISIONS, holds)
    holds = f'sh:sparql [ sh:select """{_CHOSEN_IS_NO_OUTCOME}""" ]'
    message = "What it chose is not among its outcomes."
    yield _shape(name, "chosen", "Violation", message, "sh:targetSubjectsOf d:chosen", holds)

    name, message = "decision-terminal-requires-reason", "It has ended and does not say why."
    holds = _either(_not(ended), reason, record)
    yield _shape(name, "stated", "Violation", message, _DECISIONS, holds)
    holds = _either(_not(ended), reason, _not(record), _has(_path(LINKS["superseded_by"])))
    yield _shape(name, "record", "Warning", message, _DECISIONS, holds)

    name, message = "authority-terminal-requires-reason", "It is revoked and does not say why."
    holds = _either(_not(_is("status", "revoked")), _has("d:revocation_reason"))
    yield _shape(name, "revoked", "Violation", message, "sh:targetClass d:Authority", holds)

    name, message = "decision-active-has-realization", "It is active, but nothing carries it out."
    holds = _either(_not(active), _not(rule), realized)
    yield _shape(name, "rule", "Warning", message, _DECISIONS, holds)
    holds = _either(_not(active), rule, realized, _has("d:governs"))
    yield _shape(name, "choice", "Info", message, _DECISIONS, holds)


def _reference_shapes() -> Iterator[str]:
    name, exists = "decision-refs-resolve", _has("rdf:type")
    # Where an annotation of something absent states the link, the fault is that annotation's.
    orphan = f"[ sh:not {exists} ; sh:property {_has(f'd:{AS_STATED}')} ]"
    for link in LINKS.values():
        for sources, targets in link.joins:
            classes = ", ".join(f"d:{class_name(source)}" for source in sources)
            holds = _either(*(f"[ sh:class d:{class_name(end)} ]" for end in targets), orphan)
            message = f"Its `{link.name}` leads to something absent, or of the wrong type."
            statements = (f"sh:targetClass {classes}", f"sh:path {_path(link)}", holds)
            case = link.name if sources is link.sources else f"{link.name}.{sources[0]}"
            yield _shape(name, case, "Warning", message, *statements)
    target, holds = "sh:targetSubjectsOf dcterms:references", f"sh:node [ sh:property {exists} ]"
    message = "It names something that does not exist."
    yield _shape(name, "named", "Warning", message, target, "sh:path dcterms:references", holds)
    target, message = f"sh:targetSubjectsOf d:{AS_STATED}", "It is annotated, but does not exist."
    yield _shape(name, "annotated", "Warning", message, target, holds)


def _shape(invariant: str, case: str, severity: str, message: str, *statements: str) -> str:
    has_path = any(statement.startswith("sh:path") for statement in statements)
    return turtle_block(
        f"shape:{invariant}.{case}",
        "a sh:PropertyShape" if has_path else "a sh:NodeShape",
        f"rdfs:label {quoted(invariant)}",
        f"sh:severity sh:{severity}",
        f"sh:message {quoted(message)}",
        *statements,
    )


def _path(link: Link) -> str:
    return f"d:{link.name}" if link.forward else f"[ sh:inversePath d:{link.inverse} ]"


def _has(path: str, count: int = 1) -> str:
    return f"[ sh:path {path} ; sh:minCount {count} ]"


def _is(field: str, *words: str) -> str:
    return f"[ sh:path d:{field} ; sh:minCount 1 ; sh:in ( {' '.join(map(quoted, words))} ) ]"


def _not(shape: str) -> str:
    return f"[ sh:not {shape} ]"


def _either(*shapes: str) -> str:
    return "sh:or (" + "".join(f"\n        {shape}" for shape in shapes) + "\n    )"
