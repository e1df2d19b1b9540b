"""The conflicts methods of KnowledgeBase. Each imports its work late, to keep other reads quick."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, overload

from ...ontology.errors import InputError
from ..core import arguments
from ..core.context import Context
from ..core.paging import LIMIT, Window
from ..store.store import Store

if TYPE_CHECKING:
    from ..core.results import Page
    from . import results


class ConflictOperations:
    _context: Context

    def record(
        self,
        *,
        type: str,
        domain: str,
        layer: str,
        summary: str,
        rationale: str,
        services: str | Sequence[str] = (),
        claims: Mapping[str, str] | None = None,
        supersedes: str | None = None,
        wait: bool = False,
        timeout: float | None = None,
        notify: Callable[[str], None] | None = None,
        message: str | None = None,
        dry_run: bool = False,
    ) -> results.Recorded:
        """Saves a decision with its conflicts. It is active unless a blocking one holds it.

        `wait` returns only when nothing holds it, or after `timeout` seconds. Meanwhile the
        decision's Slack thread is kept up, and `notify` is told what the wait is for.
        """
        from . import record

        fields = record.decision_fields(type, domain, layer, summary, services, claims)
        fields["rationale"] = arguments.required(rationale, "The rationale")
        if timeout is not None and not wait:
            raise InputError("usage", "A timeout is given, but no wait.", "Add --wait.")
        if dry_run or not wait:
            return record.record(self._context, fields, supersedes, message, dry_run)
        from .workers import Waiter

        waiter = Waiter(self._context, timeout, notify)
        return waiter.wait(record.record(self._context, fields, supersedes, message, False))

    def check_conflicts(
        self,
        *,
        type: str | None = None,
        domain: str | None = None,
        layer: str | None = None,
        summary: str,
        services: str | Sequence[str] = (),
        claims: Mapping[str, str] | None = None,
        supersedes: str | None = None,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> results.Forecast:
        """The conflicts that a new decision would meet. It writes nothing and asks no model.

        A summary is enough. Where either side names no domain, the two are weighed by their words.
        """
        from . import record

        fields = record.decision_fields(type, domain, layer, summary, services, claims)
        return record.check_conflicts(self._context, fields, supersedes, Window(limit, cursor))

    def decisions(
        self,
        *,
        domain: str | None = None,
        layer: str | None = None,
        type: str | None = None,
        service: str | None = None,
        status: str | None = None,
        limit: int | None = 20,
        cursor: str | None = None,
    ) -> Page[results.ListedDecision]:
        """Decisions, newest first, each with its `conflicts` counted and whether it is `held`.

        `status` is a lifecycle status, `held`, or the status of a conflict that they are in.
        """
        from .listing import list_decisions

        filters = {"domain": domain, "layer": layer, "type": type, "service": service}
        return list_decisions(self._context, filters | {"status": status}, limit, cursor)

    def conflicts(
        self,
        *,
        status: str | None = None,
        severity: str | None = None,
        decision: str | None = None,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> Page[results.Conflict]:
        """The stored conflicts: open ones first, and among them the best evidenced."""
        from .listing import list_conflicts

        return list_conflicts(self._context, status, severity, decision, Window(limit, cursor))

    def show_conflict(self, id: str, other: str | None = None) -> results.Stakes:
        """What is at stake in a conflict, named by its id or by its two decisions."""
        from .impact import show

        return show(self._context, id, other)

    def scan_conflicts(
        self,
        *,
        decision: str | None = None,
        similar: int = 10,
        save: bool = False,
        embedding_model: str | None = None,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> results.Scanned:
        """Every proved contradiction, and the `similar` most alike pairs. Only `save` writes.

        With `decision`, only what that one contradicts or repeats.
        """
        from . import judges
        from .scan import scan

        judge = judges.local_judge(judges.embedding_name(embedding_model), None)
        rescore = judge.likeness if judge else None
        return scan(self._context, decision, similar, save, rescore, Window(limit, cursor))

    def settle_conflict(
        self,
        id: str,
        action: results.Action,
        note: str | None = None,
        *,
        by: str | None = None,
        message: str | None = None,
        dry_run: bool = False,
    ) -> results.Answered:
        """Resolves a conflict with `proceed`, drops it with `dismiss`, or leaves it with `hold`.

        A decision that only this conflict held back takes effect. `by` defaults to the actor.
        """
        from .replies import checked, settle

        context = self._context
        if not dry_run:
            context.caller.require("reviewer", "Settling a conflict")
        given = checked(action, id, note or "", "Give an id, and proceed, hold or dismiss.")
        return settle(context, given, context.actor if by is None else by, message, dry_run)

    @overload
    def reply(
        self,
        text: str,
        by: str | None = None,
        *,
        all_of: None = None,
        message: str | None = None,
        dry_run: bool = False,
    ) -> results.Answered: ...

    @overload
    def reply(
        self,
        text: str,
        by: str | None = None,
        *,
        all_of: str,
        message: str | None = None,
        dry_run: bool = False,
    ) -> results.AnsweredAll: ...

    def reply(
        self,
        text: str,
        by: str | None = None,
        *,
        all_of: str | None = None,
        message: str | None = None,
        dry_run: bool = False,
    ) -> results.Answered | results.AnsweredAll:
        """Like `settle_conflict`, from a message: `proceed ID [note]`, `hold ID`, `dismiss ID`.

        With `all_of`, the message has no id. It answers each open conflict that this decision met
        at the gate and that rests on shared scope alone.
        """
        from .replies import reply, reply_to_all

        context = self._context
        if not dry_run:
            context.caller.require("reviewer", "A reply to a conflict")
        by = context.actor if by is None else by
        if all_of is None:
            return reply(context, text, by, message, dry_run)
        return reply_to_all(context, text, all_of, by, message, dry_run)

    def judge_conflicts(
        self,
        *,
        llm_url: str | None = None,
        llm_model: str | None = None,
        embedding_model: str | None = None,
        nli_model: str | None = None,
        limit: int | None = None,
    ) -> results.Judged:
        """Runs the semantic checks that are pending or have failed.

        The judge is `llm_url` with `llm_model`, or `embedding_model` with `nli_model`. Each
        defaults to its DECISIS_* variable.
        """
        from . import judges

        if judge := judges.configured(llm_url, llm_model, embedding_model, nli_model):
            return judges.judge_all(self._context, judge, limit)
        hint = "Give --llm-url and --llm-model, or --embedding-model Xenova/all-MiniLM-L6-v2."
        raise InputError("no-judge", "No model is set up to judge conflicts.", hint)

    def events(
        self, after: int = 0, *, limit: int | None = LIMIT, cursor: str | None = None
    ) -> Page[results.Event]:
        """The events whose `seq` is above `after`, in commit order."""
        from .events import list_events

        return list_events(self._context, after, Window(limit, cursor))

    def attending(
        self,
        notify: Callable[[str], None] | None = None,
        *,
        llm_url: str | None = None,
        llm_model: str | None = None,
        embedding_model: str | None = None,
        nli_model: str | None = None,
    ) -> AbstractContextManager[list[str]]:
        """While open, answers Slack, sends webhooks and judges conflicts, as far as each is set up.

        It gives the names of those that are, and tells `notify` of their failures.
        """
        from . import judges
        from .workers import background_workers

        if not isinstance(self._context.source, Store):
            return nullcontext([])
        return background_workers(
            self._context, judges.configured(llm_url, llm_model, embedding_model, nli_model), notify
        )
