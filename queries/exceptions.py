"""Which controls and risks are excepted, and so need no decision."""

from pyroaring import BitMap

from .graph import Graph, Nodes, edges, targets


def exceptions(graph: Graph, nodes: Nodes, day: str) -> dict[int, int]:
    """Maps each excepted node to the entity whose exception holds for it on `day`.

    That is the node itself, or the nearest thing that it is part of: an exception of a family
    covers its controls, and one of a control covers its enhancements.
    """
    if not (nodes and graph.counts("excepted")):
        return {}
    above = wholes(graph, nodes)
    stated = BitMap(graph.values("excepted", nodes | targets(above)))
    expiries = graph.values("exception_expires", stated)
    holding = stated - BitMap(node for node, (last,) in expiries.items() if last < day)
    nearest = {node: next((n for n in (node, *above[node]) if n in holding), 0) for node in nodes}
    return {node: holder for node, holder in nearest.items() if holder}


def wholes(graph: Graph, nodes: Nodes) -> dict[int, list[int]]:
    """Maps each node to all that it is part of, nearest first."""
    parents: dict[int, list[int]] = {}
    seen, frontier = BitMap(), nodes
    while frontier:
        seen |= frontier
        found = edges(graph, "part_of", frontier)
        parents |= {node: list(ends) for node, ends in found.items()}
        frontier = targets(found) - seen
    chains = {}
    for node in nodes:
        chain = [node]
        for part in chain:
            chain += [whole for whole in parents.get(part, ()) if whole not in chain]
        chains[node] = chain[1:]
    return chains
