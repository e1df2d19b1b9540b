"""What an invariant is, what it looks at, and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.findings import Finding, Severity
from ...queries.graph import Graph, Nodes, id_of, of_type, with_status
from ...queries.in_force import in_force
from ...queries.memory import invert

if TYPE_CHECKING:
    from ...ontology.results import Place


class Scope:
    """The entities to check. An invariant may read anything, but reports only on these."""

    def __init__(
        self, graph: Graph, nodes: Nodes, today: str, written: Nodes | None = None
    ) -> None:
        self.graph = graph
        self.nodes = nodes
        self.today = today
        self.remarks: list[Finding] = []
        """Findings about the check itself, which belong to no entity."""
        self.is_whole = written is None
        self.written = nodes if written is None else written
        """Those whose own statements are in question; all of them in a full check."""

    def of_type(self, *types: str) -> Nodes:
        return self.nodes & of_type(self.graph, *types)

    def with_status(self, type_name: str, *statuses: str) -> Nodes:
        return self.nodes & with_status(self.graph, type_name, *statuses)

    def having(self, predicate: str, value: str) -> Nodes:
        return self.nodes & self.graph.postings(predicate, value)

    def with_fault(self, invariant: str) -> Nodes:
        return BitMap(self._faulty.get(invariant, ()))

    @cached_property
    def _faulty(self) -> dict[str, list[int]]:
        # One look serves the dozens of invariants that readers check.
        return invert(self.graph.values(facts.FAULT, self.nodes))

    @cached_property
    def in_force(self) -> Nodes:
        return in_force(self.graph, self.nodes)

    def id(self, node: int) -> str:
        return id_of(self.graph, node)


class Violation(NamedTuple):
    node: int
    message: str
    """It names no line or path, so that a finding stays the same when its file moves."""
    hint: str
    field: str | None = None
    """The field or link whose line the finding points at."""
    value: str | None = None
    severity: Severity | None = None
    """Only where it differs from the invariant's own."""
    involves: tuple[str, ...] = ()
    place: Place | None = None
    target: str | None = None
    moved_to: str | None = None
    sides: tuple[tuple[str, ...], ...] = ()


Check = Callable[[Scope], Iterable[Violation]]


class Invariant(NamedTuple):
    name: str
    severity: Severity
    holds_when: str
    check: Check
    refuses_writes: bool = True


def invariant(
    name: str, severity: Severity, holds_when: str, refuses_writes: bool = True
) -> Callable[[Check], Invariant]:
    return lambda check: Invariant(name, severity, holds_when, check, refuses_writes)


def declared_in(module: Any) -> list[Invariant]:
    return [value for value in vars(module).values() if isinstance(value, Invariant)]
