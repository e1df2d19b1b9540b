"""Describes a map's state and tickets as plain JSON."""

from ..results import MapOverview, TicketSummary
from .model import Chart, Ticket


def describe(chart: Chart, ticket: Ticket) -> TicketSummary:
    described: TicketSummary = {
        "number": ticket.number,
        "title": ticket.title,
        "type": ticket.type,
        "interaction": ticket.interaction,
        "status": chart.progress(ticket) if ticket.is_open else ticket.status,
        "blocked_by": list(ticket.blockers),
        "unblocks": chart.unblocks(ticket),
        "link": ticket.path,
    }
    if ticket.owner is not None:
        described["owner"] = ticket.owner
    if ticket.claim and chart.is_claimed(ticket):
        described["claimed_by"] = ticket.claim.session
    return described


def overview(chart: Chart, afk: bool = False) -> MapOverview:
    """A map's state and frontier. `afk` narrows the frontier, never the state."""
    state, reason = chart.state()
    alone = [ticket for ticket in chart.frontier if ticket.interaction == "afk"]
    ready = {ticket.link for ticket in chart.frontier}
    result: MapOverview = {
        "title": chart.page.title,
        "link": chart.page.path,
        "state": state,
        "reason": reason,
        "frontier": [describe(chart, ticket) for ticket in (alone if afk else chart.frontier)],
        "afk_ready": len(alone),
        "held": [describe(chart, ticket) for ticket in chart.open if ticket.link not in ready],
        "fog": list(chart.page.fog),
    }
    unknown = [
        f"{ticket.title} is blocked by {blocker}, which is not on the map."
        for ticket in chart.open
        for blocker in chart.unknown_blockers(ticket)
    ]
    if notes := [*chart.notes, *unknown]:
        result["notes"] = notes
    return result
