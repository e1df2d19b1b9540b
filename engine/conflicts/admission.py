"""The gate: a proposed decision takes effect, or is held by its blocking conflicts."""

from typing import Any

from ...formats.plain import counted
from ...ontology.documents import Document
from ...queries.graph import Graph
from ..writes.draft import Draft
from ..writes.lifecycle import take_effect
from . import lookup, reports, transitions
from .detection import Precedents, conflicts_of


def admit(draft: Draft, decision: Document, day: str | None = None) -> None:
    """Stores the decision's conflicts, and makes it active unless one of them blocks it."""
    view = draft.view()
    found = reports.ranked(
        conflicts_of(view, decision, draft.context.project.settings.conflicts.policy)
    )
    precedents = Precedents(view, lookup.involving(view, [decision.id]))
    waiting = lookup.held(view, [conflict.fields["b"] for conflict in found])
    draft.fetch(conflict.id for conflict in found)
    for conflict in found:
        stored = precedents.stored(*lookup.sides(conflict.fields))
        if not (stored and _stands(stored, conflict, stored.fields.get("a") in waiting)):
            transitions.store(draft, conflict, stored)
    view = draft.view()
    holding = lookup.blockers(view, lookup.with_side(view, "a", [decision.id]))
    if not holding:
        take_effect(draft, decision, day)
    elif decision.fields["status"] != "proposed":
        draft.update(decision, status="proposed")
        view = draft.view()
    if found or holding:
        tell_standing(draft, view, decision.id)


def tell_standing(draft: Draft, graph: Graph, id: str) -> None:
    result = standing(graph, id, draft.dry_run)
    for note in result.pop("notes"):
        draft.note(note)
    draft.report |= result


def standing(graph: Graph, id: str, dry_run: bool = False) -> dict[str, Any]:
    """The conflicts that a decision met at the gate, and whether they hold it."""
    conflicts = reports.ranked(lookup.documents(graph, lookup.with_side(graph, "a", [id])))
    notes = reports.policy_notes(conflict.fields for conflict in conflicts)
    holding = lookup.held(graph, [id]).get(id, ())
    blockers = counted(len(holding), "blocking conflict")
    if holding and dry_run:
        notes.append(f"{id} would be held by {blockers}.")
    elif holding:
        notes.append(
            f"{id} is held by {blockers}. Settle each with "
            '`decisis conflicts reply "proceed ID [note]"` or "dismiss ID", or reject it.'
        )
    return {"conflicts": reports.describe(graph, conflicts), "held": bool(holding), "notes": notes}


def _stands(stored: Document, found: Document, holds_someone: bool) -> bool:
    """Whether the stored conflict already does what the found one would."""
    if stored.fields["status"] != "open":
        return False
    if stored.fields.get("blocking"):
        return holds_someone or stored.fields["a"] == found.fields["a"]
    return not found.fields["blocking"]
