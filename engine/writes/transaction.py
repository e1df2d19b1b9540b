"""The one write path: lock, apply to a view, check that view, commit.

A dry run is the same path without the lock and the commit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, cast

from ...ontology.deadline import check_deadline, time_limit
from ...ontology.documents import Document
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
from .validate import validate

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
    """A write that is valid, and ready to be committed."""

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
        view, result, events = prepare(context, request, transaction.graph)
        result = _with_notes(result, notes)
        check_deadline()
        if view.changed:
            context.progress("Storing", 0, None)
            stamp = ChangeInfo(context.clock(), actor, request.action, message)
            result["tx"] = transaction.append(view, stamp)
            transaction.emit(events)
        if request.alongside:
            request.alongside(transaction)
        if retry:
            conditions.keep_result(transaction, actor, retry, result, context.clock())
    return result


def prepare(context: Context, request: Write, graph: Graph, dry_run: bool = False) -> Prepared:
    """The state that a write would leave, and its result. Raises if it would be refused."""
    draft = apply(context, request.operation, graph, dry_run)
    if context.caller.if_match is not None:
        conditions.require_match(graph, draft.named, context.caller.if_match)
    draft = run_hooks(draft)
    change = draft.change
    view = Overlay(graph, change)
    context.progress("Checking", 0, None)
    validation = validate(view, context)
    findings = [_placed(finding, draft).to_json() for finding in validation.findings]
    if request.enforced and validation.refusals:
        raise _refusal(validation.refusals, findings)
    touched = [id for id, new in change.items() if _says_anything(new, draft.before(id))]
    ids = list(dict.fromkeys([*draft.named, *touched]))
    result: results.Written = {"tx": None, "ids": ids, "findings": findings}
    return Prepared(view, cast("results.Written", {**result, **draft.report}), draft.events)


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
    """The graph that a write would start from, and notes. An import brings its own files."""
    if request.enforced:
        with context.reading_with_files(request.action in _WEIGHING, or_empty=True) as state:
            yield state
    else:
        with context.reading(or_empty=True) as graph:
            yield graph, []


def _with_notes(result: results.Written, notes: list[str]) -> results.Written:
    return {**result, "notes": [*result.get("notes", ()), *notes]} if notes else result


def _placed(finding: Finding, draft: Draft) -> Finding:
    source = draft.sources.get(finding.entity or "")
    return finding._replace(origin=source.place()) if source and not finding.origin else finding


def _says_anything(*versions: Document | None) -> bool:
    return any(version and (version.stated or version.additions) for version in versions)


def _refusal(errors: list[Finding], findings: list[results.Finding]) -> RefusedError:
    first = errors[0]
    more = f" (1 of {len(errors)} errors)" if len(errors) > 1 else ""
    message = f"Refused: {first.entity} would break {first.invariant}. {first.message}{more}"
    return RefusedError("invariant-violated", message, first.hint, findings=findings)
