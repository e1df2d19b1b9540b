"""The shapes that operations return. They are plain JSON, and the same through every door."""

from typing import Annotated, Any, Generic, Literal, NotRequired, TypeVar

from typing_extensions import TypedDict

from ...ontology.findings import Severity

Item = TypeVar("Item")


class _DescribedByTheVocabulary:
    """Gives OpenAPI the fields of an entity without a second list of them."""

    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> dict[str, Any]:
        from ...ontology.models import entity_schema

        return entity_schema()


Entity = Annotated[dict[str, Any], _DescribedByTheVocabulary()]


class Place(TypedDict):
    path: str
    line: int


class Finding(TypedDict):
    invariant: str
    severity: Severity
    entity: str | None
    message: str
    hint: str
    origin: Place | None
    involves: NotRequired[list[str]]


class WaivedFinding(Finding):
    reason: str
    owner: str
    expires: str


class Skipped(TypedDict):
    path: str
    reason: str


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    total: int
    next_cursor: str | None
    notes: NotRequired[list[str]]


class FindingPage(Page[Finding]):
    waived: list[WaivedFinding]


class Summary(TypedDict):
    id: str
    type: str
    title: NotRequired[str]
    status: NotRequired[str]


class Reached(Summary):
    distance: int
    path: list[str]
    links: list[str]


class Impact(Page[Reached]):
    id: str
    unmitigated: list[str]


class Background(Page[Reached]):
    id: str


class Chain(Page[Reached]):
    path: list[str]


class Placement(Summary):
    overlap: float
    shared: list[str]
    missing: list[str]
    possible_duplicate: bool
    precedent: bool


class DataUse(Summary):
    role: Literal["produces", "consumes"]
    key: str


class Governing(Page[Entity]):
    brief: NotRequired[str]


class PlanStep(TypedDict):
    depth: int
    step: str
    count: int


class QueryResult(Page[dict[str, Any]]):
    kind: Literal["entities", "rows", "count"]
    plan: NotRequired[list[PlanStep]]


class SimilarPair(TypedDict):
    a: str
    b: str
    score: float


class Anomalies(TypedDict):
    similar: list[SimilarPair]
    rare: list[str]


class CheckReport(TypedDict):
    ok: bool
    strict: bool
    checked: int
    findings: list[Finding]
    waived: list[WaivedFinding]
    skipped: list[Skipped]
    since: NotRequired[str]
    existing: NotRequired[int]
    notes: NotRequired[list[str]]


class InvariantEntry(TypedDict):
    name: str
    severity: Severity
    holds_when: str


class FieldChange(TypedDict):
    before: Any
    after: Any


class Change(TypedDict):
    id: str
    type: str | None
    change: Literal["added", "changed", "removed"]
    fields: dict[str, FieldChange]


class LoggedChange(Change):
    tx: int
    time: str
    actor: str
    action: str
    message: str | None


class _Outcome(TypedDict):
    tx: int | None
    findings: list[Finding]
    notes: NotRequired[list[str]]
    dry_run: NotRequired[bool]


class Written(_Outcome):
    ids: list[str]
    held: NotRequired[bool]
    conflicts: NotRequired[list[dict[str, Any]]]
    released: NotRequired[list[str]]


class Revoked(Written):
    impact: list[Reached]
    unmitigated: list[str]


class Imported(_Outcome):
    added: int
    changed: int
    removed: int
    unchanged: int
    skipped: list[Skipped]
    files_read: int


class Facet(TypedDict):
    aspect: str
    count: int


class SearchResult(Page[Entity]):
    facets: list[Facet]


class Covering(Summary):
    realizations: list[Summary]


class Covered(Summary):
    decisions: list[Covering]


class Token(TypedDict):
    id: str
    owner: str
    role: Literal["reader", "author", "reviewer"]
    created: str
    revoked: str | None


class NewToken(Token):
    token: str
