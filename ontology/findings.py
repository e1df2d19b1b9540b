"""Findings, which `check` reports, and their severities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from . import results

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Finding(NamedTuple):
    """One place where an invariant does not hold."""

    invariant: str
    severity: Severity
    entity: str | None
    message: str
    hint: str
    origin: results.Place | None = None
    involves: tuple[str, ...] = ()
    """Entities that share the blame, such as the other members of a cycle."""
    target: str | None = None
    """What it is about besides its entity, such as a path."""
    moved_to: str | None = None
    """Where a path that was renamed is now."""
    sides: tuple[tuple[str, ...], ...] = ()
    """For a disagreement, who agrees with whom. It is waived once only one side is left."""

    @property
    def identity(self) -> tuple[Any, ...]:
        """The key that identifies the finding across states of the graph. Its line may move."""
        return (self.invariant, self.entity, self.message, self.involves, self.target)

    def to_json(self) -> results.Finding:
        data: results.Finding = {
            "invariant": self.invariant,
            "severity": self.severity,
            "entity": self.entity,
            "message": self.message,
            "hint": self.hint,
            "origin": self.origin,
        }
        if self.involves:
            data["involves"] = list(self.involves)
        if self.target:
            data["target"] = self.target
        if self.moved_to:
            data["moved_to"] = self.moved_to
        return data
