"""What every engine is asked, and the graph as the peers load it."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from ..generating import DOMAINS, LAYERS, OUTCOMES, SERVICES, TOPICS

LINKS = ("mandated_by", "mitigates", "realized_by", "depends_on")
TARGET_TYPES = {
    "mandated_by": ("authority",),
    "mitigates": ("risk",),
    "realized_by": ("realization",),
    "depends_on": ("decision", "realization"),
}
_TYPES = {
    "decisions": "decision",
    "authorities": "authority",
    "risks": "risk",
    "realizations": "realization",
}

Counted = tuple[int, list[str]]
"""How many there are, and the first 50 ids in creation order."""


class Engine(Protocol):
    name: str

    def by_aspect(self, first: str, second: str, without: str) -> Counted: ...

    def overlap(self, aspects: list[str]) -> list[str]:
        """The ten with the most of these; among equals, the narrowest and then the oldest."""
        ...

    def two_hops(self, authority: str) -> set[str]:
        """What carries out the decisions that it mandates."""
        ...

    def impact(self, authority: str) -> set[str]:
        """Its decisions, all that depend on them, and the realizations and risks of those."""
        ...

    def invariants(self) -> tuple[set[str], set[str], set[str]]:
        """Who has under two outcomes; links amiss; is active with no realization."""
        ...

    def candidates(self, domain: str, layer: str, services: list[str]) -> Counted:
        """The live decisions of a domain and layer that share a service or name none."""
        ...


class Entity(NamedTuple):
    id: str
    number: int
    type: str
    status: str
    aspects: list[str]
    """Outcomes, domain, layer and services too."""
    outcomes: list[str]
    services: list[str]
    links: list[tuple[str, str]]
    title: str


def entities(document: dict[str, Any]) -> Iterator[Entity]:
    entries = ((name, entry) for section, name in _TYPES.items() for entry in document[section])
    for number, (type_name, entry) in enumerate(entries):
        outcomes = entry.get("outcomes", [])
        services = [f"service/{name}" for name in entry.get("services", ())]
        scope = [f"{key}/{entry[key]}" for key in ("domain", "layer") if key in entry]
        aspects = [*entry.get("aspects", ()), *outcomes, *scope, *services]
        links = [(link, target) for link in LINKS for target in entry.get(link, ())]
        status = entry.get("status", "")
        identity = entry["id"], number, type_name, status
        yield Entity(*identity, aspects, outcomes, services, links, entry.get("question", ""))


def probes(size: int, count: int) -> dict[str, list[tuple[Any, ...]]]:
    """Different arguments for each call of each question."""
    rng = random.Random(5)

    def some(prefix: str, among: int, many: int) -> list[str]:
        return [f"{prefix}{n}" for n in rng.sample(range(among), many)]

    def arguments() -> dict[str, tuple[Any, ...]]:
        topics, outcomes = some("topic/t", TOPICS, 2), some("outcome/o", OUTCOMES, 2)
        (domain,), (authority,) = some("d", DOMAINS, 1), some("authority.gen/a", size // 50, 1)
        return {
            "by_aspect": (topics[0], *outcomes),
            "overlap": ([*topics, *outcomes, f"domain/{domain}"],),
            "two_hops": (authority,),
            "impact": (authority,),
            "invariants": (),
            "candidates": (domain, rng.choice(LAYERS), some("s", SERVICES, 2)),
        }

    drawn = [arguments() for _ in range(count)]
    return {question: [each[question] for each in drawn] for question in drawn[0]}
