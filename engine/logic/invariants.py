"""Invariants on logic. They prove tables and predicates, and never run code or ask a model."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

from ...formats.display import one_line, to_json
from ...ontology import facts
from ...ontology.findings import Severity
from ...queries.graph import in_order
from ..invariants.invariant import Invariant, Scope, Violation, invariant
from ..invariants.records import noted_by_reader

# One proof serves every invariant of a run.
_PROOFS: WeakKeyDictionary[Scope, dict[int, Any]] = WeakKeyDictionary()


def _proofs(scope: Scope) -> dict[int, Any]:
    if scope not in _PROOFS:
        ended = scope.with_status("decision", "superseded", "retired", "rejected")
        # An entity's logic can go wrong only when the entity itself is written.
        nodes = (scope.having(facts.MARK, facts.LOGIC) & scope.written) - ended
        proofs = {}
        for node, document in in_order(scope.graph, nodes):
            if document.fields["logic"]["style"] not in ("llm", "code"):
                from .problems import find_problems

                proofs[node] = find_problems(document.merged())
        _PROOFS[scope] = proofs
    return _PROOFS[scope]


def _absence_of(kind: str, name: str, severity: Severity, holds_when: str, hint: str) -> Invariant:
    def check(scope: Scope) -> Iterator[Violation]:
        for node, proof in _proofs(scope).items():
            for problem in proof["problems"]:
                if problem["kind"] != kind:
                    continue
                message = problem["message"]
                if kind in ("gap", "overlap"):
                    message += f" Try {one_line(to_json(problem['witness']), 400)}."
                if "open_input" in problem:
                    advice = "List the input's values under `domains`, or add a `default`."
                    yield Violation(node, message, advice, "logic", severity="warning")
                else:
                    yield Violation(node, message, hint, "logic")

    return Invariant(name, severity, holds_when, check)


complete = _absence_of(
    "gap",
    "logic-complete",
    "error",
    "A table answers every input.",
    "Add a row or a `default`, or narrow the input under `domains`.",
)
consistent = _absence_of(
    "overlap",
    "logic-consistent",
    "error",
    "A table's rows overlap only as its hit policy allows.",
    "Narrow one of the rows, or set `hit: first`.",
)
within_outcomes = _absence_of(
    "undeclared-outcome",
    "logic-within-outcomes",
    "error",
    "Logic yields only the outcomes that are declared.",
    "Declare the outcome, or correct the logic.",
)
rows_live = _absence_of(
    "dead-row",
    "logic-rows-live",
    "warning",
    "Every row of a table decides some input.",
    "Remove the row, move it up, or correct its tests.",
)
outcomes_reachable = _absence_of(
    "unreachable-outcome",
    "logic-outcomes-reachable",
    "warning",
    "Some input leads to each outcome of a rule.",
    "Add the row that leads to it, or take it out of `outcomes`.",
)


@invariant("logic-provable", "warning", "Logic can be run, and proved within the work budget.")
def provable(scope: Scope) -> Iterator[Violation]:
    hint = "Rewrite it with simple tests, or split it. `decisis prove --budget` searches longer."
    for node, proof in _proofs(scope).items():
        if "reason" in proof:
            yield Violation(node, proof["reason"], hint, "logic")


dmn_type_fits = noted_by_reader(
    "dmn-type-fits", "warning", "A DMN column that is declared a string holds strings."
)
