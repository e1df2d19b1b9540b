"""Checks of a store's contents: the rules of the log, and derived tables against fresh ones."""

import json
from collections.abc import Iterator

from pyroaring import BitMap

from .database import Connection, Row
from .layout import TableDefinition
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


def log_faults(connection: Connection) -> Iterator[str]:
    """Describes each break in the log. None of it is derived, so none can be rebuilt."""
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


def differences(
    table: TableDefinition, stored: Connection, derived: Connection
) -> Iterator[tuple[str, Row]]:
    """Yields each `missing`, `extra` or `wrong` row, by one walk along both in key order."""
    found, expected = stored.stream(table.all_rows), derived.stream(table.all_rows)
    have, want = next(found, None), next(expected, None)
    while have or want:
        if have == want:
            have, want = next(found, None), next(expected, None)
        elif have and (want is None or _key(table, have) < _key(table, want)):
            yield "extra", have
            have = next(found, None)
        elif want and (have is None or _key(table, want) < _key(table, have)):
            yield "missing", want
            want = next(expected, None)
        elif have and want:
            if not all(map(_is_same, have, want)):
                yield "wrong", want
            have, want = next(found, None), next(expected, None)


def _key(table: TableDefinition, row: Row) -> list[tuple[int, object]]:
    # A damaged SQLite column may hold any type, and sorts by type first.
    ranks = {type(None): 0, str: 2, bytes: 3}
    return [(ranks.get(type(value), 1), value) for value in row[: table.key_length]]


def _is_same(have: object, want: object) -> bool:
    if have == want or not (isinstance(have, bytes) and isinstance(want, bytes)):
        return have == want
    # How a bitmap is packed depends on how it came about.
    try:
        return BitMap.deserialize(have) == BitMap.deserialize(want)
    except (ValueError, IndexError):
        return False
