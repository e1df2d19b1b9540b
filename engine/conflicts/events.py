"""Lists the events of conflicts, and delivers them to a webhook."""

from __future__ import annotations

import uuid
from hashlib import sha256
from typing import TYPE_CHECKING, Any, cast

from pyroaring import BitMap

from ...connectors.webhooks import Webhook, WebhookError, gone
from ...ontology.errors import InputError
from ..core.context import Context
from ..core.paging import Window
from ..store.events import LoggedEvent, events_between, last_seq
from .leases import Lease

if TYPE_CHECKING:
    from ..core.results import Page
    from .results import Event, StatusChange

_TOPIC = "webhook"
_BATCH = 100
_LONGEST_PAUSE_SECONDS = 300
_LONGEST_ASKED_PAUSE_SECONDS = 86_400


def list_events(context: Context, after: int, window: Window) -> Page[Event]:
    if after < 0:
        raise InputError("bad-value", f"No event has the number {after}.", "Give 0 or more.")
    store = context.store("The event log")
    if store.is_resident and not store.exists():
        return window.page(BitMap(), list)
    with store.snapshot(context.as_of) as graph:

        def describe(seqs: list[int]) -> list[Event]:
            events = events_between(graph.connection, seqs[0], seqs[-1])
            return [
                {"seq": e.seq, "type": e.type, "data": cast("StatusChange", e.data)} for e in events
            ]

        last = last_seq(graph.connection, graph.tx)
        return window.page(BitMap(range(min(after, last) + 1, last + 1)), describe)


def deliver(context: Context, webhook: Webhook) -> int:
    """Sends the next events in order, and counts them. After a failure it rests, then retries."""
    # A receiver's address may hold a secret, so the store knows it by a digest.
    name = f"{_TOPIC} {sha256(webhook.url.encode()).hexdigest()[:16]}"
    lease, sent = Lease(context, name), 0

    def progress() -> dict[str, Any]:
        return lease.read_memos(_TOPIC).get(name, {"seq": 0, "failures": 0})

    # A new secret makes a new subscription, which a 410 to the old one does not end.
    # The digest is too short to give the secret away.
    subscription = sha256(webhook.key + name.encode()).hexdigest()[:4]
    state = progress()
    if not _after(context, state["seq"]):
        return 0
    if state.get("gone") == subscription:
        raise gone()
    with lease.taken() as is_ours:
        if not is_ours:
            return 0
        state, source = progress(), _source(lease)
        for event in _after(context, state["seq"]):
            try:
                webhook.send(_cloud_event(event, source), context.clock())
            except WebhookError as error:
                failed = (
                    {"gone": subscription} if error.is_gone else {"failures": state["failures"] + 1}
                )
                lease.write_memos(_TOPIC, {name: state | failed})
                backoff = min(2 ** min(state["failures"], 10), _LONGEST_PAUSE_SECONDS)
                lease.rest(max(backoff, min(error.retry_after or 0, _LONGEST_ASKED_PAUSE_SECONDS)))
                raise
            state, sent = {"seq": event.seq, "failures": 0}, sent + 1
            lease.write_memos(_TOPIC, {name: state})
    return sent


def _source(lease: Lease) -> str:
    """This store's name in CloudEvents. Receivers take `source` and `id` together as unique."""
    if not (source := lease.read_memos(_TOPIC).get("source")):
        source = f"urn:decisis:{uuid.uuid4()}"
        lease.write_memos(_TOPIC, {"source": source})
    return source


def _after(context: Context, seq: int) -> list[LoggedEvent]:
    with context.writable_store().snapshot() as graph:
        return events_between(graph.connection, seq + 1, seq + _BATCH)


def _cloud_event(event: LoggedEvent, source: str) -> dict[str, Any]:
    digest = sha256(f"{event.time} {event.data}".encode()).hexdigest()[:12]
    return {
        "specversion": "1.0",
        "id": f"{event.seq}-{digest}",
        "source": source,
        "type": event.type,
        "subject": event.data["conflict_id"],
        "time": event.time,
        "sequence": f"{event.seq:012}",
        "datacontenttype": "application/json",
        "data": event.data,
    }
