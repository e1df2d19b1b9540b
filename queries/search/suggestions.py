"""The decisions that may answer a control or a risk, for a person to confirm."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from ...ontology.documents import Fields
from ..graph import Graph, Nodes
from .answers import CONFIDENT, Ranking
from .relevance import Hit, in_rank_order

if TYPE_CHECKING:
    from ..results import RankedDecision

_MOST = 3
_LEAST_SCORE = CONFIDENT / 2
_TEXT_CHARACTERS = 300


def suggest_decisions(graph: Graph, entry: Fields, among: Nodes) -> list[RankedDecision]:
    """Best first, each with its passage.

    A title alone matches by one word, and a whole statement drowns in its formal phrases, so
    the score is the mean of both.
    """
    title = entry.get("title", "")
    text = (entry.get("statement") or entry.get("description", ""))[:_TEXT_CHARACTERS]
    questions = [
        question for question in dict.fromkeys([title, f"{title} {text}".strip()]) if question
    ]
    rankings = [Ranking(graph, question) for question in questions]
    scores: dict[int, float] = defaultdict(float)
    hits: dict[int, Hit] = {}
    for hit in (hit for ranking in rankings for hit in ranking.hits if hit.node in among):
        scores[hit.node] += hit.score / len(rankings)
        hits[hit.node] = hit
    best = in_rank_order([hit._replace(score=scores[node]) for node, hit in hits.items()])
    best = [hit for hit in best[:_MOST] if hit.score >= _LEAST_SCORE]
    return rankings[-1].describe(best) if best else []
