"""Copying one state of a store, with all its history, into another database."""

import glob
import os
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...ontology.errors import StoreError
from . import layout, schema
from .database import Connection, Database, Row, batches
from .sqlite import Sqlite
from .writer import Transaction

_BATCH = 5_000
_ABANDONED_SECONDS = 3_600
_OWN_MEMOS = f"memo WHERE topic NOT IN ('{schema.RECEIPTS}', '{schema.SESSIONS}')"


class _SourceError(Exception):
    """Carries the source's failure past the target, which would take it for its own."""


def copy_store(
    source: Connection,
    target: Database,
    memos: Mapping[str, Mapping[str, Any]],
    progress: Callable[[str, int, int | None], None],
) -> None:
    """Copies every table in one transaction of the target, then sets `memos` in the copy."""
    tables = layout.tables().values()
    done, total = 0, sum(source.execute(f"SELECT count(*) FROM {t.name}")[0][0] for t in tables)
    try:
        with target.writing() as connection:
            found = schema.prepare(connection, target.name, target.column_types)
            _require_empty(connection, target.name, found)
            for table in tables:
                for batch in _read(source, table):
                    connection.copy(table.name, table.columns, batch)
                    progress("Copying", done := done + len(batch), total)
            for topic, values in memos.items():
                Transaction(connection).write_memos(topic, values)
    except _SourceError as error:
        raise error.args[0] from None


def _require_empty(connection: Connection, name: str, format: int) -> None:
    used = (connection.execute(f"SELECT 1 FROM {rows} LIMIT 1") for rows in ("tx", _OWN_MEMOS))
    if format != schema.FORMAT or any(used):
        message = f"The store {name} is not empty, so nothing was copied."
        hint = "Copy to a new file, or to a new schema: add ?schema=NAME to the URL."
        raise StoreError("store-not-empty", message, hint)


def _read(source: Connection, table: layout.TableDefinition) -> Iterator[list[Row]]:
    try:
        sql = table.all_rows.replace("FROM memo", f"FROM {_OWN_MEMOS}")
        yield from batches(source.stream(sql), _BATCH)
    except Exception as error:
        raise _SourceError(error) from None


@contextmanager
def new_database_file(file: Path, name: str, replace: bool) -> Iterator[Database]:
    """Yields a temporary database, which is renamed to `file` once it is complete and synced."""
    require_no_log(file, name)
    _remove_abandoned_drafts(file)
    draft = file.with_name(f"{file.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with closing(Sqlite(draft, name, is_shared=False)) as database:
            yield database
        _move_into_place(draft, file, replace)
    except FileExistsError:
        raise exists_already(name) from None
    except OSError as error:
        message = f"{name} cannot be written: {error.strerror}."
        raise StoreError("store-unavailable", message, "Check its folder and disk.") from None
    finally:
        for leftover in (draft, Path(f"{draft}-journal")):
            with suppress(OSError):
                leftover.unlink()


def require_no_log(file: Path, name: str) -> None:
    """Refuses a name whose write-ahead log exists, which SQLite would apply to a new file."""
    if Path(f"{file}-wal").exists():
        message = f"{name}-wal exists, so a store of that name is in use or was not closed."
        raise StoreError("store-busy", message, "Choose another name, or move that file away.")


def _remove_abandoned_drafts(file: Path) -> None:
    """Removes what killed runs left. One that is still running keeps writing to its files."""
    for draft in file.parent.glob(f"{glob.escape(file.name)}.{'[0-9a-f]' * 8}.partial*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def exists_already(name: str) -> StoreError:
    hint = "Choose another name. `backup --force` replaces an earlier backup."
    return StoreError("file-exists", f"{name} exists already.", hint)


def _move_into_place(draft: Path, file: Path, replace: bool) -> None:
    if replace:
        with suppress(FileNotFoundError):
            draft.chmod(file.stat().st_mode)
        draft.replace(file)
    else:
        try:
            os.link(draft, file)
        except OSError:  # which also means that the file system has no hard links
            if os.path.lexists(file):
                raise FileExistsError from None
            draft.replace(file)
    with suppress(OSError):  # not every system can sync a folder
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
