"""Reading the events that transactions appended."""

import json
from typing import Any, NamedTuple

from .database import Connection


class NewEvent(NamedTuple):
    type: str
    data: dict[str, Any]


class LoggedEvent(NamedTuple):
    seq: int
    time: str
    type: str
    data: dict[str, Any]


def last_seq(connection: Connection, tx: int) -> int:
    """Returns the number of the last event up to a transaction; 0 if there is none."""
    rows = connection.execute("SELECT seq FROM event WHERE tx <= ? ORDER BY seq DESC LIMIT 1", [tx])
    return rows[0][0] if rows else 0


def events_between(connection: Connection, first: int, last: int) -> list[LoggedEvent]:
    sql = """SELECT seq, time, type, data FROM event JOIN tx ON tx.n = event.tx
        WHERE seq BETWEEN ? AND ? ORDER BY seq"""
    rows = connection.execute(sql, (first, last))
    return [LoggedEvent(seq, time, type, json.loads(data)) for seq, time, type, data in rows]
