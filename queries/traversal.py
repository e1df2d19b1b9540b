"""Walks over links: what rests on an entity, what lies behind it, and how two are joined."""

from collections.abc import Iterable, Sequence
from typing import Any

from pyroaring import BitMap

from ..ontology.vocabulary import LINKS
from .entities import summarise
from .force import in_force
from .graph import Graph, Nodes, edges, entities, of_type, targets

IMPACT_LINKS = (
    "mandates",
    "required_by",
    "realized_by",
    "mitigates",
    "includes",
    "blocks",
    "answered_by",
)
WHY_LINKS = (
    "mandated_by",
    "mitigates",
    "supersedes",
    "amends",
    "answers",
    "part_of",
    "blocked_by",
    "depends_on",
    "realizes",
)


class Walk:
    """A breadth-first walk that remembers one shortest way to each entity it reaches."""

    def __init__(self, graph: Graph, start: int, links: Iterable[str], goal: int = 0) -> None:
        """It stops once it reaches `goal`. No node has the number 0."""
        self._graph = graph
        self.start = start
        self.reached: list[int] = []
        """Nearest first, then in creation order. The start is not among them."""
        self._steps: dict[int, tuple[int, str]] = {}
        links = tuple(links)
        present = entities(graph)
        frontier = BitMap([start])
        while frontier and goal not in frontier:
            found = BitMap()
            for link in links:
                for source, ends in sorted(edges(graph, link, frontier).items()):
                    for end in ends:
                        if end not in self._steps and end != start and end in present:
                            self._steps[end] = (source, link)
                            found.add(end)
            self.reached += found
            frontier = found

    def route(self, node: int) -> list[int]:
        """The nodes from the start to `node`."""
        route = [node]
        while route[-1] != self.start:
            route.append(self._steps[route[-1]][0])
        return route[::-1]

    def describe(self, nodes: Sequence[int]) -> list[dict[str, Any]]:
        routes = {node: self.route(node) for node in nodes}
        ids = self._graph.ids(targets(routes))
        documents = self._graph.documents(BitMap(nodes))
        return [
            summarise(documents[node])
            | {
                "distance": len(route) - 1,
                "path": [ids[step] for step in route],
                "links": [self._steps[step][1] for step in route[1:]],
            }
            for node, route in routes.items()
        ]


def unguarded(graph: Graph, lost: Nodes) -> list[str]:
    """The risks whose every mitigating decision in force is among `lost`."""
    risks = targets(edges(graph, "mitigates", in_force(graph, lost))) & of_type(graph, "risk")
    guards = edges(graph, "mitigated_by", risks)
    remaining = in_force(graph, targets(guards) - lost)
    exposed = BitMap(risk for risk in risks if not any(g in remaining for g in guards[risk]))
    return [id for _, id in sorted(graph.ids(exposed).items())]


def shortest_path(graph: Graph, start: int, goal: int) -> list[dict[str, Any]]:
    """The entities on a shortest chain of links of any kind; empty if there is none."""
    walk = Walk(graph, start, LINKS, goal)
    return walk.describe(walk.route(goal)) if goal == start or goal in walk.reached else []
