"""Opening a store, and its read and write transactions."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ...ontology.errors import StoreError
from ...queries.graph import Graph
from . import schema
from .database import Connection, Database
from .graph import StoredGraph, last_tx
from .log import Moment, tx_at
from .resident import ResidentIndexes
from .sqlite import Sqlite
from .writer import Transaction

if TYPE_CHECKING:
    from .migration import MigratedCopy


class Store:
    """A store in some database. If `resident`, it keeps the index in memory between reads."""

    def __init__(self, location: str, resident: bool = False) -> None:
        self.database = database_at(location)
        self._indexes = ResidentIndexes() if resident else None
        self._format: int | None = None
        self._copy: MigratedCopy | None = None
        self._copying = threading.Lock()

    @property
    def name(self) -> str:
        return self.database.name

    @property
    def is_resident(self) -> bool:
        return self._indexes is not None

    def exists(self) -> bool:
        """Whether there is a store yet. An older format is migrated on the way, if it can be."""
        if self._format is None and self.database.exists():
            with self.database.reading() as connection:
                found = schema.format_of(connection, self.name)
                is_older = found is not None and found < schema.FORMAT
                # A backup must stay readable by the release that made it.
                should_migrate = is_older and not self.database.is_backup(connection)
            self._format = schema.FORMAT if should_migrate and self._try_migration() else found
        return self._format is not None

    @contextmanager
    def snapshot(self, as_of: Moment | None = None) -> Iterator[StoredGraph]:
        with self._readable().reading() as connection:
            yield _state(connection, as_of)

    @contextmanager
    def reading(self, as_of: Moment | None = None) -> Iterator[Graph]:
        with self._readable().reading() as connection:
            stored = _state(connection, as_of)
            yield self._indexes.graph(stored) if self._indexes and as_of is None else stored

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """Takes the writer's lock. The first write creates the store."""
        with self._prepared() as connection:
            yield Transaction(connection)

    def close(self) -> None:
        self._copy = None
        self.database.close()

    def _readable(self) -> Database:
        """Returns the database, or the migrated copy of one that cannot be migrated itself."""
        if not self.exists():
            hint = (
                "To read files instead, add --from PATH (`--from .` reads this folder), or run "
                "`decisis init` once. `decisis import PATH` and `decisis add FILE` make a store."
            )
            raise StoreError("no-store", f"There is no store at {self.name}.", hint)
        copy = None if self._format == schema.FORMAT else self._migrated_copy()
        return (copy or self).database

    def _try_migration(self) -> bool:
        """Migrates in place. Returns False for a store that is read-only, or on a full disk."""
        try:
            with self._prepared():
                return True
        except StoreError as error:
            if error.code != "store-unavailable":
                raise
        return False

    def _migrated_copy(self) -> "MigratedCopy | None":
        """Returns an up-to-date copy of an older store, or None once it has been migrated."""
        from .migration import MigratedCopy

        with self.database.reading() as connection, self._copying:
            if schema.format_of(connection, self.name) == schema.FORMAT:
                self._format, self._copy = schema.FORMAT, None
            elif not (self._copy and self._copy.matches(connection)):
                self._copy = MigratedCopy(connection, self.name)
            return self._copy

    @contextmanager
    def _prepared(self) -> Iterator[Connection]:
        with self.database.writing() as connection:
            found = schema.prepare(connection, self.name, self.database.column_types)
            if found < schema.FORMAT:
                from .migration import migrate

                migrate(connection, self.name, self.database.column_types, found)
            yield connection


def _state(connection: Connection, as_of: Moment | None) -> StoredGraph:
    latest = last_tx(connection)
    return StoredGraph(connection, latest if as_of is None else tx_at(connection, as_of), latest)


# Taken for a file's name, these would put a password on the disk and in every message.
_MISTAKEN = re.compile(r"(^|/)postgres(ql)?:|(^|[\s?&;])(password|dbname|host)\s*=", re.IGNORECASE)
_HINT = "Give the path of a file, or postgresql://USER@HOST/DATABASE."


def database_at(location: str) -> Database:
    """Returns the database that a path or URL names, without connecting to it."""
    scheme, is_url, rest = location.partition("://")
    if is_url and scheme in ("postgresql", "postgres"):
        from ...connectors.extras import optional

        optional("psycopg", "postgres")
        from .postgres.database import Postgres

        return Postgres(location)
    if is_url and scheme != "sqlite":
        kind = f"a {scheme}://" if re.fullmatch(r"[\w+.:-]+", scheme) else "such an"
        raise StoreError("unsupported-store", f"A store cannot be kept at {kind} address.", _HINT)
    if _MISTAKEN.search(location):
        message = "The store's name looks like PostgreSQL's settings, but is no URL."
        raise StoreError("bad-address", message, _HINT)
    path = rest.removeprefix("/") if is_url else location
    return Sqlite(Path(path).expanduser().absolute(), path)
