"""The tables' columns and keys, read off their definitions so that there is no second list."""

import sqlite3
from contextlib import closing
from typing import NamedTuple

from .schema import FIRST_TABLE, TABLES
from .sqlite import COLUMN_TYPES


class TableDefinition(NamedTuple):
    name: str
    columns: tuple[str, ...]
    """Those of the primary key come first."""
    key_length: int

    @property
    def all_rows(self) -> str:
        """The query for every row, in key order."""
        sql = f"SELECT {', '.join(self.columns)} FROM {self.name}"
        if self.key_length:
            sql += f" ORDER BY {', '.join(self.columns[: self.key_length])}"
        return sql


def tables() -> dict[str, TableDefinition]:
    """Returns every table that holds data."""
    with closing(sqlite3.connect(":memory:")) as blank:
        for statement in TABLES:
            blank.execute(statement.format_map(COLUMN_TYPES))
        names = blank.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: _read_table(blank, name) for (name,) in names if name != FIRST_TABLE}


def _read_table(blank: sqlite3.Connection, name: str) -> TableDefinition:
    sql = "SELECT name, pk FROM pragma_table_info(?) ORDER BY pk = 0, pk, cid"
    columns = blank.execute(sql, [name]).fetchall()
    return TableDefinition(
        name, tuple(column for column, _ in columns), max(pk for _, pk in columns)
    )
