"""Moves decisions and authorities through their lifecycles."""

from pyroaring import BitMap

from ...ontology.documents import Document
from ...ontology.errors import InputError, RefusedError
from ...ontology.vocabulary import IMPACT_LINKS
from ...queries.graph import targets
from ...queries.traversal import Walk, unguarded
from ..core import arguments
from ..core.extension import members
from .draft import Draft, WriteHook

TOOK_EFFECT = ("active", "superseded", "retired")
_NEXT_STEPS = {
    "proposed": "A proposed decision can be activated or rejected.",
    "active": "An active decision can be superseded or retired.",
}


def activate(draft: Draft, name: str, day: str | None) -> None:
    _refuse_future(draft, day)
    decision = _require_status(draft, name, "decision", "proposed", "activated")
    hooks: list[WriteHook] = members(draft.context.extensions, "write_hooks")
    next((hook.activate for hook in hooks if hook.activate), take_effect)(draft, decision, day)


def take_effect(draft: Draft, decision: Document, day: str | None = None) -> None:
    """Makes a decision active that has passed the conflict gate."""
    draft.update(decision, status="active", date=day or draft.today)
    _end_predecessors(draft, decision, day)


def reject(draft: Draft, name: str, reason: str) -> None:
    decision = _require_status(draft, name, "decision", "proposed", "rejected")
    draft.update(decision, status="rejected", retirement_reason=_required(reason))


def retire(draft: Draft, name: str, reason: str, day: str | None) -> None:
    _refuse_future(draft, day)
    decision = _require_status(draft, name, "decision", "active", "retired")
    _end(draft, decision, "retired", reason, day)


def supersede(draft: Draft, name: str, by: str, reason: str, day: str | None) -> None:
    _refuse_future(draft, day)
    old, new = draft.find(name, "decision"), draft.find(by, "decision")
    if new.fields["status"] == "rejected":
        raise _cannot(new, "a successor")
    only_link = not draft.may_change(old) or old.fields["status"] == "superseded"
    if not (only_link or _can_be_superseded(draft, old)):
        _require_status(draft, name, "decision", "active", "superseded")
    draft.named |= dict.fromkeys([old.id, new.id])
    if draft.edits_files or old.id not in new.merged().get("supersedes", ()):
        draft.extend(new, {"supersedes": [old.id]})
    old = draft.get(old.id) or old
    if old.origin and not draft.edits_files:
        place = old.origin.describe("status")
        draft.note(f"Only the link is written: {place} owns the status. --edit changes the files.")
    if new.fields["status"] not in TOOK_EFFECT:
        draft.note(f"{old.id} is not superseded until {new.id} is active.")
        if not only_link:
            draft.update(old, pending_reason=_required(reason))
    elif not only_link:
        _end(draft, old, "superseded", reason, day)
    elif draft.edits_files and old.is_record:
        draft.extend(old, {"superseded_by": [new.id]})


def default_reason(successor: str) -> str:
    return f"Superseded by {successor}."


def revoke(draft: Draft, name: str, reason: str) -> None:
    authority = _require_status(draft, name, "authority", "active", "revoked")
    draft.update(authority, status="revoked", revocation_reason=reason)
    walk = Walk(draft.graph, draft.graph.numbers([authority.id])[authority.id], IMPACT_LINKS)
    draft.report["impact"] = walk.describe(walk.reached)
    draft.report["unmitigated"] = unguarded(draft.graph, BitMap(walk.reached))


def end_superseded(draft: Draft) -> None:
    """Ends what a decision supersedes, at the moment that decision takes effect."""
    for id, successor in draft.change.items():
        was = draft.before(id)
        if not (was and successor and was.type == successor.type == "decision"):
            continue
        if was.fields["status"] in TOOK_EFFECT or successor.fields["status"] not in TOOK_EFFECT:
            continue
        _end_predecessors(draft, successor, successor.fields.get("date"))


def _end_predecessors(draft: Draft, successor: Document, day: str | None) -> None:
    for old in _predecessors(draft, successor):
        if old.type == "decision" and _can_be_superseded(draft, old):
            reason = old.fields.get("pending_reason") or default_reason(successor.id)
            # A successor may bear the date of its proposal, which says nothing of the old one.
            is_later = day and day >= old.fields.get("date", "")
            _end(draft, old, "superseded", reason, day if is_later else None)


def _can_be_superseded(draft: Draft, old: Document) -> bool:
    # Many teams never move a record on from "draft", or give it no status at all.
    is_edited_record = draft.edits_files and old.origin and old.is_record
    living = ("active", "proposed", "unknown") if is_edited_record else ("active",)
    return draft.may_change(old) and old.fields["status"] in living


def _predecessors(draft: Draft, successor: Document) -> list[Document]:
    graph = draft.graph
    stating = graph.inbound("superseded_by", BitMap(graph.numbers([successor.id]).values()))
    ids = [*successor.merged().get("supersedes", ()), *graph.ids(targets(stating)).values()]
    return [document for id in dict.fromkeys(ids) if (document := draft.get(id))]


def _require_status(draft: Draft, name: str, type_name: str, status: str, verb: str) -> Document:
    document = draft.find(name, type_name)
    wanted = "active" if verb == "activated" else verb
    edit = "Add --edit to change the file. Or change its status there"
    if wanted == "revoked":
        edit = "Set `status: revoked` there, and a `revocation_reason`"
    elif not document.is_record:
        edit = f"Add --edit to change the file. Or set `status: {wanted}` there"
        if wanted != "active":
            edit += ", and a `retirement_reason`"
    draft.require_ownership(document.id, document.origin, "status", edit)
    if document.fields["status"] not in (status, "unknown"):
        raise _cannot(document, verb)
    draft.named[document.id] = None
    return document


def _end(draft: Draft, decision: Document, status: str, reason: str, day: str | None) -> None:
    began = decision.fields.get("date", "")
    if day and day < began:
        message = f"{decision.id} took effect on {began}, so it cannot end on {day}."
        raise InputError("bad-value", message, "Give a later date.")
    ended = max(day or draft.today, began)
    draft.update(
        decision, status=status, retirement_reason=reason, ended=ended, pending_reason=None
    )


def _refuse_future(draft: Draft, day: str | None) -> None:
    """Refuses a date in the future.

    A status changes at once, so with a later date it would contradict its own dates.
    """
    if day and day > draft.today:
        message = f"{day} is in the future, but the decision's status would change now."
        hint = "Run this on that day. Until then, `review_by` can remind you."
        raise InputError("bad-value", message, hint)


def _required(reason: str) -> str:
    arguments.required(reason, "The reason", "Say why, for those who come later.")
    return reason


def _cannot(document: Document, what: str) -> RefusedError:
    status = document.fields["status"]
    message = f"{document.id} is {status}, so it cannot be {what}."
    hint = _NEXT_STEPS.get(status, "That is final. Add a new one to take its place.")
    return RefusedError("bad-transition", message, hint, findings=[])
