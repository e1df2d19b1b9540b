"""Fields as a query sees them: their names, their values, and the cheapest place to read each."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.errors import InputError, did_you_mean, quote
from ...ontology.keywords import as_name, name_of
from ...ontology.limits import NESTING
from ...ontology.values import read_keyword, spelling_key, word_key
from ...ontology.vocabulary import FIELDS, LINKS, TYPES
from ..entities import describe
from ..graph import Graph, Nodes, edges, entities, in_order, reachable, targets
from .dates import read_period

FUNCTIONS = ("count", "year", "month")
FIELD_NAMES = ("id", "type", "origin", *FIELDS, *LINKS)
_CALL = re.compile(r"(count|year|month)\((.+)\)", re.I)
_ISO_MONTH = re.compile(r"([0-9]{4})-[0-9]{2}(?![0-9])")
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
    is_period: bool = False
    """Whether it is a year or a month, which equals every date that starts with it."""


@lru_cache(maxsize=256)
def field_name(written: str) -> str | None:
    """A field's canonical name, or None if there is no such field.

    `claims.KEY` and `extra.KEY` reach into those mappings, and `LINK.FIELD` through a link.
    `count(…)`, `year(…)` and `month(…)` are computed from another field.
    """
    call = _CALL.fullmatch(written.strip())
    if not call:
        return _path(written)
    function, argument = call[1].lower(), call[2].strip()
    link = spelling_key(argument.removesuffix("+"))
    if function == "count" and argument.endswith("+") and link in LINKS:
        return f"count({link}+)"
    name = _path(argument)
    return name and f"{function}({name})"


def _path(written: str) -> str | None:
    head, dot, key = written.partition(".")
    head = spelling_key(head)
    head = {"service": "services", "aspect": "aspects", "outcome": "outcomes"}.get(head, head)
    if not dot:
        return head if head in FIELD_NAMES else None
    if head in LINKS and key.count(".") < NESTING:
        rest = _path(key)
        return rest and f"{head}.{rest}"
    return f"{head}.{key}" if head in _NESTED and key else None


def _through(field: str) -> tuple[str, str] | None:
    """The first link of `LINK.FIELD`, and the rest."""
    head, dot, rest = field.partition(".")
    return (head, rest) if dot and head in LINKS else None


def last_part(field: str) -> str:
    """The field that a path through links ends in."""
    while step := _through(field):
        field = step[1]
    return field


def kind_of(field: str) -> str:
    """The kind of a field's values, such as date, number, keyword or link. Empty if unknown."""
    if call := _CALL.fullmatch(field):
        return "month" if call[1] == "month" else "number"
    field = last_part(field)
    if field in FIELDS:
        return FIELDS[field].kind.name
    return "link" if field in LINKS else "keyword" if field == "id" else ""


def _is_derived(field: str) -> bool:
    return bool(_through(field) or _CALL.fullmatch(field))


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


@lru_cache(maxsize=1_024)
def literal(field: str, operator: str, today: str, text: str) -> Literal:
    """`text` as a value of `field`. Raises ValueError if no such value can exist."""
    kind, number, field = kind_of(field), _number(text), last_part(field)
    if kind in ("date", "month"):
        return date_literal(operator, today, text, 7 if kind == "month" else 10)
    if kind in ("keyword", "link"):
        text = read_keyword(text) if operator == "=" else text.lower()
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


def date_literal(operator: str, today: str, text: str, width: int = 10) -> Literal:
    """A day, month or year, to compare with ISO dates that are cut to `width` characters."""
    period = read_period(text, today)
    ends = {"=": period.name, "<=": period.last, ">": period.last}
    bound = ends.get(operator, period.first)[:width]
    return Literal(bound, frozenset([bound]), None, is_period=len(bound) < width)


def column(graph: Graph, field: str, nodes: Nodes) -> Column:
    """The comparable values of a field, for each of `nodes` that has any."""
    if call := _CALL.fullmatch(field):
        computed = _computed(graph, call[1], call[2], nodes)
        return {node: [_comparable(field, v) for v in found] for node, found in computed.items()}
    if step := _through(field):
        linked = edges(graph, step[0], nodes)
        far = column(graph, step[1], targets(linked))
        joined = {n: [v for end in ends for v in far.get(end, ())] for n, ends in linked.items()}
        return {node: list(dict.fromkeys(found)) for node, found in joined.items() if found}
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


def _computed(graph: Graph, function: str, field: str, nodes: Nodes) -> dict[int, list[Any]]:
    if function == "count":
        return {node: [count] for node, count in _counts(graph, field, nodes).items()}
    computed = {}
    for node, found in column(graph, field, nodes).items():
        months = filter(None, (_ISO_MONTH.match(str(value)) for value in found))
        if parts := [int(month[1]) if function == "year" else month[0] for month in months]:
            computed[node] = list(dict.fromkeys(parts))
    return computed


def _counts(graph: Graph, field: str, nodes: Nodes) -> dict[int, int]:
    """How many values each node has. A link to something absent counts, as it does for `has`."""
    if field.endswith("+") and (link := field[:-1]) in LINKS:
        linked = graph.linked(link, nodes)
        found = {node: reachable(graph, link, BitMap([node])) for node in linked}
    else:
        found = edges(graph, field, nodes) if field in LINKS else column(graph, field, nodes)
    return {node: len(found.get(node, ())) for node in nodes}


def spellings(graph: Graph, field: str, examples: Mapping[Comparable, int]) -> dict[Any, Any]:
    """Each comparable value as the example node that has it writes it."""
    if _CALL.fullmatch(field):
        return {v: int(v) if isinstance(v, float) else v for v in examples}
    if step := _through(field):
        ends = targets(edges(graph, step[0], BitMap(examples.values())))
        far = {v: node for node, found in column(graph, step[1], ends).items() for v in found}
        return spellings(graph, step[1], {value: far[value] for value in examples})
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
    derived = {field: _derived(graph, field, nodes) for field in fields if _is_derived(field)}
    return [
        {f: derived[f].get(node) if f in derived else value_at(entity, f) for f in fields}
        for node, entity in zip(nodes, found, strict=True)
    ]


def _derived(graph: Graph, field: str, nodes: Sequence[int]) -> dict[int, Any]:
    """What `select` shows of a computed field, or of one that is reached through a link."""
    if call := _CALL.fullmatch(field):
        computed = _computed(graph, call[1], call[2], BitMap(nodes))
        is_list = call[1] != "count" and _through(call[2])
        return {n: found if is_list or found[1:] else found[0] for n, found in computed.items()}
    link, _, rest = field.partition(".")
    linked = edges(graph, link, BitMap(nodes))
    present = list(targets(linked) & entities(graph))
    far = {end: row[rest] for end, row in zip(present, select(graph, [rest], present), strict=True)}
    # In the order of their ids, as the link itself lists them. What is absent has only an id.
    ids = graph.ids(targets(linked))
    if rest == "id":
        far = dict(ids)
    shown = {}
    for node, ends in linked.items():
        values = (far.get(end) for end in sorted(ends, key=ids.__getitem__))
        shown[node] = [item for value in values for item in _as_list(value)] or None
    return shown


def _as_list(value: Any) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    return [item for item in values if item is not None]


def value_at(entity: Mapping[str, Any], field: str) -> Any:
    head, dot, key = field.partition(".")
    value = entity.get(head)
    if not dot or not isinstance(value, dict):
        return None if dot else value
    wanted = spelling_key(key)
    return next((item for name, item in value.items() if spelling_key(name) == wanted), None)


def _written(document: Document, field: str) -> list[Any]:
    entity = document.merged() | {"origin": document.origin and document.origin.place()}
    return _as_list(value_at(entity, "origin.path" if field == "origin" else field))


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
