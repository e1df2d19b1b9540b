"""Holds: a decision with a blocking conflict stays proposed until a write releases it."""

from collections.abc import Iterator
from typing import Any

from pyroaring import BitMap

from ...formats.display import counted, one_line
from ...ontology.documents import Document
from ...ontology.errors import RefusedError
from ...ontology.facts import ASPECT
from ...ontology.findings import Finding
from ...ontology.keywords import as_name
from ...queries.graph import Graph, edges, of_type, targets, union, with_status
from ...queries.memory import Overlay
from ..writes.draft import Draft, WriteHook
from ..writes.lifecycle import TOOK_EFFECT, take_effect
from ..writes.validate import validate
from . import lookup, reports, state
from .detection import StoredConflicts
from .lookup import content, fingerprint
from .messages import short_id
from .weighing import Weighing


def admit(draft: Draft, decision: Document, day: str | None = None) -> None:
    """Stores the decision's conflicts, and makes it active unless one of them blocks it."""
    view = draft.view()
    weighing = Weighing(view, decision, draft.context.project.settings)
    found = weighing.conflicts(weighing.opponents)
    known = StoredConflicts(view, lookup.involving(view, [decision.id]))
    waiting = lookup.held(view, [conflict.fields["b"] for conflict in found])
    draft.fetch(conflict.id for conflict in found)
    for conflict in found:
        stored = known.of_pair(*lookup.sides(conflict.fields))
        if not (stored and _is_covered(stored, conflict, stored.fields.get("a") in waiting)):
            state.store(draft, conflict, stored)
    view = draft.view()
    holding = lookup.blockers(view, lookup.with_side(view, "a", [decision.id]))
    if not holding:
        take_effect(draft, decision, day)
    elif decision.fields["status"] != "proposed":
        draft.update(decision, status="proposed")
        view = draft.view()
    if found or holding:
        report_hold(draft, view, decision.id)


def report_hold(draft: Draft, graph: Graph, id: str) -> None:
    result = hold_report(graph, id, draft.dry_run)
    for note in result.pop("notes"):
        draft.note(note)
    draft.report |= result


def hold_report(graph: Graph, id: str, dry_run: bool = False) -> dict[str, Any]:
    """The conflicts that a decision met at the gate, and whether they hold it."""
    conflicts = reports.ranked(lookup.documents(graph, lookup.with_side(graph, "a", [id])))
    notes = reports.policy_notes(sum(reports.is_scope_only(c.fields) for c in conflicts))
    holding = lookup.held(graph, [id]).get(id, ())
    blocking = set() if dry_run else set(graph.ids(BitMap(holding)).values())
    blockers = counted(len(holding), "blocking conflict")
    if holding and dry_run:
        notes.append(f"{id} would be held by {blockers}.")
    elif holding:
        notes.append(
            f"{id} is held by {blockers}. Settle each with "
            '`decisis conflicts reply "proceed ID [note]"` or "dismiss ID", or reject it.'
        )
    unexplained = [c for c in conflicts if c.id in blocking and reports.is_scope_only(c.fields)]
    if len(unexplained) > 1:
        notes.append(
            f"{len(unexplained):,} of them rest on shared scope alone. To answer those at once: "
            f"`decisis conflicts reply dismiss --all-of {id}`."
        )
    return {"conflicts": reports.describe(graph, conflicts), "held": bool(holding), "notes": notes}


def _is_covered(stored: Document, found: Document, holds_someone: bool) -> bool:
    """Whether the stored conflict already does what the found one would."""
    if stored.fields["status"] != "open":
        return False
    if stored.fields.get("blocking"):
        return holds_someone or stored.fields["a"] == found.fields["a"]
    return not found.fields["blocking"]


def _finish(draft: Draft) -> Draft:
    """Keeps a change from going round a hold, and releases what it no longer holds."""
    written = (new.type for new in draft.change.values() if new)
    if not (of_type(draft.graph, "conflict") or "conflict" in written):
        return draft
    guard(draft)
    draft = release(draft)
    if not draft.dry_run and (what := needs_reviewer(draft)):
        draft.context.caller.require("reviewer", what)
    return draft


def guard(draft: Draft) -> None:
    for id, new in draft.change.items():
        if id not in draft.written_by_hook:
            _validate_change(draft, _as("conflict", draft.before(id)), _as("conflict", new))
    _follow_renames(draft)
    follow_decisions(draft)
    _refuse_copies(draft)


def needs_reviewer(draft: Draft) -> str | None:
    """What in the change only a reviewer may do, if anything."""
    for id, new in draft.change.items():
        old, new = _as("conflict", draft.before(id)), _as("conflict", new)
        if _blocks(old) and not _blocks(new):
            return "A write that closes a blocking conflict"
        if id not in draft.written_by_hook and _is_answered(old) != _is_answered(new):
            return "A write that adds or removes an answered conflict"
    return None


def follow_decisions(draft: Draft) -> None:
    """Brings conflicts into line with the decisions that the change writes or supersedes."""
    view = draft.view()
    successions = (edges(graph, "supersedes", view.changed) for graph in (view, view.before))
    touched = view.changed - of_type(view, "conflict") | union(map(targets, successions))
    nodes = lookup.involving(view, list(view.ids(touched).values()))
    conflicts = [c for c in lookup.documents(view, nodes) if _was_there(draft, c)]
    endings = _endings(draft, view, {id for c in conflicts for id in lookup.sides(c.fields)})
    for conflict in conflicts:
        ending = next(filter(None, map(endings.get, lookup.sides(conflict.fields))), None)
        if conflict.fields.get("lapsed") and not ending:
            conflict = state.reopen(draft, conflict)
        if conflict.fields["status"] != "open":
            _keep_rejection(draft, conflict, endings)
            continue
        if conflict.fields.get("blocking"):
            _protect(draft, conflict)
        if ending:
            actor = draft.context.actor
            state.close(draft, conflict, "resolved", actor, resolution_note=ending, lapsed=True)


def _was_there(draft: Draft, conflict: Document) -> bool:
    """Whether a conflict predates the change. One restored from an export stays as it is."""
    return _as("conflict", draft.before(conflict.id)) is not None


def _validate_change(draft: Draft, old: Document | None, new: Document | None) -> None:
    """Validates a change to a conflict that did not come from the gate."""
    if new and not old:
        _validate_arrival(draft, new)
    elif old and not new:
        _validate_removal(draft, old)
    elif old and new and state.state_of(old) != state.state_of(new):
        if new.origin is None:
            raise _refusal(old, f"The state of {old.id} changes only through the gate.")
        free = {name: value for name, value in new.fields.items() if name not in state.STATE}
        draft.put(new._replace(fields=state.state_of(old) | free))
        draft.note(f"The store owns the state of {old.id}; {new.origin.describe()} differs.")


def _validate_arrival(draft: Draft, conflict: Document) -> None:
    fields = conflict.fields
    is_suggestion = fields["status"] == "open" and not fields.get("blocking")
    if (is_suggestion and not fields.get("lapsed")) or not of_type(draft.graph, "decision"):
        return
    arrive = all(draft.get(id) and not draft.before(id) for id in lookup.sides(fields))
    # A dismissal's fingerprint would reach beyond the two decisions that it came with.
    if not arrive or (fields["status"] == "dismissed" and "fingerprint" in fields):
        message = f"{conflict.id} is blocking or closed, which only the gate can make it."
        hint = "State it as open and not blocking. To restore an export, import it to a new store."
        raise RefusedError("conflict-gate", message, hint, findings=[])


def _validate_removal(draft: Draft, conflict: Document) -> None:
    fields = conflict.fields
    remaining = [id for id in lookup.sides(fields) if _as("decision", draft.get(id))]
    if _is_answered(conflict) or not (remaining and fields.get("blocking")):
        return
    successor = draft.get(conflict.id)
    if conflict.origin is None or (successor and successor.type):
        raise _refusal(conflict, f"{conflict.id} is blocking, and nobody has replied to it.")
    draft.put(conflict._replace(origin=None, additions=successor.additions if successor else ()))
    draft.note(f"{conflict.id} is blocking, so the store keeps it though its file does not.")


def _follow_renames(draft: Draft) -> None:
    """Moves conflicts to a renamed file's id. Not for `add`, where a decoy could take them over."""
    new_ids = {
        former: id
        for id, new in draft.change.items()
        for former in (new.fields.get("former_ids", ()) if new and new.origin else ())
        if (was := _as("decision", draft.before(former))) and was.origin
        if not _as("decision", draft.get(former))
    } | draft.renamed
    for id in draft.graph.ids(lookup.involving(draft.graph, new_ids)).values():
        if conflict := _as("conflict", draft.get(id)):
            now = {side: new_ids.get(conflict.fields.get(side, "")) for side in "ab"}
            state.amend(draft, conflict, {side: new for side, new in now.items() if new})


def _endings(draft: Draft, view: Overlay, ids: set[str]) -> dict[str, str]:
    """How each of these decisions has ended, if it has."""
    draft.fetch(ids)
    numbers = view.numbers(ids)
    living = lookup.live(view, BitMap(numbers.values()))
    endings = {}
    for id in ids:
        decision = _as("decision", draft.get(id))
        if decision is None:
            endings[id] = f"{id} was removed."
        elif numbers[id] not in living and (status := decision.fields["status"]) != "unknown":
            reason = one_line(decision.fields.get("retirement_reason", ""), 500)
            said = f"{id} was {'superseded' if status == 'active' else status}"
            endings[id] = f"{said}: {reason}" if reason else f"{said}."
    return endings


def _protect(draft: Draft, conflict: Document) -> None:
    """Refuses what would get past an open blocking conflict."""
    held, other = lookup.sides(conflict.fields)
    for id in (held, other):
        if _as("decision", draft.before(id)) and not _as("decision", draft.get(id)):
            message = f"{id} is a side of the open blocking {conflict.id}, so it cannot be removed."
            raise _refusal(conflict, message)
    was, now = _as("decision", draft.before(held)), _as("decision", draft.get(held))
    if now is None or now == was or _took_effect(was):
        return
    if (status := now.fields["status"]) not in ("proposed", "rejected"):
        raise _refusal(conflict, f"{held} is held by {conflict.id}, so it cannot become {status}.")
    if was and status == "proposed" and not _says_the_same(was, now):
        message = f"{held} is held by {conflict.id}, so what it decides cannot change."
        raise _refusal(conflict, message)


def _refuse_copies(draft: Draft) -> None:
    """Refuses an active copy of a held decision, which `record` would then return."""
    written = (_as("decision", new) for new in draft.change.values())
    active = [new for new in written if new and new.fields["status"] == "active"]
    if not active:
        return
    view = draft.view()
    # A copy has the same domain, which keeps this from looking at every open conflict.
    domains = {content(new).get("domain") for new in active}
    near = with_status(view, "decision", "proposed")
    if None not in domains:
        near = near & union(view.postings(ASPECT, f"domain/{as_name(d)}") for d in domains if d)
    holding = lookup.held(view, list(view.ids(near).values()))
    draft.fetch(holding)
    waiting = {fingerprint(content(held)): id for id in holding if (held := draft.get(id))}
    for new in active if waiting else ():
        was = _as("decision", draft.before(new.id))
        held = waiting.get(said := fingerprint(content(new)))
        if held and not (was and _took_effect(was) and fingerprint(content(was)) == said):
            conflict, *_ = lookup.documents(view, holding[held])
            message = f"{new.id} says the same as {held}, which is held by {conflict.id}."
            raise _refusal(conflict, message)


def _keep_rejection(draft: Draft, conflict: Document, endings: dict[str, str]) -> None:
    """Refuses to bring back a decision that was rejected at the gate as one that passed it."""
    held, other = lookup.sides(conflict.fields)
    if conflict.fields.get("lapsed") and conflict.fields.get("blocking") and other not in endings:
        was, now = _as("decision", draft.before(held)), _as("decision", draft.get(held))
        if _took_effect(now) and not _took_effect(was):
            message = f"{held} never got past {conflict.id}, so it cannot have taken effect."
            raise RefusedError("conflict-gate", message, "Record it again.", findings=[])


def _blocks(conflict: Document | None) -> bool:
    return bool(
        conflict and conflict.fields.get("blocking") and conflict.fields["status"] == "open"
    )


def _is_answered(conflict: Document | None) -> bool:
    """Whether a person closed it. One that lapsed when a side ended settles nothing."""
    fields = conflict.fields if conflict else {"status": "open"}
    return fields["status"] == "dismissed" or not (
        fields["status"] == "open" or fields.get("lapsed")
    )


def _took_effect(decision: Document | None) -> bool:
    return decision is not None and decision.fields["status"] in TOOK_EFFECT


def _says_the_same(was: Document, now: Document) -> bool:
    """Whether a decision is unchanged, also in what it supersedes, which the gate passed over."""
    before, after = content(was), content(now)
    spared = set(before.get("supersedes", ())) - set(after.get("supersedes", ()))
    return not spared and fingerprint(before) == fingerprint(after)


def _as(type_name: str, document: Document | None) -> Document | None:
    return document if document and document.type == type_name else None


def _refusal(conflict: Document, message: str) -> RefusedError:
    hint = (
        f'Settle it with `decisis conflicts reply "proceed {short_id(conflict.id)}"` or '
        '"dismiss ...". To change a held decision, reject it and record it again.'
    )
    return RefusedError("conflict-gate", message, hint, findings=[])


def release(draft: Draft) -> Draft:
    """The draft with those decisions active. One that would break an invariant stays proposed."""
    tried: set[str] = set()
    # A released decision may supersede another, and so free what that one held.
    while freed := [id for id in _freed(draft) if id not in tried]:
        tried.update(freed)
        known = {finding.identity for finding in validate(draft.view(), draft.context).refusals}
        for id in freed:
            decision = draft.get(id)
            assert decision
            if decision.origin:
                place = decision.origin.describe("status")
                draft.note(
                    f"{id} is no longer held. {place} owns its status: activate it with --edit."
                )
                continue
            trial = draft.fork()
            take_effect(trial, decision)
            follow_decisions(trial)
            broken = [
                f for f in validate(trial.view(), draft.context).refusals if f.identity not in known
            ]
            if broken:
                draft.note(_why_not(id, broken[0]))
            else:
                draft = trial
                draft.report.setdefault("released", []).append(id)
                said = "would be released" if draft.dry_run else "is released, and now active"
                draft.note(f"{id} {said}.")
    return draft


def _freed(draft: Draft) -> list[str]:
    waiting = list(dict.fromkeys(_unblocked(draft)))
    still_held = lookup.held(draft.view(), waiting) if waiting else {}
    return [id for id in waiting if id not in still_held]


def _unblocked(draft: Draft) -> Iterator[str]:
    for id in draft.written_by_hook:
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


HOOK = WriteHook(finish=_finish, activate=admit)
