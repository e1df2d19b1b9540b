"""Triples as documents. Those in other vocabularies are passed over."""

from decimal import Decimal
from typing import Any

from rdflib import RDF, Literal, URIRef

from ...ontology.documents import Document
from ...ontology.errors import InputError, combine, did_you_mean, error_at, quote
from ...ontology.values import KEYWORD, WrittenNumber
from ...ontology.vocabulary import KEYS, LINKS, TYPES
from ..edges import edge_of
from ..native import read_native
from ..structured import load_json
from .parsing import Parsed
from .restating import Subject, restate
from .terms import (
    AS_STATED,
    BASE,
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


def read_rdf(parsed: Parsed, path: str) -> list[Document]:
    said: dict[Any, dict[str, dict[Any, None]]] = {}
    for subject, predicate, value in parsed.triples:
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

    def read(self, node: Any, properties: dict[str, list[Any]]) -> Subject:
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
        return Subject(id, type_name, is_implied, fields, edges, own, annotations, self._line)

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
        message = f"{self._name}: {problem.removesuffix('.')}" + "." * (problem[-1] != "?")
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
