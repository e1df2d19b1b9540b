"""The shapes that the conflict operations return."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from ..core.results import Entity, Finding, Page, Reached, Summary

Status = Literal["OPEN", "RESOLVED", "DISMISSED"]
Action = Literal["proceed", "hold", "dismiss"]


class Evidence(TypedDict, extra_items=Any):
    """Its other keys depend on its kind."""

    kind: str


class Conflict(TypedDict):
    id: str
    conflict_id: str
    a: str | None
    b: str | None
    confidence: float | None
    severity: Literal["LOW", "MEDIUM", "HIGH"] | None
    status: Status
    blocking: bool
    related: bool
    """True if the two only read alike."""
    evidence: list[Evidence]
    resolved_by: str | None
    resolved_at: str | None
    resolution_note: str | None
    judgement: NotRequired[Literal["pending", "failed", "done"]]
    judgement_error: NotRequired[str]
    titles: dict[str, str | None]


class ListedDecision(Entity):
    conflicts: dict[str, int]
    """How many conflicts of each status it is in."""
    held: bool


class _Write(TypedDict):
    held: bool
    tx: int | None
    findings: list[Finding]
    notes: NotRequired[list[str]]
    dry_run: NotRequired[bool]


class Recorded(_Write):
    id: str
    status: str
    conflicts: list[Conflict]
    released: NotRequired[list[str]]


class Answered(Conflict, _Write):
    action: Action
    released: list[str]


class AnsweredAll(Page[Conflict]):
    """The conflicts that one reply closed."""

    id: str
    held: bool
    released: list[str]
    tx: int | None
    findings: list[Finding]
    dry_run: NotRequired[bool]


class Forecast(Page[Conflict]):
    held: bool


class Scanned(Page[Conflict]):
    saved: NotRequired[int]
    tx: NotRequired[int | None]


class Judged(Page[Conflict]):
    failed: int


class ReachedFromSide(Reached):
    side: Literal["a", "b"]


class ReachedFromBoth(Summary):
    paths: dict[str, list[str]]


class Stakes(Conflict):
    stored: bool
    authorities: list[ReachedFromSide]
    at_odds: list[dict[str, str]]
    dependents: list[ReachedFromSide]
    realizations: list[ReachedFromSide]
    risks: list[ReachedFromSide]
    shared_realizations: list[ReachedFromBoth]
    inherited: list[ReachedFromBoth]


class StatusChange(TypedDict):
    conflict_id: str
    old_status: Status | None
    new_status: Status
    resolved_by: str | None
    resolved_at: str | None
    resolution_note: str | None


class Event(TypedDict):
    seq: int
    type: str
    data: StatusChange
