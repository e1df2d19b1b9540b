"""`record` and `check-conflicts`: make a decision from a summary, and find its conflicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count
from typing import TYPE_CHECKING, Any, cast

from ...ontology.documents import Document, Fields
from ...ontology.errors import InputError, RefusedError, quote
from ...ontology.keywords import as_name, slug
from ...ontology.normalise import normalise, without_empty
from ...ontology.values import LABELS, one_of, read_claims
from ...ontology.vocabulary import DECISION_KINDS, LAYERS
from ...queries.graph import Graph, document_of
from ...queries.memory import Overlay
from ...queries.names import resolve_id
from ..core import arguments
from ..core.context import Context
from ..core.paging import Window
from ..writes.draft import Draft
from ..writes.transaction import Write, write
from . import lookup, reports
from .detection import in_domain
from .holds import admit, report_hold
from .lookup import fingerprint
from .weighing import Opponent, Weighing

if TYPE_CHECKING:
    from .results import Forecast, Recorded


def decision_fields(
    kind: str | None,
    domain: str | None,
    layer: str | None,
    summary: str,
    services: str | Sequence[str],
    claims: Mapping[str, Any] | None,
) -> Fields:
    """The fields of a proposed choice. One string of services is split at its commas."""
    summary = " ".join(arguments.required(summary, "The summary").split())
    listed = services.split(",") if isinstance(services, str) else list(services)
    stated = arguments.read_as(read_claims, claims or {}, "The claims")
    for key, value in stated.items():
        if not (key and value):
            message = f"The claim {quote(f'{key}={value}')} lacks a key or a value."
            raise InputError("bad-value", message, "Write it as orders.datastore=postgresql.")
    fields = {
        "title": summary,
        "form": "choice",
        "statement": summary,
        "kind": _optional(one_of(*DECISION_KINDS).read, kind, "The type"),
        "domain": None if domain is None else arguments.required(domain, "The domain"),
        "layer": _optional(one_of(*LAYERS).read, layer, "The layer"),
        "services": arguments.read_as(LABELS.read, listed, "The services"),
        "claims": stated,
    }
    return normalise("decision", without_empty(fields))


def _optional(read: Callable[[Any], str], value: str | None, what: str) -> str | None:
    return None if value is None else arguments.read_as(read, value, what)


def record(
    context: Context, fields: Fields, supersedes: str | None, message: str | None, dry_run: bool
) -> Recorded:
    for key, what in (("kind", "The type"), ("domain", "The domain"), ("layer", "The layer")):
        arguments.required(fields.get(key), what)
    request = Write("record", lambda draft: _record(draft, fields, supersedes), message)
    result: dict[str, Any] = dict(write(context, request, dry_run))
    del result["ids"]
    # `conflicts` tells of these already.
    findings = [f for f in result.pop("findings") if f["invariant"] != "conflict-open"]
    head = {key: result.pop(key) for key in ("id", "status")}
    defaults = {"conflicts": [], "held": False}
    return cast("Recorded", head | defaults | result | {"findings": findings})


def check_conflicts(
    context: Context, fields: Fields, supersedes: str | None, window: Window
) -> Forecast:
    settings = context.project.settings
    with context.reading_with_files() as (graph, notes):
        if supersedes:
            fields = fields | {"supersedes": [resolve_id(graph, supersedes, context.locate)]}
        decision = _new_decision(graph, fields)
        view = Overlay(graph, {decision.id: decision})
        weighing = Weighing(view, decision, settings, is_forecast=True)
        found = weighing.opponents
        notes += reports.policy_notes(sum(not (each.evidence or each.score) for each in found))
        notes += _notes_on_unweighed(graph, fields, found, settings.conflicts.policy)
        page = window.page(
            found, lambda shown: reports.describe(view, weighing.conflicts(shown)), notes
        )
        return {**page, "held": any(each.is_blocking for each in found)}


def _notes_on_unweighed(
    graph: Graph, fields: Fields, found: list[Opponent], policy: str
) -> list[str]:
    notes = []
    kinds = {item["kind"] for each in found for item in each.evidence}
    if policy == "scope" and kinds.intersection(reports.RIVALRY):
        notes.append('A rival or a reversal holds a decision only under policy = "evidence".')
    if policy == "scope" and not {"kind", "domain", "layer"} <= fields.keys():
        notes.append("`record` also weighs type, domain and layer, and may hold it for those.")
    return notes + lookup.notes_on_unknown(graph)


def _record(draft: Draft, fields: Fields, supersedes: str | None) -> None:
    old = draft.find(supersedes, "decision") if supersedes else None
    decision = _recorded_before(draft.graph, fields, old and old.id)
    if decision:
        draft.note(f"{decision.id} says this already, so no decision is added.")
        if old and old.id not in decision.merged().get("supersedes", ()):
            draft.note(f"It does not supersede {old.id}; `decisis supersede` makes it.")
    else:
        decision = _new_decision(draft.graph, fields | _succession(old))
        draft.put(decision)
    id = decision.id
    if decision.fields["status"] == "active" or lookup.held(draft.graph, [id]):
        report_hold(draft, draft.graph, id)
    else:
        admit(draft, decision)
    draft.report |= {"id": id, "status": (draft.get(id) or decision).fields["status"]}


def _succession(old: Document | None) -> Fields:
    if old is None:
        return {}
    if (status := old.fields["status"]) not in ("active", "unknown"):
        message = f"{old.id} is {status}, so it cannot be superseded."
        hint = "Name a decision that is active. One that is only proposed can be rejected."
        raise RefusedError("bad-transition", message, hint, findings=[])
    return {"supersedes": [old.id]}


def _recorded_before(graph: Graph, fields: Fields, replaced: str | None) -> Document | None:
    """The live decision that says the same, by preference one in force."""
    wanted = fingerprint(fields)
    same = [
        decision
        for decision in lookup.documents(graph, in_domain(graph, fields))
        if decision.id != replaced and fingerprint(decision.merged() | {"id": ""}) == wanted
    ]
    held = lookup.held(graph, [decision.id for decision in same])
    # A file's proposal is for that file to activate.
    usable = [d for d in same if d.fields["status"] == "active" or d.id in held or not d.origin]
    return min(usable, key=lambda d: d.fields["status"] != "active", default=None)


def _new_decision(graph: Graph, fields: Fields) -> Document:
    plain = f"decision.{as_name(fields.get('domain', 'new'))}/{slug(fields['title'])}"
    ids = chain([plain], (f"{plain}-{number}" for number in count(2)))
    present = (document_of(graph, id) or Document(id, None, {}) for id in ids)
    # The id of a removed decision is not free while conflicts still speak of it.
    free = next(d for d in present if not (d.type or lookup.involving(graph, [d.id])))
    return free._replace(type="decision", fields=fields)
