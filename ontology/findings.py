"""Findings, which `check` reports, and their severities."""

from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Finding(NamedTuple):
    """One place where an invariant does not hold."""

    invariant: str
    severity: Severity
    entity: str | None
    message: str
    hint: str
    origin: dict[str, Any] | None = None
    involves: tuple[str, ...] = ()
    """Entities that share the blame, such as the other members of a cycle."""

    @property
    def identity(self) -> tuple[Any, ...]:
        """The key that identifies the finding across states of the graph. Its line may move."""
        return (self.invariant, self.entity, self.message, self.involves)

    def to_json(self) -> Any:
        data = self._asdict()
        involves = data.pop("involves")
        return data | {"involves": list(involves)} if involves else data
