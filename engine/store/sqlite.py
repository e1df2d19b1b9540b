"""SQLite behind the Database seam."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...ontology.errors import StoreError
from .database import Row
from .schema import FIRST_TABLE, not_a_store

_PATIENCE_SECONDS = 120


class SqliteConnection:
    def __init__(self, raw: sqlite3.Connection) -> None:
        self._raw = raw

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self._raw.execute(sql, parameters).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Row]) -> None:
        self._raw.executemany(sql, rows)

    def copy(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        marks = ", ".join("?" * len(columns))
        self._raw.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)

    def tables(self) -> set[str]:
        return {name for (name,) in self.execute("SELECT tbl_name FROM sqlite_master")}


class Sqlite:
    """Connections are pooled, so threads read side by side."""

    def __init__(self, file: Path, name: str) -> None:
        self.name = name
        self.column_types: Mapping[str, str] = {
            "integer": "INTEGER",
            "text": "TEXT",
            "bytes": "BLOB",
            "clustered": "WITHOUT ROWID",
        }
        self._file = file
        self._inode: int | None = None
        self._idle: list[sqlite3.Connection] = []

    def exists(self) -> bool:
        return bool(self._idle) or self._file.exists()

    @contextmanager
    def reading(self) -> Iterator[SqliteConnection]:
        with self._connection() as raw:
            raw.execute("BEGIN")
            yield SqliteConnection(raw)

    @contextmanager
    def writing(self) -> Iterator[SqliteConnection]:
        with self._connection() as raw:
            self._use_write_ahead_log(raw)
            raw.execute("BEGIN IMMEDIATE")
            yield SqliteConnection(raw)
            raw.execute("COMMIT")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._inode = None

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                raw = self._idle.pop()
            except IndexError:
                raw = self._connect()
            try:
                self._require_same_file()
                yield raw
            finally:
                raw.rollback()
                self._idle.append(raw)
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def _require_same_file(self) -> None:
        """An open connection would go on with a deleted file, and its writes would be lost."""
        try:
            inode = self._file.stat().st_ino
        except OSError:
            inode = None
        self._inode = self._inode or inode
        if inode != self._inode:
            message = f"The store {self.name} was deleted or replaced while it was open."
            raise StoreError("store-replaced", message, "Open it again: restart the server.")

    def _connect(self) -> sqlite3.Connection:
        if self._file.exists() and not self._file.is_file():
            raise not_a_store(self.name)
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"The store {self.name} cannot be created: {error.strerror}."
            raise StoreError("store-unavailable", message, "Choose another with --db.") from None
        # A log needs files beside the store. Where none can be made, nobody is writing either.
        frozen = (
            not os.access(self._file.parent, os.W_OK) and not Path(f"{self._file}-wal").exists()
        )
        raw = sqlite3.connect(
            self._file.as_uri() + ("?immutable=1" if frozen else ""),
            uri=True,
            timeout=_PATIENCE_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            raw.execute("PRAGMA synchronous = FULL")
            raw.execute("PRAGMA cache_size = -32000")
        except sqlite3.Error:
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
        deadline = time.monotonic() + _PATIENCE_SECONDS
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
        if "CORRUPT" in cause:
            code, state, hint = "store-damaged", "is damaged", "Restore it from a backup."
        elif "BUSY" in cause or "LOCKED" in cause:
            code, state, hint = "store-busy", "is busy", "Try again when the other write has ended."
        elif "FULL" in cause:
            hint = "Free some disk space and try again. Nothing was written."
        elif "READONLY" in cause:
            hint = "Make the file and its folder writable."
        return StoreError(code, f"The store {self.name} {state}: {error}.", hint)
