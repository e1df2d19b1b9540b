"""The shapes in which history is told."""

from typing import Any, Literal

from typing_extensions import TypedDict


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
