"""Finds the faults of a readable map, and repairs its page where there is one remedy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ....formats.display import one_line
from ....ontology.documents import Fault
from ....ontology.errors import quote
from . import page
from .model import DECIDED, INDEX, MapSnapshot, Ticket, TicketPointer

_REPAIR = "Run `decisis map verify --repair`."
_GIST = 160


class MapFault(NamedTuple):
    ticket: Ticket | None
    """None if the fault is on the map's own page."""
    fault: Fault
    mend: Callable[[str], str] | None = None
    """Turns the text of the map's page into one without this problem."""


def audit(snapshot: MapSnapshot) -> Iterator[MapFault]:
    for ticket in snapshot.tickets:
        yield from (MapFault(ticket, fault) for fault in _ticket_faults(snapshot, ticket))
    pointed = {pointer.number for pointer in snapshot.page.pointers}
    for ticket in snapshot.tickets:
        if not ticket.is_open and ticket.number not in pointed:
            section = page.section_for(ticket)
            message = f"{quote(ticket.title)} is closed, but {section} does not point to it."
            fault = Fault("map-pointer-current", message, _REPAIR, snapshot.page.lines[section])
            mend = partial(page.with_pointer, ticket=ticket, gist=gist_of(ticket.resolution))
            yield MapFault(
                None, fault, mend if len(snapshot.by_number[ticket.number]) == 1 else None
            )
    for pointer in snapshot.page.pointers:
        yield from _pointer_faults(snapshot, pointer)
    yield from _index_faults(snapshot)
    for text, line in snapshot.page.bare_exclusions:
        message, hint = f"{quote(text)} is out of scope for no stated reason.", "Add ` — why`."
        yield MapFault(None, Fault("map-exclusion-reasoned", message, hint, line))


def cycle_faults(snapshot: MapSnapshot) -> Iterator[MapFault]:
    for cycle in snapshot.cycles():
        first = snapshot.by_number[cycle[0]][0]
        line = first.lines.get("blocked_by", 1)
        fault = Fault("map-blockers-acyclic", cycle_text(snapshot, cycle), "Remove one.", line)
        yield MapFault(first, fault)


def cycle_text(snapshot: MapSnapshot, cycle: list[int]) -> str:
    titles = " > ".join(quote(snapshot.by_number[n][0].title) for n in [*cycle, cycle[0]])
    return f"Blockers go in a circle: {titles}."


def gist_of(answer: str) -> str:
    return one_line(answer.strip().partition("\n\n")[0], _GIST)


def _ticket_faults(snapshot: MapSnapshot, ticket: Ticket) -> Iterator[Fault]:
    def fault(name: str, field: str, message: str, hint: str) -> Fault:
        return Fault(name, message, hint, ticket.lines.get(field, ticket.lines.get("title", 1)))

    first = snapshot.by_number[ticket.number][0]
    if first is not ticket:
        message = f"It shares the number {ticket.number} with {quote(first.title)}."
        yield fault("map-number-unique", "title", message, "Give one the next free number.")
    for blocker in snapshot.unknown_blockers(ticket):
        message = f"It is blocked by {quote(blocker)}, which is no ticket on this map."
        yield fault("map-blocker-known", "blocked_by", message, "Correct or remove the blocker.")
    if not ticket.question:
        hint = "Put one under `## Question`, or move the matter back to the fog."
        yield fault("map-ticket-asks", "title", "It holds no question.", hint)
    if ticket.restates_interaction:
        message, hint = "Its body restates its interaction.", "Remove that line: the label decides."
        yield fault("map-ticket-asks", "interaction", message, hint)
    if ticket.is_open:
        if ticket.claim and snapshot.is_claimed(ticket) and not ticket.owner:
            message, hint = "It is claimed, but has no visible owner.", "Name its owner."
            yield fault("map-claim-owned", "status", message, hint)
        return
    if not ticket.resolution:
        hint = "Write the decision or the evidence under `## Answer`."
        yield fault("map-closure-recorded", "status", "It is closed with no answer.", hint)
    if ticket.claim:
        yield fault("map-claim-released", "status", "It is closed, but still claimed.", _REPAIR)


def _pointer_faults(snapshot: MapSnapshot, pointer: TicketPointer) -> Iterator[MapFault]:
    def problem(message: str, mend: Callable[[str], str] | None) -> MapFault:
        hint = _REPAIR if mend else "Correct the pointer, or remove it."
        return MapFault(None, Fault("map-pointer-current", message, hint, pointer.line), mend)

    tickets = snapshot.by_number.get(pointer.number, [])
    if not tickets:
        yield problem(
            f"{pointer.section} points to {quote(pointer.target)}, which is no ticket.", None
        )
    if len(tickets) != 1:
        return
    (ticket,) = tickets
    title = quote(ticket.title)
    # Either section may hold a ticket that was invalidated, or closed with no path stated.
    is_free = ticket.status in ("invalidated", "closed")
    section = pointer.section if is_free else page.section_for(ticket)
    mend = partial(page.with_pointer_mended, pointer=pointer, ticket=ticket, section=section)
    if ticket.is_open:
        remove = partial(page.without_pointers, number=ticket.number)
        message = f"{pointer.section} points to {title}, which is open."
        yield problem(message, remove if pointer.section == DECIDED else None)
    elif section != pointer.section:
        yield problem(f"{title} is {ticket.status}, but is listed under {pointer.section}.", mend)
    elif pointer.target.partition("#")[0] not in ("", ticket.link):
        yield problem(f"The pointer to {title} leads to {quote(pointer.target)}.", mend)


def _index_faults(snapshot: MapSnapshot) -> Iterator[MapFault]:
    index = snapshot.page.index
    for ticket in snapshot.tickets if index is not None else ():
        if index is not None and index.get(ticket.number) is not (not ticket.is_open):
            message = f"The generated index does not show {quote(ticket.title)} as {ticket.status}."
            mend = partial(page.with_children, closed={ticket.number: not ticket.is_open})
            yield MapFault(
                None, Fault("map-index-current", message, _REPAIR, snapshot.page.lines[INDEX]), mend
            )
