"""`search`: the entities that have all the words, the best first, each with an excerpt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.text import split_words
from ..entities import describe
from ..fulltext import matching
from ..graph import Graph, Nodes, entities, with_status
from ..in_force import in_force, took_effect
from ..names import named
from .passages import best_passage
from .relevance import rank
from .terms import by_weight, intended_word, prefix_terms

if TYPE_CHECKING:
    from ..results import Match

_SHORTEST_PREFIX = 3
_MOST_WORDS = 64
# What is left of the score of a decision that no longer holds.
_ENDED = 0.7


class TextMatches:
    """What a text finds `among` some nodes: by the starts of words, or by an id or number."""

    def __init__(self, graph: Graph, text: str, among: Nodes) -> None:
        self._graph = graph
        self._text = text = text.strip()
        self._among = among
        self._words = list(dict.fromkeys(split_words(text)))[:_MOST_WORDS]
        self._named: Nodes = BitMap()
        self.nodes = among
        if text:
            by_name = graph.postings(facts.NAME, facts.fold(text.rpartition("/")[2]))
            self._named = (named(graph, text) | by_name) & among
            self.nodes = self._named | self._with_words(text)
        self._terms = prefix_terms(graph, self._words, _SHORTEST_PREFIX, entities(graph))

    def _with_words(self, text: str) -> Nodes:
        if not split_words(text):
            return BitMap()
        starts = (f"{word}*" if len(word) >= _SHORTEST_PREFIX else word for word in text.split())
        return matching(self._graph, " ".join(starts), self._among)

    def best_first(self, nodes: Nodes) -> Nodes | list[int]:
        """Those that the text names, then the rest by rank. Without a text, in creation order."""
        if not self._text:
            return nodes
        hits = rank(self._graph, self._terms, nodes - self._named)
        ended = self._ended(BitMap(hit.node for hit in hits))
        hits.sort(key=lambda hit: -hit.score * (_ENDED if hit.node in ended else 1))
        best = [hit.node for hit in hits]
        rest = nodes - self._named - BitMap(best)
        return [*(nodes & self._named), *best, *by_weight(self._terms, rest)]

    def _ended(self, nodes: Nodes) -> Nodes:
        decided = with_status(self._graph, "decision", "rejected") | took_effect(self._graph)
        return (nodes & decided) - in_force(self._graph, nodes)

    def describe(self, nodes: list[int]) -> list[Match]:
        items: list[Match] = [{**entity} for entity in describe(self._graph, nodes)]
        documents = self._graph.documents(BitMap(nodes)) if self._text else {}
        living = in_force(self._graph, BitMap(documents))
        for node, item in zip(nodes, items, strict=True):
            if node in documents and item["type"] == "decision":
                item["in_force"] = node in living
            if node in documents and (passage := best_passage(documents[node], self._terms)):
                item["passage"] = passage
        return items

    def suggestions(self) -> list[str]:
        """What to try when nothing was found."""
        absent = [term.word for term in self._terms if not term.holders]
        meant = {word: intended_word(self._graph, word) or word for word in absent}
        corrected = " ".join(meant.get(word, word) for word in self._words)
        present = " ".join(word for word in self._words if word not in absent)
        if absent and self._with_words(corrected):
            return [f'Did you mean "{corrected}"?']
        if absent:
            lacking = " or ".join(f'"{word}"' for word in absent[:5])
            rest = f'Try "{present}", or' if self._with_words(present) else "Try"
            return [f"Nothing has {lacking}. {rest} `decisis ask`, which needs only some words."]
        if len(self._words) > 1:
            return ["Nothing has all of these words. `decisis ask` needs only some of them."]
        return ["Nothing with these aspects has that word."] if self._words else []
