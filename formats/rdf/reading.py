"""Reads triples as documents. Triples in other vocabularies are passed over.

A `d:asStated` note only orders and attributes what the triples say, so an export that another
tool has edited comes back with those edits.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from rdflib import RDF, Literal, URIRef

from ...ontology.documents import Addition, Document, Fields
from ...ontology.errors import InputError, combine, did_you_mean, error_at, quote, with_full_stop
from ...ontology.evidence import FOUND, found_fields
from ...ontology.values import KEYWORD, WrittenNumber
from ...ontology.vocabulary import KEYS, LINKS, TYPES
from ..edges import Edge, edge_of
from ..native import read_native
from ..yaml_json import Located, load_json
from .parsing import Parsed
from .terms import (
    AS_STATED,
    BASE,
    EVIDENCE_MARK,
    IS_IMPLIED,
    JSON,
    VOCABULARY,
    class_name,
    datatype_of,
    is_spread,
    keyword_of,
)

_TYPE_OF_CLASS = {class_name(name): name for name in TYPES}
_RDF_TYPE = RDF.type


class RdfSubject(NamedTuple):
    id: str
    type: str | None
    is_implied: bool
    fields: Fields
    edges: list[Edge]
    own: Fields
    """Starts as its note has it, and ends as all that the owner states. So do the annotations."""
    annotations: list[Fields]
    line: int

    def may_state(self, link: str) -> bool:
        return not self.is_implied and link in KEYS.get(self.type or "", {})


def read_rdf(parsed: Parsed, path: str) -> list[Document]:
    said: dict[Any, dict[str, dict[Any, None]]] = {}
    for subject, predicate, value in parsed.triples:
        if EVIDENCE_MARK in subject:
            continue  # it repeats the decision's d:found
        is_type = predicate == _RDF_TYPE
        if (term := str(value if is_type else predicate)).startswith(VOCABULARY):
            key = "rdf:type" if is_type else term.removeprefix(VOCABULARY)
            said.setdefault(subject, {}).setdefault(key, {})[value] = None
    subjects, errors = [], []
    for node, properties in said.items():
        reader = _SubjectReader(path, parsed.lines.get(str(node), 0))
        try:
            subjects.append(reader.read(node, {key: [*each] for key, each in properties.items()}))
        except InputError as error:
            errors.append(error)
    if errors:
        raise combine(errors)
    documents = read_native([restate(subjects)], path)
    # A subject whose line is unknown is placed at the top of its file.
    return [each.moved(lambda at: at._replace(line=at.line or 1)) for each in documents]


class _SubjectReader:
    def __init__(self, path: str, line: int) -> None:
        self._path = path
        self._line = line
        self._name = "a subject"

    def read(self, node: Any, properties: dict[str, list[Any]]) -> RdfSubject:
        self._name = id = self._keyword(node)
        classes = properties.pop("rdf:type", None)
        type_name = self._type(self._one("rdf:type", classes)) if classes else None
        is_implied = Literal(True) in properties.pop(IS_IMPLIED, ())
        notes = properties.pop(AS_STATED, None)
        own, annotations = self._note(self._json(AS_STATED, notes) if notes else {})
        fields, edges = {}, []
        for key, values in properties.items():
            if key in LINKS:
                edges += sorted(edge_of(id, key, self._keyword(value)) for value in values)
            else:
                fields[key] = self._field(type_name, key, values)
        return RdfSubject(id, type_name, is_implied, fields, edges, own, annotations, self._line)

    def _type(self, node: Any) -> str:
        name = str(node).removeprefix(VOCABULARY)
        if name not in _TYPE_OF_CLASS:
            raise self._error(f"unknown class {quote(name)}", did_you_mean(name, _TYPE_OF_CLASS))
        return _TYPE_OF_CLASS[name]

    def _field(self, type_name: str | None, key: str, values: list[Any]) -> Any:
        if type_name is None:
            raise self._error(f"it has d:{key} but no class", "Add one, such as `a d:Decision`.")
        if key not in KEYS[type_name]:
            raise self._error(f"unknown property {quote(key)}", did_you_mean(key, KEYS[type_name]))
        kind = KEYS[type_name][key].kind
        if datatype_of(kind) == JSON:
            return self._json(key, values)
        read = self._keyword if kind.name == KEYWORD.name else self._value
        try:
            if is_spread(kind):
                return sorted(kind.read([read(value) for value in values]))
            return kind.read(read(self._one(key, values)))
        except ValueError as error:
            raise self._error(f"d:{key}: {error}", "Correct the value.") from None

    def _keyword(self, node: Any) -> str:
        text = keyword_of(str(node)) if isinstance(node, URIRef) else None
        try:
            return KEYWORD.read(str(node) if isinstance(node, Literal) else text)
        except ValueError:
            shown = quote(str(node)) if isinstance(node, URIRef | Literal) else "a blank node"
            hint = f"Write it as <{BASE}namespace/name>."
            raise self._error(f"{shown} is no IRI of a keyword", hint) from None

    def _value(self, node: Any) -> Any:
        if isinstance(node, URIRef):
            return keyword_of(str(node)) or str(node)
        if not isinstance(node, Literal):
            raise self._error("a blank node stands where a value should", "Write a literal.")
        if node.ill_typed and isinstance(node.value, bool):  # rdflib would take it for false
            raise self._error("a boolean is neither true nor false", "Correct the value.")
        if isinstance(node.value, bool | int):
            return node.value
        return WrittenNumber(str(node)) if isinstance(node.value, float | Decimal) else str(node)

    def _json(self, key: str, values: list[Any]) -> Any:
        text = str(self._one(key, values))
        try:
            return _unlocated(load_json(text, f"d:{key}"))
        except InputError as error:
            raise self._error(error.message, "Write its value as one JSON literal.") from None

    def _note(self, note: Any) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        if isinstance(note, dict):
            own, annotations = note.get("own", {}), note.get("annotations", [])
            if isinstance(annotations, list) and all(map(_is_statement, [own, *annotations])):
                return own, annotations
        hint = "Remove it. That loses only the order of lists, and who states what."
        raise self._error(f"d:{AS_STATED} is not as decisis wrote it", hint)

    def _one(self, key: str, values: list[Any]) -> Any:
        if len(values) > 1:
            raise self._error(f"{key} has {len(values)} values, but takes one", "Keep one.")
        return values[0]

    def _error(self, problem: str, hint: str) -> InputError:
        message = with_full_stop(f"{self._name}: {problem}")
        return error_at(self._path, self._line, "bad-rdf", message, hint)


def _unlocated(value: Any) -> Any:
    """Lines counted within a literal are not the file's, so no message may take them for that."""
    if isinstance(value, dict):
        return {key: _unlocated(item) for key, item in value.items()}
    return [_unlocated(item) for item in value] if isinstance(value, list) else value


def _is_statement(fields: Any) -> bool:
    return isinstance(fields, dict) and all(
        isinstance(value, list) and all(isinstance(item, str) for item in value)
        for key, value in fields.items()
        if key in LINKS or key == "aspects"
    )


def restate(subjects: Sequence[RdfSubject]) -> dict[str, list[Located]]:
    _settle_links(subjects)
    sections: dict[str, list[Located]] = {}
    for subject in subjects:
        if subject.type:
            _settle_fields(subject)
        if subject.type and (any(subject.own.values()) or not subject.is_implied):
            entry = _entry(subject, {**subject.own, "id": subject.id})
            sections.setdefault(TYPES[subject.type].plural, []).append(entry)
        for fields in subject.annotations:
            entry = _entry(subject, {**fields, "target": subject.id})
            sections.setdefault("annotations", []).append(entry)
    return sections


def _entry(subject: RdfSubject, fields: Fields) -> Located:
    entry = Located(subject.line)
    entry.update(fields)
    return entry


def _settle_links(subjects: Sequence[RdfSubject]) -> None:
    by_id = {subject.id: subject for subject in subjects}
    holding = {edge: subject for subject in subjects for edge in subject.edges}
    unclaimed = dict(holding)
    for subject in subjects:
        for fields in (subject.own, *subject.annotations):
            for link in fields.keys() & LINKS.keys():
                edges = {other: edge_of(subject.id, link, other) for other in fields[link]}
                fields[link] = [other for other, edge in edges.items() if edge in holding]
                for edge in edges.values():
                    unclaimed.pop(edge, None)
        for link in LINKS.keys() & (found := _found(subject)).keys():
            for other in found[link]:
                unclaimed.pop(edge_of(subject.id, link, other), None)
    for (source, link, target), subject in unclaimed.items():
        ends = [(source, link, target), (target, LINKS[link].inverse, source)]
        if subject.id != source:
            ends.reverse()
        fitting = [end for end in ends if end[0] in by_id and by_id[end[0]].may_state(end[1])]
        id, link, other = (fitting or ends)[0]
        if fitting:
            by_id[id].own.setdefault(link, []).append(other)
        else:
            subject.annotations.append({link: [other]})


def _found(subject: RdfSubject) -> Fields:
    """Returns what a subject's evidence gives, which must not become stated."""
    try:
        return found_fields(FOUND.read(subject.fields.get("found", [])))
    except ValueError:  # which the native reader reports
        return {}


def _settle_fields(subject: RdfSubject) -> None:
    declared = TYPES[subject.type or ""].fields
    statements = (subject.own, *subject.annotations)
    for key, field in declared.items():
        if key not in subject.fields:
            for fields in statements:
                fields.pop(key, None)
        elif is_spread(field.kind):
            _settle_list(subject, key)
        else:
            subject.own.setdefault(key, subject.fields[key])
    own = {key: value for key, value in subject.own.items() if value is not None}
    additions = tuple(map(Addition, subject.annotations))
    try:
        merged = Document(subject.id, subject.type, own, None, additions).merged()
    except (TypeError, KeyError):  # a damaged note, which the native reader reports
        return
    for key, value in subject.fields.items():
        if not is_spread(declared[key].kind) and merged.get(key) != value:
            subject.own[key] = value


def _settle_list(subject: RdfSubject, key: str) -> None:
    holding = set(subject.fields[key])
    claimed: set[Any] = set(_found(subject).get(key, ()))
    for fields in (subject.own, *subject.annotations):
        noted = fields.pop(key, None)
        if isinstance(noted, list):
            fields[key] = [v for v in noted if not isinstance(v, list | dict) and v in holding]
            claimed.update(fields[key])
    rest = [value for value in subject.fields[key] if value not in claimed]
    subject.own[key] = [*subject.own.get(key, ()), *rest]
