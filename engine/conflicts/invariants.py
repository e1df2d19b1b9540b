"""Invariants on conflicts. None refuses a write: conflicts have their own gate."""

from collections.abc import Iterator

from ...queries.graph import in_order
from ..invariants.invariant import Scope, Violation, invariant
from . import lookup
from .clashes import find_clashes
from .messages import explain, short_id

_FIELDS = {"claim": "claims", "answer": "chosen", "declared": "conflicts_with"}


@invariant("conflict-open", "error", "No blocking conflict is open.", refuses_writes=False)
def conflict_open(scope: Scope) -> Iterator[Violation]:
    for node, conflict in in_order(scope.graph, lookup.blockers(scope.graph, scope.nodes)):
        a, b = lookup.sides(conflict.fields)
        reply = f"proceed {short_id(conflict.id)} [note]"
        hint = f'Settle it: `decisis conflicts reply "{reply}"`, or "dismiss ...".'
        message = f"The blocking conflict between {a} and {b} is open."
        yield Violation(node, message, hint, involves=(a, b))


@invariant(
    "decisions-agree",
    "error",
    "No two decisions in force provably contradict each other.",
    refuses_writes=False,
)
def decisions_agree(scope: Scope) -> Iterator[Violation]:
    hint = (
        "Supersede or correct one. To keep both, run `decisis conflicts scan --save` and reply "
        "to the conflict; with files alone, waive it in decisis.toml."
    )
    for node, rival, evidence, sides in find_clashes(scope.graph, scope.in_force):
        *others, _ = members = sorted(id for side in sides for id in side)
        message = f"It contradicts {rival}: {explain(evidence)}."
        if len(members) > 2:
            message += f" In all, {len(members):,} decisions disagree on this."
        field = _FIELDS.get(evidence["kind"], evidence["kind"])
        yield Violation(node, message, hint, field, involves=tuple(others), sides=sides)
