"""Long-running work: `record --wait`, and a server's jobs for Slack, webhooks and judges."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from ...connectors.slack import Slack, SlackError
from ...connectors.webhooks import Webhook
from ...ontology.errors import DecisisError, InputError, ServiceError, quote
from ...queries.graph import document_of
from ..core.context import Context
from . import events, judges, lookup
from .holds import hold_report
from .judges import Judge
from .leases import Lease
from .messages import summary
from .slack import has_thread, sync_threads

if TYPE_CHECKING:
    from .results import Recorded

Notify = Callable[[str], None]

_STORE_POLL_SECONDS = 0.25
_SLACK_POLL_SECONDS = 5.0
_LAST_WORD_SECONDS = 15
_JUDGE_AGAIN_SECONDS = 60


class Waiter:
    """Waits for a decision's release. Create it first, so that a faulty set-up writes nothing."""

    def __init__(self, context: Context, timeout: float | None, notify: Notify | None) -> None:
        if timeout is not None and not timeout >= 0:
            raise InputError("bad-value", f"The timeout is {timeout}.", "Give 0 or more seconds.")
        self._context = context
        self._timeout = math.inf if timeout is None else timeout
        self._notify = _without_repeats(notify)
        self._slack = Slack.configured()
        self._interval = _slack_interval()
        self._next_visit = 0.0

    def wait(self, recorded: Recorded) -> Recorded:
        """The result of `record` as it stands once nothing holds it, or the time is up."""
        if not recorded["held"]:
            return recorded
        id = recorded["id"]
        for conflict in recorded["conflicts"]:
            if conflict["blocking"] and conflict["status"] == "OPEN":
                self._notify(f"{id} waits for a reply to {summary(conflict)}")
        deadline = time.monotonic() + self._timeout
        self._until(id, lambda: not self._is_held(id), deadline)
        if self._slack and not self._is_held(id):
            # Slack is owed a confirmation, but must not keep a released pipeline waiting long.
            deadline = min(deadline, time.monotonic() + _LAST_WORD_SECONDS)
            self._next_visit = 0.0
            self._until(id, lambda: not has_thread(self._context, id), deadline)
        with self._context.reading() as graph:
            decision, result = document_of(graph, id), hold_report(graph, id)
        result["status"] = decision.fields.get("status") if decision else "removed"
        if result["held"]:
            result["notes"].append("The time is up. The same command waits again.")
        elif result["status"] == "proposed":
            result["notes"].append(f"Nothing holds it, but see `decisis activate {id}`.")
        return cast("Recorded", recorded | result)

    def _until(self, id: str, is_done: Callable[[], bool], deadline: float) -> None:
        while not is_done():
            if self._slack and time.monotonic() >= self._next_visit:
                try:
                    sync_threads(self._context, self._slack, id)
                except SlackError as error:
                    self._notify(f"{error.message} {error.hint}")
                self._next_visit = time.monotonic() + self._interval
            if is_done() or (left := deadline - time.monotonic()) <= 0:
                return
            time.sleep(min(_STORE_POLL_SECONDS, self._interval, left))

    def _is_held(self, id: str) -> bool:
        with self._context.reading() as graph:
            return bool(lookup.held(graph, [id]))


@contextmanager
def background_workers(
    context: Context, judge: Judge | None, notify: Notify | None
) -> Iterator[list[str]]:
    """Runs each job that is set up in a thread of its own, and gives their names."""
    slack, webhook = Slack.configured(), Webhook.configured()
    context = replace(context, progress=lambda stage, done, total: None)
    stop = threading.Event()
    jobs: dict[str, tuple[Callable[[], object], float]] = {}
    if slack:
        jobs["Slack"] = partial(sync_threads, context, slack), _slack_interval()
    if webhook:
        jobs["webhooks"] = partial(events.deliver, context, webhook), _STORE_POLL_SECONDS
    if judge:
        jobs["semantic checks"] = _JudgeWorker(context, judge, stop).run, _STORE_POLL_SECONDS * 4
    workers = [
        threading.Thread(
            target=_repeat, args=(context, *job, stop, _without_repeats(notify)), daemon=True
        )
        for job in jobs.values()
    ]
    for worker in workers:
        worker.start()
    try:
        yield list(jobs)
    finally:
        stop.set()
        for worker in workers:
            # A model may think for minutes. Its job stays pending, so it can be left.
            worker.join(timeout=3)


class _JudgeWorker:
    """Judges what is pending. After a failure it pauses, and later returns to what failed."""

    def __init__(self, context: Context, judge: Judge, stop: threading.Event) -> None:
        self._context = context
        self._judge = judge
        self._stop = stop
        self._failed_at: dict[str, float] = {}

    def run(self) -> None:
        for id in judges.awaiting_check(self._context, judges.UNCHECKED):
            since_failure = time.monotonic() - self._failed_at.get(id, -math.inf)
            if self._stop.is_set() or since_failure < _JUDGE_AGAIN_SECONDS:
                continue
            failure = None
            with Lease(self._context, "judge").kept() as is_ours:
                if not is_ours:
                    return
                failure = judges.judge_one(self._context, self._judge, id)
            if failure:
                self._failed_at[id] = time.monotonic()
                raise ServiceError("model-failed", failure, "The check is tried again later.")
            self._failed_at.pop(id, None)


def _repeat(
    context: Context, job: Callable[[], object], pause: float, stop: threading.Event, tell: Notify
) -> None:
    while not stop.is_set():
        try:
            if context.writable_store().exists():
                job()
        except DecisisError as error:
            tell(f"{error.message} {error.hint}")
        except Exception as error:  # A worker that died would leave decisions held in silence.
            tell(f"A fault in decisis: {error!r}")
        stop.wait(pause)


def _without_repeats(notify: Notify | None) -> Notify:
    """Wraps `notify` to repeat a message once a minute at most, as when a service is down."""
    last = ("", 0.0)

    def tell(text: str) -> None:
        nonlocal last
        if notify and (text != last[0] or time.monotonic() - last[1] > 60):
            last = (text, time.monotonic())
            notify(text)

    return tell


def _slack_interval() -> float:
    written = os.environ.get("DECISIS_SLACK_POLL_SECONDS") or _SLACK_POLL_SECONDS
    try:
        if 0 < (seconds := float(written)) < math.inf:
            return seconds
    except ValueError:
        pass
    message = f"DECISIS_SLACK_POLL_SECONDS is {quote(written)}."
    raise InputError("usage", message, "Give a number of seconds above 0.")
