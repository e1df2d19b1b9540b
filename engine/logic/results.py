"""The shapes that evaluating and proving return."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class Decided(TypedDict):
    """What logic gives for one input. `value` is a table's raw DMN result."""

    outcome: str | None
    outcomes: list[str]
    value: Any
    rows: list[int]


class Answer(Decided):
    id: str


class Evaluation(Answer):
    required: NotRequired[list[Answer]]
    notes: NotRequired[list[str]]


class Failure(TypedDict):
    code: str
    message: str
    hint: str


class BatchAnswer(Evaluation):
    line: int
    inputs: dict[str, Any]


class BatchFailure(TypedDict):
    line: int
    inputs: dict[str, Any]
    error: Failure


class Batch(TypedDict):
    items: list[BatchAnswer | BatchFailure]
    total: int
    next_cursor: None
    failed: int
    left_out: NotRequired[list[int]]
    notes: NotRequired[list[str]]


class Side(Decided):
    of: str
    failure: NotRequired[Literal["gap", "overlap", "refused"]]


ProblemKind = Literal[
    "gap", "overlap", "dead-row", "unreachable-outcome", "undeclared-outcome", "disagreement"
]


class LogicProblem(TypedDict):
    kind: ProblemKind
    witness: dict[str, Any] | None
    rows: list[int]
    message: str
    where: NotRequired[dict[str, str]]
    open_input: NotRequired[str]
    hidden_by: NotRequired[list[int]]
    outcome: NotRequired[str]
    answers: NotRequired[list[Side]]


class Verdict(TypedDict):
    verdict: Literal["proved", "refuted", "unknown"]
    problems: list[LogicProblem]
    reason: NotRequired[str]
    notes: NotRequired[list[str]]


class Proof(Verdict):
    id: str
    other: NotRequired[str]
