"""Keywords that are probably one keyword spelled twice, and keywords used only once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from ..ontology import facts
from ..ontology.keywords import name_of, namespace_of
from ..ontology.text import stem
from .graph import Graph, marked

if TYPE_CHECKING:
    from .results import Anomalies, SimilarPair

# A service often bears its domain's name; that is no slip.
_FACETS = {"domain", "layer", "service"}
# Words that many namespaces use, each in its own sense.
_GRADES = {"high", "medium", "low", "critical", "yes", "no", "true", "false", "none", "other"}


def aspect_anomalies(graph: Graph) -> Anomalies:
    counts = dict(graph.counts(facts.ASPECT))
    records = marked(graph, facts.RECORD)
    for option in graph.counts("outcomes", "option/"):
        if graph.postings(facts.ASPECT, option).issubset(records):
            del counts[option]
    # The finders spell these from one table, so they hold no slips.
    found = marked(graph, facts.FOUND)
    for aspect in [*graph.counts(facts.ASPECT, "tech/"), *graph.counts(facts.ASPECT, "rejected/")]:
        holders = graph.postings(facts.ASPECT, aspect)
        stated = (d.fields.get("aspects", ()) for d in graph.documents(holders[:20]).values())
        if holders.issubset(found) and not any(aspect in aspects for aspects in stated):
            del counts[aspect]
    outcomes = set(graph.counts("outcomes"))
    keywords = sorted(counts)
    pairs = {*_same_word(keywords, outcomes), *_typos(keywords)}
    similar: list[SimilarPair] = [{"a": a, "b": b, "score": _score(a, b)} for a, b in sorted(pairs)]
    return {
        "similar": sorted(similar, key=lambda pair: -pair["score"]),
        "rare": [keyword for keyword in keywords if counts[keyword] == 1],
    }


def _tokens(name: str) -> list[str]:
    return [token for token in re.split(r"[-_.]+", name) if token]


def _name_stem(name: str) -> str:
    """A name without separators and word endings: `fall-backs` and `fallback` share one."""
    return stem(re.sub(r"(?<!\d)[-_.]+|[-_.]+(?!\d)", "", name))


def _same_word(keywords: list[str], outcomes: set[str]) -> Iterator[tuple[str, str]]:
    by_stem = defaultdict(list)
    for keyword in keywords:
        by_stem[_name_stem(name_of(keyword))].append(keyword)
    for shared, group in by_stem.items():
        generic = len(shared) < 3 or shared.isdigit()
        for a, b in combinations(group, 2):
            first, second = namespace_of(a), namespace_of(b)
            if _name_stem(first) == _name_stem(second) or _is_typo(first, second):
                yield a, b
            elif generic or name_of(a) in _GRADES:
                if not shared.isdigit() and {a, b} <= outcomes:
                    yield a, b
            elif not {first, second} <= _FACETS:
                yield a, b


def _typos(keywords: list[str]) -> Iterator[tuple[str, str]]:
    blocks = defaultdict(list)
    for keyword in keywords:
        name = name_of(keyword)
        blocks[namespace_of(keyword), name[0], *re.findall(r"\d+", name)].append(keyword)
    for block in blocks.values():
        for position, a in enumerate(block, 1):
            near = process.extract_iter(a, block[position:], scorer=OSA.distance, score_cutoff=2)
            yield from ((a, b) for b, _, _ in near if _is_typo(name_of(a), name_of(b)))


def _is_typo(a: str, b: str) -> bool:
    """One word differs by a slip of the finger.

    Opposites differ at the front (`encrypt`, `decrypt`), and siblings in a short word or a digit.
    """
    first, second = _tokens(a), _tokens(b)
    different = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    if len(first) != len(second) or len(different) != 1:
        return False
    x, y = sorted(different[0], key=len)
    if x[0] != y[0] or re.findall(r"\d+", x) != re.findall(r"\d+", y):
        return False
    if y in (f"{x}s", f"{x}y"):  # plurals share a stem; this leaves the likes of `https`
        return False
    replaced = len(x) == len(y) and sorted(x) != sorted(y)
    if replaced and x[:2] != y[:2]:
        return False
    distance = OSA.distance(x, y)
    return (distance == 1 and len(y) >= (6 if replaced else 5)) or (distance == 2 and len(x) >= 11)


def _score(a: str, b: str) -> float:
    """Mostly the likeness of the names, a little that of the namespaces."""
    names = fuzz.ratio(name_of(a), name_of(b))
    if _name_stem(name_of(a)) == _name_stem(name_of(b)):
        names = (names + 100) / 2
    return round((0.85 * names + 0.15 * fuzz.ratio(namespace_of(a), namespace_of(b))) / 100, 2)
