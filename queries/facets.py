"""The aspects by which a set of entities can be narrowed."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from ..ontology import facts
from ..ontology.keywords import namespace_of
from .aspects import with_aspect
from .graph import Graph, Nodes

if TYPE_CHECKING:
    from .results import Facet

_MOST_TRIED = 2_000
_MOST_IN_A_NAMESPACE = 12
_FIRST = ("type", "status", "domain")


def facets(graph: Graph, nodes: Nodes) -> list[Facet]:
    """Aspects with their counts in `nodes`, by namespace and then commonest first."""
    counts = graph.counts(facts.ASPECT)
    shared = [aspect for aspect in counts if not aspect.startswith("option/")]
    commonest = sorted(shared, key=lambda aspect: -counts[aspect])[:_MOST_TRIED]
    structural = [f"{kind}/{name}" for kind in ("type", "status") for name in graph.counts(kind)]
    groups: dict[str, list[Facet]] = defaultdict(list)
    for aspect in sorted({*structural, *commonest}):
        if count := with_aspect(graph, aspect).intersection_cardinality(nodes):
            groups[namespace_of(aspect)].append({"aspect": aspect, "count": count})
    order = [*(name for name in _FIRST if name in groups), *sorted(groups.keys() - set(_FIRST))]
    ranked = (sorted(groups[name], key=lambda facet: -facet["count"]) for name in order)
    return [facet for group in ranked for facet in group[:_MOST_IN_A_NAMESPACE]]
