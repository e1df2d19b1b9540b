"""rdflib and Oxigraph, asked in SPARQL. A cold Oxigraph opens its store on disk."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyoxigraph
import rdflib

from .questions import TARGET_TYPES, Counted, Entity

_BASE = "urn:x:"
_PREFIX = f"PREFIX : <{_BASE}> "

_BY_ASPECT = """SELECT ?d {{ ?d :aspect <urn:x:{0}>, <urn:x:{1}>; :number ?n
    FILTER NOT EXISTS {{ ?d :aspect <urn:x:{2}> }} }} ORDER BY ?n"""
_COLD = f"""import sys
query = {_PREFIX + _BY_ASPECT!r}.format(*sys.argv[1:])
iris = ask(query)
print(len(iris), *(iri.removeprefix({_BASE!r}) for iri in iris[:50]))"""
COLD_RDFLIB = f"""import rdflib
ask = lambda query: [row[0] for row in rdflib.Graph().parse("graph.nt").query(query)]
{_COLD}"""
COLD_OXIGRAPH = f"""import pyoxigraph
ask = lambda query: [row[0].value for row in pyoxigraph.Store.read_only("oxigraph").query(query)]
{_COLD}"""


def _triples(entities: Iterable[Entity]) -> Path:
    def lines(each: Entity) -> Iterator[str]:
        facts = [("type", each.type), *each.links]
        facts += [("aspect", aspect) for aspect in each.aspects]
        facts += [("outcome", outcome) for outcome in each.outcomes]
        facts += [("service", service) for service in each.services]
        facts += [("status", each.status)] if each.status else []
        objects = [(name, f"<{_BASE}{value}>") for name, value in facts]
        for name, number in (("number", each.number), ("breadth", len(each.aspects))):
            objects.append((name, f'"{number}"^^<{rdflib.XSD.integer}>'))
        return (f"<{_BASE}{each.id}> <{_BASE}{name}> {value} .\n" for name, value in objects)

    file = Path("graph.nt")
    if not file.exists():
        file.write_text("".join(line for each in entities for line in lines(each)))
    return file


class _Sparql(ABC):
    @abstractmethod
    def _select(self, query: str) -> list[str]: ...

    def _ids(self, query: str) -> list[str]:
        return [iri.removeprefix(_BASE) for iri in self._select(_PREFIX + query)]

    def by_aspect(self, first: str, second: str, without: str) -> Counted:
        ids = self._ids(_BY_ASPECT.format(first, second, without))
        return len(ids), ids[:50]

    def overlap(self, aspects: list[str]) -> list[str]:
        return self._ids(f"""SELECT ?d {{
            {{ SELECT ?d (COUNT(*) AS ?shared) {{
                VALUES ?a {{ {_iris(aspects, " ")} }} ?d :aspect ?a }} GROUP BY ?d }}
            ?d :breadth ?breadth; :number ?n }} ORDER BY DESC(?shared) ?breadth ?n LIMIT 10""")

    def two_hops(self, authority: str) -> set[str]:
        query = f"SELECT DISTINCT ?s {{ ?d :mandated_by {_iris([authority])}; :realized_by ?s }}"
        return set(self._ids(query))

    def impact(self, authority: str) -> set[str]:
        path = "(^:mandated_by|^:depends_on|:realized_by|:mitigates)+"
        return set(self._ids(f"SELECT DISTINCT ?x {{ {_iris([authority])} {path} ?x }}"))

    def invariants(self) -> tuple[set[str], set[str], set[str]]:
        narrow = "SELECT ?d { ?d :outcome ?o } GROUP BY ?d HAVING (COUNT(*) < 2)"
        amiss = " UNION ".join(
            f"{{ ?d :{link} ?t OPTIONAL {{ ?t :type ?is }} "
            f"FILTER (!BOUND(?is) || ?is NOT IN ({_iris(types)})) }}"
            for link, types in TARGET_TYPES.items()
        )
        unrealized = "SELECT ?d { ?d :status :active FILTER NOT EXISTS { ?d :realized_by ?r } }"
        first, second, third = map(self._ids, (narrow, f"SELECT ?d {{ {amiss} }}", unrealized))
        return set(first), set(second), set(third)

    def candidates(self, domain: str, layer: str, services: list[str]) -> Counted:
        wanted = _iris(f"service/{name}" for name in services)
        ids = self._ids(f"""SELECT DISTINCT ?d {{
            ?d :aspect {_iris([f"domain/{domain}", f"layer/{layer}"])}; :status ?status; :number ?n
            OPTIONAL {{ ?d :service ?s }}
            FILTER (?status IN (:active, :proposed) && (!BOUND(?s) || ?s IN ({wanted})))
        }} ORDER BY ?n""")
        return len(ids), ids[:50]


class Rdflib(_Sparql):
    name = "rdflib"

    def __init__(self, entities: Iterable[Entity]) -> None:
        self._graph = rdflib.Graph().parse(_triples(entities))

    def _select(self, query: str) -> list[str]:
        return [str(row[0]) for row in self._graph.query(query)]

    def overlap(self, aspects: list[str]) -> list[str]:
        """Without the subquery, which rdflib joins by a nested loop."""
        return self._ids(f"""SELECT ?d {{
            VALUES ?a {{ {_iris(aspects, " ")} }}
            ?d :aspect ?a OPTIONAL {{ ?d :breadth ?breadth; :number ?n }}
        }} GROUP BY ?d ?breadth ?n ORDER BY DESC(COUNT(*)) ?breadth ?n LIMIT 10""")


class Oxigraph(_Sparql):
    name = "Oxigraph"

    def __init__(self, entities: Iterable[Entity]) -> None:
        self._store, on_disk = pyoxigraph.Store(), pyoxigraph.Store("oxigraph")
        for store in (self._store, on_disk):
            store.bulk_load(path=_triples(entities))
        on_disk.optimize()

    def _select(self, query: str) -> list[str]:
        return [row[0].value for row in self._store.query(query)]


def _iris(names: Iterable[str], between: str = ", ") -> str:
    return between.join(f"<{_BASE}{name}>" for name in names)
