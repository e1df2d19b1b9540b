"""Invariants that forbid a link to lead back to where it started."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.vocabulary import LINKS
from ...queries.graph import Edges, edges, marked, targets
from .invariant import Scope, Violation, invariant

_MOST_PRINTED = 12


@invariant("supersession-acyclic", "error", "No chain of `supersedes` is a cycle.")
def supersession_acyclic(scope: Scope) -> Iterator[Violation]:
    return cycles(scope, "supersedes")


@invariant("dependency-acyclic", "error", "No chain of `depends_on` is a cycle.")
def dependency_acyclic(scope: Scope) -> Iterator[Violation]:
    return cycles(scope, "depends_on")


@invariant("part-of-acyclic", "error", "No chain of `part_of` is a cycle.")
def part_of_acyclic(scope: Scope) -> Iterator[Violation]:
    return cycles(scope, "part_of")


def cycles(scope: Scope, link: str) -> Iterator[Violation]:
    """One violation for each knot of cycles that a written entity is part of."""
    successors = _downstream(scope, link)
    # Most links lead to an entity that states none, and so into no cycle.
    inner = successors.keys()
    onward = {node: ends for node, ends in successors.items() if not inner.isdisjoint(ends)}
    try:
        TopologicalSorter(onward).prepare()
    except CycleError:
        yield from _describe(scope, link, successors)


def _downstream(scope: Scope, link: str) -> Edges:
    """The links that can be walked from a written entity which is also linked to."""
    graph = scope.graph
    leaving = graph.linked(link, scope.written)
    frontier = graph.linked(LINKS[link].inverse, leaving)
    seen, successors = BitMap(), {}
    while frontier:
        seen |= frontier
        successors.update(found := edges(graph, link, frontier))
        frontier = targets(found) - seen
    return successors


def _describe(scope: Scope, link: str, successors: Edges) -> Iterator[Violation]:
    import networkx

    digraph = networkx.DiGraph((a, b) for a, ends in successors.items() for b in ends)
    for knot in networkx.strongly_connected_components(digraph):
        members = BitMap(knot)
        if not members & scope.written or not digraph.subgraph(knot).number_of_edges():
            continue
        ids = scope.graph.ids(members)
        first = min(members & scope.nodes, key=lambda node: ids[node])
        second = min((end for end in successors[first] if end in knot), key=lambda node: ids[node])
        names = [ids[node] for node in (first, *networkx.shortest_path(digraph, second, first))]
        if len(names) > _MOST_PRINTED:
            names[_MOST_PRINTED - 2 : -1] = [f"({len(names) - _MOST_PRINTED + 1} more)"]
        message = f"`{link}` goes in a circle: {' > '.join(names)}."
        involves = tuple(sorted(ids.values()))
        violation = Violation(first, message, "Remove one of these links.", link, involves=involves)
        # Services may well call each other, and their catalogue only reports that.
        is_reported = link == "depends_on" and members.issubset(
            marked(scope.graph, facts.CATALOGUED)
        )
        yield violation._replace(severity="info") if is_reported else violation
