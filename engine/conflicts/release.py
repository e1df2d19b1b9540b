"""Activating the decisions whose last blocking conflict a write has closed."""

from collections.abc import Iterator

from ...ontology.findings import Finding
from ..core.context import Context
from ..writes.draft import Draft
from ..writes.lifecycle import take_effect
from ..writes.validate import judge
from . import lookup
from .guard import follow_decisions


def release(draft: Draft, context: Context) -> Draft:
    """The draft with those decisions active. One that would break an invariant stays proposed."""
    tried: set[str] = set()
    # A released decision may supersede another, and so free what that one held.
    while freed := [id for id in _freed(draft) if id not in tried]:
        tried.update(freed)
        known = {finding.identity for finding in judge(draft.view(), context).refusals}
        for id in freed:
            decision = draft.get(id)
            assert decision
            if decision.origin:
                place = decision.origin.describe("status")
                draft.note(f"{id} is no longer held. {place} owns its status: set it there.")
                continue
            trial = draft.fork()
            take_effect(trial, decision)
            follow_decisions(trial)
            broken = [f for f in judge(trial.view(), context).refusals if f.identity not in known]
            if broken:
                draft.note(_why_not(id, broken[0]))
            else:
                draft = trial
                draft.report.setdefault("released", []).append(id)
                said = "would be released" if draft.is_rehearsal else "is released, and now active"
                draft.note(f"{id} {said}.")
    return draft


def _freed(draft: Draft) -> list[str]:
    waiting = list(dict.fromkeys(_unblocked(draft)))
    still_held = lookup.held(draft.view(), waiting) if waiting else {}
    return [id for id in waiting if id not in still_held]


def _unblocked(draft: Draft) -> Iterator[str]:
    for id in draft.vouched:
        was, now = draft.before(id), draft.get(id)
        if not (was and now and was.fields.get("status") == "open" != now.fields["status"]):
            continue
        decision = draft.get(now.fields.get("a", "")) if now.fields.get("blocking") else None
        if decision and decision.type == "decision" and decision.fields["status"] == "proposed":
            yield decision.id


def _why_not(id: str, finding: Finding) -> str:
    return (
        f"{id} is no longer held, but stays proposed: it would break {finding.invariant}. "
        f"{finding.message} Mend that, then run `decisis activate {id}`."
    )
