"""The store's tables, its format version, and how older formats differ."""

import re
from collections.abc import Mapping

from ...ontology.errors import StoreError
from .database import Connection

FORMAT = 2
FIRST_TABLE = "decisis"
DERIVED = ("term", "fact", "posting")
"""The tables that the writer fills from the documents, and that `verify` can fill again."""
RECEIPTS = "receipt"
"""The topic of the memos by which a lost commit is traced. They stay with their database."""
SESSIONS = "session"
"""The topic of browser sessions. They are not copied, or a restore would undo a sign-out."""
DAMAGE_HINT = "`decisis verify` tells whether it can be rebuilt, or must be restored from a backup."

MIGRATIONS: dict[int, tuple[str, ...]] = {
    # Format 2 has the same tables. It splits words and compares questions differently, and its
    # documents have fields and links that format 1 cannot read.
    1: (),
}
"""The statements that take the tables from each older format to the next."""

TABLES = (
    "CREATE TABLE decisis (format {integer} NOT NULL)",
    # The log. Transactions are numbered from 1, without gaps.
    """CREATE TABLE tx (
        n {integer} PRIMARY KEY, time {text} NOT NULL, actor {text} NOT NULL,
        action {text} NOT NULL, message {text})""",
    "CREATE TABLE node (n {integer} PRIMARY KEY, text {text} NOT NULL UNIQUE)",
    "CREATE TABLE term (n {integer} PRIMARY KEY, text {text} NOT NULL {unique_text})",
    # A removal is a version with no body. `change` is null if only the place in a file moved.
    """CREATE TABLE document (
        node {integer} NOT NULL, from_tx {integer} NOT NULL, to_tx {integer},
        change {text}, body {text})""",
    "CREATE UNIQUE INDEX document_by_node ON document (node, from_tx)",
    "CREATE INDEX document_by_tx ON document (from_tx, node, change)",
    # `p` is a term. `o` is a node under a link, and otherwise a term.
    """CREATE TABLE fact (
        p {integer} NOT NULL, s {integer} NOT NULL, o {integer} NOT NULL,
        from_tx {integer} NOT NULL, to_tx {integer},
        PRIMARY KEY (p, s, o, from_tx)) {clustered}""",
    "CREATE INDEX fact_by_object ON fact (p, o, s, from_tx, to_tx)",
    # Derived from the present documents. Chunks keep a write's cost apart from the store's size.
    """CREATE TABLE posting (
        predicate {text} NOT NULL, value {text} NOT NULL, chunk {integer} NOT NULL,
        members {integer} NOT NULL, bits {bytes} NOT NULL,
        PRIMARY KEY (predicate, value, chunk)) {clustered}""",
    # What consumers are told. Numbered under the writer's lock: in commit order, without gaps.
    """CREATE TABLE event (
        seq {integer} PRIMARY KEY, tx {integer} NOT NULL, type {text} NOT NULL,
        data {text} NOT NULL)""",
    # Bookkeeping that has no history, such as what each imported file looked like.
    """CREATE TABLE memo (
        topic {text} NOT NULL, key {text} NOT NULL, value {text} NOT NULL,
        PRIMARY KEY (topic, key)) {clustered}""",
)


def format_of(connection: Connection, name: str) -> int | None:
    """Returns the store's format; None for an empty database.

    Anything else is refused untouched.
    """
    tables = connection.tables()
    if not tables:
        return None
    rows = connection.execute("SELECT format FROM decisis") if FIRST_TABLE in tables else []
    found = rows[0][0] if rows else None
    if isinstance(found, int) and found > FORMAT:
        message = f"The store {name} has format {found}; this decisis reads up to {FORMAT}."
        raise StoreError("store-too-new", message, "Upgrade decisis.")
    if found != FORMAT and found not in MIGRATIONS:
        raise not_a_store(name)
    return found


def prepare(connection: Connection, name: str, column_types: Mapping[str, str]) -> int:
    """Creates the tables if there are none, and returns the format. It needs the writer's lock."""
    found = format_of(connection, name)
    if found is None:
        for statement in TABLES:
            connection.execute(statement.format_map(column_types))
        connection.execute("INSERT INTO decisis (format) VALUES (?)", [FORMAT])
    return found or FORMAT


def create_table(connection: Connection, table: str, column_types: Mapping[str, str]) -> None:
    """Creates one table with its indexes."""
    for statement in TABLES:
        if re.search(rf"(TABLE|ON) {table} \(", statement):
            connection.execute(statement.format_map(column_types))


def replaced(name: str) -> StoreError:
    message = f"The store {name} was deleted or replaced while it was open."
    return StoreError("store-replaced", message, "Open it again: restart the server.")


def not_a_store(name: str) -> StoreError:
    hint = "Point --db at a store, or at a new file. To read decision files, use --from."
    if "://" in name:
        hint = "Its schema holds other tables. Name an unused one: add ?schema=NAME to the URL."
    return StoreError("not-a-store", f"{name} is not a decisis store.", hint)
