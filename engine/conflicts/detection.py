"""Finding the conflicts of a whole graph, and those that are stored. Nothing here writes."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document, Fields
from ...ontology.keywords import as_name
from ...queries.graph import Graph, Nodes, edges, of_type, with_status
from ...queries.search.similarity import SIMILAR, Corpus
from ..core.settings import Settings
from . import lookup, scoring
from .contradictions import Evidence, Pair, find_contradictions
from .lookup import conflict_id, fingerprint, pair_fingerprint
from .reports import RIVALRY, contradiction_kinds

Rescore = Callable[[Sequence[tuple[Fields, Fields]]], Sequence[Evidence | None]]
"""A model's `similar` evidence for each pair of decisions; None where it sees no likeness."""

# A model looks again at this many lexical candidates for each pair that is asked for.
_RESCORED = 20


class StoredConflicts:
    """The conflicts that a graph holds, by their pair of decisions."""

    def __init__(self, graph: Graph, conflicts: Nodes) -> None:
        self._graph = graph
        stored = sorted(lookup.documents(graph, conflicts), key=_priority)
        self._by_pair = {frozenset(lookup.sides(c.fields)): c for c in stored}

    @classmethod
    def among(cls, graph: Graph, ids: Collection[str]) -> "StoredConflicts":
        return cls(graph, lookup.with_side(graph, "a", ids) & lookup.with_side(graph, "b", ids))

    def of_pair(self, a: str, b: str) -> Document | None:
        return self._by_pair.get(frozenset((a, b)))

    def is_settled(self, a: Fields, b: Fields, evidence: list[Evidence]) -> bool:
        """Whether a person has closed this. `proceed` covers only what it was given for."""
        stored = self.of_pair(a["id"], b["id"])
        fields = stored.fields if stored else {"status": None}
        if fields["status"] == "dismissed":
            return True
        if fields["status"] == "resolved" and not fields.get("lapsed"):
            is_known = contradiction_kinds({"evidence": evidence}) <= contradiction_kinds(fields)
            then = fields.get("fingerprint")
            if then is None or (is_known and then == pair_fingerprint(a, b)):
                return True
        return bool(self._dismissed) and pair_fingerprint(a, b) in self._dismissed

    def may_settle(self, decision: Fields) -> bool:
        """False if `is_settled` is false for every pair that this decision is in."""
        ours = fingerprint(decision)
        return bool(self._by_pair) or any(ours in pair for pair in self._dismissed)

    @cached_property
    def _dismissed(self) -> set[str]:
        dismissed = with_status(self._graph, "conflict", "dismissed")
        return {value for (value,) in self._graph.values("fingerprint", dismissed).values()}


def assess(a: Fields, b: Fields, evidence: list[Evidence]) -> Document:
    """The open conflict of a pair, given its evidence besides scope."""
    ours, theirs = scoring.scope_of(a), scoring.scope_of(b)
    confidence, severity = scoring.confidence(ours, theirs), severity_of(ours, theirs, evidence)
    return open_conflict(a["id"], b["id"], confidence, severity, evidence)


def severity_of(
    a: scoring.DecisionScope, b: scoring.DecisionScope, evidence: list[Evidence]
) -> str:
    is_rival = any(item["kind"] in RIVALRY for item in evidence)
    is_at_odds = is_rival or contradiction_kinds({"evidence": evidence})
    return "HIGH" if is_at_odds else scoring.severity(a, b)


def open_conflict(
    a: str, b: str, confidence: float, severity: str, evidence: list[Evidence]
) -> Document:
    scope = [{"kind": "scope", "confidence": confidence}] if confidence else []
    fields = {
        "status": "open",
        "a": a,
        "b": b,
        "confidence": confidence,
        "severity": severity,
        "blocking": False,
        "evidence": [*evidence, *scope],
    }
    return Document(conflict_id(a, b), "conflict", fields)


def in_domain(graph: Graph, decision: Fields) -> Nodes:
    """The live decisions that may share its domain."""
    if "domain" not in decision:
        return BitMap()
    return lookup.live(graph, graph.postings(facts.ASPECT, f"domain/{as_name(decision['domain'])}"))


def without_reasons(decision: Fields) -> Fields:
    """Reasons are not compared: they are often alike, and a forecast has none."""
    return decision | {"rationale": ""}


def lexical_evidence(score: float, terms: list[str]) -> Evidence:
    return {"kind": "similar", "score": round(score, 2), "method": "lexical", "terms": terms}


def scan(
    graph: Graph,
    settings: Settings,
    similar: int,
    rescore: Rescore | None = None,
    only: int | None = None,
) -> list[Document]:
    """Every proved pair and the best `similar` ones, less those that a person has closed.

    With `only`, the pairs of that decision, whatever its status, and its rivals too. It is their
    `a`.
    """
    ours = None if only is None else BitMap([only])
    decisions = lookup.live(graph, of_type(graph, "decision")) | (ours or BitMap())
    known = StoredConflicts(graph, of_type(graph, "conflict"))
    successions = _linked(graph, "supersedes", decisions)
    found = find_contradictions(graph, ours or decisions, lambda _, nodes: nodes & decisions)
    found = {
        pair: evidence for pair, evidence in found.items() if _later_first(*pair) not in successions
    }
    said = lookup.contents(graph, decisions if similar else BitMap(n for p in found for n in p))
    explained = found.keys() | successions | _linked(graph, "amends", decisions)

    def is_wanted(a: int, b: int) -> bool:
        domains = {scoring.domain_of(said[node]) for node in (a, b)} - {""}
        is_news = len(domains) < 2 and explained.isdisjoint([(a, b), (b, a)])
        return is_news and not known.is_settled(said[a], said[b], [])

    if similar:
        found |= _similar(said, similar, is_wanted, rescore, only)
    if similar and only is not None:
        from .rivals import Rivalry

        rivalry = Rivalry(settings, said[only])
        for other in (rivalry.suspects(graph) & decisions) - BitMap([only]):
            if is_wanted(only, other) and scoring.may_overlap(said[only], said[other]):
                alike = found.get((only, other), [])
                found[only, other] = rivalry.evidence(said[other], bool(alike)) + alike
    return [
        assess(said[a], said[b], evidence)
        for (a, b), evidence in found.items()
        if evidence and not known.is_settled(said[a], said[b], evidence)
    ]


def _similar(
    said: dict[int, Fields],
    count: int,
    is_wanted: Callable[[int, int], bool],
    rescore: Rescore | None,
    only: int | None,
) -> dict[Pair, list[Evidence]]:
    corpus = Corpus({node: without_reasons(fields) for node, fields in said.items()})
    if rescore is None:
        best = corpus.closest_pairs(count, SIMILAR, is_wanted, only)
        return {
            (a, b): [lexical_evidence(score, corpus.shared_terms(a, b))] for score, a, b in best
        }
    shortlist = corpus.closest_pairs(count * _RESCORED, 0.01, is_wanted, only)
    scores = rescore([(said[a], said[b]) for _, a, b in shortlist])
    alike = [(found, a, b) for (_, a, b), found in zip(shortlist, scores, strict=True) if found]
    alike.sort(key=lambda each: -each[0]["score"])
    return {(a, b): [found | {"terms": corpus.shared_terms(a, b)}] for found, a, b in alike[:count]}


def _linked(graph: Graph, link: str, nodes: Nodes) -> set[Pair]:
    found = edges(graph, link, nodes).items()
    return {_later_first(node, end) for node, ends in found for end in ends}


def _later_first(a: int, b: int) -> Pair:
    return max(a, b), min(a, b)


def _priority(conflict: Document) -> tuple[bool, bool]:
    """Orders the conflicts of one pair, should someone have added a second. The last one counts."""
    return conflict.fields["status"] == "dismissed", conflict.fields.get("blocking", False)
