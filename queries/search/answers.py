"""`ask`: the decisions that answer a plain question, each with the passage that does."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ...ontology.documents import Document, headline
from ..entities import summarise
from ..graph import Graph, Nodes, neighbours, of_type, reachable, union, with_status
from ..in_force import in_force, took_effect
from .passages import best_passage
from .relevance import SHORTLIST, Hit, in_rank_order, rank, whole_text
from .terms import by_weight, question_terms

if TYPE_CHECKING:
    from ..results import RankedDecision

Similarities = Callable[[Sequence[tuple[str, str]]], Sequence[float]]
"""An embedding model's cosine for each pair of texts."""

CONFIDENT = 0.32
"""The score from which a decision counts as an answer."""

_GOVERNING_BONUS = 0.3
_MOST_EMBEDDED = 200
_EMBEDDED_CHARACTERS = 1_200


class Ranking:
    """The decisions that bear on one question, best first."""

    def __init__(
        self,
        graph: Graph,
        question: str,
        governing: Nodes | None = None,
        similarities: Similarities | None = None,
    ) -> None:
        self._graph = graph
        self._governing = governing or BitMap()
        decisions = of_type(graph, "decision")
        self.terms = question_terms(graph, question, decisions)
        matching = union(term.holders for term in self.terms)
        also = BitMap(islice(by_weight(self.terms, self._governing), SHORTLIST))
        if similarities:
            also |= BitMap(islice(by_weight(self.terms, decisions), _MOST_EMBEDDED))
        hits = rank(graph, self.terms, matching, also)
        self.confident = any(hit.score >= CONFIDENT for hit in hits)
        if similarities:
            hits = _with_meaning(hits, question, similarities)
            self.confident |= any(hit.score >= CONFIDENT for hit in hits)
        self._successors = _successors(graph, BitMap(hit.node for hit in hits))
        self.hits = self._with_successors(in_rank_order([self._favoured(hit) for hit in hits]))

    def _favoured(self, hit: Hit) -> Hit:
        if hit.node not in self._governing:
            return hit
        return hit._replace(score=hit.score + _GOVERNING_BONUS)

    def _with_successors(self, hits: list[Hit]) -> list[Hit]:
        """Puts the successor of a superseded decision before it, if it is not there already."""
        ordered: dict[int, Hit] = {}
        for hit in hits:
            if successor := self._successors.get(hit.node):
                ordered.setdefault(successor[0], Hit(*successor, hit.score))
            ordered.setdefault(hit.node, hit)
        return list(ordered.values())

    def describe(self, hits: list[Hit]) -> list[RankedDecision]:
        living = in_force(self._graph, BitMap(hit.node for hit in hits))
        items = []
        for node, document, score in hits:
            item: RankedDecision = {
                **summarise(document),
                "in_force": node in living,
                "score": round(score, 3),
            }
            if document.origin:
                item["origin"] = document.origin.place()
            if passage := best_passage(document, self.terms):
                item["passage"] = passage
            if successor := self._successors.get(node):
                item["successor"] = summarise(successor[1])
            if node in self._governing:
                item["governs_file"] = True
            items.append(item)
        return items

    def notes(self) -> list[str]:
        readings: dict[str, list[str]] = {}
        for term in self.terms:
            if term.meant:
                readings.setdefault(term.word, []).append(term.meant)
        notes = [f'Read "{word}" as "{" ".join(meant)}".' for word, meant in readings.items()]
        absent = [f'"{term.word}"' for term in self.terms if not term.holders]
        if absent and not self.confident:
            notes.append(f"No decision mentions {' or '.join(absent[:5])}.")
        if not self.terms:
            notes.append("The question has only common words. Name what it is about.")
        return notes


def _successors(graph: Graph, nodes: Nodes) -> Mapping[int, tuple[int, Document]]:
    """For each superseded decision, the latest one that took its place."""
    effective = took_effect(graph) | with_status(graph, "decision", "unknown")
    found = {}
    for node in graph.linked("superseded_by", nodes) - in_force(graph, nodes):
        later = (reachable(graph, "superseded_by", BitMap([node])) & effective) - BitMap([node])
        last = in_force(graph, later) or later - neighbours(graph, "supersedes", later)
        if documents := graph.documents(last):
            found[node] = max(documents.items(), key=lambda item: item[1].id)
    return found


def _with_meaning(hits: list[Hit], question: str, similarities: Similarities) -> list[Hit]:
    """Averages each score with the better cosine of the decision's summary and its opening."""
    pairs = []
    for _, document, _ in hits:
        summary = f"{headline(document.fields) or ''}. {document.fields.get('statement', '')}"
        pairs += [(question, summary), (question, whole_text(document)[:_EMBEDDED_CHARACTERS])]
    cosines = similarities(pairs)
    return [
        hit._replace(score=(hit.score + max(0, *cosines[2 * n : 2 * n + 2])) / 2)
        for n, hit in enumerate(hits)
    ]
