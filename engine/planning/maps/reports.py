"""A map's standing as plain JSON."""

from typing import Any

from .diagram import standing
from .model import Chart, Ticket


def describe(chart: Chart, ticket: Ticket) -> dict[str, Any]:
    described = {
        "number": ticket.number,
        "title": ticket.title,
        "type": ticket.type,
        "interaction": ticket.interaction,
        "status": standing(chart, ticket) if ticket.is_open else ticket.status,
        "blocked_by": list(ticket.blockers),
        "unblocks": chart.unblocks(ticket),
        "link": ticket.path,
        "owner": ticket.owner,
        "claimed_by": ticket.claim.session if ticket.claim and chart.is_claimed(ticket) else None,
    }
    return {key: value for key, value in described.items() if value is not None}


def overview(chart: Chart, afk: bool = False) -> Any:
    """`afk` narrows the frontier, never the state."""
    state, reason = chart.state()
    alone = [ticket for ticket in chart.frontier if ticket.interaction == "afk"]
    ready = {ticket.link for ticket in chart.frontier}
    unknown = [
        f"{ticket.title} is blocked by {blocker}, which is not on the map."
        for ticket in chart.open
        for blocker in chart.unknown_blockers(ticket)
    ]
    notes = [*chart.notes, *unknown]
    return {
        "title": chart.page.title,
        "link": chart.page.path,
        "state": state,
        "reason": reason,
        "frontier": [describe(chart, ticket) for ticket in (alone if afk else chart.frontier)],
        "afk_ready": len(alone),
        "held": [describe(chart, ticket) for ticket in chart.open if ticket.link not in ready],
        "fog": list(chart.page.fog),
    } | ({"notes": notes} if notes else {})
