"""What must hold of the log itself. Nothing here is derived, so nothing here can be rebuilt."""

import json
from collections.abc import Iterator

from .database import Connection
from .log import REBUILD

_NUMBERED = {"transactions": ("tx", "n"), "events": ("event", "seq"), "ids": ("node", "n")}
_FOLLOWING = """SELECT node, from_tx, to_tx,
    lead(from_tx) OVER (PARTITION BY node ORDER BY from_tx) AS successor FROM document"""
# What is wrong, and the rows for which it is.
_RULES = {
    "transaction {} is dated before the one it follows": """SELECT b.n FROM tx a
        JOIN tx b ON b.n = a.n + 1 WHERE b.time < a.time""",
    "transaction {} has no documents": f"""SELECT n FROM tx WHERE action <> '{REBUILD}'
        AND NOT EXISTS (SELECT 1 FROM document WHERE from_tx = n)""",
    "transaction {} has documents, but is not in the log": """SELECT DISTINCT from_tx FROM document
        WHERE NOT EXISTS (SELECT 1 FROM tx WHERE n = from_tx)""",
    "event {} belongs to no transaction": """SELECT seq FROM event
        WHERE NOT EXISTS (SELECT 1 FROM tx WHERE n = event.tx)""",
    "event {} is out of order": """SELECT b.seq FROM event a
        JOIN event b ON b.seq = a.seq + 1 WHERE b.tx < a.tx""",
    "document {} of transaction {} does not end where its next version begins": f"""
        SELECT node, from_tx FROM ({_FOLLOWING}) AS version
        WHERE coalesce(to_tx, 0) <> coalesce(successor, 0)""",
}
_JSON = {"event": "SELECT seq, data FROM event", "memo": "SELECT key, value FROM memo"}


def breaks(connection: Connection) -> Iterator[str]:
    for noun, (table, key) in _NUMBERED.items():
        sql = f"SELECT count(*), coalesce(min({key}), 1), coalesce(max({key}), 0) FROM {table}"
        ((count, first, last),) = connection.execute(sql)
        if (first, last) != (1, count):
            yield f"the {noun} have a gap: there are {count}, numbered up to {last}"
    for wording, sql in _RULES.items():
        yield from (wording.format(*row) for row in connection.stream(sql))
    for noun, sql in _JSON.items():
        for key, text in connection.stream(sql):
            try:
                json.loads(text)
            except (ValueError, TypeError):
                yield f"{noun} {key} cannot be read"
