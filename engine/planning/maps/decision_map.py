"""DecisionMap: charting a map and working through it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from threading import RLock
from typing import TYPE_CHECKING, Any

from ....ontology.documents import Fault
from ....ontology.errors import InputError, RefusedError, quote
from ....ontology.findings import Finding
from ...core import arguments
from ...core.context import Context
from ...core.results import Written
from ...invariants.registry import Registry
from ..results import MapChange, MapFrontier, MapVerification
from . import page, rules
from .audit import MapFault, audit, cycle_faults, gist_of
from .diagram import DIAGRAMS
from .model import CLOSURES, INTERACTIONS, TYPES, MapSnapshot, Ticket, TicketClaim
from .reports import describe, overview
from .tracker import Tracker

if TYPE_CHECKING:
    from ...core.results import Place

_SESSION = re.compile(r"[^\s`<>\[\]]{1,200}")


def first_page(
    name: str,
    destination: str,
    notes: str | Sequence[str],
    fog: str | Sequence[str],
    out_of_scope: str | Sequence[str],
    ttl: str | None,
) -> tuple[str, str]:
    """The title and body of a new map."""
    noted = arguments.lines(notes, "A note")
    if ttl is not None:
        arguments.read_as(page.read_ttl, ttl, "The TTL")
        noted.insert(0, f"Claim TTL: {ttl}")
    title = page.map_title(arguments.line(name, "The name"))
    lists = (arguments.lines(fog, "The fog"), arguments.lines(out_of_scope, "An exclusion"))
    body = page.draft_body(arguments.required(destination, "The destination"), noted, *lists)
    page.read_page(body, "The new map", title)
    return title, body


class DecisionMap:
    """One map, in local files or on GitHub. Each change returns the map's new frontier."""

    def __init__(self, context: Context, tracker: Tracker) -> None:
        self._context = context
        self._tracker = tracker
        self._lock = RLock()

    def frontier(self, *, afk: bool = False) -> MapFrontier:
        """The state, and the tickets that can be claimed; with `afk`, those that need nobody."""
        with self._opened() as snapshot:
            return self._overview(snapshot, afk)

    def add(
        self,
        title: str,
        *,
        type: str,
        interaction: str,
        question: str | None = None,
        blocked_by: Sequence[int] = (),
        owner: str | None = None,
        from_fog: str | int | None = None,
    ) -> MapChange:
        """Adds a ticket. `from_fog` names the patch of fog that it replaces."""
        draft = Ticket(
            number=0,
            title=arguments.line(title, "The title"),
            type=arguments.choice(type, TYPES, "The type"),
            interaction=arguments.choice(interaction, INTERACTIONS, "The interaction"),
            question=arguments.required(question or title, "The question"),
            blockers=list(dict.fromkeys(blocked_by)),
            owner=owner and arguments.line(owner, "The owner"),
        )
        with self._opened() as snapshot:
            for number in draft.blockers:
                rules.ticket_of(snapshot, number)
            named = None if from_fog is None else arguments.line(from_fog, "The fog")
            patch = named and rules.fog_patch(snapshot, named)
            ticket = self._tracker.create(snapshot, draft)
            if patch:
                self._tracker.edit_page(lambda text: page.without_fog(text, patch))
                fog = list(snapshot.page.fog)
                fog.remove(patch)
                snapshot = replace(snapshot, page=replace(snapshot.page, fog=fog))
            return self._after(snapshot, ticket)

    def block(self, number: int, by: Sequence[int]) -> MapChange:
        """Makes a ticket wait for others."""
        with self._opened() as snapshot:
            ticket = rules.open_ticket(snapshot, number)
            known = dict.fromkeys(rules.ticket_of(snapshot, blocker).number for blocker in by)
            new = [blocker for blocker in known if blocker not in ticket.blockers]
            if new:
                rules.require_acyclic(snapshot, replace(ticket, blockers=new))
                self._tracker.block(ticket, new)
            return self._after(snapshot, replace(ticket, blockers=[*ticket.blockers, *new]))

    def fog(self, *patches: str) -> MapFrontier:
        """Notes what cannot be put as a question yet."""
        wanted = dict.fromkeys(arguments.lines(patches, "The fog"))
        with self._opened() as snapshot:
            if new := [patch for patch in wanted if patch not in snapshot.page.fog]:
                self._tracker.edit_page(lambda text: reduce(page.with_fog, new, text))
            changed = replace(snapshot.page, fog=[*snapshot.page.fog, *new])
            return self._overview(replace(snapshot, page=changed))

    def exclude(self, what: str, reason: str) -> MapFrontier:
        """Puts something that is no ticket out of scope, with the reason."""
        entry = f"{arguments.line(what, 'The exclusion')} — {arguments.line(reason, 'The reason')}"
        with self._opened() as snapshot:
            self._tracker.edit_page(lambda text: page.with_exclusion(text, entry))
            return self._overview(snapshot)

    def claim(
        self, number: int, session: str, *, owner: str | None = None, reason: str | None = None
    ) -> MapChange:
        """Takes or renews a claim, or raises RefusedError. `reason` explains a pre-emption."""
        with self._opened() as snapshot:
            ticket = rules.open_ticket(snapshot, number)
            return self._claim(snapshot, ticket, _session(session), owner, reason)

    def claim_next(
        self,
        session: str,
        *,
        afk: bool = False,
        owner: str | None = None,
        reason: str | None = None,
    ) -> MapChange:
        """Claims the frontier's first ticket, or with `afk` the first that needs no person.

        A session that already holds a ticket keeps that one.
        """
        session, lost = _session(session), set[int]()
        while True:
            with self._opened() as snapshot:
                ticket = rules.next_ticket(snapshot, session, afk)
                try:
                    return self._claim(snapshot, ticket, session, owner, reason)
                except RefusedError as error:
                    # On GitHub another session may have been quicker. Then the frontier is new.
                    if error.code != "ticket-claimed" or ticket.number in lost:
                        raise
                    lost.add(ticket.number)

    def release(self, number: int, session: str) -> MapChange:
        """Gives up a claim. Only its holder can."""
        with self._opened() as snapshot:
            ticket = rules.ticket_of(snapshot, number)
            if not rules.is_holder(ticket, _session(session)):
                holder = ticket.claim.session if ticket.claim else "no session"
                message = f"{quote(ticket.title)} is claimed by {holder}, not by {session}."
                raise RefusedError("not-holder", message, "Only the holder releases a claim.")
            self._tracker.release(ticket)
            return self._after(snapshot, replace(ticket, claim=None, marked_claimed=False))

    def close(
        self,
        number: int,
        answer: str,
        *,
        closure: str = "resolved",
        session: str | None = None,
        by: str | None = None,
        gist: str | None = None,
    ) -> MapChange:
        """Closes one ticket, and points to it from the map. `by` is the person who answered."""
        ending: dict[str, Any] = {
            "status": arguments.choice(closure, CLOSURES, "The closure"),
            "resolution": arguments.required(answer, "The answer"),
            "answered_by": None if by is None else arguments.line(by, "The person's name"),
        }
        said = arguments.line(gist, "The gist") if gist else gist_of(ending["resolution"])
        with self._opened() as snapshot:
            ticket = rules.open_ticket(snapshot, number)
            closed = replace(ticket, **ending)
            rules.require_closable(snapshot, ticket, closed, session and _session(session))
            self._tracker.close(closed)
            self._tracker.edit_page(lambda text: page.with_pointer(text, closed, said))
            if ticket.claim:
                self._tracker.release(closed)
            return self._after(snapshot, replace(closed, claim=None, marked_claimed=False))

    def verify(self, *, repair: bool = False) -> MapVerification:
        """Checks the map against its tickets. `repair` mends the drift that has one remedy."""
        repaired = self._repair() if repair else []
        with self._opened() as snapshot:
            strays = map(_stray_fault, self._tracker.strays())
            problems = [*audit(snapshot), *cycle_faults(snapshot), *strays]
            findings = Registry(self._context).ranked(self._findings(snapshot, problems))
            return {
                **self._overview(snapshot),
                "ok": all(finding.severity == "info" for finding in findings),
                "checked": len(snapshot.tickets) + 1,
                "findings": [finding.to_json() for finding in findings],
                "repaired": repaired,
            }

    def graph(self, format: str = "mermaid") -> str:
        """The tickets, their blockers and the fog, as `mermaid` or `dot`."""
        draw = DIAGRAMS[arguments.choice(format, list(DIAGRAMS), "The format")]
        with self._opened() as snapshot:
            return draw(snapshot)

    def import_(self, *, message: str | None = None, dry_run: bool = False) -> Written:
        """Copies a map on GitHub into the store, in the place of its last copy."""
        from .importing import import_map

        if self._tracker.backend == "local":
            message = "This map is in files, which own what they state."
            raise InputError("usage", message, "Use `decisis import` on its folder.")
        with self._opened() as snapshot:
            return import_map(self._context, snapshot, message, dry_run)

    @contextmanager
    def _opened(self) -> Iterator[MapSnapshot]:
        with self._lock, self._tracker.opened() as snapshot:
            yield snapshot

    def _claim(
        self,
        snapshot: MapSnapshot,
        ticket: Ticket,
        session: str,
        owner: str | None,
        reason: str | None,
    ) -> MapChange:
        # GitHub knows the user by their token.
        usual = self._context.actor if self._tracker.backend == "local" else ""
        owner = arguments.line(owner, "The owner") if owner else usual
        reason = reason and arguments.line(reason, "The reason")
        rules.require_unblocked(snapshot, ticket)
        claim = TicketClaim(
            session, snapshot.now.astimezone(snapshot.now.tzinfo).replace(microsecond=0)
        )
        record = rules.preemption(snapshot, ticket, claim, reason)
        claimed = self._tracker.claim(snapshot, ticket, claim, owner, record)
        if claimed.claim != claim:
            raise rules.taken(ticket, claimed.claim)
        result = self._after(snapshot, claimed)
        if record:
            result["preempted"] = record
        return result

    def _overview(self, snapshot: MapSnapshot, afk: bool = False) -> MapFrontier:
        snapshot = replace(snapshot, notes=[*snapshot.notes, *self._tracker.notes])
        return {"backend": self._tracker.backend, **overview(snapshot, afk)}

    def _after(self, snapshot: MapSnapshot, ticket: Ticket) -> MapChange:
        others = [other for other in snapshot.tickets if other.link != ticket.link]
        snapshot = replace(snapshot, tickets=[*others, ticket])
        return {**self._overview(snapshot), "ticket": describe(snapshot, ticket)}

    def _repair(self) -> list[str]:
        with self._opened() as snapshot:
            mendable = [problem for problem in audit(snapshot) if problem.mend]
            mends = [problem.mend for problem in mendable if problem.mend]
            if mends:
                self._tracker.edit_page(lambda text: reduce(lambda t, m: m(t), mends, text))
            repaired = [problem.fault.message for problem in mendable]
            for number, sharing in snapshot.by_number.items():
                if sharing[0].claim and not any(ticket.is_open for ticket in sharing):
                    self._tracker.release(sharing[0])
                    repaired.append(f"Ticket {number} was closed, but still claimed.")
            for ticket in self._tracker.strays():
                self._tracker.adopt(ticket)
                repaired.append(_stray_fault(ticket).fault.message)
            return repaired

    def _findings(self, snapshot: MapSnapshot, problems: Sequence[MapFault]) -> Iterator[Finding]:
        invariants = Registry(self._context).invariants
        for ticket, (name, message, hint, line, *_), _ in problems:
            if invariant := invariants.get(name):
                origin: Place = {"path": (ticket or snapshot.page).path, "line": line}
                yield Finding(name, invariant.severity, None, message, hint, origin)


def _stray_fault(ticket: Ticket) -> MapFault:
    message = f"{quote(ticket.title)} names this map, but is not its child."
    hint = "Run `decisis map verify --repair`."
    return MapFault(ticket, Fault("map-index-current", message, hint, 1))


def _session(value: str) -> str:
    session = arguments.required(value, "The session")
    if not (_SESSION.fullmatch(session) and session.isprintable()):
        message = f"The session {quote(session)} is not one word without brackets or backticks."
        raise InputError("bad-value", message, "Use an id such as agent-7.")
    return session
