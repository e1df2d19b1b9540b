"""Terms: a stem with its forms in the index, and the nodes that have the most weight of terms."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.text import STOP_WORDS, split_words, stem, stem_prefix
from ..fulltext import with_word
from ..graph import Graph, Nodes, marked, union

_SHORTEST_TYPO = 5
# How far a guess counts: `postgres` is `postgresql`, but `sent` is not `sentinel`.
_GUESSED = 0.7
_SHORTEST_PART, _LONGEST_COMPOUND = 4, 20
_SHORTEST_DOUBLE_TYPO = 10
# In a larger graph, only words that share two letters are searched for the one that was meant.
_SMALL_GRAPH = 2_000
_MOST_TERMS = 64
# Weights are added as whole numbers, up to this one.
_LEVELS = 31
_TITLE_BONUS = 0.8


class SearchTerm(NamedTuple):
    word: str
    """As it was typed."""
    forms: frozenset[str]
    """The words of the index that count as it."""
    holders: Nodes
    titled: Nodes
    """The holders that have it in their title, or have little text besides."""
    weight: float
    title_weight: float = 0
    meant: str | None = None
    """The word that it was taken for, if nothing has it as it was typed."""
    certainty: float = 1


def rarity(holders: int, total: int) -> float:
    """The inverse document frequency of BM25."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def term_of(graph: Graph, word: str, values: Iterable[str], among: Nodes) -> SearchTerm:
    """The term that stands for these values of the word index."""
    found = {value: graph.postings(facts.WORD, value) for value in values}
    holders = union(found.values()) & among
    titled = union(nodes for value, nodes in found.items() if value.endswith(facts.IN_TITLE))
    titled = (titled & among) | (holders - marked(graph, facts.RECORD))
    forms = frozenset(value.removesuffix(facts.IN_TITLE) for value in found)
    weight, title_weight = (rarity(len(nodes), len(among)) for nodes in (holders, titled))
    return SearchTerm(word, forms, holders, titled, weight, title_weight)


def positions_of(terms: Sequence[SearchTerm]) -> dict[str, int]:
    """For each form, the position of its term."""
    return {form: position for position, term in enumerate(terms) for form in term.forms}


def terms_in(text: str, positions: Mapping[str, int]) -> set[int]:
    """The positions of the terms that a text has."""
    return {positions[word] for word in filter(positions.__contains__, split_words(text))}


def question_terms(graph: Graph, question: str, among: Nodes) -> list[SearchTerm]:
    """A term for each distinct stem of a question."""
    typed = {stem(word): word for word in split_words(question) if word not in STOP_WORDS}
    terms = []
    for word in islice(typed.values(), _MOST_TERMS):
        term = term_of(graph, word, _inflections(graph, word), among)
        if choosing := graph.postings(facts.ASPECT, f"tech/{word}") & among:
            # Titles may only spell it out, as "Open Policy Agent" does for `opa`.
            holders, titled = term.holders | choosing, term.titled or choosing
            term = term._replace(forms=term.forms | {word}, holders=holders, titled=titled)
        terms += [term] if term.holders else _other_readings(graph, word, among) or [term]
    return terms


def _other_readings(graph: Graph, word: str, among: Nodes) -> list[SearchTerm]:
    """What a word that nothing has may stand for: a longer word, another word, or two words."""

    def term_for(meant: str, certainty: float) -> SearchTerm:
        term = term_of(graph, word, _inflections(graph, meant), among)
        return term._replace(meant=meant, certainty=certainty)

    if not (word.isalpha() and word.isascii()):
        return []
    for guess, certainty in ((intended_word, 1), (_unclipped, _GUESSED)):
        if (meant := guess(graph, word)) and (term := term_for(meant, certainty)).holders:
            return [term]
    for cut in range(_SHORTEST_PART, min(len(word), _LONGEST_COMPOUND) - _SHORTEST_PART + 1):
        parts = word[:cut], word[cut:]
        if together := with_word(graph, parts[0]) & with_word(graph, parts[1]) & among:
            weight = rarity(len(together), len(among)) / 2
            return [term_for(part, _GUESSED)._replace(weight=weight) for part in parts]
    return []


def _unclipped(graph: Graph, word: str) -> str | None:
    """The commonest word that this one is the start of, as `postgres` is of `postgresql`."""
    start = word.removesuffix("s")
    longer = graph.counts(facts.WORD, start) if len(start) >= _SHORTEST_PART else {}
    commonest = max(sorted(longer), key=longer.__getitem__, default=None)
    return commonest and commonest.removesuffix(facts.IN_TITLE)


def prefix_terms(
    graph: Graph, words: Iterable[str], shortest: int, among: Nodes
) -> list[SearchTerm]:
    """A term for each word. One of at least `shortest` letters stands for all that start so."""

    def values(word: str) -> Iterable[str]:
        is_prefix = len(word) >= shortest
        return graph.counts(facts.WORD, word) if is_prefix else (word, word + facts.IN_TITLE)

    return [term_of(graph, word, values(word), among) for word in words]


def intended_word(graph: Graph, word: str) -> str | None:
    """The commonest word of the index that is a slip of the finger away from this one."""
    if len(word) < _SHORTEST_TYPO or not (word.isalpha() and word.isascii()):
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    counts = graph.counts(facts.WORD, word[: 1 if graph.size <= _SMALL_GRAPH else 2])
    known = {value: value.removesuffix(facts.IN_TITLE) for value in counts}
    slips = 2 if len(word) >= _SHORTEST_DOUBLE_TYPO else 1
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips, limit=None)
    ranked = [
        (distance, -counts[value], other)
        for other, distance, value in near
        if distance and other not in STOP_WORDS and _could_be_slip(word, other)
    ]
    return min(ranked)[2] if ranked else None


def _could_be_slip(typed: str, known: str) -> bool:
    """Short words that differ in one letter, as `spare` and `share` do, are both real."""
    is_replacement = len(typed) == len(known) and sorted(typed) != sorted(known)
    return len(typed) > _SHORTEST_TYPO + 1 or not (is_replacement or len(known) < _SHORTEST_TYPO)


def _inflections(graph: Graph, word: str) -> list[str]:
    wanted = stem(word)
    prefix = stem_prefix(wanted)
    # A short prefix would bring in much of the index, and such a word has few forms.
    if len(prefix) < 3 or not word.startswith(prefix):
        exact = (form + mark for form in {word, wanted} for mark in ("", facts.IN_TITLE))
        return [value for value in exact if graph.postings(facts.WORD, value)]
    values = graph.counts(facts.WORD, prefix)
    return [value for value in values if stem(value.removesuffix(facts.IN_TITLE)) == wanted]


def by_weight(terms: Iterable[SearchTerm], among: Nodes) -> Iterator[int]:
    """The nodes in order of the weight of the terms that they have, and then of creation."""
    weighted = []
    for term in terms:
        weighted += [(term.holders, term.weight), (term.titled, term.weight * _TITLE_BONUS)]
    heaviest = max((weight for nodes, weight in weighted if nodes), default=1)
    levels = [(nodes, math.ceil(_LEVELS * w / heaviest)) for nodes, w in weighted if nodes]
    return chain.from_iterable(_descending(add_up(levels), among))


def add_up(weighted: Iterable[tuple[Nodes, int]]) -> list[Nodes]:
    """Each node's sum of weights in binary, a bitmap for each digit, without a loop over nodes."""
    digits: list[Nodes] = []
    for nodes, weight in weighted:
        for bit in range(weight.bit_length()):
            if not weight >> bit & 1:
                continue
            carry, place = nodes, bit
            while carry and place < len(digits):
                digits[place], carry = digits[place] ^ carry, digits[place] & carry
                place += 1
            if carry:
                digits += [*(BitMap() for _ in range(len(digits), place)), carry]
    return digits


def _descending(digits: list[Nodes], nodes: Nodes) -> Iterator[Nodes]:
    if nodes and digits:
        *lower, highest = digits
        yield from _descending(lower, nodes & highest)
        yield from _descending(lower, nodes - highest)
    elif nodes:
        yield nodes
