"""Walks over links: what rests on an entity, what lies behind it, and how two are joined."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology.vocabulary import IMPACT_LINKS, LINKS, WHY_LINKS
from .entities import summarise
from .graph import Graph, Nodes, edges, entities, of_type
from .in_force import in_force

if TYPE_CHECKING:
    from .results import Reached, Summary

__all__ = ["IMPACT_LINKS", "WHY_LINKS", "Walk", "shortest_path", "unguarded"]


class Walk:
    """A breadth-first walk. The way to an entity is worked out only if it is asked for."""

    def __init__(self, graph: Graph, start: int, links: Iterable[str], goal: int = 0) -> None:
        """It stops once it reaches `goal`. No node has the number 0."""
        self._graph = graph
        self._links = tuple(links)
        self.start = start
        frontier = BitMap([start])
        unseen = entities(graph) - frontier
        self._levels: list[Nodes] = []
        while frontier:
            self._levels.append(frontier)
            if goal in frontier:
                break
            frontier = graph.ends_of_any(self._links, frontier) & unseen
            unseen -= frontier
        self.reached: list[int] = [*chain.from_iterable(self._levels[1:])]
        """Nearest first, then in creation order. The start is not among them."""

    def describe(self, nodes: Sequence[int]) -> list[Reached]:
        """Each entity with one shortest way to it."""
        wanted = BitMap(nodes)
        steps = self._steps(wanted)
        ids = self._graph.ids(BitMap([self.start, *steps]))
        documents = self._graph.documents(wanted)
        return [_with_way(summarise(documents[node]), node, steps, ids) for node in nodes]

    def route(self, node: int) -> list[int]:
        """The nodes from the start to `node`."""
        return [self.start, *reversed(self._steps(BitMap([node])))]

    def _steps(self, nodes: Nodes) -> dict[int, tuple[int, str]]:
        """Where these and all before them were reached from, and by which link. Farthest first."""
        steps: dict[int, tuple[int, str]] = {}
        pending = BitMap(nodes)
        for nearer, level in reversed([*pairwise(self._levels)]):
            open = pending & level
            for link in self._links:
                if not open:
                    break
                found = edges(self._graph, link, nearer)
                for source in sorted(found):
                    for end in filter(open.__contains__, found[source]):
                        steps[end] = source, link
                        open.remove(end)
                        pending.add(source)
        return steps


def _with_way(
    summary: Summary, node: int, steps: Mapping[int, tuple[int, str]], ids: Mapping[int, str]
) -> Reached:
    path, links = [ids[node]], []
    while node in steps:
        node, link = steps[node]
        path.append(ids[node])
        links.append(link)
    return {**summary, "distance": len(links), "path": path[::-1], "links": links[::-1]}


def unguarded(graph: Graph, lost: Nodes) -> list[str]:
    """The risks whose every mitigating decision in force is among `lost`."""
    risks = graph.ends("mitigates", in_force(graph, lost)) & of_type(graph, "risk")
    guards = edges(graph, "mitigated_by", risks)
    remaining = in_force(graph, of_type(graph, "decision")) - lost if guards else lost
    exposed = BitMap([risk for risk in risks if not any(map(remaining.__contains__, guards[risk]))])
    return [*graph.listed([*exposed])]


def shortest_path(graph: Graph, start: int, goal: int) -> list[Reached]:
    """The entities on a shortest chain of links of any kind; empty if there is none."""
    walk = Walk(graph, start, LINKS, goal)
    return walk.describe(walk.route(goal)) if goal == start or goal in walk.reached else []
