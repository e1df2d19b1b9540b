"""Checks that a change to a map is allowed, whatever the backend."""

from dataclasses import replace

from ....ontology.errors import InputError, NotFoundError, RefusedError, quote
from .audit import cycle_text
from .model import MapSnapshot, Ticket, TicketClaim

_PICK_ANOTHER = "Pick another from `decisis map frontier`."


def ticket_of(snapshot: MapSnapshot, number: int) -> Ticket:
    found = snapshot.by_number.get(number, [])
    if not found:
        message = f"There is no ticket {number} on {snapshot.page.path}."
        raise NotFoundError(
            "unknown-ticket", message, "`decisis map frontier` lists the open ones."
        )
    if len(found) > 1:
        message = f"{' and '.join(ticket.path for ticket in found)} share the number {number}."
        raise InputError("ambiguous-ticket", message, "Give one the next free number.")
    return found[0]


def open_ticket(snapshot: MapSnapshot, number: int) -> Ticket:
    ticket = ticket_of(snapshot, number)
    if not ticket.is_open:
        message = f"{quote(ticket.title)} is already {ticket.status}."
        raise RefusedError("ticket-closed", message, _PICK_ANOTHER)
    return ticket


def next_ticket(snapshot: MapSnapshot, session: str, afk: bool) -> Ticket:
    """The ticket that a session already holds, or else the first on the frontier."""
    held = [t for t in snapshot.open if is_holder(t, session) and not snapshot.is_blocked(t)]
    for ticket in [*held, *snapshot.frontier]:
        if not afk or ticket.interaction == "afk":
            return ticket_of(snapshot, ticket.number)
    state, reason = snapshot.state()
    if snapshot.frontier:
        reason = "Every ticket on the frontier needs a person."
    hint = "`decisis map frontier` shows what the open tickets wait for."
    raise RefusedError("frontier-empty", f"No ticket can be claimed. {reason}", hint, state=state)


def fog_patch(snapshot: MapSnapshot, name: str) -> str:
    """By its position, its text, or words that only it has."""
    fog, wanted = snapshot.page.fog, name.casefold()
    if name.isdecimal() and len(name) < 9 and 0 < int(name) <= len(fog):
        return fog[int(name) - 1]
    fitting = [patch for patch in fog if wanted == patch.casefold()][:1]
    fitting = fitting or [p for p in fog if wanted in p.casefold() and not name.isdecimal()]
    if len(fitting) != 1:
        message = f"{quote(name)} fits {len(fitting) or 'none'} of the map's patches of fog."
        raise InputError("unknown-fog", message, "Give its number from `decisis map fog`.")
    return fitting[0]


def require_acyclic(snapshot: MapSnapshot, changed: Ticket) -> None:
    others = [ticket for ticket in snapshot.tickets if ticket.number != changed.number]
    after = replace(snapshot, tickets=[*others, changed])
    if cycle := after.cycle_through(changed.number):
        raise RefusedError("blocker-cycle", cycle_text(after, cycle), "Leave this blocker out.")


def require_unblocked(snapshot: MapSnapshot, ticket: Ticket) -> None:
    if snapshot.is_blocked(ticket):
        names = [quote(blocker.title) for blocker in snapshot.open_blockers(ticket)]
        names += (f"the unknown {blocker}" for blocker in snapshot.unknown_blockers(ticket))
        message = f"{quote(ticket.title)} is blocked by {', '.join(names)}."
        raise RefusedError("ticket-blocked", message, _PICK_ANOTHER)


def is_holder(ticket: Ticket, session: str | None) -> bool:
    """A stale claim is still its session's until another pre-empts it."""
    return ticket.claim is not None and ticket.claim.session == session


def taken(ticket: Ticket, holder: TicketClaim | None) -> RefusedError:
    title = quote(ticket.title)
    if holder is None:
        hint = "If nobody works on it any more, claim it with --reason."
        return RefusedError("ticket-claimed", f"{title} is marked as claimed.", hint)
    message = f"{title} is claimed by {holder.session} since {holder.at.isoformat()}."
    return RefusedError("ticket-claimed", message, _PICK_ANOTHER, claimed_by=holder.session)


def preemption(
    snapshot: MapSnapshot, ticket: Ticket, claim: TicketClaim, reason: str | None
) -> str | None:
    """What to record if `claim` displaces another. Raises if it may not."""
    old = ticket.claim
    if is_holder(ticket, claim.session) or not (old or ticket.marked_claimed):
        return None
    if snapshot.is_claimed(ticket) and (old or not reason):
        raise taken(ticket, old)
    whose = f"the claim of {old.session} from {old.at.isoformat()}" if old else "an undated claim"
    why = f"it was older than the TTL of {snapshot.page.ttl.total_seconds() / 3600:g}h"
    if old and old.at > snapshot.now:
        why = "it was dated in the future"
    return f"{claim.session} pre-empted {whose} at {claim.at.isoformat()}: {reason or why}"


def require_closable(
    snapshot: MapSnapshot, ticket: Ticket, closed: Ticket, session: str | None
) -> None:
    title = quote(ticket.title)
    if snapshot.is_claimed(ticket) and not is_holder(ticket, session):
        raise taken(ticket, ticket.claim)
    if closed.status == "resolved":
        require_unblocked(snapshot, ticket)
        if not is_holder(ticket, session):
            hint = f"Run `decisis map claim {ticket.number} --session ID`, then give that session."
            raise RefusedError("not-claimed", f"{title} must be claimed to be resolved.", hint)
    if ticket.interaction == "hitl" and not closed.answered_by:
        message = f"{title} needs a person's judgment."
        raise RefusedError("needs-person", message, "Ask one, and name them with --by.")
