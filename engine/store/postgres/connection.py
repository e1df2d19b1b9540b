"""Pooled PostgreSQL connections, which answer the store's portable SQL as SQLite would."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from operator import itemgetter
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import TransactionStatus

from ....ontology.deadline import check_deadline
from ....ontology.errors import StoreError
from ..database import Row, batches
from . import errors
from .address import Address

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
        check_deadline()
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


Raw = psycopg.Connection[Row]


class _WholeNumber(Loader):
    """Loads `numeric`, the type of a sum of integers, as an int and not a Decimal."""

    def load(self, data: Buffer) -> int:
        return int(bytes(data))


class Pool:
    """Keeps connections for reuse, and replaces those that turn out to be dead.

    psycopg's own pool connects in the background, where a wrong password becomes a mere timeout.
    """

    def __init__(self, address: Address) -> None:
        self._address = address
        self._idle: list[Raw] = []

    @contextmanager
    def transaction(self, opening: str) -> Iterator[tuple[Raw, Row]]:
        """Begins by `opening`, and gives the row of its last statement. The caller commits."""
        raw, row = self._begin(opening)
        try:
            yield raw, row
        except psycopg.Error as error:
            raise errors.failed(self._address, error, raw.closed) from None
        finally:
            self._release(raw)

    def close(self) -> None:
        while raw := self._take_idle():
            raw.close()

    def _begin(self, opening: str) -> tuple[Raw, Row]:
        while True:
            kept = self._take_idle()
            raw = kept or self._connect()
            try:
                cursor = raw.execute(opening.encode())
                while cursor.nextset():
                    pass
                return raw, cursor.fetchall()[0]
            except psycopg.Error as error:
                is_lost = raw.closed
                raw.close()
                # Nothing has been done yet, so nothing is repeated by starting again.
                if not (kept and is_lost):
                    raise errors.failed(self._address, error, is_lost) from None
                self.close()

    def _take_idle(self) -> Raw | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _release(self, raw: Raw) -> None:
        with suppress(psycopg.Error):
            raw.rollback()
        if raw.info.transaction_status == TransactionStatus.IDLE:
            self._idle.append(raw)
        else:
            raw.close()

    def _connect(self) -> Raw:
        try:
            # Unprepared, a statement is planned for the tables' present size, and passes a pooler.
            raw = psycopg.connect(
                autocommit=True, prepare_threshold=None, **self._address.parameters
            )
        except psycopg.Error as error:
            raise errors.unreachable(self._address, error) from None
        encoding = raw.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raw.close()
            message = f"The database of {self._address.name} is in {encoding}, not in UTF8."
            hint = "Make one that holds any text: createdb -E UTF8 -T template0 NAME."
            raise StoreError("unsupported-store", message, hint)
        raw.adapters.register_loader("numeric", _WholeNumber)
        return raw
