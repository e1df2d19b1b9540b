"""The shape of the whole graph: its counts, its loose ends, and what carries the most."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import networkx
from pyroaring import BitMap

from ..ontology import facts
from ..ontology.vocabulary import IMPACT_LINKS, LINKS, TYPES
from .entities import summarise
from .graph import Graph, Nodes, edges, entities, marked, of_type, with_status

if TYPE_CHECKING:
    from .results import Island, LoadBearing, Stats, Summary

# These are named by fields, so being without links says nothing about them.
_UNLINKED_BY_NATURE = ("outcome", "conflict")

Pairs = list[tuple[int, int]]


def statistics(graph: Graph, limit: int) -> Stats:
    present = entities(graph)
    links = {name: _pairs(graph, name, present) for name, link in LINKS.items() if link.forward}
    web = networkx.Graph(pair for pairs in links.values() for pair in pairs if pair[0] != pair[1])
    orphans = present - BitMap(web) - of_type(graph, *_UNLINKED_BY_NATURE)
    orphans -= marked(graph, facts.IMPLIED)
    groups = sorted(map(BitMap, networkx.connected_components(web)), key=lambda g: (-len(g), g[0]))
    islands: list[Island] = [
        {"size": len(g), "items": _summaries(graph, g[:limit])} for g in groups[1:][:limit]
    ]
    types = graph.counts(facts.TYPE)
    statuses = TYPES["decision"].fields["status"].kind.schema["enum"]
    return {
        "entities": len(present),
        "types": _counted({name: types.get(name, 0) for name in TYPES}),
        "statuses": _counted({s: len(with_status(graph, "decision", s)) for s in statuses}),
        "links": _counted({name: len(pairs) for name, pairs in links.items()}),
        "orphans": {"total": len(orphans), "items": _summaries(graph, orphans[:limit])},
        "islands": {"total": len(groups[1:]), "items": islands},
        "load_bearing": _load_bearing(graph, links, limit),
    }


def _pairs(graph: Graph, link: str, present: Nodes) -> Pairs:
    """The edges between entities that exist. A symmetric one is listed once."""
    is_symmetric = LINKS[link].inverse == link
    return [
        (source, end)
        for source, ends in edges(graph, link, present).items()
        for end in ends
        if end in present and not (is_symmetric and end < source)
    ]


def _load_bearing(graph: Graph, links: dict[str, Pairs], limit: int) -> list[LoadBearing]:
    resting = networkx.DiGraph()
    for link in map(LINKS.__getitem__, IMPACT_LINKS):
        pairs = links[link.name] if link.forward else [(b, a) for a, b in links[link.inverse]]
        resting.add_edges_from(pairs)
    impact = _reach(resting)
    decisions = [node for node in of_type(graph, "decision") if impact.get(node)]
    heaviest = sorted(decisions, key=lambda node: -impact[node])[:limit]
    documents = graph.documents(BitMap(heaviest))
    return [{**summarise(documents[node]), "impact": impact[node]} for node in heaviest]


def _reach(directed: networkx.DiGraph) -> dict[int, int]:
    """How many others each node leads to, in one pass from the leaves up instead of a walk each."""
    condensed: Any = networkx.condensation(directed)
    waiting = dict(condensed.in_degree)
    below: dict[int, BitMap] = {}
    counts = {}
    for group in networkx.dfs_postorder_nodes(condensed):
        members = condensed.nodes[group]["members"]
        reached = BitMap(members)
        for lower in condensed.successors(group):
            reached |= below[lower]
            waiting[lower] -= 1
            if not waiting[lower]:
                del below[lower]
        if waiting[group]:
            below[group] = reached
        counts |= dict.fromkeys(members, len(reached) - 1)
    return counts


def _summaries(graph: Graph, nodes: Nodes) -> list[Summary]:
    return [summarise(document) for _, document in sorted(graph.documents(nodes).items())]


def _counted(counts: dict[str, int]) -> dict[str, int]:
    return {name: count for name, count in counts.items() if count}
