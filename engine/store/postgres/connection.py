"""One PostgreSQL transaction, answering the store's portable SQL as SQLite would."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from operator import itemgetter
from typing import Any

import psycopg

from ..database import Row, batches

_BATCH = 5_000
_QUOTED_OR_MARK = re.compile(r"'[^']*'|\?")


class PostgresConnection:
    def __init__(self, raw: psycopg.Connection[Row], schema: str) -> None:
        self.copied: Counter[str] = Counter()
        """How many rows each table has gained."""
        self._cursor = psycopg.RawCursor(raw)
        self._schema = schema
        self._streams = count()

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        # No stored text holds NUL, which PostgreSQL refuses. Null finds nothing just as well.
        values = [None if isinstance(v, str) and "\0" in v else v for v in parameters]
        self._cursor.execute(_numbered(sql), values or None)
        if self._cursor.rownumber is None:
            return []
        rows = self._cursor.fetchall()
        if "ORDER BY" not in sql and sql.lstrip().startswith("SELECT"):
            # SQLite answers in the order of its index. Ties must not fall out by a query plan.
            with suppress(TypeError):
                rows.sort(key=itemgetter(0))
        return rows

    def execute_many(self, sql: str, rows: Iterable[Row]) -> None:
        for batch in batches(rows, _BATCH):
            self._cursor.executemany(_numbered(sql), batch)

    def copy(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN".encode()
        # In batches, so that `rows` may itself read from this connection.
        for batch in batches(rows, _BATCH):
            with self._cursor.copy(statement) as sink:
                for row in batch:
                    sink.write_row(row)
            self.copied[table] += len(batch)

    def stream(self, sql: str) -> Iterator[Row]:
        name = f"stream_{next(self._streams)}"
        self.execute(f"DECLARE {name} NO SCROLL CURSOR FOR {sql}")
        while rows := self.execute(f"FETCH {_BATCH} FROM {name}"):
            yield from rows
        self.execute(f"CLOSE {name}")

    def tables(self) -> set[str]:
        sql = """SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
            WHERE nspname = ? AND relkind IN ('r', 'p', 'v', 'm', 'f')"""
        return {name for (name,) in self.execute(sql, [self._schema])}


@lru_cache(maxsize=256)
def _numbered(sql: str) -> bytes:
    numbers = count(1)
    return _QUOTED_OR_MARK.sub(lambda m: f"${next(numbers)}" if m[0] == "?" else m[0], sql).encode()
