"""The shapes that evaluating and proving return."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class Answer(TypedDict):
    id: str
    outcome: str | None
    outcomes: list[str]
    value: Any
    rows: list[int]


class Evaluation(Answer):
    required: NotRequired[list[Answer]]
    notes: NotRequired[list[str]]


class Batch(TypedDict):
    items: list[dict[str, Any]]
    total: int
    next_cursor: None
    failed: int


class Side(TypedDict):
    of: str
    outcome: str | None
    outcomes: list[str]
    value: Any
    rows: list[int]
    failure: NotRequired[Literal["gap", "overlap", "refused"]]


class LogicProblem(TypedDict):
    kind: Literal[
        "gap", "overlap", "dead-row", "unreachable-outcome", "undeclared-outcome", "disagreement"
    ]
    witness: dict[str, Any] | None
    rows: list[int]
    message: str
    where: NotRequired[dict[str, str]]
    open_input: NotRequired[str]
    hidden_by: NotRequired[list[int]]
    outcome: NotRequired[str]
    answers: NotRequired[list[Side]]


class Proof(TypedDict):
    id: str
    other: NotRequired[str]
    verdict: Literal["proved", "refuted", "unknown"]
    problems: list[LogicProblem]
    reason: NotRequired[str]
    notes: NotRequired[list[str]]
