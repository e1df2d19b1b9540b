"""The Graph protocol over SQL. It fetches what is asked for and no more."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...queries.graph import Edges, Graph, Nodes, union
from ...queries.memory import MemoryGraph, subgraph
from .codec import decode_all, decode_bitmap
from .database import Connection, Row, select_in

TERM = "(SELECT n FROM term WHERE text = ?)"
_LAST_CHARACTER = "\U0010ffff"
# Past this share of all nodes, one pass over a predicate beats a seek for each node.
_SCAN_SHARE = 0.2


def last_tx(connection: Connection) -> int:
    return connection.execute("SELECT coalesce(max(n), 0) FROM tx")[0][0]


class StoredGraph(Graph):
    """The store as it was after transaction `tx`."""

    def __init__(self, connection: Connection, tx: int, latest: int) -> None:
        self.connection = connection
        self.tx = tx
        self._is_past = tx < latest
        self._live = "to_tx IS NULL"
        if self._is_past:
            self._live = f"from_tx <= {tx:d} AND (to_tx IS NULL OR to_tx > {tx:d})"
        self._size: int | None = None
        self._postings: dict[tuple[str, str], Nodes] = {}

    @property
    def size(self) -> int:
        if self._size is None:
            self._size = int(self.connection.execute("SELECT coalesce(max(n), 0) FROM node")[0][0])
        return self._size

    def numbers(self, ids: Iterable[str]) -> Mapping[str, int]:
        return dict(
            select_in(self.connection, "SELECT text, n FROM node WHERE text IN (...)", (), ids)
        )

    def ids(self, nodes: Nodes) -> Mapping[int, str]:
        return dict(self._rows("SELECT n, text FROM node WHERE TRUE", (), "n", nodes))

    def ids_from(self, first: int) -> list[str]:
        """Returns the id of each node from `first` on."""
        rows = self.connection.execute("SELECT text FROM node WHERE n >= ? ORDER BY n", [first])
        return [id for (id,) in rows]

    def documents(self, nodes: Nodes) -> Mapping[int, Document]:
        sql = f"""SELECT node, body FROM document
            WHERE {self._live} AND body IS NOT NULL AND node IN (...)"""
        bodies = dict(select_in(self.connection, sql, (), nodes))
        return dict(zip(bodies, decode_all(bodies.values()), strict=True))

    def postings(self, predicate: str, value: str) -> Nodes:
        if (key := (predicate, value)) not in self._postings:
            self._postings[key] = self._fetch_postings(predicate, value)
        return self._postings[key]

    def counts(self, predicate: str, prefix: str = "") -> Mapping[str, int]:
        bounds = (predicate, prefix, prefix + _LAST_CHARACTER)
        if not self._has_bitmaps(predicate):
            sql = f"""SELECT text, count(*) FROM fact CROSS JOIN term WHERE n = o
                AND p = {TERM} AND {self._live} AND text BETWEEN ? AND ? GROUP BY text"""
            return dict(self.connection.execute(sql, bounds))
        sql = """SELECT value, sum(members) FROM posting
            WHERE predicate = ? AND value BETWEEN ? AND ? GROUP BY value"""
        counts = Counter(dict(self.connection.execute(sql, bounds)))
        if self._is_past:
            counts.subtract(self._newer.counts(predicate, prefix))
            counts.update(self._older.counts(predicate, prefix))
        return +counts

    def values(self, predicate: str, nodes: Nodes) -> Mapping[int, Sequence[str]]:
        sql = (
            f"SELECT s, text FROM fact CROSS JOIN term WHERE n = o AND p = {TERM} AND {self._live}"
        )
        return _grouped(self._rows(sql, [predicate], "s", nodes))

    def outbound(self, link: str, nodes: Nodes) -> Edges:
        sql = f"SELECT s, o FROM fact WHERE p = {TERM} AND {self._live}"
        return _grouped(self._rows(sql, [link], "s", nodes))

    def inbound(self, link: str, nodes: Nodes) -> Edges:
        sql = f"SELECT o, s FROM fact WHERE p = {TERM} AND {self._live}"
        return _grouped(self._rows(sql, [link], "o", nodes))

    def changed_between(self, earlier: int, later: int) -> Nodes:
        sql = "SELECT node FROM document WHERE from_tx > ? AND from_tx <= ?"
        return BitMap(node for (node,) in self.connection.execute(sql, (earlier, later)))

    def _rows(self, sql: str, parameters: Sequence[Any], key: str, nodes: Nodes) -> Iterable[Row]:
        """Returns the rows of `sql` whose first column, `key`, is among `nodes`."""
        if len(nodes) > 50 and len(nodes) > _SCAN_SHARE * self.size:
            return [row for row in self.connection.execute(sql, parameters) if row[0] in nodes]
        return select_in(self.connection, f"{sql} AND {key} IN (...)", parameters, nodes)

    def _has_bitmaps(self, predicate: str) -> bool:
        # Bitmaps hold the present only. Words are no facts, so their past comes from documents.
        return predicate == facts.WORD or (predicate in facts.POSTED and not self._is_past)

    def _fetch_postings(self, predicate: str, value: str) -> Nodes:
        if not self._has_bitmaps(predicate):
            sql = f"SELECT s FROM fact WHERE p = {TERM} AND o = {TERM} AND {self._live}"
            return BitMap(node for (node,) in self.connection.execute(sql, (predicate, value)))
        sql = "SELECT bits FROM posting WHERE predicate = ? AND value = ?"
        chunks = self.connection.execute(sql, (predicate, value))
        present = union(decode_bitmap(bits) for (bits,) in chunks)
        if self._is_past:
            return (present - self._changed_since) | self._older.postings(predicate, value)
        return present

    @cached_property
    def _changed_since(self) -> Nodes:
        return self.changed_between(self.tx, last_tx(self.connection))

    @cached_property
    def _older(self) -> MemoryGraph:
        return subgraph(self, self.documents(self._changed_since))

    @cached_property
    def _newer(self) -> MemoryGraph:
        latest = last_tx(self.connection)
        present = StoredGraph(self.connection, latest, latest)
        return subgraph(present, present.documents(self._changed_since))


def _grouped(rows: Iterable[Row]) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for key, value in rows:
        grouped[key].append(value)
    for values in grouped.values():
        values.sort()
    return dict(grouped)
