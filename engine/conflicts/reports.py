"""A conflict as callers see it, and the order in which conflicts deserve attention."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from ...ontology.documents import Document, Fields, headline
from ...ontology.keywords import name_of
from ...queries.graph import Graph, documents_by_id
from . import contradictions
from .contradictions import Evidence
from .lookup import sides
from .scoring import SEVERITIES

if TYPE_CHECKING:
    from . import results

RIVALRY = ("reverses", "rival")
_SCOPE_ONLY_WORTH_A_NOTE = 6


def evidence_of(conflict: Fields) -> list[Evidence]:
    """The well-formed items of a conflict's evidence. A file may hold anything there."""
    given = conflict.get("evidence", ())
    return [item for item in given if isinstance(item, dict) and isinstance(item.get("kind"), str)]


def contradiction_kinds(conflict: Fields) -> set[str]:
    return {item["kind"] for item in evidence_of(conflict)}.intersection(contradictions.kinds())


def strength(evidence: Evidence) -> int:
    """0 is the strongest. A model that saw no conflict ranks last."""
    order = [*contradictions.kinds(), *RIVALRY, "semantic", "similar", "scope"]
    speaks_for = evidence["kind"] in order and evidence.get("conflicts", True)
    return order.index(evidence["kind"]) if speaks_for else len(order)


def is_scope_only(conflict: Fields) -> bool:
    return all(item["kind"] == "scope" for item in evidence_of(conflict))


def is_related(conflict: Fields) -> bool:
    """Whether nothing but their wording speaks for a conflict, and it holds nothing back."""
    kinds = {item["kind"] for item in evidence_of(conflict) if item.get("conflicts", True)}
    return kinds - {"scope"} == {"similar"} and not conflict.get("blocking")


def ranked(conflicts: Iterable[Document]) -> list[Document]:
    """Open ones first, then by the strongest evidence, severity and scores."""

    def rank(conflict: Document) -> tuple[Any, ...]:
        fields, evidence = conflict.fields, evidence_of(conflict.fields)
        scores = (item.get("score") for item in evidence if item["kind"] == "similar")
        urgency = order_key(
            min(map(strength, evidence or [{"kind": ""}])),
            fields.get("severity", "LOW"),
            max((score for score in scores if isinstance(score, float)), default=0),
            fields.get("confidence", 0),
        )
        return fields["status"] != "open", urgency, sides(fields)

    return sorted(conflicts, key=rank)


def order_key(strongest: int, severity: str, score: float, confidence: float) -> tuple[float, ...]:
    """Sorts the open conflict that deserves the most attention first."""
    return strongest, -SEVERITIES.index(severity), -score, -confidence


def describe(graph: Graph, conflicts: list[Document]) -> list[results.Conflict]:
    decisions = documents_by_id(graph, {id for c in conflicts for id in sides(c.fields)})
    titles = {id: headline(decision.fields) for id, decision in decisions.items()}
    return [_report(conflict, titles) for conflict in conflicts]


def policy_notes(count: int) -> list[str]:
    """The notes for so many conflicts that have no evidence but their scope."""
    if count < _SCOPE_ONLY_WORTH_A_NOTE:
        return []
    return [
        f"{count:,} conflicts rest on shared scope alone. To leave such pairs out, "
        'set policy = "evidence" under [conflicts] in decisis.toml.'
    ]


def _report(conflict: Document, titles: dict[str, str | None]) -> results.Conflict:
    fields = conflict.fields
    a, b = sides(fields)
    report: results.Conflict = {
        "id": conflict.id,
        "conflict_id": name_of(conflict.id),
        "a": fields.get("a"),
        "b": fields.get("b"),
        "confidence": fields.get("confidence"),
        "severity": fields.get("severity"),
        "status": fields["status"].upper(),
        "blocking": fields.get("blocking", False),
        "related": is_related(fields),
        "evidence": cast("list[results.Evidence]", copy.deepcopy(evidence_of(fields))),
        "resolved_by": fields.get("resolved_by"),
        "resolved_at": fields.get("resolved_at"),
        "resolution_note": fields.get("resolution_note"),
        "titles": {"a": titles.get(a), "b": titles.get(b)},
    }
    for name in ("judgement", "judgement_error"):
        if name in fields:
            report[name] = fields[name]
    return report
