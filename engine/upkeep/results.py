"""The shapes that `verify`, `backup` and `copy` return."""

from typing import Literal

from typing_extensions import TypedDict


class Damage(TypedDict):
    part: str
    """`database`, `log`, or the name of a table."""
    count: int
    examples: list[str]
    repair: Literal["rebuild", "restore"]


class Verified(TypedDict):
    ok: bool
    store: str
    transactions: int | None
    """None if the store is too damaged to tell."""
    problems: list[Damage]
    repaired: list[Damage]


class Copied(TypedDict):
    source: str
    target: str
    transactions: int
    entities: int
    events: int
