"""Ranks entities for some terms by BM25F, with more weight on title, decision and options."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from os.path import commonprefix
from typing import NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document, headline
from ...ontology.text import count_words
from ..graph import Graph, Nodes
from .terms import SearchTerm, by_weight, positions_of, terms_in

SHORTLIST = 30
"""How many entities are read and scored."""

# BM25's k1 and b.
_SATURATION, _LENGTH_EFFECT = 1.5, 0.5
# A term in one of these parts counts as this many more occurrences.
_TITLE, _DECISION, _OPTIONS = 3, 1, 1
# A word that every text has may still be rare among titles, and then adds this share of that.
_TITLE_RARITY = 0.25


class Hit(NamedTuple):
    node: int
    document: Document
    score: float
    """The BM25 score over the weight of all terms: about 1 if the title has them all."""


def rank(
    graph: Graph, terms: Sequence[SearchTerm], among: Nodes, also: Nodes | None = None
) -> list[Hit]:
    """The best entities, best first. Those in `also` are scored, whatever the index says."""
    shortlist = BitMap(islice(by_weight(terms, among), SHORTLIST)) | (also or BitMap())
    documents = graph.documents(shortlist)
    positions = positions_of(terms)
    starts = [commonprefix([*term.forms]) for term in terms if term.forms]  # noqa: RUF071
    counted = {node: count_words(whole_text(each), starts) for node, each in documents.items()}
    usual_length = max(sum(length for _, length in counted.values()) / max(len(counted), 1), 1)
    total_weight = sum(term.weight for term in terms) or 1
    hits = []
    for node, document in documents.items():
        found, length = counted[node]
        occurrences: Counter[int] = Counter()
        for form in found.keys() & positions.keys():
            occurrences[positions[form]] += found[form]
        damping = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / usual_length
        fields = document.fields
        in_title = terms_in(headline(fields) or "", positions)
        if document.is_record:  # its title may spell out a term
            in_title |= {position for position, term in enumerate(terms) if node in term.titled}
        in_decision = terms_in(fields.get("statement", ""), positions)
        in_options = terms_in(" ".join(fields.get("options", ())), positions)
        score = 0.0
        for position, term in enumerate(terms):
            count, bonus = occurrences[position] / damping, 0.0
            if position in in_title:
                count, bonus = count + _TITLE, _TITLE_RARITY * term.title_weight
            if position in in_decision:
                count += _DECISION
            if position in in_options:
                count += _OPTIONS
            score += term.certainty * (term.weight * count / (count + _SATURATION) + bonus)
        hits.append(Hit(node, document, score / total_weight))
    return in_rank_order(hits)


def in_rank_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.document.id))


def whole_text(document: Document) -> str:
    """A record's body, which holds its other fields already, or any other entity's texts."""
    return document.fields.get("body") or facts.searched_text(document.merged())
