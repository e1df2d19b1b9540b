"""The shapes that `stats` returns."""

from typing_extensions import TypedDict

from ..core.results import Summary


class Orphans(TypedDict):
    total: int
    items: list[Summary]


class Island(TypedDict):
    size: int
    items: list[Summary]


class Islands(TypedDict):
    total: int
    items: list[Island]


class LoadBearing(Summary):
    impact: int


class Stats(TypedDict):
    entities: int
    types: dict[str, int]
    statuses: dict[str, int]
    links: dict[str, int]
    orphans: Orphans
    islands: Islands
    load_bearing: list[LoadBearing]
