"""The shapes in which history is told."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class FieldChange(TypedDict):
    before: Any
    after: Any


class CommitSummary(TypedDict):
    commit: str
    time: str
    actor: str
    message: str | None


class Change(TypedDict):
    id: str
    type: str | None
    change: Literal["added", "changed", "removed"]
    fields: dict[str, FieldChange]
    status_changed_in: NotRequired[CommitSummary]
    """In a diff of files: the last commit that changed its status."""


class LoggedChange(Change):
    tx: int | None
    """None in the history of files, which git keeps."""
    commit: NotRequired[str]
    time: str
    actor: str
    action: str
    message: str | None
