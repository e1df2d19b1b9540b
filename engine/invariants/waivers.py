"""Waivers: findings that a named owner accepts, for a reason, until a date."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from ...ontology.errors import InputError
from ...ontology.findings import Finding
from ...queries.graph import Graph
from ...queries.names import Locate, resolve_id
from ..core.settings import Settings, Waiver
from . import branch
from .invariant import Invariant

if TYPE_CHECKING:
    from ...ontology.results import Place, WaivedFinding

# These two depend on the findings of all the others, so `apply_waivers` reports them.
EXPIRED = Invariant("waiver-expired", "warning", "No waiver is past its date.", lambda _: ())
UNUSED = Invariant("waiver-unused", "warning", "Every waiver matches a finding.", lambda _: ())


class AfterWaivers(NamedTuple):
    standing: list[Finding]
    waived: list[tuple[Finding, Waiver]]
    stale: list[Finding]
    """Findings about the waivers themselves."""


def apply_waivers(
    findings: Sequence[Finding], settings: Settings, graph: Graph, today: str, locate: Locate
) -> AfterWaivers:
    """`locate` turns a path from the project's root into the form that origins use."""
    valid = [waiver for waiver in settings.waivers if waiver.expires >= today]
    doubts: dict[Waiver, str] = {}
    index = _Index(
        _Resolved(w, _entity(graph, w, doubts, locate), w.path and locate(w.path)) for w in valid
    )
    result, used = AfterWaivers([], [], []), set[Waiver]()
    for finding in findings:
        covering, spared = index.covering(finding)
        used.update(covering)
        sides_left = [side for side in finding.sides if not spared.issuperset(side)]
        if covering and len(sides_left) < 2:
            result.waived.append((finding, covering[0]))
        else:
            result.standing.append(finding)
    result.stale.extend(_stale(settings, used, doubts, today))
    return result


def describe(waiver: Waiver) -> str:
    subject = waiver.entity or waiver.path
    name = f"{waiver.owner}'s waiver of {waiver.invariant}"
    return f"{name} for {subject}" if subject else name


def waived(finding: Finding, waiver: Waiver) -> WaivedFinding:
    return {
        **finding.to_json(),
        "reason": waiver.reason,
        "owner": waiver.owner,
        "expires": waiver.expires,
    }


def _entity(graph: Graph, waiver: Waiver, doubts: dict[Waiver, str], locate: Locate) -> str | None:
    if waiver.entity is None or "*" in waiver.entity:
        return waiver.entity
    try:
        return resolve_id(graph, waiver.entity, locate, suggest=False)
    except InputError as error:
        if error.code == "ambiguous-id":
            doubts[waiver] = error.message
        return waiver.entity


class _Resolved(NamedTuple):
    """A waiver with its entity as a whole id, and its path in the form that origins use."""

    waiver: Waiver
    entity: str | None
    path: str | None

    def matches_path(self, path: str) -> bool:
        if self.path is None or path == self.path:
            return True
        return fnmatchcase(path, self.path) or fnmatchcase(path, f"{self.path}/*")

    def matches_entity(self, id: str) -> bool:
        return not self.entity or fnmatchcase(id, self.entity.lower())


class _Index:
    """Waivers by the text before their first wildcard, so that a finding meets only likely ones."""

    def __init__(self, waivers: Iterable[_Resolved]) -> None:
        self._by_start: dict[tuple[str, str], list[tuple[int, _Resolved]]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for position, each in enumerate(waivers):
            pattern = each.entity.lower() if each.entity else each.path or ""
            start = re.split(r"[*?\[]", pattern)[0]
            self._by_start[each.waiver.invariant, start].append((position, each))
            self._lengths[each.waiver.invariant].add(len(start))

    def covering(self, finding: Finding) -> tuple[list[Waiver], set[str]]:
        """The waivers that match a finding, in their order, and the entities that they spare."""
        path = finding.origin["path"] if finding.origin else ""
        found: dict[int, Waiver] = {}
        spared = set()
        for id in (finding.entity or "", *finding.involves):
            for length in self._lengths.get(finding.invariant, ()):
                for start in {id[:length], path[:length]}:
                    for position, each in self._by_start.get((finding.invariant, start), ()):
                        if each.matches_entity(id) and each.matches_path(path):
                            found[position] = each.waiver
                            spared.add(id)
        return [found[position] for position in sorted(found)], spared


def _stale(
    settings: Settings, used: set[Waiver], doubts: dict[Waiver, str], today: str
) -> Iterator[Finding]:
    for waiver in settings.waivers:
        name = describe(waiver)
        place: Place = {"path": settings.file, "line": waiver.line or 1}
        if waiver.expires < today:
            message, hint = f"{name} expired on {waiver.expires}.", "Mend the finding, or renew it."
            yield Finding(EXPIRED.name, EXPIRED.severity, None, message, hint, place)
        elif waiver not in used and waiver.invariant not in branch.NAMES:
            message, hint = f"{name} matches no finding.", "Remove it, or correct what it names."
            hint = f"{doubts[waiver]} Give the whole id." if waiver in doubts else hint
            yield Finding(UNUSED.name, UNUSED.severity, None, message, hint, place)
