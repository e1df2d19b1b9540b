"""`conflicts show`: the authorities, decisions, realizations and risks that a conflict affects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pyroaring import BitMap

from ...ontology.documents import Document
from ...ontology.errors import InputError
from ...queries.entities import summarise
from ...queries.graph import Graph, Nodes, of_type, with_status
from ...queries.names import resolve
from ...queries.traversal import Walk
from ..core.context import Context
from . import lookup, reports
from .contradictions import find_contradictions
from .detection import StoredConflicts, assess
from .replies import find

if TYPE_CHECKING:
    from .results import Conflict, ReachedFromBoth, ReachedFromSide, Stakes

_DOWNSTREAM = ("required_by", "realized_by", "mitigates")

Side = Literal["a", "b"]
Walks = dict[Side, Walk]
"""A walk from each side, `a` and `b`, that is still there."""


def show(context: Context, name: str, other: str | None) -> Stakes:
    with context.reading() as graph:
        conflict = find(graph, name) if other is None else _between(context, graph, name, other)
        a, b = lookup.sides(conflict.fields)
        ids: dict[Side, str] = {"a": a, "b": b}
        numbers, decisions = graph.numbers(ids.values()), of_type(graph, "decision")
        starts: dict[Side, int] = {
            s: numbers[id] for s, id in ids.items() if numbers.get(id, 0) in decisions
        }
        report = reports.describe(graph, [conflict])[0]
        is_stored = graph.numbers([conflict.id]).get(conflict.id, 0) in of_type(graph, "conflict")
        return _impact(graph, report, is_stored, starts)


def _between(context: Context, graph: Graph, *names: str) -> Document:
    """The stored conflict of two decisions, else the one that they would have."""
    a, b = (resolve(graph, name, context.locate) for name in names)
    if a == b or not BitMap([a, b]).issubset(of_type(graph, "decision")):
        message = f"{' and '.join(names)} are not two decisions."
        raise InputError("wrong-type", message, "Name one conflict, or two decisions.")
    said = lookup.contents(graph, BitMap([a, b]))
    ids = said[a]["id"], said[b]["id"]
    proved = find_contradictions(graph, BitMap([a]), lambda _, nodes: nodes & BitMap([b]))
    stored = StoredConflicts.among(graph, ids).of_pair(*ids)
    return stored or assess(said[a], said[b], proved.get((a, b), []))


def _impact(graph: Graph, report: Conflict, is_stored: bool, starts: dict[Side, int]) -> Stakes:
    above: Walks = {side: Walk(graph, node, ["mandated_by"]) for side, node in starts.items()}
    below: Walks = {side: Walk(graph, node, _DOWNSTREAM) for side, node in starts.items()}
    authorities = _reached(above, of_type(graph, "authority"))
    reached = BitMap(node for walk in below.values() for node in walk.reached)
    dependents = lookup.live(graph, reached) | with_status(graph, "decision", "unknown")
    dependents = dependents - BitMap(starts.values())
    realizations = of_type(graph, "realization")
    standing = [item for item in authorities if item.get("status") != "revoked"]
    ours, theirs = ([item["id"] for item in standing if item["side"] == side] for side in "ab")
    return {
        **report,
        "stored": is_stored,
        "authorities": authorities,
        "at_odds": [{"a": a, "b": b} for a in ours for b in theirs],
        "dependents": _reached(below, dependents),
        "realizations": _reached(below, realizations),
        "risks": _reached(below, of_type(graph, "risk")),
        "shared_realizations": _reached_by_both(graph, below, realizations),
        "inherited": _reached_by_both(graph, below, dependents),
    }


def _reached(walks: Walks, among: Nodes) -> list[ReachedFromSide]:
    return [
        {**item, "side": side}
        for side, walk in walks.items()
        for item in walk.describe([node for node in walk.reached if node in among])
    ]


def _reached_by_both(graph: Graph, walks: Walks, among: Nodes) -> list[ReachedFromBoth]:
    if len(walks) < 2:
        return []
    both = list(among & BitMap(walks["a"].reached) & BitMap(walks["b"].reached))
    documents = graph.documents(BitMap(both))
    ways = zip(both, walks["a"].describe(both), walks["b"].describe(both), strict=True)
    return [
        {**summarise(documents[node]), "paths": {"a": ours["path"], "b": theirs["path"]}}
        for node, ours, theirs in ways
    ]
