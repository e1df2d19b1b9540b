"""The decisions of a graph that a draft, a title or another decision overlaps."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document, Fields
from ...ontology.keywords import namespace_of
from ...ontology.text import STOP_WORDS, split_words, stem, stems
from ...ontology.vocabulary import STRUCTURAL
from ..entities import summarise
from ..graph import Graph, Nodes, in_order, of_type, union
from .passages import Paragraph, paragraphs, quote
from .similarity import (
    SIMILAR,
    Corpus,
    Profile,
    Stems,
    Weights,
    likeness,
    shared_terms,
    wording_of,
)
from .terms import SearchTerm, by_weight, rarity, term_of

if TYPE_CHECKING:
    from ..results import Passages, SimilarDecision

_SHORTLIST = 120
_PROBE_TERMS = 40
# Sharing rare aspects moves a score this share of the way to 1.
_ASPECT_BONUS = 0.25
# Each record words its own options, so these say nothing that its text does not.
_IGNORED_ASPECTS = {*STRUCTURAL, "option"}
_PASSAGES_COMPARED = 40
_FEWEST_CANDIDATES, _COMPARISONS = 12, 15_000
_FEWEST_STEMS = 4


class Overlap(NamedTuple):
    node: int
    document: Document
    score: float
    ours: Profile
    theirs: Profile


def aspects_compared(fields: Fields) -> list[str]:
    return [a for a in facts.aspects_of(fields) if namespace_of(a) not in _IGNORED_ASPECTS]


class OverlapFinder:
    """Compares drafts with the decisions `among`. One finder shares its work between drafts."""

    def __init__(self, graph: Graph, among: Nodes | None = None) -> None:
        self._graph = graph
        self._among = of_type(graph, "decision") if among is None else among
        self._documents: dict[int, Document] = {}
        self._wordings: dict[int, Stems] = {}
        self._profiles: dict[int, Profile] = {}
        self._values: dict[str, list[str]] = defaultdict(list)
        if len(self._among) <= _SHORTLIST:
            self._read(self._among)
            self._weights = Weights.among(list(self._wordings.values()))
        else:
            self._weights = self._weights_from_index()

    def closest(self, draft: Fields, without: Nodes | None = None) -> list[Overlap]:
        """The decisions that share a term or an aspect with the draft, closest first."""
        ours = self._weights.profile(wording_of(draft))
        aspects = [self._aspect_term(aspect) for aspect in aspects_compared(draft)]
        nodes = self._shortlist(ours, aspects, self._among - (without or BitMap()))
        self._read(nodes)
        # One aspect alone, however rare, is not enough for the whole bonus.
        all_aspects = max(sum(a.weight for a in aspects), 2 * rarity(1, len(self._among) + 1))
        found = []
        for node in nodes:
            if node not in self._profiles:
                self._profiles[node] = self._weights.profile(self._wordings[node])
            score = likeness(ours, self._profiles[node])
            shared = sum(aspect.weight for aspect in aspects if node in aspect.holders)
            score = round(score + _ASPECT_BONUS * shared / all_aspects * (1 - score), 6)
            if score:
                found.append(
                    Overlap(node, self._documents[node], score, ours, self._profiles[node])
                )
        return sorted(found, key=lambda overlap: (-overlap.score, overlap.document.id))

    def similar(
        self, draft: Fields, limit: int = 5, without: Nodes | None = None
    ) -> list[SimilarDecision]:
        """Only the decisions that are about the same thing as the draft, closest first."""
        return [
            _described(each.document, each.score, shared_terms(each.ours, each.theirs, draft))
            for each in self.closest(draft, without)[:limit]
            if each.score >= SIMILAR
        ]

    def _read(self, nodes: Nodes) -> None:
        for node, document in in_order(self._graph, nodes - BitMap(self._documents)):
            self._documents[node] = document
            self._wordings[node] = wording_of(document.merged())

    def _weights_from_index(self) -> Weights:
        """Takes a stem to be as frequent as its commonest form, so as to read no document."""
        by_word: Counter[str] = Counter()
        for value, count in self._graph.counts(facts.WORD).items():
            word = value.removesuffix(facts.IN_TITLE)
            if word not in STOP_WORDS:
                by_word[word] += count
                self._values[stem(word)].append(value)
        frequencies = {stem(word): count for word, count in reversed(by_word.most_common())}
        return Weights(frequencies, len(self._among))

    def _aspect_term(self, aspect: str) -> SearchTerm:
        holders = self._graph.postings(facts.ASPECT, aspect) & self._among
        return SearchTerm(
            aspect, frozenset(), holders, BitMap(), rarity(len(holders), len(self._among))
        )

    def _shortlist(self, ours: Profile, aspects: list[SearchTerm], among: Nodes) -> Nodes:
        if len(self._among) <= _SHORTLIST:
            return among
        weights: dict[str, float] = defaultdict(float)
        for vector in ours:
            for term in vector.keys() & self._values.keys():
                weights[term] += vector[term]
        heaviest = sorted(weights, key=lambda term: (-weights[term], term))[:_PROBE_TERMS]
        terms = [term_of(self._graph, each, self._values[each], among) for each in heaviest]
        terms = [term._replace(weight=term.weight * weights[term.word]) for term in terms]
        by_title = [term._replace(holders=term.titled) for term in terms]
        # Long records have many of any terms, so titles and aspects get places of their own.
        places = ((terms, _SHORTLIST), (by_title, _SHORTLIST // 3), (aspects, _SHORTLIST // 6))
        return union(
            BitMap(islice(by_weight(each, among & union(t.holders for t in each)), count))
            for each, count in places
        )


def similar_to_title(graph: Graph, title: str, limit: int = 5) -> list[SimilarDecision]:
    """The decisions that are about the same thing as a title or a question."""
    return OverlapFinder(graph).similar({"title": title}, limit)


class SimilarToEach:
    """Finds the closest others of many decisions in turn. Among hundreds it may miss one."""

    def __init__(self, graph: Graph) -> None:
        self._documents = dict(in_order(graph, of_type(graph, "decision")))
        self._corpus = Corpus({n: each.merged() for n, each in self._documents.items()})

    def similar(self, node: int, limit: int) -> list[SimilarDecision]:
        corpus = self._corpus
        affordable = max(_FEWEST_CANDIDATES, _COMPARISONS // len(self._documents))
        if affordable >= len(self._documents):
            others = [other for other in self._documents if other != node]
        else:
            others = corpus.likeliest(node, affordable)
        best = sorted((-corpus.score(node, other), other) for other in others)[:limit]
        return [
            _described(self._documents[other], -score, corpus.shared_terms(node, other))
            for score, other in best
            if -score >= SIMILAR
        ]


def _described(document: Document, score: float, terms: Sequence[str] = ()) -> SimilarDecision:
    item: SimilarDecision = {**summarise(document), "score": round(score, 2)}
    if document.origin:
        item["origin"] = document.origin.place()
    if terms:
        item["terms"] = list(terms)
    return item


def closest_passages(draft: Document, overlap: Overlap) -> Passages | None:
    """The passage of the draft and the passage of the other decision that are most alike."""
    weights: dict[str, float] = defaultdict(float)
    for ours, theirs in zip(overlap.ours, overlap.theirs, strict=True):
        for term in ours.keys() & theirs.keys():
            weights[term] += ours[term] * theirs[term]

    def weight(terms: set[str]) -> float:
        # By roots, so that several shared terms outweigh one that both texts repeat.
        return math.fsum(math.sqrt(weights[term]) for term in terms & weights.keys())

    def candidates(document: Document) -> list[tuple[Paragraph, set[str]]]:
        found = [(each, set(stems(each.text))) for each in paragraphs(document)]
        found = [each for each in found if len(each[1]) >= _FEWEST_STEMS] or found
        return sorted(found, key=lambda each: -weight(each[1]))[:_PASSAGES_COMPARED]

    others = candidates(overlap.document)
    pairs = [
        (weight(ours & theirs) / math.log(8 + len(ours | theirs)), a, b)
        for a, ours in candidates(draft)
        for b, theirs in others
    ]
    if not pairs:
        return None
    _, a, b = max(pairs, key=lambda pair: pair[0])
    by_word = {word: weights.get(stem(word), 0) for word in split_words(f"{a.text} {b.text}")}
    return {"a": quote(draft, a, by_word), "b": quote(overlap.document, b, by_word)}
