"""Invariants on conflicts. None refuses a write: conflicts have their own gate."""

from collections.abc import Iterator

from pyroaring import BitMap

from ...queries.graph import in_order
from ...queries.in_force import in_force
from ..invariants.invariant import Scope, Violation, invariant
from . import lookup
from .contradictions import Evidence, find_contradictions
from .detection import StoredConflicts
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
    proved = find_contradictions(scope.graph, scope.in_force, in_force)
    if not proved:
        return
    said = lookup.contents(scope.graph, BitMap(node for pair in proved for node in pair))
    known = StoredConflicts.among(scope.graph, [fields["id"] for fields in said.values()])
    hint = (
        "Supersede or correct one. To keep both, run `decisis conflicts scan --save` and reply "
        "to the conflict; with files alone, waive it in decisis.toml."
    )
    for (a, b), evidence in proved.items():
        if known.is_settled(said[a], said[b], evidence):
            continue
        first = evidence[0]
        # By id, so that it is the same finding whichever side was written or read first.
        if said[a]["id"] < said[b]["id"]:
            a, b, first = b, a, _mirrored(first)
        message = f"It contradicts {said[b]['id']}: {explain(first)}."
        field = _FIELDS.get(first["kind"], first["kind"])
        yield Violation(a, message, hint, field, involves=(said[b]["id"],))


def _mirrored(evidence: Evidence) -> Evidence:
    return {{"a": "b", "b": "a"}.get(key, key): value for key, value in evidence.items()}
