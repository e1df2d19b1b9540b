"""Turns two rules' disagreement into evidence of a conflict. It is cheap to import."""

from collections.abc import Mapping
from typing import Any

_PROVABLE = ("predicate", "table")
_MOST_CLASSES_TRIED = 8


def equivalent_rules(rules: Mapping[int, Mapping[str, Any]]) -> list[list[int]]:
    """Sorts rules into classes that answer every input alike, so that no two of one disagree."""
    from ...ontology.rules.tables import Table, table_of
    from .compare import Comparison
    from .space import BUDGET, OverBudgetError

    def is_equivalent(one: Table, other: Table) -> bool:
        if one.domains.keys() != other.domains.keys():
            return False
        try:
            # Between versions, an answer that only one of them gives is a difference too.
            return not any(Comparison([one, other], ("a", "b"), True, BUDGET).disagreements())
        except (ValueError, OverBudgetError):
            return False

    by_text: dict[str, list[int]] = {}
    for node, fields in rules.items():
        text = repr([fields.get(key) for key in ("logic", "inputs", "consumes", "outcomes")])
        by_text.setdefault(text, []).append(node)
    classes: list[tuple[Table, list[int]]] = []
    unprovable = []
    for nodes in by_text.values():
        try:
            table = table_of(rules[nodes[0]])
        except ValueError:
            unprovable += nodes
            continue
        for first, members in classes[:_MOST_CLASSES_TRIED]:
            if is_equivalent(first, table):
                members += nodes
                break
        else:
            classes.append((table, nodes))
    return [*(members for _, members in classes), unprovable]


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
