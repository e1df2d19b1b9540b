"""The one write path: lock, apply to a view, check that view, commit.

A dry run is the same path without the lock and the commit.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...ontology.documents import Document
from ...ontology.errors import RefusedError
from ...ontology.findings import Finding
from ...queries.graph import Graph, of_type
from ...queries.memory import MemoryGraph, Overlay
from ..core import arguments
from ..core.context import Context
from ..store.events import Event
from ..store.log import timestamp
from ..store.writer import Stamp, Transaction
from .draft import Draft, Occasion
from .lifecycle import settle_successions
from .outcomes import settle_outcomes
from .validate import judge

SETTLERS: tuple[Callable[[Draft], None], ...] = (settle_successions, settle_outcomes)
"""What follows from any change, whichever operation made it."""


class Write(NamedTuple):
    action: str
    operation: Callable[[Draft], None]
    message: str | None = None
    gated: bool = True
    """False for an import, whose violations are reported and not refused."""
    alongside: Callable[[Transaction], None] | None = None
    """Further work for the same transaction."""


class Rehearsal(NamedTuple):
    view: Overlay
    result: dict[str, Any]
    events: list[Event]


def write(context: Context, request: Write, dry_run: bool = False) -> Any:
    if dry_run:
        with context.reading(or_empty=True) as graph:
            return rehearse(context, request, graph, dry_run=True).result | {"dry_run": True}
    from . import conditions

    store = context.writable_store()
    actor = arguments.text(context.actor, "The actor")
    message = request.message and arguments.text(request.message, "The message")
    if request.gated and not store.exists():
        # A refused first write must not leave a store behind.
        rehearse(context, request, MemoryGraph.of([]))
    with store.writing() as transaction:
        retry = context.caller.retry
        if retry and (earlier := conditions.earlier_result(transaction, actor, retry)):
            return earlier
        view, result, events = rehearse(context, request, transaction.graph)
        if view.changed:
            context.progress("Storing", 0, None)
            stamp = Stamp(context.clock(), actor, request.action, message)
            result["tx"] = transaction.append(view, stamp)
            transaction.emit(events)
        if request.alongside:
            request.alongside(transaction)
        if retry:
            conditions.keep_result(transaction, actor, retry, result, context.clock())
    return result


def rehearse(context: Context, request: Write, graph: Graph, dry_run: bool = False) -> Rehearsal:
    """The state that a write would leave, and its result. Raises if it would be refused."""
    draft = apply(context, request.operation, graph, dry_run)
    if context.caller.if_match is not None:
        from .conditions import require_match

        require_match(graph, draft.named, context.caller.if_match)
    if _meets_conflicts(draft):
        from ..conflicts.guard import guard, needs_reviewer
        from ..conflicts.release import release

        guard(draft)
        draft = release(draft, context)
        if not dry_run and (what := needs_reviewer(draft)):
            context.caller.require("reviewer", what)
    change = draft.change
    view = Overlay(graph, change)
    context.progress("Checking", 0, None)
    verdict = judge(view, context)
    findings = [_placed(finding, draft).to_json() for finding in verdict.findings]
    if request.gated and verdict.refusals:
        raise _refusal(verdict.refusals, findings)
    touched = [id for id, new in change.items() if _is_spoken_of(new, draft.before(id))]
    ids = list(dict.fromkeys([*draft.named, *touched]))
    result = {"tx": None, "ids": ids, "findings": findings, **draft.report}
    return Rehearsal(view, result, draft.events)


def apply(
    context: Context, operation: Callable[[Draft], None], graph: Graph, dry_run: bool
) -> Draft:
    settings = context.project.settings.conflicts
    occasion = Occasion(context.actor, timestamp(context.clock()), settings)
    draft = Draft(graph, context.today, context.locate, dry_run, occasion)
    operation(draft)
    for settle in SETTLERS:
        settle(draft)
    return draft


def _meets_conflicts(draft: Draft) -> bool:
    written = (new.type for new in draft.change.values() if new)
    return bool(of_type(draft.graph, "conflict")) or "conflict" in written


def _placed(finding: Finding, draft: Draft) -> Finding:
    source = draft.sources.get(finding.entity or "")
    return finding._replace(origin=source.place()) if source and not finding.origin else finding


def _is_spoken_of(*versions: Document | None) -> bool:
    return any(version and (version.stated or version.additions) for version in versions)


def _refusal(errors: list[Finding], findings: list[dict[str, Any]]) -> RefusedError:
    first = errors[0]
    more = f" (1 of {len(errors)} errors)" if len(errors) > 1 else ""
    message = f"Refused: {first.entity} would break {first.invariant}. {first.message}{more}"
    return RefusedError("invariant-violated", message, first.hint, findings=findings)
