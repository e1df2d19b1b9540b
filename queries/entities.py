"""Entities as callers see them: their fields, and their links in both directions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from pyroaring import BitMap

from ..ontology.documents import Document, headline
from ..ontology.vocabulary import FIELDS, KEYS, LINKS
from .graph import Graph, targets, union
from .in_force import in_force

if TYPE_CHECKING:
    from ..ontology.results import Entity
    from .results import Summary

_ORDER = {name: tuple(dict.fromkeys([*keys, *LINKS])) for name, keys in KEYS.items()}
_FLAT = {*LINKS, *(name for name, field in FIELDS.items() if field.kind.many)}


def describe(graph: Graph, nodes: Sequence[int], body: bool = False) -> list[Entity]:
    """Describes entities in the order given. Links that an entity states itself come first."""
    wanted = BitMap(nodes)
    documents = graph.documents(wanted)
    inbound = {
        k.inverse: found for name, k in LINKS.items() if (found := graph.inbound(name, wanted))
    }
    ids = graph.ids(union(map(targets, inbound.values())))
    described = []
    for node in nodes:
        fields = documents[node].merged()
        for link, found in inbound.items():
            if node in found:
                others = sorted(ids[source] for source in found[node])
                fields[link] = list(dict.fromkeys([*fields.get(link, ()), *others]))
        if not body:
            fields.pop("body", None)
        entity = _entity(documents[node], fields)
        if entity["type"] == "decision":
            # Only a successor can end an active decision, so most need no further look.
            entity["in_force"] = fields["status"] == "active" and (
                "superseded_by" not in fields or bool(in_force(graph, BitMap([node])))
            )
        described.append(entity)
    return described


def summarise(document: Document) -> Summary:
    """Returns an entity's id, type, title and status."""
    summary: Summary = {"id": document.id, "type": document.type or ""}
    if (title := headline(document.fields)) is not None:
        summary["title"] = title
    if "status" in document.fields:
        summary["status"] = document.fields["status"]
    return summary


def _entity(document: Document, fields: dict[str, Any]) -> Entity:
    entity: dict[str, Any] = {"id": document.id, "type": document.type}
    for key in filter(fields.__contains__, _ORDER[document.type or ""]):
        value = fields[key]
        entity[key] = value if type(value) is str else value[:] if key in _FLAT else _copy(value)
    if document.origin:
        entity["origin"] = document.origin.place()
    # Its keys come from the vocabulary, which is also what Entity is written from.
    return cast("Entity", entity)


def _copy(value: Any) -> Any:
    """Copies a value deeply, so that a caller's changes never reach documents in memory."""
    if isinstance(value, list):
        return [_copy(item) for item in value]
    return {key: _copy(item) for key, item in value.items()} if isinstance(value, dict) else value
