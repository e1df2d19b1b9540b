"""networkx, with aspects as nodes so that their holders need no scan."""

import heapq
import pickle
from collections import Counter
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path
from typing import Any

import networkx

from .questions import TARGET_TYPES, Counted, Entity

COLD = """import pickle, sys
graph = pickle.load(open("networkx.pickle", "rb"))
a, b, c = (set(graph.predecessors(aspect)) for aspect in sys.argv[1:])
found = (a & b) - c
print(len(found), *sorted(found, key=lambda id: graph.nodes[id]["number"])[:50])"""

# The links that impact follows, by their names from that end. Of two ways, the earlier link wins.
_BACKWARD = {"mandated_by": (0, "mandates"), "depends_on": (2, "required_by")}
_FORWARD = {"mitigates": (1, "mitigates"), "realized_by": (3, "realized_by")}


class Networkx:
    name = "networkx"

    def __init__(self, entities: Iterable[Entity]) -> None:
        self.graph = graph = networkx.MultiDiGraph()
        for each in entities:
            graph.add_node(each.id, **each._asdict(), breadth=len(each.aspects))
            graph.add_edges_from((each.id, aspect, "aspect", {}) for aspect in each.aspects)
            graph.add_edges_from((each.id, target, link, {}) for link, target in each.links)
        Path("networkx.pickle").write_bytes(pickle.dumps(graph))

    def by_aspect(self, first: str, second: str, without: str) -> Counted:
        has = self.graph.has_edge
        holders = self.graph.predecessors(first)
        return self._counted([id for id in holders if has(id, second) and not has(id, without)])

    def overlap(self, aspects: list[str]) -> list[str]:
        nodes, shared = self.graph.nodes, Counter[str]()
        for aspect in aspects:
            shared.update(self.graph.predecessors(aspect))
        least = shared.most_common(10)[-1][1]
        best = (id for id, count in shared.items() if count >= least)
        return heapq.nsmallest(
            10, best, key=lambda id: (-shared[id], nodes[id]["breadth"], nodes[id]["number"])
        )

    def two_hops(self, authority: str) -> set[str]:
        links = self.graph.out_edges(self._naming(authority, "mandated_by"), keys=True)
        return {target for _, target, link in links if link == "realized_by"}

    def impact(self, authority: str) -> set[str]:
        frontier = self._naming(authority, "mandated_by")
        decisions = set(frontier)
        while frontier:
            frontier = [id for id in self._naming(frontier, "depends_on") if id not in decisions]
            decisions.update(frontier)
        links = self.graph.out_edges(decisions, keys=True)
        return decisions | {end for _, end, link in links if link in ("realized_by", "mitigates")}

    def routes(self, authority: str, limit: int | None) -> tuple[int, list[dict[str, Any]]]:
        """What `impact` gives by default, less the risks that would be left unmitigated."""
        graph, nodes = self.graph, self.graph.nodes
        steps: dict[str, Any] = {authority: None}
        reached, frontier = [], [authority]
        while frontier:
            hops = [
                (_BACKWARD[link], near, far)
                for far, near, link in graph.in_edges(frontier, keys=True)
                if link in _BACKWARD
            ]
            hops += [
                (_FORWARD[link], near, far)
                for near, far, link in graph.out_edges(frontier, keys=True)
                if link in _FORWARD
            ]
            frontier = []
            for (_, link), near, far in sorted(hops, key=itemgetter(0)):
                if far not in steps:
                    steps[far] = near, link
                    frontier.append(far)
            frontier.sort(key=lambda id: nodes[id]["number"])
            reached += frontier
            # In this graph, nothing rests on a risk or a service.
            frontier = [id for id in frontier if nodes[id]["type"] == "decision"]
        return len(reached), [self._route(id, steps) for id in reached[:limit]]

    def invariants(self) -> tuple[set[str], set[str], set[str]]:
        types = dict(self.graph.nodes(data="type"))
        amiss, realized = set(), set()
        for source, target, link in self.graph.edges(keys=True):
            if link != "aspect" and types[target] not in TARGET_TYPES[link]:
                amiss.add(source)
            if link == "realized_by":
                realized.add(source)
        decisions = [d for _, d in self.graph.nodes(data=True) if d.get("type") == "decision"]
        narrow = {d["id"] for d in decisions if len(d["outcomes"]) < 2}
        return narrow, amiss, {d["id"] for d in decisions if d["status"] == "active"} - realized

    def candidates(self, domain: str, layer: str, services: list[str]) -> Counted:
        graph, wanted = self.graph, {f"service/{name}" for name in services}
        layer = f"layer/{layer}"
        near = (id for id in graph.predecessors(f"domain/{domain}") if graph.has_edge(id, layer))
        return self._counted(
            [
                data["id"]
                for data in map(graph.nodes.__getitem__, near)
                if data["status"] in ("active", "proposed")
                and (not data["services"] or not wanted.isdisjoint(data["services"]))
            ]
        )

    def _route(self, id: str, steps: dict[str, Any]) -> dict[str, Any]:
        data, path, links = self.graph.nodes[id], [id], []
        while step := steps[path[-1]]:
            path.append(step[0])
            links.append(step[1])
        item = {"id": id, "type": data["type"], "distance": len(links)}
        item["path"], item["links"] = path[::-1], links[::-1]
        for key in ("title", "status"):
            if data[key]:
                item[key] = data[key]
        return item

    def _naming(self, targets: str | list[str], wanted: str) -> list[str]:
        links = self.graph.in_edges(targets, keys=True)
        return [source for source, _, link in links if link == wanted]

    def _counted(self, ids: list[str]) -> Counted:
        """Predecessors come in the order in which they were added."""
        return len(ids), ids[:50]
