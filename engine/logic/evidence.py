"""Turns two rules' disagreement into evidence of a conflict. It is cheap to import."""

from collections.abc import Mapping
from typing import Any

_PROVABLE = ("predicate", "table")


def logic_evidence(a: Mapping[str, Any], b: Mapping[str, Any]) -> dict[str, Any] | None:
    """An input to which two decisions' merged fields give different outcomes.

    None if they agree, or if that cannot be shown. Whether they ask the same question is the
    caller's to know. `outcomes` and `rows` are pairs: those of `a`, then those of `b`.
    """
    if not all(f.get("outcomes") and f.get("logic", {}).get("style") in _PROVABLE for f in (a, b)):
        return None
    from ...ontology.rules.tables import table_of
    from .compare import Comparison
    from .space import BUDGET, OverBudgetError

    try:
        comparison = Comparison([table_of(a), table_of(b)], ("a", "b"), False, BUDGET)
        found = next(comparison.disagreements(), None)
    except (ValueError, OverBudgetError):
        return None
    return found and {
        "kind": "logic",
        "witness": found["witness"],
        "where": found.get("where"),
        "outcomes": [answer["outcomes"] for answer in found.get("answers", ())],
        "rows": [answer["rows"] for answer in found.get("answers", ())],
    }
