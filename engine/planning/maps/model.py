"""The data of a map, and the frontier and state that follow from it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

LABEL_PREFIX = "decision-map:"
TYPES = ("discussion", "research", "prototype", "unblock")
INTERACTIONS = ("hitl", "afk")
CLOSURES = ("resolved", "out-of-scope", "invalidated")
DEFAULT_TTL = timedelta(hours=24)

DECIDED, FOG, EXCLUDED = "Decisions so far", "Not yet specified", "Out of scope"
SECTIONS = ("Destination", "Notes", DECIDED, FOG, EXCLUDED)
INDEX = "Generated child index"


class TicketClaim(NamedTuple):
    session: str
    at: datetime


@dataclass(frozen=True)
class Ticket:
    number: int
    title: str
    type: str
    interaction: str
    status: str = "open"
    """Open, one of CLOSURES, or `closed` where the path is not stated."""
    blockers: Sequence[int] = ()
    other_blockers: Sequence[str] = ()
    """Those that are no number on this map, as they are written."""
    question: str = ""
    owner: str | None = None
    resolution: str = ""
    answered_by: str | None = None
    claim: TicketClaim | None = None
    marked_claimed: bool = False
    """The older layout's `Status: claimed`, which has no time and so never goes stale."""
    older: bool = False
    restates_interaction: bool = False
    link: str = ""
    """As the map points to it."""
    path: str = ""
    """As messages name it."""
    lines: Mapping[str, int] = field(default_factory=dict)

    @property
    def is_open(self) -> bool:
        return self.status == "open"


class TicketPointer(NamedTuple):
    section: str
    number: int
    target: str
    line: int


@dataclass(frozen=True)
class MapPage:
    title: str
    destination: str = ""
    ttl: timedelta = DEFAULT_TTL
    contradictions: Sequence[str] = ()
    fog: Sequence[str] = ()
    pointers: Sequence[TicketPointer] = ()
    lists_decisions: bool = False
    bare_exclusions: Sequence[tuple[str, int]] = ()
    """The text and line of each entry under Out of scope that gives no reason."""
    index: Mapping[int, bool] | None = None
    """The generated child index, if there is one: whether each number is ticked."""
    older: bool = False
    path: str = ""
    lines: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class MapSnapshot:
    """A map and its tickets at one moment."""

    page: MapPage
    tickets: Sequence[Ticket]
    now: datetime
    notes: Sequence[str] = ()

    @cached_property
    def by_number(self) -> dict[int, list[Ticket]]:
        numbered = defaultdict(list)
        for ticket in sorted(self.tickets, key=lambda ticket: ticket.number):
            numbered[ticket.number].append(ticket)
        return dict(numbered)

    @cached_property
    def open(self) -> list[Ticket]:
        return [t for tickets in self.by_number.values() for t in tickets if t.is_open]

    @cached_property
    def frontier(self) -> list[Ticket]:
        return [t for t in self.open if not self.is_claimed(t) and not self.is_blocked(t)]

    def is_fresh(self, claim: TicketClaim) -> bool:
        """A claim dated far ahead is as stale as an old one, or it would hold for ever."""
        return abs(self.now - claim.at) <= self.page.ttl

    def is_claimed(self, ticket: Ticket) -> bool:
        return self.is_fresh(ticket.claim) if ticket.claim else ticket.marked_claimed

    def is_blocked(self, ticket: Ticket) -> bool:
        return bool(self.open_blockers(ticket) or self.unknown_blockers(ticket))

    def progress(self, ticket: Ticket) -> str:
        """Whether a ticket is closed, claimed, blocked or ready."""
        if not ticket.is_open:
            return "closed"
        if self.is_claimed(ticket):
            return "claimed"
        return "blocked" if self.is_blocked(ticket) else "ready"

    def open_blockers(self, ticket: Ticket) -> list[Ticket]:
        return [t for n in ticket.blockers for t in self.by_number.get(n, ()) if t.is_open]

    def unknown_blockers(self, ticket: Ticket) -> list[str]:
        missing = (f"#{n}" for n in ticket.blockers if n not in self.by_number)
        return [*missing, *ticket.other_blockers]

    def unblocks(self, ticket: Ticket) -> int:
        """How many tickets wait for this one and nothing else."""
        return self._sole_blockers.get(ticket.link, 0)

    @cached_property
    def _sole_blockers(self) -> dict[str, int]:
        counts: dict[str, int] = defaultdict(int)
        for ticket in self.open:
            blockers = self.open_blockers(ticket)
            if len(blockers) == 1 and not self.unknown_blockers(ticket):
                counts[blockers[0].link] += 1
        return counts

    def state(self) -> tuple[str, str]:
        """The map's state, and the reason for it."""
        if self.frontier:
            return "ACTIVE", "A ticket is ready to be claimed."
        if any(map(self.is_claimed, self.open)):
            return "WAITING", "Every ticket that can be worked on is claimed."
        if self.open:
            return "BLOCKED", "Every open ticket has an open or unknown blocker."
        if self.page.fog:
            return "FOGGY", "No ticket is open, but fog remains."
        if self.page.contradictions:
            return "BLOCKED", f"Unresolved contradiction: {self.page.contradictions[0]}"
        if not (self.tickets or self.page.lists_decisions):
            return "FOGGY", "Nothing is charted yet. Add tickets or fog, or do without a map."
        return "COMPLETE", "Nothing is left to decide. Implementation can be planned."

    def cycles(self) -> list[list[int]]:
        """One cycle of blockers for each strongly connected group of tickets."""
        import networkx

        groups = networkx.strongly_connected_components(self._blocker_graph)
        return sorted(filter(None, (self.cycle_through(min(group)) for group in groups)))

    def cycle_through(self, number: int) -> list[int]:
        """A shortest chain of blockers that leads back to a ticket; empty if there is none."""
        import networkx

        graph = self._blocker_graph
        paths: Any = networkx.single_source_shortest_path(graph, number)
        return min(
            (paths[n] for n in graph.predecessors(number) if n in paths), key=len, default=[]
        )

    @cached_property
    def _blocker_graph(self) -> Any:
        import networkx

        graph = networkx.DiGraph((t.number, b) for t in self.tickets for b in t.blockers)
        graph.add_nodes_from(self.by_number)
        return graph
