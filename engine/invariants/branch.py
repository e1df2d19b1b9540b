"""Invariants on what a branch does to decisions.

One graph cannot break them. `check --since` compares two, and reports under these names.
"""

from .invariant import Invariant

DECISION_KEPT = Invariant(
    "decision-in-force-kept",
    "warning",
    "With --since: no decision that was in force is removed.",
    lambda scope: (),
)
DECISION_UNEDITED = Invariant(
    "decision-in-force-unedited",
    "warning",
    "With --since: a decision that was in force still decides the same.",
    lambda scope: (),
)
NAMES = (DECISION_KEPT.name, DECISION_UNEDITED.name)
