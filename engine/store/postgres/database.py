"""Transactions on PostgreSQL: snapshots, the writer's lock, and commits of known outcome."""

import math
import threading
import time
import uuid
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from ....ontology.deadline import seconds_left, under
from ....ontology.errors import StoreError
from ..database import LOCK_WAIT_SECONDS, Connection, DatabaseFault
from ..schema import FIRST_TABLE, RECEIPTS, replaced
from . import errors
from .address import read_address
from .connection import Pool, PostgresConnection, Raw

_MOST_READERS = 16
_DOUBT_SECONDS = 30
_RECEIPT_SECONDS = 3_600
_ROWS_WORTH_ANALYSING = 5_000
_LOCK_CLASS = zlib.crc32(b"decisis") >> 1


class Postgres:
    """A store in a schema of its own. Every setting lasts for one transaction only."""

    file: Path | None = None

    def __init__(self, url: str) -> None:
        self._address = read_address(url)
        self.name = self._address.name
        self.column_types: Mapping[str, str] = {
            "integer": "BIGINT",
            "text": 'TEXT COLLATE "C"',
            "bytes": "BYTEA",
            "clustered": "",
            # A B-tree takes no key beyond some 2,700 bytes.
            "unique_text": ", EXCLUDE USING hash (text WITH =)",
        }
        self._pool = Pool(self._address)
        self._identity: int | None = None
        # Threads queue here, where it costs the server no connection.
        self._readers = threading.Semaphore(_MOST_READERS)
        self._writer = threading.Lock()
        self._thread = threading.local()

    def exists(self) -> bool:
        return True

    def is_backup(self, connection: Connection) -> bool:
        return False

    @contextmanager
    def reading(self) -> Iterator[PostgresConnection]:
        schema = self._address.schema
        opening = f"""BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
            SET LOCAL search_path = "{schema}"; SET LOCAL jit = off;
            SELECT to_regclass('"{schema}".{FIRST_TABLE}')::oid"""
        known = self._identity  # read first: another thread may see the store's creation sooner
        with self._queued(self._readers), self._pool.transaction(opening) as (raw, (identity,)):
            self._require_same_store(known, identity)
            yield PostgresConnection(raw, schema)

    @contextmanager
    def writing(self) -> Iterator[PostgresConnection]:
        with self._queued(self._writer):
            with self._locked() as (raw, connection):
                yield connection
                for table, rows in connection.copied.items():
                    if rows >= _ROWS_WORTH_ANALYSING:
                        connection.execute(f"ANALYZE {table}")
                receipt = _leave_receipt(connection)
                try:
                    raw.execute("COMMIT")
                    return
                except psycopg.Error as error:
                    if not raw.closed:
                        raise
                    lost = errors.failed(self._address, error, is_lost=True)
            if not self._was_committed(receipt):
                raise lost

    def faults(self, connection: Connection) -> list[DatabaseFault]:
        """Finds none: the administrator checks the server's pages, with pg_amcheck."""
        return []

    def reindex(self, connection: Connection) -> None:
        """Does nothing, since `faults` finds none."""

    def close(self) -> None:
        self._pool.close()
        self._identity = None

    @contextmanager
    def _queued(self, queue: "threading.Semaphore | threading.Lock") -> Iterator[None]:
        is_nested = getattr(self._thread, "is_admitted", False)
        # A read inside a transaction must not wait for the turn that its own thread holds.
        if is_nested and queue is self._readers:
            yield
            return
        if not queue.acquire(timeout=seconds_left(LOCK_WAIT_SECONDS)):
            message = f"The store {self.name} is busy."
            raise StoreError("store-busy", message, "Try again when the other work has ended.")
        self._thread.is_admitted = True
        try:
            yield
        finally:
            self._thread.is_admitted = is_nested
            queue.release()

    @contextmanager
    def _locked(self) -> Iterator[tuple[Raw, PostgresConnection]]:
        schema = self._address.schema
        wait = math.ceil(seconds_left(LOCK_WAIT_SECONDS) * 1_000)
        # Read committed: a snapshot would be taken before the wait for the lock, and be stale.
        # The keepalives free the lock of a writer whose machine has vanished.
        opening = f"""BEGIN ISOLATION LEVEL READ COMMITTED;
            SET LOCAL search_path = "{schema}"; SET LOCAL jit = off;
            SET LOCAL lock_timeout = '{wait}ms'; SET LOCAL tcp_keepalives_idle = 30;
            SET LOCAL tcp_keepalives_interval = 10; SET LOCAL tcp_keepalives_count = 3;
            SELECT set_config('synchronous_commit', 'on', true)
                WHERE current_setting('synchronous_commit') = 'off';
            SELECT pg_advisory_xact_lock({_LOCK_CLASS}, {zlib.crc32(schema.encode()) >> 1});
            SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = '{schema}'),
                to_regclass('"{schema}".{FIRST_TABLE}')::oid"""
        with self._pool.transaction(opening) as (raw, (has_schema, identity)):
            self._require_same_store(self._identity, identity)
            connection = PostgresConnection(raw, schema)
            if not has_schema:
                connection.execute(f'CREATE SCHEMA "{schema}"')
            yield raw, connection

    def _require_same_store(self, known: int | None, identity: int | None) -> None:
        """Refuses a replaced store, which a server's index in memory would not fit."""
        if known and identity != known:
            raise replaced(self.name)
        if identity:
            self._identity = identity

    def _was_committed(self, receipt: str) -> bool:
        """Looks for the receipt under the lock, which the lost transaction holds until it ends."""
        deadline = time.monotonic() + _DOUBT_SECONDS
        while True:
            with suppress(StoreError), under(None), self._locked() as (_, connection):
                sql = "SELECT key FROM memo WHERE topic = ? AND key = ?"
                return bool(connection.tables() and connection.execute(sql, (RECEIPTS, receipt)))
            if time.monotonic() >= deadline:
                raise errors.in_doubt(self._address)
            time.sleep(0.2)


def _leave_receipt(connection: Connection) -> str:
    """Inserts a row that is there only if this transaction commits.

    The server's transaction ids would not do: after a crash it may give one out again.
    """
    now = "extract(epoch FROM clock_timestamp())::bigint"
    sql = f"""WITH swept AS (
            DELETE FROM memo WHERE topic = ? AND key < ({now} - {_RECEIPT_SECONDS})::text)
        INSERT INTO memo (topic, key, value) VALUES (?, {now} || ?, 'true') RETURNING key"""
    return connection.execute(sql, (RECEIPTS, RECEIPTS, f" {uuid.uuid4().hex}"))[0][0]
