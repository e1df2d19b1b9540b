"""Migrating a store of an older format, in place or as a temporary copy.

A migration changes no document and logs no transaction, so the history stays as it was. It
always derives the index again, because each format may derive other facts from a document.
"""

import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...ontology.errors import StoreError
from . import schema
from .copying import copy_store
from .database import Connection
from .graph import last_tx
from .reindex import rebuild_index
from .sqlite import Sqlite


def migrate(connection: Connection, name: str, column_types: Mapping[str, str], found: int) -> None:
    """Takes a store from format `found` to the present one. The caller holds the writer's lock."""
    for older in range(found, schema.FORMAT):
        for statement in schema.MIGRATIONS[older]:
            connection.execute(statement.format_map(column_types))
    rebuild_index(connection, name, column_types, _no_progress)
    connection.execute("UPDATE decisis SET format = ?", [schema.FORMAT])


class MigratedCopy:
    """A copy in the present format, through which an older store is read without changing it."""

    def __init__(self, source: Connection, name: str) -> None:
        self._state = _state(source)
        try:
            folder = Path(tempfile.mkdtemp(prefix="decisis-"))
        except OSError as error:
            message = f"The store {name} has an older format, and no copy can be made: {error}."
            hint = "Make the store writable, or point TMPDIR at a writable folder."
            raise StoreError("store-unavailable", message, hint) from None
        self.database = Sqlite(folder / "store.db", name, is_shared=False)
        # Another thread may still be reading it when a newer copy takes its place.
        weakref.finalize(self, _discard, self.database, folder)
        # Every format so far has the same tables, so their rows can be copied as they are.
        copy_store(source, self.database, {}, _no_progress)
        with self.database.writing() as connection:
            rebuild_index(connection, name, self.database.column_types, _no_progress)

    def matches(self, source: Connection) -> bool:
        """Whether the store is unchanged. An older release may still be writing to it."""
        return _state(source) == self._state


def _state(connection: Connection) -> tuple[Any, ...]:
    # Memos change without a transaction, as when a token is revoked.
    memos = connection.execute("SELECT topic, key, value FROM memo ORDER BY topic, key")
    return last_tx(connection), hash(tuple(memos))


def _discard(database: Sqlite, folder: Path) -> None:
    database.close()
    shutil.rmtree(folder, ignore_errors=True)


def _no_progress(step: str, done: int, total: int | None) -> None:
    """Reports nothing, since opening a store has nobody to report to."""
