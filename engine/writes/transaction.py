"""The one write path: lock, apply to a view, check that view, commit.

A dry run is the same path without the lock and the commit. An import, which no finding can
refuse, is stored first and checked before the commit, so that it need not be indexed in memory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, cast

from ...ontology.deadline import check_deadline, time_limit
from ...ontology.documents import Document, Origin
from ...ontology.errors import RefusedError
from ...ontology.findings import Finding
from ...queries.graph import Graph
from ...queries.memory import Overlay
from ..core import arguments
from ..core.context import Context
from ..core.extension import members
from ..store.events import NewEvent
from ..store.writer import ChangeInfo, Transaction
from . import conditions
from .draft import Draft, WriteHook
from .lifecycle import end_superseded
from .outcomes import update_implied_outcomes
from .validate import Validator, validate

if TYPE_CHECKING:
    from ..core import results

# These weigh a decision against all others, so a file that cannot be read stops them.
_WEIGHING = ("record", "activate")


class Write(NamedTuple):
    action: str
    operation: Callable[[Draft], None]
    message: str | None = None
    enforced: bool = True
    """False for an import, whose violations are reported and not refused."""
    alongside: Callable[[Transaction], None] | None = None
    """Further work for the same transaction."""


class Prepared(NamedTuple):
    """A write that is ready to be stored."""

    view: Overlay
    result: results.Written
    events: list[NewEvent]


def write(context: Context, request: Write, dry_run: bool = False) -> results.Written:
    """Makes a write. The result also has the keys that its operation put in `Draft.report`."""
    if dry_run:
        with _reading(context, request) as (graph, notes):
            result = prepare(context, request, graph, dry_run=True).result
        return {**_with_notes(result, notes), "dry_run": True}
    store = context.writable_store()
    actor = arguments.text(context.actor, "The actor")
    message = request.message and arguments.text(request.message, "The message")
    if request.enforced and not store.exists():
        # A refused first write must not leave a store behind.
        with _reading(context, request) as (graph, _):
            prepare(context, request, graph)
    notes = []
    if request.enforced:
        notes = context.files.import_changed(context, request.action, request.action in _WEIGHING)
    with time_limit(context.caller.query_timeout), store.writing() as transaction:
        retry = context.caller.retry
        if retry and (earlier := conditions.earlier_result(transaction, actor, retry)):
            return earlier
        make = _check_then_store if request.enforced else _store_then_check
        result = _with_notes(make(context, request._replace(message=message), transaction), notes)
        if retry:
            conditions.keep_result(transaction, actor, retry, result, context.clock())
    return result


def _check_then_store(
    context: Context, request: Write, transaction: Transaction
) -> results.Written:
    prepared = prepare(context, request, transaction.graph)
    return _store(context, request, transaction, prepared)


def _store_then_check(
    context: Context, request: Write, transaction: Transaction
) -> results.Written:
    prepared, sources = _unchecked(context, request, transaction.graph, dry_run=False)
    validator = Validator(prepared.view, context)
    validator.check_base_now()
    result = _store(context, request, transaction, prepared)
    del prepared  # the check has a use for the memory of its documents
    context.progress("Checking", 0, None)
    result["findings"] = _placed(validator.validate(transaction.graph_now()).findings, sources)
    check_deadline()
    return result


def _store(
    context: Context, request: Write, transaction: Transaction, prepared: Prepared
) -> results.Written:
    view, result, events = prepared
    check_deadline()
    if view.changed:
        context.progress("Storing", 0, None)
        actor = arguments.text(context.actor, "The actor")
        stamp = ChangeInfo(context.clock(), actor, request.action, request.message)
        result["tx"] = transaction.append(view, stamp)
        transaction.emit(events)
    if request.alongside:
        request.alongside(transaction)
    return result


def prepare(context: Context, request: Write, graph: Graph, dry_run: bool = False) -> Prepared:
    """Returns the state that a write would leave, and its result. Raises if it would be refused."""
    prepared, sources = _unchecked(context, request, graph, dry_run)
    context.progress("Checking", 0, None)
    validation = validate(prepared.view, context)
    findings = prepared.result["findings"] = _placed(validation.findings, sources)
    if request.enforced and validation.refusals:
        raise _refusal(validation.refusals, findings)
    return prepared


def _unchecked(
    context: Context, request: Write, graph: Graph, dry_run: bool
) -> tuple[Prepared, dict[str, Origin]]:
    """A write that has yet to get its findings, and the places that they are to point at."""
    draft = apply(context, request.operation, graph, dry_run)
    if context.caller.if_match is not None:
        conditions.require_match(graph, draft.named, context.caller.if_match)
    draft = run_hooks(draft)
    change = draft.change
    touched = (
        id for id, new in change.items() if _says_anything(new) or _says_anything(draft.before(id))
    )
    ids = [*draft.named, *(id for id in touched if id not in draft.named)]
    result = cast("results.Written", {"tx": None, "ids": ids, "findings": [], **draft.report})
    return Prepared(Overlay(graph, change), result, draft.events), draft.sources


def apply(
    context: Context, operation: Callable[[Draft], None], graph: Graph, dry_run: bool
) -> Draft:
    """Runs an operation on a draft, with what follows from any change."""
    draft = Draft(graph, context, dry_run)
    operation(draft)
    end_superseded(draft)
    update_implied_outcomes(draft)
    return draft


def run_hooks(draft: Draft) -> Draft:
    hooks: list[WriteHook] = members(draft.context.extensions, "write_hooks")
    for hook in hooks:
        draft = hook.finish(draft)
    return draft


@contextmanager
def _reading(context: Context, request: Write) -> Iterator[tuple[Graph, list[str]]]:
    """Yields the graph that a write would start from, and notes.

    An import brings its own files.
    """
    if request.enforced:
        with context.reading_with_files(request.action in _WEIGHING, or_empty=True) as state:
            yield state
    else:
        with context.reading(or_empty=True) as graph:
            yield graph, []


def _with_notes(result: results.Written, notes: list[str]) -> results.Written:
    return {**result, "notes": [*result.get("notes", ()), *notes]} if notes else result


def _placed(findings: list[Finding], sources: dict[str, Origin]) -> list[results.Finding]:
    placed = []
    for finding in findings:
        if not finding.origin and (source := sources.get(finding.entity or "")):
            finding = finding._replace(origin=source.place())
        placed.append(finding.to_json())
    return placed


def _says_anything(document: Document | None) -> bool:
    return bool(document and (document.stated or document.additions))


def _refusal(errors: list[Finding], findings: list[results.Finding]) -> RefusedError:
    first = errors[0]
    more = f" (1 of {len(errors)} errors)" if len(errors) > 1 else ""
    message = f"Refused: {first.entity} would break {first.invariant}. {first.message}{more}"
    return RefusedError("invariant-violated", message, first.hint, findings=findings)
