"""Opening a store, and its read and write transactions."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...ontology.errors import StoreError
from ...queries.graph import Graph
from . import schema
from .database import Connection, Database
from .graph import StoredGraph, last_tx
from .log import Moment, tx_at
from .resident import ResidentIndexes
from .sqlite import Sqlite
from .writer import Transaction


class Store:
    """A store in some database. If `resident`, it keeps the index in memory between reads."""

    def __init__(self, location: str, resident: bool = False) -> None:
        self.database = database_at(location)
        self._indexes = ResidentIndexes() if resident else None
        self._is_current = False

    @property
    def name(self) -> str:
        return self.database.name

    @property
    def is_resident(self) -> bool:
        return self._indexes is not None

    def exists(self) -> bool:
        """Whether there is a store yet. An older format is migrated on the way."""
        if not self._is_current and self.database.exists():
            with self.database.reading() as connection:
                found = schema.format_of(connection, self.name)
            if found is not None and found < schema.FORMAT:
                with self._prepared():
                    pass
            self._is_current = found is not None
        return self._is_current

    @contextmanager
    def snapshot(self, as_of: Moment | None = None) -> Iterator[StoredGraph]:
        if not self.exists():
            hint = (
                "Make one with `decisis import PATH` or `decisis add FILE`, "
                "or read files without one: --from PATH."
            )
            raise StoreError("no-store", f"There is no store at {self.name}.", hint)
        with self.database.reading() as connection:
            latest = last_tx(connection)
            yield StoredGraph(
                connection, latest if as_of is None else tx_at(connection, as_of), latest
            )

    @contextmanager
    def reading(self, as_of: Moment | None = None) -> Iterator[Graph]:
        with self.snapshot(as_of) as stored:
            yield self._indexes.graph(stored) if self._indexes and as_of is None else stored

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """Takes the writer's lock. The first write creates the store."""
        with self._prepared() as connection:
            yield Transaction(connection)

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def _prepared(self) -> Iterator[Connection]:
        with self.database.writing() as connection:
            schema.prepare(connection, self.name, self.database.column_types)
            yield connection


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
