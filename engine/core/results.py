"""The shapes that operations return. They are plain JSON, and the same through every door.

Those that lower layers build are imported here too, so that the doors have one place to look.
"""

from typing import Any, Generic, Literal, NotRequired, TypeVar

from typing_extensions import TypedDict

from ...ontology.findings import Severity
from ...ontology.results import Entity as Entity
from ...ontology.results import Finding as Finding
from ...ontology.results import Place
from ...ontology.results import WaivedFinding as WaivedFinding
from ...queries.results import Anomalies as Anomalies
from ...queries.results import Covered as Covered
from ...queries.results import DataUse as DataUse
from ...queries.results import (
    EndedDecision,
    Facet,
    GoverningDecision,
    GraphSummary,
    Match,
    PlanStep,
    RankedDecision,
    SimilarDecision,
)
from ...queries.results import Placement as Placement
from ...queries.results import Reached as Reached
from ...queries.results import Stats as Stats
from ...queries.results import Summary as Summary
from ..store.results import Change as Change
from ..store.results import LoggedChange as LoggedChange

Item = TypeVar("Item")
Row = dict[str, Any]
"""The fields that a caller selected, by name."""


class Skipped(TypedDict):
    path: str
    reason: str


class NearMiss(TypedDict):
    """A sign that a whole folder or log was misread: `count` of its `total` files or records."""

    kind: str
    """`documents-skipped` or `statuses-unknown`."""
    path: str
    count: int
    total: int
    message: str
    hint: str


class Page(TypedDict, Generic[Item]):
    """A part of a list. `total` counts the whole list, and `next_cursor` asks for the next part."""

    items: list[Item]
    total: int
    next_cursor: str | None
    notes: NotRequired[list[str]]


class FindingPage(Page[Finding]):
    waived: list[WaivedFinding]


class Impact(Page[Reached]):
    id: str
    unmitigated: list[str]


class SelectedImpact(Page[Row]):
    """What `impact` returns with `select`."""

    id: str
    unmitigated: list[str]


class Background(Page[Reached]):
    id: str


class Chain(Page[Reached]):
    path: list[str]


class Governing(Page[GoverningDecision]):
    ended: list[EndedDecision]
    unsure: list[GoverningDecision]
    """Tied to the files, but only proposed or of unknown status."""
    known: bool
    """False if no decision is tied to any file, so that an empty list says nothing."""
    brief: NotRequired[str]


class QueryResult(Page[Row]):
    kind: Literal["entities", "rows", "count"]
    plan: NotRequired[list[PlanStep]]


class BranchChanges(TypedDict):
    """The ids of the decisions that a branch adds, changes or removes, or whose code it touches."""

    added: list[str]
    changed: list[str]
    removed: list[str]
    touched: list[str]


class Overlapped(TypedDict):
    """An earlier decision about the same thing. It is `replaced` if the new one supersedes it."""

    id: str
    title: str
    status: str
    replaced: bool


class BranchChange(TypedDict):
    """One entry of `BranchChanges`, with what a reviewer needs to know of it."""

    id: str
    change: Literal["added", "changed", "removed", "touched"]
    title: str
    status: str
    origin: Place | None
    overlaps: NotRequired[list[Overlapped]]
    decision_edited: NotRequired[bool]
    old_status: NotRequired[str]
    old_id: NotRequired[str]
    files: NotRequired[list[str]]


class CheckReport(TypedDict):
    ok: bool
    strict: bool
    checked: int
    findings: list[Finding]
    waived: list[WaivedFinding]
    skipped: list[Skipped]
    near_misses: list[NearMiss]
    since: NotRequired[str]
    existing: NotRequired[int]
    summary: NotRequired[GraphSummary]
    """What was found to check. Left out when only some invariants or single files are checked."""
    changes: NotRequired[BranchChanges]
    change_details: NotRequired[list[BranchChange]]
    loosened: NotRequired[list[str]]
    notes: NotRequired[list[str]]


class InvariantEntry(TypedDict):
    name: str
    severity: Severity
    holds_when: str


class _Outcome(TypedDict):
    tx: int | None
    findings: list[Finding]
    notes: NotRequired[list[str]]
    dry_run: NotRequired[bool]


class Written(_Outcome):
    """The result of a write. `tx` is None if it was a dry run or changed nothing."""

    ids: list[str]
    held: NotRequired[bool]
    conflicts: NotRequired[list[dict[str, Any]]]
    released: NotRequired[list[str]]
    files: NotRequired[list[str]]
    diff: NotRequired[str]


class Revoked(Written):
    impact: list[Reached]
    unmitigated: list[str]


class Imported(_Outcome):
    added: int
    changed: int
    removed: int
    unchanged: int
    skipped: list[Skipped]
    unreadable: list[Finding]
    """The files that could not be read. The store keeps what each of them last said."""
    near_misses: list[NearMiss]
    files_read: int


class RecordFolder(TypedDict):
    path: str
    name: str
    records: int


class NewSettings(TypedDict):
    """The decisis.toml that `init` wrote."""

    path: str
    collections: list[RecordFolder]
    paths: list[str]
    text: str
    notes: list[str]


class NewRecord(TypedDict):
    path: str
    files: list[str]
    similar: list[SimilarDecision]
    text: str
    notes: NotRequired[list[str]]


class Answers(Page[RankedDecision]):
    confident: bool
    """False if no decision answers the question well."""


class SearchResult(Page[Match]):
    facets: list[Facet]


class Token(TypedDict):
    id: str
    owner: str
    role: Literal["reader", "author", "reviewer"]
    created: str
    revoked: str | None


class NewToken(Token):
    token: str
