"""Walks over links: what rests on an entity, what lies behind it, and how two are joined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology.vocabulary import LINKS
from .entities import summarise
from .graph import Graph, Nodes, edges, entities, of_type
from .in_force import in_force

if TYPE_CHECKING:
    from .results import Reached

# Whole ways to every link of a chain would grow with the square of its length.
_MOST_STEPS = 50_000
_KEPT_AT_EACH_END = 16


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
        steps = self._steps(wanted)
        ids = self._graph.ids(BitMap([self.start, *steps]))
        documents = self._graph.documents(wanted)
        distances = {self.start: 0}
        # The ancestor at which a long way's beginning ends.
        beginnings = {self.start: self.start}
        for node, (source, _) in reversed(steps.items()):
            distances[node] = distances[source] + 1
            beginnings[node] = node if distances[node] < _KEPT_AT_EACH_END else beginnings[source]
        is_cut = sum(distances[node] for node in nodes) > _MOST_STEPS

        def reached(node: int) -> Reached:
            distance = distances[node]
            if is_cut and distance >= 2 * _KEPT_AT_EACH_END:
                ending = islice(_way_back(node, steps), _KEPT_AT_EACH_END)
                way = [*ending, *_way_back(beginnings[node], steps)][::-1]
            else:
                way = [*_way_back(node, steps)][::-1]
            item: Reached = {
                **summarise(documents[node]),
                "distance": distance,
                "path": [ids[self.start], *(ids[each] for each, _ in way)],
                "links": [link for _, link in way],
            }
            if len(way) < distance:
                item["path_omitted"] = distance - len(way)
            return item

        return list(map(reached, nodes))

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


def _way_back(node: int, steps: Mapping[int, tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Each node from `node` back to the start, which is left out, with the link that led to it."""
    while node in steps:
        source, link = steps[node]
        yield node, link
        node = source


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
