"""What the store needs from a database. Everything above this seam is plain, portable SQL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

Row = tuple[Any, ...]
LOCK_WAIT_SECONDS = 120
"""How long a writer waits for the lock."""
_BATCH = 500


class DatabaseFault(NamedTuple):
    text: str
    is_of_index: bool
    """Whether `reindex` mends it."""


class Connection(Protocol):
    """One open transaction. Statements use `?` placeholders."""

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    def execute_many(self, sql: str, rows: Iterable[Row]) -> None: ...

    def copy(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        """Inserts rows by the database's fastest means."""
        ...

    def stream(self, sql: str) -> Iterator[Row]:
        """Yields the rows of a query, a few at a time. Other statements may run meanwhile."""
        ...

    def tables(self) -> set[str]: ...


class Database(Protocol):
    name: str
    """The name used in messages. It never holds a password."""
    column_types: Mapping[str, str]
    """The SQL for the placeholders in `schema.TABLES`."""

    @property
    def file(self) -> Path | None:
        """The database's file, or None if a server keeps it."""
        ...

    def exists(self) -> bool: ...

    def is_backup(self, connection: Connection) -> bool:
        """Whether it is a backup or copy that nobody has written to since."""
        ...

    def reading(self) -> AbstractContextManager[Connection]:
        """Opens a transaction that sees one state throughout."""
        ...

    def writing(self) -> AbstractContextManager[Connection]:
        """Opens a transaction under the one writer's lock. It commits unless the block raises."""
        ...

    def faults(self, connection: Connection) -> list[DatabaseFault]:
        """Returns what the database finds wrong with its own pages and indexes."""
        ...

    def reindex(self, connection: Connection) -> None: ...

    def close(self) -> None: ...


def batches(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def select_in(
    connection: Connection, sql: str, parameters: Sequence[Any], keys: Iterable[Any]
) -> Iterator[Row]:
    """Runs `sql` for a batch of `keys` at a time. Its last placeholder is `IN (...)`."""
    for batch in batches(keys, _BATCH):
        statement = sql.replace("(...)", f"({','.join('?' * len(batch))})")
        yield from connection.execute(statement, [*parameters, *batch])
