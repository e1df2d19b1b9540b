"""The decisions whose words resemble a new title."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology import facts
from ..ontology.documents import headline
from ..ontology.text import stem, stem_prefix, stems
from .entities import summarise
from .graph import Graph, Nodes, in_order, of_type, union

if TYPE_CHECKING:
    from .results import SimilarDecision

_LEAST_SCORE = 0.3


def resembling(
    graph: Graph, title: str, limit: int = 5, among: Nodes | None = None
) -> list[SimilarDecision]:
    """Best first. A rare word counts for more, and one in a title for more than one in the text."""
    decisions = of_type(graph, "decision") if among is None else among
    holders = {}
    for term in sorted(set(stems(title))):
        forms = (w for w in graph.counts(facts.WORD, stem_prefix(term)) if stem(w) == term)
        holders[term] = union(graph.postings(facts.WORD, form) for form in forms) & decisions
    # A word that nothing has is no rarer than one that a single decision has.
    weights = {s: math.log(1 + len(decisions) / max(len(n), 1)) for s, n in holders.items()}
    scored: list[SimilarDecision] = []
    for node, document in in_order(graph, BitMap(union(holders.values()))):
        in_title = set(stems(headline(document.fields) or ""))
        shares = (
            w * (1 if s in in_title else 0.35 * (node in holders[s])) for s, w in weights.items()
        )
        if (score := sum(shares) / sum(weights.values())) >= _LEAST_SCORE:
            scored.append({**summarise(document), "score": round(score, 2)})
            if document.origin:
                scored[-1]["origin"] = document.origin.place()
    return sorted(scored, key=lambda item: -item["score"])[:limit]
