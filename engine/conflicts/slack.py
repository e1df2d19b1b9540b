"""Slack threads for held decisions. The store remembers how far each thread has come."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace

from ...connectors.slack import LONGEST_POST, Message, Pace, Slack, SlackError, Thread, escape
from ...formats.display import counted, one_line
from ...ontology.errors import InputError, RefusedError
from ...queries.graph import document_of
from ..core.caller import Caller
from ..core.context import Context
from . import lookup, replies, reports
from .leases import Lease
from .messages import USAGE, explain
from .results import Conflict

_TOPIC = "slack"
_TURN = "slack-turn"
# Calls are a second or more apart, so a round takes only so many threads, and half may be new.
_THREADS_IN_A_ROUND = 8
# The thread is lost for good, so a decision that is still held needs a new one.
_GONE = ("thread_not_found", "message_not_found", "is_archived")


@dataclass
class Progress:
    channel: str = ""
    ts: str = ""
    handled: str = ""
    """The last message that was dealt with."""
    announced: list[str] = field(default_factory=list)
    unsent: list[str] = field(default_factory=list)
    is_over: bool = False


def sync_threads(context: Context, slack: Slack, only: str | None = None) -> None:
    """Posts to each held decision's thread and applies its replies. Raises the first SlackError."""
    lease = Lease(context, _TOPIC)
    with context.reading() as graph:
        held = lookup.held(graph, None if only is None else [only])
    ids = {*held, *(id for id in lease.read_memos(_TOPIC) if only in (None, id))}
    if not ids:
        return
    failures: list[SlackError] = []
    with lease.taken() as is_ours:
        if not is_ours:
            return
        known, turn = lease.read_memos(_TOPIC), lease.read_memos(_TURN)
        pace = Pace(lambda: context.clock().timestamp(), turn.get("calls", {}))
        # Each round goes on after the last, so no thread starves. A new one need not wait for that.
        last = turn.get("last", "")
        waiting = sorted(ids, key=lambda id: (id <= last, id))
        new = [id for id in waiting if id not in known][: _THREADS_IN_A_ROUND // 2]
        for id in list(dict.fromkeys([*new, *waiting]))[:_THREADS_IN_A_ROUND]:
            progress = Progress(**known.get(id, {}))
            try:
                _Conversation(context, slack, lease, pace, id, progress).sync()
            except SlackError as error:
                failures.append(error)
                if error.retry_after is not None:
                    lease.rest(error.retry_after)
                    break
            if only is None and id not in new:
                last = id
        lease.write_memos(_TURN, {"last": last, "calls": pace.last})
    if failures:
        raise failures[0]


def has_thread(context: Context, id: str) -> bool:
    """True until the last word in a decision's thread has been posted."""
    return id in Lease(context, _TOPIC).read_memos(_TOPIC)


class _Conversation:
    def __init__(
        self, context: Context, slack: Slack, lease: Lease, pace: Pace, id: str, progress: Progress
    ) -> None:
        self._context = context
        self._slack = slack
        self._lease = lease
        self._pace = pace
        self._id = id
        self._progress = progress

    def sync(self) -> None:
        try:
            self._post_news()
            if not self._progress.is_over:
                self._read_replies()
                self._post_news()
        except SlackError as error:
            is_out_of_reach = self._progress.is_over and error.reason == "channel_not_found"
            if self._progress.ts and (error.reason in _GONE or is_out_of_reach):
                self._lease.write_memos(_TOPIC, {self._id: None})
            raise
        if self._progress.is_over:
            self._lease.write_memos(_TOPIC, {self._id: None})

    def _post_news(self) -> None:
        """Tells the thread of new blocking conflicts, or that nothing holds the decision now."""
        progress = self._progress
        with self._context.reading() as graph:
            decision = document_of(graph, self._id)
            holding = lookup.held(graph, [self._id]).get(self._id)
            known = set(progress.announced)
            conflicts = lookup.documents(graph, holding) if holding else ()
            new = reports.describe(graph, reports.ranked(c for c in conflicts if c.id not in known))
        if new:
            progress.unsent += _posts(_announcement(self._id, new))
            progress.announced += (conflict["id"] for conflict in new)
            self._save()
        elif not (holding or progress.is_over):
            status = decision.fields.get("status") if decision else "removed"
            last_word = f"Nothing holds {self._id} now. It is {status}."
            progress.unsent = [*progress.unsent, last_word] if progress.ts else []
            progress.is_over = True
            self._save()
        progress.is_over = not holding
        self._send()

    def _read_replies(self) -> None:
        progress = self._progress
        self._lease.renew()
        thread = Thread(progress.channel, progress.ts)
        for message in self._slack.replies(thread, progress.handled, self._pace):
            # A crash between the reply and this memo only replays it, which changes nothing.
            progress.unsent += _posts(self._answer(message))
            progress.handled = message.ts
            self._save()

    def _answer(self, message: Message) -> list[str]:
        if message.user is None:
            return []
        text = message.text.strip().strip("`")
        if message.user not in self._slack.approvers:
            if text.lower().startswith(replies.ACTIONS):
                return [f"{message.user} is no approver, so nothing changed."]
            return []
        # An approver replies in their own right, whoever is waiting for it.
        context = replace(self._context, actor=message.user, caller=Caller())
        try:
            result = replies.reply(context, text, message.user, f"In Slack: {text}", about=self._id)
        except (InputError, RefusedError) as error:
            return [error.message, USAGE]
        said = "stays open" if result["action"] == "hold" else f"is {result['status']}"
        heard = f"{message.user} said {result['action']}: {result['conflict_id']} {said}."
        return [heard, *result.get("notes", ())]

    def _send(self) -> None:
        progress = self._progress
        while progress.unsent:
            self._lease.renew()
            thread = Thread(progress.channel, progress.ts) if progress.ts else None
            progress.channel, progress.ts = self._slack.post(progress.unsent[0], thread, self._pace)
            progress.handled = progress.handled or progress.ts
            del progress.unsent[0]
            self._save()

    def _save(self) -> None:
        self._lease.write_memos(_TOPIC, {self._id: asdict(self._progress)})


def _announcement(id: str, conflicts: list[Conflict]) -> Iterator[str]:
    yield f"HIGH_RISK: {id} is held by {counted(len(conflicts), 'blocking conflict')}."
    yield one_line(conflicts[0]["titles"]["a"] or "", 300)
    yield f"{USAGE} Each conflict needs its own reply."
    for conflict in conflicts:
        yield ""
        yield f"{conflict['conflict_id']} ({conflict['severity']}) with {conflict['b']}"
        yield one_line(conflict["titles"]["b"] or "", 300)
        yield from (f"- {item['kind']}: {explain(item)}" for item in conflict["evidence"][:3])


def _posts(lines: Iterable[str]) -> list[str]:
    """Joins lines into as few messages as Slack's size limit allows."""
    posts: list[str] = []
    # Escaping can make a line five times as long.
    for line in (one_line(line, LONGEST_POST // 5) for line in lines):
        if posts and len(escape(f"{posts[-1]}\n{line}")) <= LONGEST_POST:
            posts[-1] += f"\n{line}"
        elif line:
            posts.append(line)
    return posts
