"""The interface of a map's backend. It holds no rules: DecisionMap has checked each change."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from .model import MapSnapshot, Ticket, TicketClaim


class Tracker(Protocol):
    notes: list[str]
    """What the user should know about the work since the map was last opened."""

    @property
    def backend(self) -> str:
        """`local`, `github` or `github-degraded`; certain once the map has been read."""
        ...

    def opened(self) -> AbstractContextManager[MapSnapshot]:
        """The map as it is now. The methods below may be called until the block ends."""
        ...

    def edit_page(self, change: Callable[[str], str]) -> None: ...

    def create(self, snapshot: MapSnapshot, draft: Ticket) -> Ticket:
        """Gives the ticket its number and link."""
        ...

    def block(self, ticket: Ticket, blockers: Sequence[int]) -> None: ...

    def claim(
        self,
        snapshot: MapSnapshot,
        ticket: Ticket,
        claim: TicketClaim,
        owner: str,
        record: str | None,
    ) -> Ticket:
        """The ticket with the winning claim, maybe another's. `record` tells of a pre-emption."""
        ...

    def release(self, ticket: Ticket) -> None: ...

    def close(self, ticket: Ticket) -> None:
        """Writes the ticket's status, resolution and who answered it."""
        ...

    def strays(self) -> list[Ticket]:
        """Tickets that were made for this map but are not its children."""
        ...

    def adopt(self, ticket: Ticket) -> None: ...
