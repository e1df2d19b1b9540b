"""Describes a map's state and tickets as plain JSON."""

from ....ontology.errors import quote
from ..results import MapOverview, TicketSummary
from .model import MapSnapshot, Ticket


def describe(snapshot: MapSnapshot, ticket: Ticket) -> TicketSummary:
    described: TicketSummary = {
        "number": ticket.number,
        "title": ticket.title,
        "type": ticket.type,
        "interaction": ticket.interaction,
        "status": snapshot.progress(ticket) if ticket.is_open else ticket.status,
        "blocked_by": list(ticket.blockers),
        "unblocks": snapshot.unblocks(ticket),
        "link": ticket.path,
    }
    if ticket.owner is not None:
        described["owner"] = ticket.owner
    if ticket.claim and snapshot.is_claimed(ticket):
        described["claimed_by"] = ticket.claim.session
    return described


def overview(snapshot: MapSnapshot, afk: bool = False) -> MapOverview:
    """A map's state and frontier. `afk` narrows the frontier, never the state."""
    state, reason = snapshot.state()
    alone = [ticket for ticket in snapshot.frontier if ticket.interaction == "afk"]
    ready = {ticket.link for ticket in snapshot.frontier}
    result: MapOverview = {
        "title": snapshot.page.title,
        "link": snapshot.page.path,
        "state": state,
        "reason": reason,
        "frontier": [
            describe(snapshot, ticket) for ticket in (alone if afk else snapshot.frontier)
        ],
        "afk_ready": len(alone),
        "held": [
            describe(snapshot, ticket) for ticket in snapshot.open if ticket.link not in ready
        ],
        "fog": list(snapshot.page.fog),
    }
    unknown = [
        f"{ticket.title} is blocked by {blocker}, which is not on the map."
        for ticket in snapshot.open
        for blocker in snapshot.unknown_blockers(ticket)
    ]
    bare = [
        f"{quote(text)} is out of scope for no stated reason."
        for text, _ in snapshot.page.bare_exclusions
    ]
    if notes := [*snapshot.notes, *unknown, *bare]:
        result["notes"] = notes
    return result
