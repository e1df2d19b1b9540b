"""Writes that are safe to race and to repeat. Both tests run under the writer's lock."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from ...ontology.errors import RefusedError
from ...queries.entities import describe
from ...queries.graph import Graph, entities
from ..core.caller import Retry
from ..store.log import timestamp
from ..store.writer import Transaction

_TOPIC = "retry"
_KEPT_FOR = timedelta(days=7)
_SWEEP_EVERY = 500


def etag(entity: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(entity, sort_keys=True).encode()).hexdigest()[:32]


def require_match(graph: Graph, ids: Iterable[str], expected: Sequence[str]) -> None:
    """Refuses a write unless an entity that it names is as the caller last saw it."""
    present = entities(graph)
    nodes = [node for node in graph.numbers(ids).values() if node in present]
    current = {etag(entity) for entity in describe(graph, nodes, body=True)}
    if not current or ("*" not in expected and current.isdisjoint(expected)):
        message = "The entity has changed since it was read, or is not there."
        hint = "Read it again, and send its new ETag."
        raise RefusedError("precondition-failed", message, hint, findings=[])


def earlier_result(transaction: Transaction, actor: str, retry: Retry) -> Any:
    """Returns what this very request gave before; None if its key is new."""
    sql = "SELECT value FROM memo WHERE topic = ? AND key = ?"
    for (value,) in transaction.connection.execute(sql, (_TOPIC, _key(actor, retry))):
        memo = json.loads(value)
        if memo["fingerprint"] != retry.fingerprint:
            message = "This idempotency key was used for another request."
            raise RefusedError("key-reused", message, "Send a new key.", findings=[])
        return memo["result"]
    return None


def keep_result(
    transaction: Transaction, actor: str, retry: Retry, result: Any, now: datetime
) -> None:
    # The time comes first, so that old memos can be told by their text alone.
    memo = {"time": timestamp(now), "fingerprint": retry.fingerprint, "result": result}
    key = _key(actor, retry)
    transaction.write_memos(_TOPIC, {key: memo})
    if int(key, 16) % _SWEEP_EVERY == 0:
        oldest = f'{{"time":"{timestamp(now - _KEPT_FOR)}'
        transaction.connection.execute(
            "DELETE FROM memo WHERE topic = ? AND value < ?", (_TOPIC, oldest)
        )


def _key(actor: str, retry: Retry) -> str:
    return hashlib.sha256(json.dumps([actor, retry.key]).encode()).hexdigest()
