"""What the store needs from a database. Everything above this seam is plain, portable SQL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any, Protocol

Row = tuple[Any, ...]
_BATCH = 500


class Connection(Protocol):
    """One open transaction. Statements use `?` placeholders."""

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    def execute_many(self, sql: str, rows: Iterable[Row]) -> None: ...

    def copy(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        """Inserts rows by the database's fastest means."""
        ...

    def tables(self) -> set[str]: ...


class Database(Protocol):
    name: str
    """What messages call it. It never holds a password."""
    column_types: Mapping[str, str]
    """Its words for the placeholders in `schema.TABLES`."""

    def exists(self) -> bool: ...

    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one state throughout."""
        ...

    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction under the one writer's lock. It commits unless the block raises."""
        ...

    def close(self) -> None: ...


def select_in(
    connection: Connection, sql: str, parameters: Sequence[Any], keys: Iterable[Any]
) -> Iterator[Row]:
    """Runs `sql` for a batch of `keys` at a time. Its last placeholder is `IN (...)`."""
    remaining = iter(keys)
    while batch := list(islice(remaining, _BATCH)):
        statement = sql.replace("(...)", f"({','.join('?' * len(batch))})")
        yield from connection.execute(statement, [*parameters, *batch])
