"""The shapes in which a map's standing is returned."""

from typing import NotRequired

from typing_extensions import TypedDict


class Ticket(TypedDict):
    number: int
    title: str
    type: str
    interaction: str
    status: str
    blocked_by: list[int]
    unblocks: int
    link: str
    owner: NotRequired[str]
    claimed_by: NotRequired[str]


class MapStanding(TypedDict):
    id: str
    title: str
    link: str
    state: str
    reason: str
    frontier: list[Ticket]
    afk_ready: int
    held: list[Ticket]
    fog: list[str]
    notes: NotRequired[list[str]]
