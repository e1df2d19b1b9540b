"""Deriving the index afresh: every version of every document goes through the writer again.

The result lies in a temporary database, so memory does not grow with the store.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter

from ...ontology.documents import Document
from ...ontology.errors import StoreError
from ...queries.memory import MemoryGraph, named_by, subgraph
from . import layout, schema
from .codec import MALFORMED, decode
from .database import Connection, Row
from .graph import StoredGraph, last_tx
from .integrity import differences, log_faults
from .sqlite import COLUMN_TYPES, SqliteConnection
from .writer import Transaction

_BATCH_VERSIONS = 4_096
_BATCH_CHARACTERS = 8_000_000

Versions = dict[int, dict[int, Document | None]]
"""Documents by transaction, then by node. None is a removal."""


class _Replay(Transaction):
    """Indexes old versions with the writer's own code, so that the two cannot drift apart."""

    def index(self, versions: Versions, numbering: MemoryGraph) -> None:
        present: dict[int, Document] = {}
        for tx, changed in sorted(versions.items()):
            before = {node: present.pop(node) for node in changed if node in present}
            after = {node: document for node, document in changed.items() if document}
            self._tx = tx
            self._write_facts(subgraph(numbering, before), subgraph(numbering, after))
            present |= after
        self._write_postings(MemoryGraph.of([]), subgraph(numbering, present))


@contextmanager
def scratch_store() -> Iterator[Connection]:
    """Opens an empty store that vanishes with its connection, even if the process is killed."""
    try:
        with closing(sqlite3.connect("")) as raw:
            raw.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -64000")
            connection = SqliteConnection(raw)
            schema.prepare(connection, "", COLUMN_TYPES)
            yield connection
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname not in ("SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_IOERR_WRITE"):
            raise
        hint = "Free space for the store and for a temporary copy of its index, in TMPDIR."
        message = f"The index cannot be derived: {error}."
        raise StoreError("store-unavailable", message, hint) from None


def derive(
    graph: StoredGraph,
    into: Connection,
    progress: Callable[[str, int, int | None], None],
    unreadable: Callable[[str], None],
) -> None:
    """Fills the derived tables of `into`, and tells of each version that cannot be used."""
    # Terms keep their numbers, so that facts can be compared row by row.
    into.copy("term", ("n", "text"), graph.connection.stream("SELECT n, text FROM term"))
    replay = _Replay(into)
    for rows in _histories(graph.connection):
        versions, numbering = _decode_batch(graph, rows, unreadable)
        try:
            replay.index(versions, numbering)
        except MALFORMED as error:
            unreadable(f"one of documents {rows[0][0]} to {rows[-1][0]} is malformed: {error}")
        progress("Deriving the index", rows[-1][0], graph.size)


def rebuild_index(
    connection: Connection,
    name: str,
    column_types: Mapping[str, str],
    progress: Callable[[str, int, int | None], None],
) -> None:
    """Replaces each derived table that differs from what the documents give.

    The caller holds the writer's lock. A store whose log or documents are damaged is refused.
    """

    def refuse(fault: str) -> None:
        message = f"The store {name} is damaged: {fault}."
        raise StoreError("store-damaged", message, "Restore it from a backup.")

    for table in set(schema.DERIVED) - connection.tables():
        schema.create_table(connection, table, column_types)
    if fault := next(log_faults(connection), None):
        refuse(fault)
    latest = last_tx(connection)
    with scratch_store() as derived:
        derive(StoredGraph(connection, latest, latest), derived, progress, refuse)
        for done, table in enumerate(schema.DERIVED):
            progress("Storing", done, len(schema.DERIVED))
            _replace(layout.tables()[table], connection, derived)


def _replace(table: layout.TableDefinition, connection: Connection, derived: Connection) -> None:
    # Counted to the end, since a table cannot be changed under a half-read cursor.
    if sum(1 for _ in differences(table, connection, derived)):
        connection.execute(f"DELETE FROM {table.name}")
        connection.copy(table.name, table.columns, derived.stream(table.all_rows))


def _histories(connection: Connection) -> Iterator[list[Row]]:
    """Batches of rows. All versions of one document are in the same batch."""
    batch: list[Row] = []
    characters = 0
    sql = "SELECT node, from_tx, body FROM document ORDER BY node, from_tx"
    for _, history in groupby(connection.stream(sql), itemgetter(0)):
        for row in history:
            batch.append(row)
            characters += len(row[2] or "")
        if len(batch) >= _BATCH_VERSIONS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _decode_batch(
    graph: StoredGraph, rows: list[Row], unreadable: Callable[[str], None]
) -> tuple[Versions, MemoryGraph]:
    """Returns the documents, and a graph that numbers every id they name."""
    readable: list[tuple[int, int, Document | None, list[str]]] = []
    for node, tx, body in rows:
        try:
            document = None if body is None else decode(body)
            readable.append((node, tx, document, _ids_named(document)))
        except (StoreError, *MALFORMED):
            unreadable(f"document {node} of transaction {tx} cannot be read")
    numbers = graph.numbers({id for *_, named in readable for id in named})
    versions: Versions = defaultdict(dict)
    for node, tx, document, named in readable:
        if document and (numbers.get(document.id) != node or any(i not in numbers for i in named)):
            unreadable(f"{document.id} of transaction {tx} does not fit the table of ids")
        else:
            versions[tx][node] = document
    return versions, MemoryGraph({}, numbers)


def _ids_named(document: Document | None) -> list[str]:
    return named_by({document.id: document}) if document else []
