"""Working off the semantic checks that conflicts are waiting for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ...formats.plain import one_line
from ...ontology.documents import Document, Fields
from ...ontology.errors import ServiceError
from ...queries.graph import document_of, documents_by_id, union, with_status
from ..core.caller import Caller
from ..core.context import Context
from ..core.paging import Window
from ..writes.draft import Draft
from ..writes.transaction import Write, write
from . import lookup, reports, transitions
from .identity import content
from .judges import Judge
from .proofs import Evidence
from .scoring import CLOSE, shifted

if TYPE_CHECKING:
    from .results import Judged

UNDONE = ("pending", "failed")


def judge_all(context: Context, judge: Judge, limit: int | None) -> Judged:
    context.writable_store()
    ids = Window(limit).page_of(waiting(context, UNDONE))["items"]
    for done, id in enumerate(ids):
        context.progress("Judging", done, len(ids))
        judge_one(context, judge, id)
    with context.reading() as graph:
        conflicts = list(lookup.documents(graph, BitMap(graph.numbers(ids).values())))
        failed = sum(conflict.fields.get("judgement") == "failed" for conflict in conflicts)
        page = Window(None).page_of(reports.describe(graph, reports.ranked(conflicts)))
        return {**page, "failed": failed}


def waiting(context: Context, states: Sequence[str]) -> list[str]:
    """The open conflicts whose check is in one of these states: by state, then oldest first."""
    with context.reading() as graph:
        unsettled = with_status(graph, "conflict", "open")
        groups = [graph.postings("judgement", state) & unsettled for state in states]
        ids = graph.ids(union(groups))
        return [ids[node] for group in groups for node in group]


def judge_one(context: Context, judge: Judge, id: str) -> str | None:
    """Asks outside the writer's lock, then stores the verdict. Gives the failure, if any."""
    with context.reading() as graph:
        conflict = document_of(graph, id)
        if conflict is None or not _is_due(conflict):
            return None
        decisions = documents_by_id(graph, lookup.sides(conflict.fields))
    said = [content(decisions[side]) for side in lookup.sides(conflict.fields) if side in decisions]
    try:
        changes = _outcome(conflict.fields, said, judge)
    except ServiceError as error:
        changes = {"judgement": "failed", "judgement_error": one_line(error.message)}

    def store(draft: Draft) -> None:
        # Another worker may have been quicker, and a shift must apply only once.
        if draft.get(id) == conflict:
            transitions.amend(draft, conflict, changes)

    # One request makes many of these writes, so its key and its etag are not for any one of them.
    write(replace(context, caller=Caller(context.caller.role)), Write("judge", store))
    return changes.get("judgement_error")


def _is_due(conflict: Document) -> bool:
    return conflict.fields["status"] == "open" and conflict.fields.get("judgement") in UNDONE


def _outcome(conflict: Fields, sides: list[Fields], judge: Judge) -> Fields:
    confidence, severity = conflict.get("confidence", 0), conflict.get("severity", "LOW")
    # Only a conflict that was written by hand can ask for a check that the rules forbid.
    if confidence < CLOSE or len(sides) < 2:
        return {"judgement": None, "judgement_error": None}
    found = judge.weigh(sides[0], sides[1], severity)
    if not reports.proof_kinds(conflict):
        severity = shifted(severity, confidence, found[0]["severity_shift"])
    evidence = sorted(_joined(reports.evidence_of(conflict), found), key=reports.strength)
    done = {"judgement": "done", "judgement_error": None}
    return done | {"severity": severity, "evidence": evidence}


def _joined(old: list[Evidence], new: list[Evidence]) -> Iterator[Evidence]:
    replaced = {item["kind"] for item in new}
    yield from (item for item in old if item["kind"] not in replaced)
    yield from new
