# Written from the vocabulary by tests/support/declarations.py. Do not edit.
# fmt: off
import datetime
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from .found_link import FoundLink
from .models import Statement

__all__ = ["Annotation", "Authority", "Decision", "Outcome", "Realization", "Risk"]

class Annotation(Statement):
    """Adds to an entity that is stated elsewhere."""

    target: str
    question: str | None
    kind: str | None
    domain: str | None
    layer: str | None
    services: list[str] | None
    claims: dict[str, Any] | None
    governs: list[str] | None
    owner: str | None
    review_by: str | None
    aspects: list[str] | None
    excepted: Literal["not-applicable", "inherited", "accepted"] | None
    exception_reason: str | None
    exception_owner: str | None
    exception_expires: str | None
    mandated_by: list[str] | None
    mandates: list[str] | None
    cites: list[str] | None
    cited_by: list[str] | None
    mitigates: list[str] | None
    mitigated_by: list[str] | None
    realized_by: list[str] | None
    realizes: list[str] | None
    depends_on: list[str] | None
    required_by: list[str] | None
    supersedes: list[str] | None
    superseded_by: list[str] | None
    amends: list[str] | None
    amended_by: list[str] | None
    conflicts_with: list[str] | None
    relates_to: list[str] | None
    blocked_by: list[str] | None
    blocks: list[str] | None
    answers: list[str] | None
    answered_by: list[str] | None
    part_of: list[str] | None
    includes: list[str] | None
    implements: list[str] | None
    implemented_by: list[str] | None
    def __init__(
        self,
        *,
        target: str,
        question: str | None = None,
        kind: str | None = None,
        domain: str | None = None,
        layer: str | None = None,
        services: Sequence[str] | None = None,
        claims: Mapping[str, Any] | None = None,
        governs: Sequence[str] | None = None,
        owner: str | None = None,
        review_by: datetime.date | str | None = None,
        aspects: Sequence[str] | None = None,
        excepted: str | None = None,
        exception_reason: str | None = None,
        exception_owner: str | None = None,
        exception_expires: datetime.date | str | None = None,
        mandated_by: Sequence[str] | None = None,
        mandates: Sequence[str] | None = None,
        cites: Sequence[str] | None = None,
        cited_by: Sequence[str] | None = None,
        mitigates: Sequence[str] | None = None,
        mitigated_by: Sequence[str] | None = None,
        realized_by: Sequence[str] | None = None,
        realizes: Sequence[str] | None = None,
        depends_on: Sequence[str] | None = None,
        required_by: Sequence[str] | None = None,
        supersedes: Sequence[str] | None = None,
        superseded_by: Sequence[str] | None = None,
        amends: Sequence[str] | None = None,
        amended_by: Sequence[str] | None = None,
        conflicts_with: Sequence[str] | None = None,
        relates_to: Sequence[str] | None = None,
        blocked_by: Sequence[str] | None = None,
        blocks: Sequence[str] | None = None,
        answers: Sequence[str] | None = None,
        answered_by: Sequence[str] | None = None,
        part_of: Sequence[str] | None = None,
        includes: Sequence[str] | None = None,
        implements: Sequence[str] | None = None,
        implemented_by: Sequence[str] | None = None,
    ) -> None: ...

class Authority(Statement):
    """A policy, regulation, standard, control or the like that requires decisions."""

    id: str
    title: str | None
    kind: Literal["policy", "regulation", "protocol", "heuristic", "standard", "family", "control", "baseline"] | None
    status: Literal["active", "revoked"] | None
    statement: str | None
    source: str | None
    revocation_reason: str | None
    code: str | None
    owner: str | None
    excepted: Literal["not-applicable", "inherited", "accepted"] | None
    exception_reason: str | None
    exception_owner: str | None
    exception_expires: str | None
    aspects: list[str] | None
    extra: dict[str, Any] | None
    mandates: list[str] | None
    cited_by: list[str] | None
    depends_on: list[str] | None
    required_by: list[str] | None
    supersedes: list[str] | None
    superseded_by: list[str] | None
    conflicts_with: list[str] | None
    relates_to: list[str] | None
    part_of: list[str] | None
    includes: list[str] | None
    implemented_by: list[str] | None
    def __init__(
        self,
        *,
        id: str,
        title: str | None = None,
        kind: str | None = None,
        status: str | None = None,
        statement: str | None = None,
        source: str | None = None,
        revocation_reason: str | None = None,
        code: str | None = None,
        owner: str | None = None,
        excepted: str | None = None,
        exception_reason: str | None = None,
        exception_owner: str | None = None,
        exception_expires: datetime.date | str | None = None,
        aspects: Sequence[str] | None = None,
        extra: Mapping[str, Any] | None = None,
        mandates: Sequence[str] | None = None,
        cited_by: Sequence[str] | None = None,
        depends_on: Sequence[str] | None = None,
        required_by: Sequence[str] | None = None,
        supersedes: Sequence[str] | None = None,
        superseded_by: Sequence[str] | None = None,
        conflicts_with: Sequence[str] | None = None,
        relates_to: Sequence[str] | None = None,
        part_of: Sequence[str] | None = None,
        includes: Sequence[str] | None = None,
        implemented_by: Sequence[str] | None = None,
    ) -> None: ...

class Decision(Statement):
    """A question with a closed set of answers."""

    id: str
    title: str | None
    form: Literal["rule", "choice"] | None
    status: Literal["proposed", "active", "superseded", "retired", "rejected", "unknown"] | None
    question: str | None
    statement: str | None
    rationale: str | None
    inputs: list[str] | None
    outcomes: list[str] | None
    options: list[str] | None
    chosen: str | None
    logic: dict[str, Any] | None
    kind: str | None
    domain: str | None
    layer: str | None
    services: list[str] | None
    claims: dict[str, Any] | None
    governs: list[str] | None
    deciders: list[str] | None
    owner: str | None
    date: str | None
    ended: str | None
    date_month: str | None
    ended_month: str | None
    review_by: str | None
    first_committed: str | None
    last_changed: str | None
    committers: list[str] | None
    reversal_cost: str | None
    retirement_reason: str | None
    pending_reason: str | None
    number: int | None
    status_text: str | None
    former_ids: list[str] | None
    found: list[FoundLink] | None
    body: str | None
    aspects: list[str] | None
    extra: dict[str, Any] | None
    mandated_by: list[str] | None
    cites: list[str] | None
    mitigates: list[str] | None
    realized_by: list[str] | None
    depends_on: list[str] | None
    required_by: list[str] | None
    supersedes: list[str] | None
    superseded_by: list[str] | None
    amends: list[str] | None
    amended_by: list[str] | None
    conflicts_with: list[str] | None
    relates_to: list[str] | None
    answers: list[str] | None
    def __init__(
        self,
        *,
        id: str,
        title: str | None = None,
        form: str | None = None,
        status: str | None = None,
        question: str | None = None,
        statement: str | None = None,
        rationale: str | None = None,
        inputs: Sequence[str] | None = None,
        outcomes: Sequence[str] | None = None,
        options: Sequence[str] | None = None,
        chosen: str | None = None,
        logic: Mapping[str, Any] | None = None,
        kind: str | None = None,
        domain: str | None = None,
        layer: str | None = None,
        services: Sequence[str] | None = None,
        claims: Mapping[str, Any] | None = None,
        governs: Sequence[str] | None = None,
        deciders: Sequence[str] | None = None,
        owner: str | None = None,
        date: datetime.date | str | None = None,
        ended: datetime.date | str | None = None,
        date_month: str | None = None,
        ended_month: str | None = None,
        review_by: datetime.date | str | None = None,
        first_committed: datetime.date | str | None = None,
        last_changed: datetime.date | str | None = None,
        committers: Sequence[str] | None = None,
        reversal_cost: str | None = None,
        retirement_reason: str | None = None,
        pending_reason: str | None = None,
        number: int | None = None,
        status_text: str | None = None,
        former_ids: Sequence[str] | None = None,
        found: list[FoundLink] | None = None,
        body: str | None = None,
        aspects: Sequence[str] | None = None,
        extra: Mapping[str, Any] | None = None,
        mandated_by: Sequence[str] | None = None,
        cites: Sequence[str] | None = None,
        mitigates: Sequence[str] | None = None,
        realized_by: Sequence[str] | None = None,
        depends_on: Sequence[str] | None = None,
        required_by: Sequence[str] | None = None,
        supersedes: Sequence[str] | None = None,
        superseded_by: Sequence[str] | None = None,
        amends: Sequence[str] | None = None,
        amended_by: Sequence[str] | None = None,
        conflicts_with: Sequence[str] | None = None,
        relates_to: Sequence[str] | None = None,
        answers: Sequence[str] | None = None,
    ) -> None: ...

class Outcome(Statement):
    """An answer that decisions share. It exists once a decision uses it."""

    id: str
    title: str | None
    description: str | None
    status: str | None
    aspects: list[str] | None
    extra: dict[str, Any] | None
    conflicts_with: list[str] | None
    relates_to: list[str] | None
    def __init__(
        self,
        *,
        id: str,
        title: str | None = None,
        description: str | None = None,
        status: str | None = None,
        aspects: Sequence[str] | None = None,
        extra: Mapping[str, Any] | None = None,
        conflicts_with: Sequence[str] | None = None,
        relates_to: Sequence[str] | None = None,
    ) -> None: ...

class Realization(Statement):
    """What carries a decision out: a service, function, transition, prompt or computation."""

    id: str
    title: str | None
    kind: str | None
    consumes: list[str] | None
    produces: list[str] | None
    paths: list[str] | None
    logic: dict[str, Any] | None
    description: str | None
    owner: str | None
    domain: str | None
    status: str | None
    aspects: list[str] | None
    extra: dict[str, Any] | None
    realizes: list[str] | None
    depends_on: list[str] | None
    required_by: list[str] | None
    conflicts_with: list[str] | None
    relates_to: list[str] | None
    part_of: list[str] | None
    includes: list[str] | None
    implements: list[str] | None
    def __init__(
        self,
        *,
        id: str,
        title: str | None = None,
        kind: str | None = None,
        consumes: Sequence[str] | None = None,
        produces: Sequence[str] | None = None,
        paths: Sequence[str] | None = None,
        logic: Mapping[str, Any] | None = None,
        description: str | None = None,
        owner: str | None = None,
        domain: str | None = None,
        status: str | None = None,
        aspects: Sequence[str] | None = None,
        extra: Mapping[str, Any] | None = None,
        realizes: Sequence[str] | None = None,
        depends_on: Sequence[str] | None = None,
        required_by: Sequence[str] | None = None,
        conflicts_with: Sequence[str] | None = None,
        relates_to: Sequence[str] | None = None,
        part_of: Sequence[str] | None = None,
        includes: Sequence[str] | None = None,
        implements: Sequence[str] | None = None,
    ) -> None: ...

class Risk(Statement):
    """A way to fail that decisions guard against."""

    id: str
    title: str | None
    description: str | None
    severity: str | None
    likelihood: str | None
    status: str | None
    mitigation: str | None
    code: str | None
    owner: str | None
    review_by: str | None
    excepted: Literal["not-applicable", "inherited", "accepted"] | None
    exception_reason: str | None
    exception_owner: str | None
    exception_expires: str | None
    aspects: list[str] | None
    extra: dict[str, Any] | None
    cited_by: list[str] | None
    mitigated_by: list[str] | None
    conflicts_with: list[str] | None
    relates_to: list[str] | None
    def __init__(
        self,
        *,
        id: str,
        title: str | None = None,
        description: str | None = None,
        severity: str | None = None,
        likelihood: str | None = None,
        status: str | None = None,
        mitigation: str | None = None,
        code: str | None = None,
        owner: str | None = None,
        review_by: datetime.date | str | None = None,
        excepted: str | None = None,
        exception_reason: str | None = None,
        exception_owner: str | None = None,
        exception_expires: datetime.date | str | None = None,
        aspects: Sequence[str] | None = None,
        extra: Mapping[str, Any] | None = None,
        cited_by: Sequence[str] | None = None,
        mitigated_by: Sequence[str] | None = None,
        conflicts_with: Sequence[str] | None = None,
        relates_to: Sequence[str] | None = None,
    ) -> None: ...
