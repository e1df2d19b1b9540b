"""decisis, through its public calls, with the index resident as in a server."""

from typing import Any

from decisis.engine import KnowledgeBase

from .questions import Counted

_INVARIANTS = (
    "decision-outcomes-closed",
    "decision-refs-resolve",
    "decision-active-has-realization",
)


class Decisis:
    name = "decisis"

    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def by_aspect(self, first: str, second: str, without: str) -> Counted:
        return _counted(self._base.by_aspect(first, second, without=without, select="id"))

    def overlap(self, aspects: list[str]) -> list[str]:
        return _ids(self._base.suggest_placement(*aspects, select="id"))

    def two_hops(self, authority: str) -> set[str]:
        query = "$authority | mandates | realized_by | select id"
        return set(_ids(self._base.query(query, {"authority": authority}, limit=None)))

    def impact(self, authority: str) -> set[str]:
        return set(_ids(self._base.impact(authority, select="id", limit=None)))

    def routes(self, authority: str, limit: int | None) -> tuple[int, list[Any]]:
        page = self._base.impact(authority, limit=limit)
        return page["total"], page["items"]

    def invariants(self) -> tuple[set[str], set[str], set[str]]:
        findings = self._base.check(only=_INVARIANTS)["findings"]
        first, second, third = (
            {finding["entity"] for finding in findings if finding["invariant"] == name}
            for name in _INVARIANTS
        )
        return first, second, third

    def candidates(self, domain: str, layer: str, services: list[str]) -> Counted:
        query = """decisions where domain = $domain and layer = $layer
            and (services in $services or not has services)
            and (in force or status = proposed) | select id"""
        given = {"domain": domain, "layer": layer, "services": services}
        return _counted(self._base.query(query, given))


def _ids(page: Any) -> list[str]:
    return [item["id"] for item in page["items"]]


def _counted(page: Any) -> Counted:
    return page["total"], _ids(page)
