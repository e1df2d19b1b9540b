"""Fields as a query sees them: their names, their values, and the cheapest place to read each."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.errors import InputError, did_you_mean, quote
from ...ontology.keywords import as_name, name_of
from ...ontology.values import read_date, read_keyword, spelling_key, word_key
from ...ontology.vocabulary import FIELDS, LINKS, TYPES
from ..entities import describe
from ..graph import Graph, Nodes, edges, in_order, targets

FIELD_NAMES = ("id", "type", "origin", *FIELDS, *LINKS)
_NESTED = ("claims", "extra", "logic", "origin")
_WORDS = {
    name: [t.fields[name].kind.words for t in TYPES.values() if name in t.fields] for name in FIELDS
}

Comparable = str | float
Column = Mapping[int, Sequence[Comparable]]


class Literal(NamedTuple):
    """A value to compare with."""

    text: str
    spellings: frozenset[str]
    """What it equals: `accepted` equals `active`."""
    number: float | None


def field_name(written: str) -> str | None:
    """A field's canonical name. `claims.KEY` and `extra.KEY` reach into those mappings."""
    head, dot, key = written.partition(".")
    head = spelling_key(head)
    head = {"service": "services", "aspect": "aspects", "outcome": "outcomes"}.get(head, head)
    if dot:
        return f"{head}.{key}" if head in _NESTED and key else None
    return head if head in FIELD_NAMES else None


def known_fields(lists: Sequence[str]) -> list[str]:
    """The canonical names in lists such as `id,title`."""
    names = []
    for written in ",".join(lists).split(","):
        if not (name := field_name(written)):
            hint = did_you_mean(spelling_key(written), FIELD_NAMES)
            raise InputError("unknown-field", f"Unknown field {quote(written)}.", hint)
        names.append(name)
    return names


def is_indexed(field: str) -> bool:
    return field == "type" or (field in FIELDS and FIELDS[field].indexed)


def aspect_namespace(field: str) -> str | None:
    return FIELDS[field].aspect if field in FIELDS else None


def literal(field: str, operator: str, text: str) -> Literal:
    """`text` as a value of `field`. Raises ValueError if no such value can exist."""
    kind = FIELDS[field].kind.name if field in FIELDS else ""
    number = _number(text)
    if kind == "keyword" or field == "id" or field in LINKS:
        text = read_keyword(text) if operator == "=" else text.lower()
    elif kind == "date":
        text = read_date(text)
    elif kind == "number" and number is None:
        raise ValueError(f"{field} is a number, and {text!r} is not")
    else:
        namespace = aspect_namespace(field)
        text = as_name(text.removeprefix(f"{namespace}/")) if namespace else facts.fold(text)
    spellings = {text}
    for words in _WORDS.get(field, ()):
        spellings.add(facts.fold(words.get(word_key(text), text)))
    if field == "number" and number is not None:
        spellings = {f"{number:.0f}" if number.is_integer() else text}
    return Literal(text, frozenset(spellings), number)


def column(graph: Graph, field: str, nodes: Nodes) -> Column:
    """The comparable values of a field, for each of `nodes` that has any."""
    if field == "id":
        return {node: [id] for node, id in graph.ids(nodes).items()}
    if field == "number":
        return {node: [float(found[0])] for node, found in graph.values(field, nodes).items()}
    if is_indexed(field):
        return graph.values(field, nodes)
    if field in LINKS:
        found = edges(graph, field, nodes)
        ids = graph.ids(targets(found))
        return {node: [ids[end] for end in ends] for node, ends in found.items()}
    values: dict[int, list[Comparable]] = defaultdict(list)
    if namespace := aspect_namespace(field):
        for aspect in graph.counts(facts.ASPECT, f"{namespace}/"):
            for node in graph.postings(facts.ASPECT, aspect) & nodes:
                values[node].append(name_of(aspect))
    else:
        for node, document in in_order(graph, nodes):
            if written := _written(document, field):
                values[node] = list(dict.fromkeys(_comparable(field, v) for v in written))
    return dict(values)


def spellings(graph: Graph, field: str, examples: Mapping[Comparable, int]) -> dict[Any, Any]:
    """Each comparable value as the example node that has it writes it."""
    documents = graph.documents(BitMap(examples.values()))
    return {
        value: next(
            (v for v in _written(documents[node], field) if _comparable(field, v) == value), value
        )
        for value, node in examples.items()
    }


def select(graph: Graph, fields: Sequence[str], nodes: Sequence[int]) -> list[dict[str, Any]]:
    """A row of these fields for each node."""
    if list(fields) == ["id"]:
        return [{"id": id} for id in graph.listed(nodes)]
    found = describe(graph, nodes, body="body" in fields)
    return [{field: value_at(entity, field) for field in fields} for entity in found]


def value_at(entity: Mapping[str, Any], field: str) -> Any:
    head, dot, key = field.partition(".")
    value = entity.get(head)
    if not dot or not isinstance(value, dict):
        return None if dot else value
    wanted = spelling_key(key)
    return next((item for name, item in value.items() if spelling_key(name) == wanted), None)


def _written(document: Document, field: str) -> list[Any]:
    entity = document.merged() | {"origin": document.origin and document.origin.place()}
    value = value_at(entity, "origin.path" if field == "origin" else field)
    values = value if isinstance(value, list) else [value]
    return [item for item in values if item is not None]


def _comparable(field: str, value: Any) -> Comparable:
    if aspect_namespace(field):
        return as_name(value)
    if isinstance(value, dict | list):
        return json.dumps(value, sort_keys=True)
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300:
        return float(value)
    return value if field in FIELDS and FIELDS[field].kind.name == "keyword" else facts.fold(value)


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
