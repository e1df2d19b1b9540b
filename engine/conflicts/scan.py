"""`conflicts scan`: lists or saves the conflicts among the decisions that a graph has."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...ontology.documents import Document
from ...ontology.errors import InputError, quote
from ...queries.graph import Graph, of_type
from ...queries.names import resolve
from ..core.context import Context
from ..core.paging import Window
from ..writes.draft import Draft
from ..writes.transaction import Write, write
from . import detection, lookup, reports, state
from .detection import Rescore, StoredConflicts
from .lookup import content

if TYPE_CHECKING:
    from .results import Scanned


def scan(
    context: Context,
    decision: str | None,
    similar: int,
    save: bool,
    rescore: Rescore | None,
    window: Window,
) -> Scanned:
    if similar < 0:
        message = f"The number of similar pairs, {similar}, is negative."
        raise InputError("bad-value", message, "Give 0 or more.")
    if save:
        context.writable_store()
    context.progress("Scanning", 0, None)
    with context.reading() as graph:
        only = None if decision is None else _decision(context, graph, decision)
        found = detection.scan(graph, context.project.settings, similar, rescore, only)
        known = StoredConflicts(graph, of_type(graph, "conflict"))
        shown = [_current(known, conflict) for conflict in found]
        page = window.page(
            reports.ranked(shown),
            partial(reports.describe, graph),
            notes=lookup.notes_on_unknown(graph),
        )
    if not save:
        return {**page}
    # The search ran outside the writer's lock, so each pair is looked at again under it.
    saved = write(context, Write("scan", lambda draft: _save(draft, reports.ranked(found))))
    return {**page, "saved": len(saved["ids"]), "tx": saved["tx"]}


def _decision(context: Context, graph: Graph, name: str) -> int:
    node = resolve(graph, name, context.locate)
    if node not in of_type(graph, "decision"):
        raise InputError("wrong-type", f"{quote(name)} is no decision.", "Name a decision.")
    return node


def _current(known: StoredConflicts, found: Document) -> Document:
    """The stored conflict if it tells all that was found; else the found one, under its id."""
    stored = known.of_pair(*lookup.sides(found.fields))
    if stored is None:
        return found
    return stored if _covers(stored, found) else found._replace(id=stored.id)


def _covers(stored: Document, found: Document) -> bool:
    ours, theirs = (reports.contradiction_kinds(each.fields) for each in (found, stored))
    is_known = ours <= theirs
    return stored.fields["status"] == "open" and (is_known or stored.fields.get("blocking", False))


def _save(draft: Draft, found: list[Document]) -> None:
    graph = draft.graph
    ids = {id for conflict in found for id in lookup.sides(conflict.fields)}
    draft.fetch([*ids, *(conflict.id for conflict in found)])
    known = StoredConflicts.among(graph, ids)
    living, numbers = lookup.live(graph, of_type(graph, "decision")), graph.numbers(ids)
    for conflict in found:
        pair = lookup.sides(conflict.fields)
        a, b = map(draft.get, pair)
        if not (a and b and all(numbers[id] in living for id in pair)):
            continue
        stored = known.of_pair(*pair)
        is_settled = known.is_settled(content(a), content(b), conflict.fields["evidence"])
        if not (is_settled or (stored and _covers(stored, conflict))):
            state.store(draft, conflict, stored)
