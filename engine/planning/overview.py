"""Lists the frontiers of the maps in the graph, and the questions that wait for a person."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from itertools import count
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ...ontology.documents import Document, Fields, headline
from ...ontology.errors import InputError
from ...queries.entities import describe
from ...queries.graph import Graph, edges, in_order, neighbours, of_type, targets, with_status
from ...queries.in_force import in_force
from ...queries.names import resolve
from ..core.context import Context
from ..core.paging import Window
from .detect import HAND_OFF, UNKNOWN_STATE
from .maps.model import DEFAULT_TTL, MapPage, MapSnapshot, Ticket, TicketClaim
from .maps.reports import overview

if TYPE_CHECKING:
    from ..core.results import Page
    from .results import MapStanding, PendingQuestion, Stage

_STAGES: tuple[Stage, ...] = ("question", "map", "bundle", "dossier")


def frontiers(context: Context, name: str | None, afk: bool, window: Window) -> Page[MapStanding]:
    def described(nodes: list[int]) -> list[MapStanding]:
        return [_standing(graph, node, context.clock(), afk) for node in nodes]

    with context.reading() as graph:
        maps = of_type(graph, "map")
        if name is not None:
            maps = maps & BitMap([resolve(graph, name, context.locate)])
            if not maps:
                raise InputError("wrong-type", f"{name} is no map.", "Name an entity of type map.")
        return window.page(maps, described)


def pending(context: Context, window: Window) -> Page[PendingQuestion]:
    """Each question once, at the furthest stage that it has reached."""
    with context.reading() as graph:
        unanswered = with_status(graph, "question", "open")
        needing = graph.postings("interaction", "hitl") | graph.postings("category", "must_confirm")
        nodes = BitMap(unanswered & needing)
        answers, blockers = edges(graph, "answered_by", nodes), edges(graph, "blocked_by", nodes)
        living = in_force(graph, targets(answers))
        closed = of_type(graph, "question") - unanswered
        documents = dict(in_order(graph, nodes))
        stages = {node: _stage(document.merged()) for node, document in documents.items()}
        related = edges(graph, "relates_to", nodes)

        def is_waiting(node: int) -> bool:
            # A hand-off says itself whether it is answered; an earlier stage may lag behind.
            is_answered = stages[node] < 3 and any(d in living for d in answers.get(node, ()))
            is_blocked = any(blocker not in closed for blocker in blockers.get(node, ()))
            has_moved_on = any(stages.get(n, 0) > stages[node] for n in related.get(node, ()))
            is_lost = "unknown_blockers" in documents[node].fields
            return not (is_answered or is_blocked or has_moved_on or is_lost)

        def described(chosen: list[int]) -> list[PendingQuestion]:
            found = zip(chosen, describe(graph, chosen), strict=True)
            return [{**entity, "stage": _STAGES[stages[node]]} for node, entity in found]

        return window.page(BitMap(filter(is_waiting, nodes)), described)


def _stage(fields: Fields) -> int:
    marks = (True, "part_of" in fields, "category" in fields, fields.get("kind") == HAND_OFF)
    return max(position for position, holds in enumerate(marks) if holds)


def _standing(graph: Graph, node: int, now: datetime, afk: bool) -> MapStanding:
    snapshot = _snapshot(graph, node, now)
    standing: MapStanding = {"id": snapshot.page.path, **overview(snapshot, afk)}
    if graph.documents(BitMap([node]))[node].fields.get("state") != UNKNOWN_STATE:
        return standing
    # Without the file that cannot be read, the map could look complete, and a ticket ready.
    reason = "A file of the map cannot be read. `decisis check` names it."
    return {
        **standing,
        "state": UNKNOWN_STATE,
        "reason": reason,
        "frontier": [],
        "afk_ready": 0,
        "held": [],
    }


def _snapshot(graph: Graph, node: int, now: datetime) -> MapSnapshot:
    """Entity ids stand in for paths."""
    document = graph.documents(BitMap([node]))[node]
    fields = document.fields
    seconds = min(fields.get("claim_ttl_seconds", 0), timedelta.max.days)
    page = MapPage(
        title=headline(fields) or document.id,
        ttl=timedelta(seconds=seconds) or DEFAULT_TTL,
        contradictions=fields.get("contradictions", ()),
        fog=fields.get("fog", ()),
        lists_decisions=fields.get("state") == "COMPLETE",
        path=document.id,
    )
    members = neighbours(graph, "includes", BitMap([node])) & of_type(graph, "question")
    documents = dict(in_order(graph, members))
    spare = count(max((d.fields.get("ticket", 0) for d in documents.values()), default=0) + 1)
    numbers = {
        n: d.fields["ticket"] if "ticket" in d.fields else next(spare) for n, d in documents.items()
    }
    blockers = edges(graph, "blocked_by", members)
    closed = of_type(graph, "question") - with_status(graph, "question", "open", "deferred")
    outside = graph.ids(targets(blockers) - members - closed)
    tickets = [
        _ticket(
            member,
            numbers[n],
            [numbers[blocker] for blocker in blockers.get(n, ()) if blocker in numbers],
            [outside[blocker] for blocker in blockers.get(n, ()) if blocker in outside],
        )
        for n, member in documents.items()
    ]
    return MapSnapshot(page, tickets, now)


def _ticket(document: Document, number: int, blockers: list[int], outside: list[str]) -> Ticket:
    fields = document.fields
    try:
        at = datetime.fromisoformat(fields["claimed_at"])
        claim = TicketClaim(fields["claimed_by"], at if at.tzinfo else at.replace(tzinfo=UTC))
    except (KeyError, ValueError):
        claim = None
    return Ticket(
        number=number,
        title=headline(fields) or document.id,
        type=fields.get("kind", "discussion"),
        interaction=fields.get("interaction", "hitl"),
        status="open" if fields["status"] == "deferred" else fields["status"],
        blockers=list(dict.fromkeys(blockers)),
        other_blockers=[*fields.get("unknown_blockers", ()), *outside],
        owner=fields.get("owner"),
        claim=claim,
        marked_claimed=fields.get("claimed", False),
        link=document.id,
        path=document.id,
    )
