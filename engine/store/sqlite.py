"""SQLite behind the Database seam."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

from ...ontology.deadline import check_deadline, seconds_left
from ...ontology.errors import StoreError
from .database import LOCK_WAIT_SECONDS, Connection, DatabaseFault, Row, batches
from .schema import DAMAGE_HINT, FIRST_TABLE, not_a_store, replaced

COLUMN_TYPES: Mapping[str, str] = {
    "integer": "INTEGER",
    "text": "TEXT",
    "bytes": "BLOB",
    "clustered": "WITHOUT ROWID",
    "unique_text": "UNIQUE",
}
_INDEX_FAULT = re.compile(r"(missing from|entries in|entry in) index")
_OLDEST_SQLITE = (3, 25)  # for window functions


def file_uri(file: PurePath) -> str:
    """Returns the URI of a database file.

    SQLite refuses a host in a URI, so that of a Windows share goes into the path.
    """
    uri = file.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


class SqliteConnection:
    def __init__(self, raw: sqlite3.Connection) -> None:
        self._raw = raw
        self._streams: list[sqlite3.Cursor] = []

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        check_deadline()
        return self._raw.execute(sql, parameters).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Row]) -> None:
        self._raw.executemany(sql, rows)

    def copy(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        # Many rows to a statement, within the 999 values that every SQLite takes. OR FAIL spares
        # it a journal for undoing one statement; an error ends the whole transaction anyway.
        insert = f"INSERT OR FAIL INTO {table} ({', '.join(columns)}) VALUES "
        marks = f"({','.join('?' * len(columns))})"
        size = 999 // len(columns)
        for batch in batches(rows, size):
            if len(batch) == size:
                self._raw.execute(insert + ",".join([marks] * size), [*chain.from_iterable(batch)])
            else:
                self._raw.executemany(insert + marks, batch)

    def stream(self, sql: str) -> Iterator[Row]:
        check_deadline()
        self._streams.append(self._raw.execute(sql))
        return self._streams[-1]

    def close(self) -> None:
        """Closes open streams, which would hold their snapshot beyond the transaction."""
        while self._streams:
            self._streams.pop().close()

    def tables(self) -> set[str]:
        return {name for (name,) in self.execute("SELECT tbl_name FROM sqlite_master")}


class Sqlite:
    """A SQLite file. Connections are pooled, so that threads read side by side."""

    def __init__(self, file: Path, name: str, is_shared: bool = True) -> None:
        """A file that nobody else has open needs no write-ahead log, and is whole on its own."""
        self.name = name
        self.column_types = COLUMN_TYPES
        self._file = file
        self._is_shared = is_shared
        self._inode: int | None = None
        self._idle: list[sqlite3.Connection] = []

    @property
    def file(self) -> Path:
        return self._file

    def exists(self) -> bool:
        return bool(self._idle) or self._file.exists()

    def is_backup(self, connection: Connection) -> bool:
        # The first write turns the write-ahead log on, for good.
        return connection.execute("PRAGMA journal_mode") != [("wal",)]

    def reading(self) -> AbstractContextManager[SqliteConnection]:
        return self._transaction(is_write=False)

    def writing(self) -> AbstractContextManager[SqliteConnection]:
        return self._transaction(is_write=True)

    def faults(self, connection: Connection) -> list[DatabaseFault]:
        lines = [line for (line,) in connection.execute("PRAGMA integrity_check")]
        return [
            DatabaseFault(line, bool(_INDEX_FAULT.search(line))) for line in lines if line != "ok"
        ]

    def reindex(self, connection: Connection) -> None:
        connection.execute("REINDEX")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._inode = None

    @contextmanager
    def _transaction(self, is_write: bool) -> Iterator[SqliteConnection]:
        try:
            try:
                raw = self._idle.pop()
            except IndexError:
                raw = self._connect()
            connection = SqliteConnection(raw)
            try:
                self._require_same_file()
                if is_write:
                    if self._is_shared:
                        self._use_write_ahead_log(raw)
                    _take_lock(raw)
                else:
                    raw.execute("BEGIN")
                yield connection
                if is_write:
                    raw.execute("COMMIT")
            finally:
                connection.close()
                raw.rollback()
                self._idle.append(raw)
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def _require_same_file(self) -> None:
        """Refuses a deleted or replaced file, in which an open connection would lose its writes."""
        try:
            inode = self._file.stat().st_ino
        except OSError:
            inode = None
        self._inode = self._inode or inode
        if inode != self._inode:
            raise replaced(self.name)

    def _require_whole_pages(self, raw: sqlite3.Connection) -> None:
        """Refuses a truncated file. SQLite would read the lost end of its last page as zeros."""
        ((page,),) = raw.execute("PRAGMA page_size")
        # A checkpoint that met a full disk leaves such a page too, but the log still has it.
        with suppress(FileNotFoundError):
            if Path(f"{self._file}-wal").stat().st_size:
                return
        if self._file.stat().st_size % page:
            message = f"The store {self.name} is damaged: its file has been cut short."
            raise StoreError("store-damaged", message, "Restore it from a backup.")

    def _connect(self) -> sqlite3.Connection:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            needed = ".".join(map(str, _OLDEST_SQLITE))
            message = (
                f"decisis needs SQLite {needed} or later, and this is {sqlite3.sqlite_version}."
            )
            raise StoreError("store-unavailable", message, "Use a newer Python, or PostgreSQL.")
        if self._file.exists() and not self._file.is_file():
            raise not_a_store(self.name)
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"The store {self.name} cannot be created: {error.strerror}."
            raise StoreError("store-unavailable", message, "Choose another with --db.") from None
        # A log needs files beside the store. Where none can be made, nobody is writing either.
        is_read_only = (
            not os.access(self._file.parent, os.W_OK) and not Path(f"{self._file}-wal").exists()
        )
        raw = sqlite3.connect(
            file_uri(self._file) + ("?immutable=1" if is_read_only else ""),
            uri=True,
            timeout=LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            raw.execute("PRAGMA synchronous = FULL")
            raw.execute("PRAGMA cache_size = -32000")
            self._require_whole_pages(raw)
        except Exception:
            raw.close()
            raise
        return raw

    def _use_write_ahead_log(self, raw: sqlite3.Connection) -> None:
        if raw.execute("PRAGMA journal_mode").fetchone()[0] == "wal":
            return
        tables = SqliteConnection(raw).tables()
        if tables and FIRST_TABLE not in tables:
            raise not_a_store(self.name)
        # The switch ignores the busy timeout, and two first writers may meet here.
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                raw.execute("PRAGMA journal_mode = WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _explain(self, error: sqlite3.Error) -> StoreError:
        cause = getattr(error, "sqlite_errorname", "")
        if "NOTADB" in cause:
            return not_a_store(self.name)
        code, state, hint = "store-unavailable", "cannot be used", "Check its folder and disk."
        if "CORRUPT" in cause or str(error).startswith(("no such table", "Could not decode")):
            code, state, hint = "store-damaged", "is damaged", DAMAGE_HINT
        elif "BUSY" in cause or "LOCKED" in cause:
            code, state, hint = "store-busy", "is busy", "Try again when the other write has ended."
        elif "FULL" in cause or cause in ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
            hint = "Free some disk space and try again. Nothing was written."
        elif "READONLY" in cause or "CANTOPEN" in cause:
            hint = "Make the file and its folder writable."
        return StoreError(code, f"The store {self.name} {state}: {error}.", hint)


def _take_lock(raw: sqlite3.Connection) -> None:
    """Begins a write. A request waits for the lock no longer than its deadline allows."""
    raw.execute(f"PRAGMA busy_timeout = {int(seconds_left(LOCK_WAIT_SECONDS) * 1_000)}")
    try:
        raw.execute("BEGIN IMMEDIATE")
    finally:
        raw.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1_000}")


def is_live_store(file: Path) -> bool:
    """Whether a file's header asks for a write-ahead log. Unlike `is_backup`, it bears damage."""
    with file.open("rb") as stream:
        return stream.read(20)[18:] == b"\x02\x02"
