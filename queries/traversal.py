"""Walks over links: what rests on an entity, what lies behind it, and how two are joined."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology.vocabulary import LINKS
from .entities import summarise
from .graph import Graph, Nodes, edges, entities, of_type, union
from .in_force import in_force

if TYPE_CHECKING:
    from .results import Reached

# Whole ways to every link of a chain would grow with the square of its length.
_MOST_STEPS = 50_000
_KEPT_AT_EACH_END = 16

Steps = Mapping[int, tuple[int, str]]
"""For each node, the one that it is reached from, and by which link."""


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
        """Each entity with one shortest way to it. If all are very long, each loses its middle."""
        wanted = BitMap(nodes)
        distances = self._distances(wanted)
        steps = self._steps(distances)
        ids = self._graph.ids(_with_ancestors(wanted, steps))
        summaries = self._graph.derived(summarise, wanted)
        is_cut = sum(map(distances.__getitem__, nodes)) > _MOST_STEPS
        beginnings = _beginnings(distances, steps) if is_cut else {}
        items: list[Reached] = []
        for node in nodes:
            distance = distances[node]
            path, links = [], []
            at = node
            while at != self.start:
                path.append(ids[at])
                at, link = steps[at]
                links.append(link)
                if is_cut and len(links) == _KEPT_AT_EACH_END and distance >= 2 * len(links):
                    at = beginnings[node]
            path.append(ids[at])
            path.reverse()
            links.reverse()
            item: Reached = {**summaries[node], "distance": distance, "path": path, "links": links}
            if len(links) < distance:
                item["path_omitted"] = distance - len(links)
            items.append(item)
        return items

    def route(self, node: int) -> list[int]:
        """The nodes from the start to `node`."""
        distances = self._distances(BitMap([node]))
        on_route = _with_ancestors(BitMap([node]), self._steps(distances))
        return sorted(on_route, key=distances.__getitem__)

    def _distances(self, nodes: Nodes) -> dict[int, int]:
        """The distances of these nodes and of all nearer than the farthest, nearest first."""
        distances: dict[int, int] = {}
        for distance, level in enumerate(self._levels):
            is_last = nodes <= level
            distances |= dict.fromkeys((nodes if is_last else level).to_array(), distance)
            if is_last:
                break
            nodes = nodes - level
        return distances

    def _steps(self, distances: Mapping[int, int]) -> Steps:
        """How each of these nodes is reached: by the first link, from the oldest node."""
        sources = union(self._levels[: max(distances.values(), default=0)])
        steps: dict[int, tuple[int, str]] = {}
        for link in self._links if sources else ():
            found = edges(self._graph, link, sources)
            for source in sorted(found):
                onward = distances[source] + 1
                for end in found[source]:
                    if distances.get(end) == onward and end not in steps:
                        steps[end] = source, link
        return steps


def _with_ancestors(nodes: Nodes, steps: Steps) -> Nodes:
    """These nodes, and all on the ways to them."""
    seen, frontier = set(nodes), set(nodes)
    while frontier := {steps[node][0] for node in frontier if node in steps} - seen:
        seen |= frontier
    return BitMap(seen)


def _beginnings(distances: Mapping[int, int], steps: Steps) -> dict[int, int]:
    """For each node, the ancestor at which the beginning of a long way to it ends."""
    beginnings: dict[int, int] = {}
    for node, distance in distances.items():
        beginnings[node] = node if distance < _KEPT_AT_EACH_END else beginnings[steps[node][0]]
    return beginnings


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
