"""Reading the log: which state a time names, and what each transaction changed."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING

from ...ontology.errors import InputError, quote
from .changes import describe_change, kind_of_change
from .codec import decode
from .database import Connection
from .graph import StoredGraph, last_tx

if TYPE_CHECKING:
    from .results import Change, LoggedChange

Moment = int | str | date
"""A transaction number, a timestamp, or a date, which stands for the end of that day in UTC."""
REBUILD = "rebuild"
"""The action of a transaction that replaced the index and changed no document."""


def timestamp(moment: datetime) -> str:
    """Writes a time as fixed-width UTC, so that text order is time order."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return aware.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def tx_at(connection: Connection, moment: Moment) -> int:
    text = str(moment).strip()
    if text.isascii() and text.isdigit() and len(text) < 20:
        if int(text) > (latest := last_tx(connection)):
            message = f"There is no transaction {text}: the last is {latest}."
            raise InputError("unknown-tx", message, "`decisis history` lists them.")
        return int(text)
    try:
        when = datetime.fromisoformat(text)
        limit = timestamp(datetime.combine(when, time.max) if len(text) <= 10 else when)
    except (ValueError, OverflowError):
        message = f"{quote(text)} is neither a transaction number nor a timestamp."
        hint = "Write it as 12, 2025-03-01 or 2025-03-01T09:30:00Z."
        raise InputError("bad-value", message, hint) from None
    return connection.execute("SELECT coalesce(max(n), 0) FROM tx WHERE time <= ?", [limit])[0][0]


def was_rebuilt(connection: Connection, since: int) -> bool:
    """Whether the index that was read after transaction `since` has been replaced."""
    sql = "SELECT n FROM tx WHERE n > ? AND action = ? LIMIT 1"
    return bool(connection.execute(sql, (since, REBUILD)))


def versions(graph: StoredGraph, nodes: Sequence[int] | None) -> list[tuple[int, int]]:
    """Returns the transaction and node of each change up to the graph's state, newest first."""
    only = f"AND node IN ({','.join(f'{node:d}' for node in nodes)})" if nodes else ""
    sql = f"""SELECT from_tx, node FROM document
        WHERE from_tx <= ? AND change IS NOT NULL {only} ORDER BY from_tx DESC, node"""
    return graph.connection.execute(sql, [graph.tx])


def describe_versions(graph: StoredGraph, wanted: list[tuple[int, int]]) -> list[LoggedChange]:
    return [_describe_version(graph.connection, tx, node) for tx, node in wanted]


def _describe_version(connection: Connection, tx: int, node: int) -> LoggedChange:
    sql = "SELECT body FROM document WHERE node = ? AND from_tx <= ? ORDER BY from_tx DESC LIMIT 2"
    bodies = [decode(body) if body else None for (body,) in connection.execute(sql, (node, tx))]
    new, old, *_ = [*bodies, None]
    sql = "SELECT time, actor, action, message FROM tx WHERE n = ?"
    ((when, actor, action, message),) = connection.execute(sql, [tx])
    change = describe_change(old, new)
    return {"tx": tx, "time": when, "actor": actor, "action": action, "message": message, **change}


def difference(first: StoredGraph, moment: Moment) -> list[Change]:
    """Returns what turns a state into the one at another moment, in creation order."""
    connection = first.connection
    second = StoredGraph(connection, tx_at(connection, moment), last_tx(connection))
    touched = first.changed_between(*sorted((first.tx, second.tx)))
    before, after = first.documents(touched), second.documents(touched)
    pairs = ((before.get(node), after.get(node)) for node in touched)
    return [describe_change(old, new) for old, new in pairs if kind_of_change(old, new)]
