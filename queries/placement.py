"""Overlap: which decisions already have the aspects that a new one is meant to have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology import facts
from ..ontology.documents import Document
from ..ontology.errors import InputError
from ..ontology.keywords import namespace_of
from ..ontology.vocabulary import STRUCTURAL
from .entities import summarise
from .graph import Graph, Nodes, of_type, with_status
from .in_force import in_force
from .search.terms import add_up

if TYPE_CHECKING:
    from .results import Placement
    from .search.overlap import Overlap

DUPLICATE_OVERLAP = 0.6
DUPLICATE_SHARED = 2
DUPLICATE_LIKENESS = 0.5


def telling_aspects(aspects: Sequence[str]) -> list[str]:
    telling = [a for a in dict.fromkeys(aspects) if namespace_of(a) not in STRUCTURAL]
    if not telling:
        raise InputError(
            "empty-probe",
            "There is no aspect to compare: type/, form/ and status/ do not count.",
            "Name what the decision is about, such as domain/payments outcome/reject.",
        )
    return telling


def closest(graph: Graph, aspects: Sequence[str], limit: int) -> list[int]:
    """Ranks decisions by how many of `aspects` they have, then by how few others."""
    holders = [graph.postings(facts.ASPECT, aspect) for aspect in aspects]
    return list(islice(_ranked(graph, holders), min(limit, graph.size)))


def overlaps(graph: Graph, aspects: Sequence[str], best: Sequence[int]) -> list[Placement]:
    """How each of these decisions overlaps with `aspects`."""
    holders = {aspect: graph.postings(facts.ASPECT, aspect) for aspect in aspects}
    documents = graph.documents(BitMap(best))
    proposed = with_status(graph, "decision", "proposed")
    unknown = with_status(graph, "decision", "unknown")
    living = in_force(graph, BitMap(best))
    items: list[Placement] = []
    for node in best:
        shared = [aspect for aspect in aspects if node in holders[aspect]]
        overlap = len(shared) / len(aspects)
        close = overlap >= DUPLICATE_OVERLAP and len(shared) >= DUPLICATE_SHARED
        alive = node in living or node in proposed
        items.append(
            {
                **summarise(documents[node]),
                "overlap": overlap,
                "shared": shared,
                "missing": [aspect for aspect in aspects if aspect not in shared],
                "possible_duplicate": close and alive,
                "precedent": close and not alive and node not in unknown,
            }
        )
    return items


def overlaps_with_draft(graph: Graph, draft: Document, found: Sequence[Overlap]) -> list[Placement]:
    """How each of these decisions overlaps with a draft, in its text and its aspects."""
    from .search.overlap import aspects_compared, closest_passages
    from .search.similarity import SIMILAR, shared_terms

    nodes = BitMap(overlap.node for overlap in found)
    effective = in_force(graph, nodes)
    living = effective | with_status(graph, "decision", "proposed")
    unknown = with_status(graph, "decision", "unknown")
    aspects = aspects_compared(draft.fields)
    items: list[Placement] = []
    for overlap in found:
        node, document, score, ours, theirs = overlap
        has = aspects_compared(document.merged())
        close = score >= DUPLICATE_LIKENESS
        item: Placement = {
            **summarise(document),
            "overlap": round(score, 3),
            "shared": [aspect for aspect in aspects if aspect in has],
            "missing": [aspect for aspect in aspects if aspect not in has],
            "possible_duplicate": close and node in living,
            "precedent": close and node not in living and node not in unknown,
            "in_force": node in effective,
            "related": score >= SIMILAR,
            "terms": shared_terms(ours, theirs, draft.fields),
        }
        if document.origin:
            item["origin"] = document.origin.place()
        if passages := closest_passages(draft, overlap):
            item["passages"] = passages
        items.append(item)
    return items


def _ranked(graph: Graph, holders: list[Nodes]) -> Iterator[int]:
    # The largest go first: adding a sparse bitmap to a dense one is the quick way round.
    digits = add_up((nodes, 1) for nodes in sorted(holders, key=len, reverse=True))
    for shared in range(min(len(holders), 2 ** len(digits) - 1), 0, -1):
        ones = [digit for place, digit in enumerate(digits) if shared >> place & 1]
        zeros = [digit for place, digit in enumerate(digits) if not shared >> place & 1]
        smallest, *others = sorted([*ones, of_type(graph, "decision")], key=len)
        tied = smallest.intersection(*others)
        for digit in zeros:
            tied -= digit
        breadth = shared
        while tied:
            narrowest = tied & graph.postings(facts.BREADTH, str(breadth))
            yield from narrowest
            tied -= narrowest
            breadth += 1
