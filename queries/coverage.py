"""Which decisions, and through them which realizations, answer each authority and risk."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyroaring import BitMap

from .entities import summarise
from .graph import Graph, edges, of_type, targets
from .in_force import in_force, in_force_on

if TYPE_CHECKING:
    from .results import Covered, Covering


def coverage(graph: Graph, concerns: list[int], day: str | None) -> list[Covered]:
    """Only decisions in force count: now, or on `day`."""
    wanted = BitMap(concerns)
    linked = {**edges(graph, "mandates", wanted), **edges(graph, "mitigated_by", wanted)}
    candidates = targets(linked)
    living = in_force_on(graph, candidates, day)[0] if day else in_force(graph, candidates)
    realized = edges(graph, "realized_by", living)
    realizations = targets(realized) & of_type(graph, "realization")
    documents = graph.documents(wanted | living | realizations)

    def decision(node: int) -> Covering:
        ends = [summarise(documents[end]) for end in realized.get(node, ()) if end in realizations]
        return {**summarise(documents[node]), "realizations": ends}

    return [
        {
            **summarise(documents[node]),
            "decisions": [decision(end) for end in linked.get(node, ()) if end in living],
        }
        for node in concerns
    ]
