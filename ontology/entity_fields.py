# Written from the vocabulary by tests/support/declarations.py. Do not edit.
"""The fields and links that an entity of any type may have."""

from typing import Any, Literal, Required

from typing_extensions import TypedDict

from .found_link import FoundLink

TypeName = Literal[
    "decision",
    "authority",
    "risk",
    "realization",
    "outcome",
    "question",
    "map",
    "conflict",
]


class EntityFields(TypedDict, total=False):
    id: Required[str]
    type: Required[TypeName]
    title: str
    form: Literal["rule", "choice"]
    status: str
    question: str
    statement: str
    rationale: str
    inputs: list[str]
    outcomes: list[str]
    options: list[str]
    chosen: str
    logic: dict[str, Any]
    kind: str
    domain: str
    layer: str
    services: list[str]
    claims: dict[str, Any]
    governs: list[str]
    deciders: list[str]
    owner: str
    date: str
    ended: str
    date_month: str
    ended_month: str
    review_by: str
    first_committed: str
    last_changed: str
    committers: list[str]
    reversal_cost: str
    retirement_reason: str
    pending_reason: str
    number: int
    status_text: str
    former_ids: list[str]
    found: list[FoundLink]
    body: str
    aspects: list[str]
    extra: dict[str, Any]
    mandated_by: list[str]
    cites: list[str]
    mitigates: list[str]
    realized_by: list[str]
    depends_on: list[str]
    required_by: list[str]
    supersedes: list[str]
    superseded_by: list[str]
    amends: list[str]
    amended_by: list[str]
    conflicts_with: list[str]
    relates_to: list[str]
    answers: list[str]
    source: str
    revocation_reason: str
    code: str
    excepted: Literal["not-applicable", "inherited", "accepted"]
    exception_reason: str
    exception_owner: str
    exception_expires: str
    mandates: list[str]
    cited_by: list[str]
    part_of: list[str]
    includes: list[str]
    implemented_by: list[str]
    description: str
    severity: str
    likelihood: str
    mitigation: str
    mitigated_by: list[str]
    consumes: list[str]
    produces: list[str]
    paths: list[str]
    realizes: list[str]
    implements: list[str]
    interaction: str
    category: str
    resolution: str
    resolved_by: str
    risk_if_wrong: str
    brief: str
    ticket: int
    unknown_blockers: list[str]
    claimed: bool
    claimed_by: str
    claimed_at: str
    blocked_by: list[str]
    blocks: list[str]
    answered_by: list[str]
    destination: str
    fog: list[str]
    state: str
    contradictions: list[str]
    claim_ttl_seconds: int
    a: str
    b: str
    confidence: float
    blocking: bool
    evidence: list[Any]
    resolved_at: str
    resolution_note: str
    fingerprint: str
    lapsed: bool
    judgement: Literal["pending", "failed", "done"]
    judgement_error: str
