"""The replies that settle a conflict: proceed, hold and dismiss."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, cast

from pyroaring import BitMap

from ...formats.display import counted
from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.errors import InputError, NotFoundError, RefusedError, quote
from ...queries.graph import Graph, Nodes, of_type, union, with_status
from ..core import arguments
from ..core.context import Context
from ..writes import lifecycle
from ..writes.draft import Draft
from ..writes.transaction import Write, write
from . import lookup, reports, state
from .lookup import content, pair_fingerprint
from .messages import USAGE

if TYPE_CHECKING:
    from .results import Action, Answered, AnsweredAll

ACTIONS: tuple[Action, ...] = ("proceed", "hold", "dismiss")
NO_NOTE = "proceed (no note provided)"
_MOST_CANDIDATES = 5


class ParsedReply(NamedTuple):
    action: Action
    id: str
    note: str


def parse(text: str) -> ParsedReply:
    action, id, note, *_ = [*arguments.text(text, "The reply").split(maxsplit=2), "", "", ""]
    return checked(action, id, note, USAGE)


def checked(action: str, id: str, note: str, hint: str) -> ParsedReply:
    """Makes a reply from its parts. `hint` tells the caller how to give them."""
    action = arguments.text(action, "The action")
    known: Action | None = next((each for each in ACTIONS if each == action.lower()), None)
    if known is None:
        raise InputError("bad-reply", f"{quote(action)} is no action.", hint)
    if not id:
        raise InputError("bad-reply", f"{known} needs the id of a conflict.", hint)
    return ParsedReply(known, id, arguments.text(note, "The note").strip())


def find(graph: Graph, name: str, among: Nodes | None = None) -> Document:
    """The conflict with this id or UUID, or the only one whose UUID starts so."""
    typed = arguments.text(name, "The id").strip().strip("`").lower()
    among = of_type(graph, "conflict") if among is None else among
    prefix = typed.removeprefix("conflict/")
    nodes = BitMap(graph.numbers([typed, f"conflict/{prefix}"]).values()) & among
    if prefix and not nodes:
        named = lookup.holders(graph, facts.NAME, graph.counts(facts.NAME, prefix))
        ids = graph.ids(union(named.values()) & among)
        nodes = BitMap(n for n, id in ids.items() if id.partition("/")[2].startswith(prefix))
    if not nodes:
        hint = "`decisis conflicts list` shows their ids."
        raise NotFoundError("unknown-conflict", f"There is no conflict {quote(name)}.", hint)
    if len(nodes) > 1:
        some = ", ".join(sorted(graph.ids(nodes[:_MOST_CANDIDATES]).values()))
        message = f"{quote(name)} fits {len(nodes)} conflicts, such as {some}."
        raise InputError("ambiguous-id", message, "Give more of the id.")
    return graph.documents(nodes)[nodes[0]]


def reply(
    context: Context,
    text: str,
    by: str,
    message: str | None = None,
    dry_run: bool = False,
    about: str | None = None,
) -> Answered:
    """Applies a reply that was written as a chat message."""
    return settle(context, parse(text), by, message, dry_run, about)


def settle(
    context: Context,
    parsed: ParsedReply,
    by: str,
    message: str | None = None,
    dry_run: bool = False,
    about: str | None = None,
) -> Answered:
    """Applies a reply. `about` admits only the conflicts that one decision met at the gate."""
    by = arguments.required(by, "The name of who replies")
    request = Write(parsed.action, lambda draft: _apply(draft, parsed, by, about), message)
    result: dict[str, Any] = dict(write(context, request, dry_run))
    del result["ids"]
    return result.pop("conflict") | {"action": parsed.action, "released": []} | result


def reject_held(context: Context, name: str, reason: str) -> None:
    """Rejects a conflict's new decision, as a reply: only while that conflict is still open."""
    reason = arguments.text(reason, "The reason")

    def operation(draft: Draft) -> None:
        conflict = find(draft.graph, name)
        if conflict.fields["status"] != "open":
            raise _closed_already(conflict)
        lifecycle.reject(draft, conflict.fields.get("a", ""), reason)

    write(context, Write("reject", operation))


def _apply(draft: Draft, reply: ParsedReply, by: str, about: str | None) -> None:
    graph = draft.graph
    conflict = find(graph, reply.id, lookup.with_side(graph, "a", [about]) if about else None)
    draft.named[conflict.id] = None
    if conflict.fields["status"] != "open":
        raise _closed_already(conflict)
    conflict = _answer(draft, conflict, reply, by)
    _note_unkept(draft, reply)
    view = _report_hold(draft, conflict.fields.get("a", ""))
    draft.report["conflict"] = reports.describe(view, [conflict])[0]


def reply_to_all(
    context: Context, text: str, decision: str, by: str, message: str | None, dry_run: bool
) -> AnsweredAll:
    """Applies `proceed [note]` or `dismiss` to a decision's conflicts of scope alone."""
    action, note, *_ = [*arguments.text(text, "The reply").split(maxsplit=1), "", ""]
    hint = 'With --all-of, reply "proceed [note]" or "dismiss".'
    given = checked(action, arguments.required(decision, "The decision"), note, hint)
    if given.action == "hold":
        raise InputError("bad-reply", "hold would change none of them.", hint)
    by = arguments.required(by, "The name of who replies")
    request = Write(given.action, lambda draft: _apply_to_all(draft, given, by), message)
    result: dict[str, Any] = dict(write(context, request, dry_run))
    del result["ids"]
    return cast("AnsweredAll", {"released": [], **result})


def _apply_to_all(draft: Draft, reply: ParsedReply, by: str) -> None:
    graph, id = draft.graph, draft.find(reply.id, "decision").id
    unsettled = lookup.with_side(graph, "a", [id]) & with_status(graph, "conflict", "open")
    conflicts = reports.ranked(lookup.documents(graph, unsettled))
    draft.fetch(side for conflict in conflicts for side in lookup.sides(conflict.fields))
    closed = [_answer(draft, c, reply, by) for c in conflicts if reports.is_scope_only(c.fields)]
    _note_unkept(draft, reply)
    if left := len(conflicts) - len(closed):
        draft.note(f"Left open, with evidence besides scope: {counted(left, 'conflict')}.")
    elif not closed:
        draft.note(f"{id} met no conflict at the gate that is still open.")
    items = reports.describe(_report_hold(draft, id), closed)
    draft.report |= {"id": id, "items": items, "total": len(items), "next_cursor": None}


def _answer(draft: Draft, conflict: Document, reply: ParsedReply, by: str) -> Document:
    if reply.action == "hold":
        return conflict
    a, b = map(draft.get, lookup.sides(conflict.fields))
    said = pair_fingerprint(content(a), content(b)) if a and b else None
    status, note = ("resolved", reply.note or NO_NOTE)
    if reply.action == "dismiss":
        status, note = "dismissed", None
    return state.close(draft, conflict, status, by, resolution_note=note, fingerprint=said)


def _note_unkept(draft: Draft, reply: ParsedReply) -> None:
    if reply.note and reply.action != "proceed":
        draft.note(f"Only proceed keeps a note; {reply.action} does not.")


def _report_hold(draft: Draft, id: str) -> Graph:
    """Tells whether the decision is still held. Returns the graph as the draft leaves it."""
    view = draft.view()
    holding = lookup.held(view, [id]).get(id, ())
    if holding:
        draft.note(f"{id} is still held. Blocking conflicts left: {len(holding)}.")
    draft.report["held"] = bool(holding)
    return view


def _closed_already(conflict: Document) -> RefusedError:
    fields = conflict.fields
    by = f" by {fields['resolved_by']}" if "resolved_by" in fields else ""
    message = f"{conflict.id} was already {fields['status']}{by}, so nothing changed."
    hint = "`decisis conflicts list --status open` shows what is left."
    return RefusedError("conflict-closed", message, hint, findings=[])
