"""From what triples say back to who states it, as a native document.

The triples rule. A `d:asStated` note only orders and attributes what they say, so an export that
another tool has edited comes back with those edits.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...ontology.documents import Addition, Document, Fields
from ...ontology.vocabulary import KEYS, LINKS, TYPES
from ..edges import Edge, edge_of
from ..structured import Located
from .terms import is_spread


class Subject(NamedTuple):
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


def restate(subjects: Sequence[Subject]) -> dict[str, list[Located]]:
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


def _entry(subject: Subject, fields: Fields) -> Located:
    entry = Located(subject.line)
    entry.update(fields)
    return entry


def _settle_links(subjects: Sequence[Subject]) -> None:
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


def _settle_fields(subject: Subject) -> None:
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
    except TypeError:  # a damaged note, which the native reader reports
        return
    for key, value in subject.fields.items():
        if not is_spread(declared[key].kind) and merged.get(key) != value:
            subject.own[key] = value


def _settle_list(subject: Subject, key: str) -> None:
    holding = set(subject.fields[key])
    claimed: set[Any] = set()
    for fields in (subject.own, *subject.annotations):
        noted = fields.pop(key, None)
        if isinstance(noted, list):
            fields[key] = [v for v in noted if not isinstance(v, list | dict) and v in holding]
            claimed.update(fields[key])
    rest = [value for value in subject.fields[key] if value not in claimed]
    subject.own[key] = [*subject.own.get(key, ()), *rest]
