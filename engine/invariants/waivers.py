"""Waivers: findings that a named owner accepts, for a reason, until a date."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from ...ontology.errors import InputError
from ...ontology.findings import Finding
from ...queries.graph import Graph
from ...queries.names import Locate, resolve_id
from ..core.settings import Settings, Waiver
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
    entities = {waiver: _entity(graph, waiver, doubts, locate) for waiver in valid}
    result, used = AfterWaivers([], [], []), set[Waiver]()
    for finding in findings:
        covering = [w for w in valid if _covers(w, entities[w], finding, locate)]
        used.update(covering)
        if covering:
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


def _covers(waiver: Waiver, entity: str | None, finding: Finding, locate: Locate) -> bool:
    if waiver.invariant != finding.invariant:
        return False
    blamed = (finding.entity or "", *finding.involves)
    if entity and not any(fnmatchcase(id, entity.lower()) for id in blamed):
        return False
    if waiver.path is None:
        return True
    path, pattern = finding.origin["path"] if finding.origin else "", locate(waiver.path)
    return path == pattern or fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")


def _stale(
    settings: Settings, used: set[Waiver], doubts: dict[Waiver, str], today: str
) -> Iterator[Finding]:
    for waiver in settings.waivers:
        name = describe(waiver)
        place: Place = {"path": settings.file, "line": waiver.line or 1}
        if waiver.expires < today:
            message, hint = f"{name} expired on {waiver.expires}.", "Mend the finding, or renew it."
            yield Finding(EXPIRED.name, EXPIRED.severity, None, message, hint, place)
        elif waiver not in used:
            message, hint = f"{name} matches no finding.", "Remove it, or correct what it names."
            hint = f"{doubts[waiver]} Give the whole id." if waiver in doubts else hint
            yield Finding(UNUSED.name, UNUSED.severity, None, message, hint, place)
