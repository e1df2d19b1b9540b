"""Appends one change to the log: its documents, facts and bitmaps, in one transaction."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...queries.graph import Nodes, union
from ...queries.memory import MemoryGraph, Overlay
from .changes import kind_of_change
from .codec import decode_bitmap, encode, to_text
from .database import Connection, Row, select_in
from .events import NewEvent, last_seq
from .graph import StoredGraph, last_tx
from .log import timestamp

_CHUNK = 2_048

Column = Mapping[int, list[Any]]


class ChangeInfo(NamedTuple):
    """Who made a change, when and why."""

    time: datetime
    actor: str
    action: str
    message: str | None


class Transaction:
    """A write transaction: the store under the writer's lock."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        latest = last_tx(connection)
        self.graph = StoredGraph(connection, latest, latest)
        self._tx = latest + 1

    def append(self, change: Overlay, stamp: ChangeInfo) -> int:
        """Stores a change that was laid over `self.graph`, and returns its number."""
        # Times never run backwards, so that a time always names one state.
        previous = self.connection.execute("SELECT time FROM tx WHERE n = ?", [self._tx - 1])
        time = max([timestamp(stamp.time), *(row[0] for row in previous)])
        columns = ("n", "time", "actor", "action", "message")
        self.connection.copy("tx", columns, [(self._tx, time, *stamp[1:])])
        self.connection.copy("node", ("n", "text"), change.new_ids.items())
        self.connection.execute_many(
            "UPDATE document SET to_tx = ? WHERE node = ? AND to_tx IS NULL",
            ((self._tx, node) for node in change.changed if node not in change.new_ids),
        )
        for nodes, before, after in _batches(change):
            self._write_documents(nodes, before.by_node, after.by_node)
            self._write_facts(before, after)
            self._write_postings(before, after)
        return self._tx

    def graph_now(self) -> StoredGraph:
        """The store with what has been appended, which nobody else sees before the commit."""
        latest = last_tx(self.connection)
        return StoredGraph(self.connection, latest, latest)

    def emit(self, events: Iterable[NewEvent]) -> None:
        """Appends the events of the change that was just stored."""
        numbered = enumerate(events, last_seq(self.connection, self._tx) + 1)
        rows = [(seq, self._tx, event.type, to_text(event.data)) for seq, event in numbered]
        self.connection.copy("event", ("seq", "tx", "type", "data"), rows)

    def write_memos(self, topic: str, values: Mapping[str, Any]) -> None:
        """Sets memos; None deletes one."""
        keys = [(topic, key) for key in values]
        self.connection.execute_many("DELETE FROM memo WHERE topic = ? AND key = ?", keys)
        rows = [(topic, key, to_text(value)) for key, value in values.items() if value is not None]
        self.connection.copy("memo", ("topic", "key", "value"), rows)

    def _write_documents(
        self, nodes: Nodes, before: Mapping[int, Document], after: Mapping[int, Document]
    ) -> None:
        versions = ((node, before.get(node), after.get(node)) for node in nodes)
        self.connection.copy(
            "document",
            ("node", "from_tx", "change", "body"),
            (
                (n, self._tx, kind_of_change(old, new), new and encode(new))
                for n, old, new in versions
            ),
        )

    def _write_facts(self, before: MemoryGraph, after: MemoryGraph) -> None:
        predicates = sorted({*before.columns, *after.columns})
        links = sorted({*before.links, *after.links})
        values: set[str] = set()
        for column in (*before.columns.values(), *after.columns.values()):
            values.update(*column.values())
        terms, tx = self._intern([*predicates, *links, *sorted(values)]), self._tx

        def missing(one: MemoryGraph, other: MemoryGraph) -> list[Row]:
            rows: list[Row] = []
            for name in predicates:
                p, own = terms[name], _difference(one.columns.get(name), other.columns.get(name))
                rows += [(tx, p, node, terms[value]) for node in own for value in own[node]]
            for name in links:
                p, own = terms[name], _difference(one.links.get(name), other.links.get(name))
                rows += [(tx, p, node, target) for node in own for target in own[node]]
            return rows

        self.connection.execute_many(
            "UPDATE fact SET to_tx = ? WHERE p = ? AND s = ? AND o = ? AND to_tx IS NULL",
            missing(before, after),
        )
        self.connection.copy("fact", ("from_tx", "p", "s", "o"), missing(after, before))

    def _intern(self, texts: Iterable[str]) -> dict[str, int]:
        wanted = dict.fromkeys(texts)
        sql = "SELECT text, n FROM term WHERE text IN (...)"
        terms = dict(select_in(self.connection, sql, (), wanted))
        last = self.connection.execute("SELECT coalesce(max(n), 0) FROM term")[0][0]
        unknown = (text for text in wanted if text not in terms)
        new = {text: n for n, text in enumerate(unknown, last + 1)}
        self.connection.copy("term", ("text", "n"), new.items())
        return terms | new

    def _write_postings(self, before: MemoryGraph, after: MemoryGraph) -> None:
        for predicate in sorted(facts.POSTED):
            old, new = before.holders(predicate), after.holders(predicate)
            flips = {value: BitMap(nodes) for value, nodes in new.items()}
            for value, nodes in old.items():
                flips[value] = BitMap(nodes) ^ flips.get(value, BitMap())
            for chunk, span in _chunks(union(flips.values())):
                parts = {value: part for value, nodes in flips.items() if (part := nodes & span)}
                self._flip(predicate, chunk, parts)

    def _flip(self, predicate: str, chunk: int, parts: dict[str, BitMap]) -> None:
        where = "FROM posting WHERE predicate = ? AND chunk = ? AND value"
        sql = f"SELECT value, bits {where} IN (...)"
        stored = dict(select_in(self.connection, sql, (predicate, chunk), parts))
        self.connection.execute_many(f"DELETE {where} = ?", ((predicate, chunk, v) for v in stored))
        rows = []
        for value, part in sorted(parts.items()):
            members = part ^ decode_bitmap(stored[value]) if value in stored else part
            if members:
                members.run_optimize()
                rows.append((predicate, value, chunk, len(members), members.serialize()))
        self.connection.copy("posting", ("predicate", "value", "chunk", "members", "bits"), rows)


def read_memos(connection: Connection, topic: str) -> dict[str, Any]:
    """Reads the memos of one topic, by key."""
    rows = connection.execute("SELECT key, value FROM memo WHERE topic = ?", [topic])
    values = json.loads(f"[{','.join(value for _, value in rows)}]")
    return {key: value for (key, _), value in zip(rows, values, strict=True)}


def read_memo(connection: Connection, topic: str, key: str) -> Any:
    """Reads one memo, or None if there is none."""
    rows = connection.execute("SELECT value FROM memo WHERE topic = ? AND key = ?", [topic, key])
    return json.loads(rows[0][0]) if rows else None


def _batches(change: Overlay) -> Iterator[tuple[Nodes, MemoryGraph, MemoryGraph]]:
    """Yields the changed nodes with their documents before and after, a chunk at a time.

    A document's facts take more memory than it does, so they are never all held at once.
    """
    if len(change.changed) <= _CHUNK:
        yield change.changed, change.before, change.after
        return
    for _, nodes in _chunks(change.changed):
        yield nodes, change.before.part(nodes), change.after.part(nodes)


def _difference(one: Column | None, other: Column | None) -> Column:
    """Returns the values that each node has in one column, and not in the other."""
    if not (one and other):
        return one or {}
    difference = {}
    for node, values in one.items():
        if values != other.get(node):
            kept = set(other.get(node, ()))
            difference[node] = [value for value in values if value not in kept]
    return difference


def _chunks(nodes: Nodes) -> Iterator[tuple[int, Nodes]]:
    while nodes:
        chunk = nodes.min() // _CHUNK
        part = nodes & BitMap(range(chunk * _CHUNK, (chunk + 1) * _CHUNK))
        yield chunk, part
        nodes = nodes - part
