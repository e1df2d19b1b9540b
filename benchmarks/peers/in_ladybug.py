"""Ladybug, asked in Cypher."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import ladybug

from .questions import LINKS, TARGET_TYPES, Counted, Entity

_BY_ASPECT = """MATCH (:Aspect {id: $first})<-[:has]-(d:Entity)-[:has]->(:Aspect {id: $second})
    WHERE NOT EXISTS { MATCH (d)-[:has]->(:Aspect {id: $without}) }
    RETURN d.id ORDER BY d.number"""
COLD = f"""import ladybug, sys
connection = ladybug.Connection(ladybug.Database("ladybug.db", read_only=True))
given = dict(zip(["first", "second", "without"], sys.argv[1:]))
rows = connection.execute({_BY_ASPECT!r}, given).get_all()
print(len(rows), *(row[0] for row in rows[:50]))"""


class Ladybug:
    name = "Ladybug"

    def __init__(self, entities: Sequence[Entity]) -> None:
        database = ladybug.Database("ladybug.db")
        self._connection = ladybug.Connection(database)
        # A relationship needs both ends, so what is only linked to is a row without a type.
        absent = {end for each in entities for _, end in each.links} - {e.id for e in entities}
        self._copy(
            "NODE TABLE Entity(id STRING PRIMARY KEY, number INT64, type STRING, status STRING, "
            "breadth INT64, outcomes STRING[], services STRING[])",
            [
                (*each[:4], len(each.aspects), _listed(each.outcomes), _listed(each.services))
                for each in entities
            ]
            + [(id, -1, "absent", "", 0, "[]", "[]") for id in absent],
        )
        held = [(each.id, aspect) for each in entities for aspect in each.aspects]
        self._copy("NODE TABLE Aspect(id STRING PRIMARY KEY)", {(aspect,) for _, aspect in held})
        self._copy("REL TABLE has(FROM Entity TO Aspect)", held)
        for name in LINKS:
            rows = [(e.id, end) for e in entities for link, end in e.links if link == name]
            self._copy(f"REL TABLE {name}(FROM Entity TO Entity)", rows)
        self._connection.close()
        database.close()
        self._connection = ladybug.Connection(ladybug.Database("ladybug.db", read_only=True))

    def by_aspect(self, first: str, second: str, without: str) -> Counted:
        ids = self._ids(_BY_ASPECT, first=first, second=second, without=without)
        return len(ids), ids[:50]

    def overlap(self, aspects: list[str]) -> list[str]:
        query = """MATCH (a:Aspect)<-[:has]-(d:Entity) WHERE a.id IN $aspects
            RETURN d.id, count(*) AS shared, d.breadth, d.number
            ORDER BY shared DESC, d.breadth, d.number LIMIT 10"""
        return self._ids(query, aspects=aspects)

    def two_hops(self, authority: str) -> set[str]:
        query = """MATCH (:Entity {id: $id})<-[:mandated_by]-(:Entity)-[:realized_by]->(s:Entity)
            RETURN DISTINCT s.id"""
        return set(self._ids(query, id=authority))

    def impact(self, authority: str) -> set[str]:
        query = """MATCH (:Entity {id: $id})<-[:mandated_by]-(:Entity)
                <-[:depends_on*0..30]-(d:Entity)
            OPTIONAL MATCH (d)-[:realized_by|mitigates]->(x:Entity) RETURN d.id, x.id"""
        return {id for row in self._rows(query, id=authority) for id in row if id}

    def invariants(self) -> tuple[set[str], set[str], set[str]]:
        narrow = "MATCH (d:Entity {type: 'decision'}) WHERE size(d.outcomes) < 2 RETURN d.id"
        amiss = " UNION ALL ".join(
            f"MATCH (d:Entity)-[:{link}]->(t:Entity) WHERE NOT t.type IN {list(types)} RETURN d.id"
            for link, types in TARGET_TYPES.items()
        )
        unrealized = """MATCH (d:Entity {status: 'active'})
            WHERE NOT EXISTS { MATCH (d)-[:realized_by]->(:Entity) } RETURN d.id"""
        first, second, third = map(self._ids, (narrow, amiss, unrealized))
        return set(first), set(second), set(third)

    def candidates(self, domain: str, layer: str, services: list[str]) -> Counted:
        query = """MATCH (:Aspect {id: $domain})<-[:has]-(d:Entity)-[:has]->(:Aspect {id: $layer})
            WHERE d.status IN ['active', 'proposed']
                AND (size(d.services) = 0 OR $one IN d.services OR $other IN d.services)
            RETURN d.id ORDER BY d.number"""
        one, other = (f"service/{name}" for name in services)
        scope = {"domain": f"domain/{domain}", "layer": f"layer/{layer}"}
        ids = self._ids(query, **scope, one=one, other=other)
        return len(ids), ids[:50]

    def _copy(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        name = table.split()[2].partition("(")[0]
        with Path(f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        self._connection.execute(f"CREATE {table}")
        self._connection.execute(f"COPY {name} FROM '{name}.csv' (header = false, quote = '\"')")

    def _rows(self, query: str, **parameters: Any) -> list[list[Any]]:
        return self._connection.execute(query, parameters).get_all()

    def _ids(self, query: str, **parameters: Any) -> list[str]:
        return [row[0] for row in self._rows(query, **parameters)]


def _listed(values: list[str]) -> str:
    return f"[{','.join(values)}]"
