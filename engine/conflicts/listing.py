"""Lists of decisions with their conflicts, and of the conflicts themselves."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.keywords import as_name
from ...ontology.values import one_of, read_label
from ...ontology.vocabulary import DECISION_KINDS, LAYERS, TYPES
from ...queries.aspects import notes_on_unused
from ...queries.entities import describe
from ...queries.graph import Graph, Nodes, of_type, with_status
from ...queries.names import resolve_id
from ..core.arguments import read_as
from ..core.context import Context
from ..core.paging import Window
from . import lookup, reports

if TYPE_CHECKING:
    from ..core.results import Page
    from .results import Conflict, ListedDecision

_CONFLICT = TYPES["conflict"].fields
_CONFLICT_STATUSES = _CONFLICT["status"].kind.schema["enum"]
_STATUS = one_of(
    *TYPES["decision"].fields["status"].kind.schema["enum"],
    *_CONFLICT_STATUSES,
    "held",
    aliases={"accepted": "active", "deprecated": "retired"},
)


def list_decisions(
    context: Context, filters: dict[str, str | None], limit: int | None, cursor: str | None
) -> Page[ListedDecision]:
    """Newest first. The cursor names the last one seen, so later writes shift nothing."""
    given = {k: read_as(read_label, v, f"The {k}") for k, v in filters.items() if v is not None}
    aspects = [f"{k}/{as_name(given[k])}" for k in ("domain", "layer", "service") if k in given]
    with context.reading() as graph:
        nodes = of_type(graph, "decision")
        for aspect in aspects:
            nodes = nodes & graph.postings(facts.ASPECT, aspect)
        if "layer" in given:
            _require_layer(graph, given["layer"])
        if "type" in given:
            nodes = nodes & _of_kind(graph, given["type"])
        if "status" in given:
            nodes = nodes & _in_state(graph, read_as(_STATUS.read, given["status"], "The status"))
        notes = [] if nodes else notes_on_unused(graph, aspects)
        describe_page = partial(_with_indicators, graph)
        return Window(limit, cursor).page_newest_first(nodes, describe_page, notes=notes)


def list_conflicts(
    context: Context, status: str | None, severity: str | None, decision: str | None, window: Window
) -> Page[Conflict]:
    with context.reading() as graph:
        nodes = of_type(graph, "conflict")
        for name, value in (("status", status), ("severity", severity)):
            if value is not None:
                wanted = read_as(_CONFLICT[name].kind.read, value, f"The {name}")
                nodes = nodes & graph.postings(name, facts.fold(wanted))
        if decision is not None:
            nodes = nodes & lookup.involving(graph, [resolve_id(graph, decision, context.locate)])
        conflicts = reports.ranked(lookup.documents(graph, nodes))
        return window.page(conflicts, partial(reports.describe, graph))


def _require_layer(graph: Graph, layer: str) -> None:
    if not graph.postings(facts.ASPECT, f"layer/{as_name(layer)}"):
        read_as(one_of(*LAYERS).read, layer, "The layer")


def _of_kind(graph: Graph, kind: str) -> Nodes:
    """A team's own kinds count. Any other word that is no known kind is a typo."""
    if own := graph.postings("kind", facts.fold(kind)) & of_type(graph, "decision"):
        return own
    known = read_as(one_of(*DECISION_KINDS).read, kind, "The type")
    return graph.postings("kind", facts.fold(known))


def _in_state(graph: Graph, status: str) -> Nodes:
    if status == "held":
        return BitMap(graph.numbers(lookup.held(graph)).values())
    if status not in _CONFLICT_STATUSES:
        return with_status(graph, "decision", status)
    conflicts = with_status(graph, "conflict", status)
    ids = {id for side in "ab" for (id,) in graph.values(side, conflicts).values()}
    return BitMap(graph.numbers(ids).values())


def _with_indicators(graph: Graph, nodes: list[int]) -> list[ListedDecision]:
    entities = describe(graph, nodes)
    ids = [entity["id"] for entity in entities]
    conflicts = lookup.involving(graph, ids)
    statuses = graph.values("status", conflicts)
    counts = Counter(
        (id, statuses[node][0])
        for side in "ab"
        for node, (id,) in graph.values(side, conflicts).items()
    )
    held = lookup.held(graph, ids)
    return [
        {**entity, "conflicts": {s: counts[id, s] for s in _CONFLICT_STATUSES}, "held": id in held}
        for id, entity in zip(ids, entities, strict=True)
    ]
