"""Where a derived table differs from what it should hold."""

from collections.abc import Iterator

from pyroaring import BitMap

from .database import Connection, Row
from .layout import Table


def differences(table: Table, stored: Connection, derived: Connection) -> Iterator[tuple[str, Row]]:
    """Each row that is `missing`, `extra` or `wrong`, by one walk along both in key order."""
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


def _key(table: Table, row: Row) -> list[tuple[int, object]]:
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
