"""Weighs one decision against the others, for the conflicts that it would have on taking effect.

A domain may hold thousands, of which a caller sees a page. So each is weighed by its scope and
wording alone where that is enough, and becomes a conflict only when it is shown or stored.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.deadline import check_deadline
from ...ontology.documents import Document, Fields, headline
from ...queries.graph import Graph, Nodes, edges, marked, of_type, union
from ...queries.search import similarity
from ...queries.search.relevance import SHORTLIST
from ...queries.search.terms import by_weight, question_terms
from ..core.settings import Settings
from . import detection, lookup, reports, scoring
from .contradictions import Evidence, find_contradictions
from .rivals import Rivalry, is_restatement


class DecisionOutline(NamedTuple):
    """As much of a decision as it takes to score it against another."""

    id: str
    scope: scoring.DecisionScope
    wording: similarity.Stems
    stems: tuple[str, ...]
    """Each stem of its wording, once."""


def outline(decision: Document) -> DecisionOutline:
    fields = decision.merged()
    wording = similarity.wording_of(detection.without_reasons(fields))
    return DecisionOutline(
        decision.id, scoring.scope_of(fields), wording, tuple({*wording.title, *wording.text})
    )


class Opponent(NamedTuple):
    """The other side of a conflict."""

    node: int
    id: str
    confidence: float
    severity: str
    score: float
    """How alike the two read, or 0 if they are not similar."""
    evidence: list[Evidence]
    """What there is besides scope and wording."""
    is_blocking: bool


class Weighing:
    """A forecast also has the pairs that no domain ties together and that would not be stored."""

    def __init__(
        self, graph: Graph, decision: Document, settings: Settings, is_forecast: bool = False
    ) -> None:
        self._graph = graph
        self._is_forecast = is_forecast
        self._by_evidence = settings.conflicts.policy == "evidence"
        self._ours, self._outline = lookup.content(decision), outline(decision)
        node = graph.numbers([decision.id])[decision.id]
        itself = BitMap([node])
        contradicted = find_contradictions(graph, itself, lookup.live)
        self._proved = {b: evidence for (_, b), evidence in contradicted.items()}
        self._known = detection.StoredConflicts(graph, lookup.involving(graph, [decision.id]))

        self._rivalry, self._unscoped = None, BitMap()
        pool = _unscoped(graph, self._ours)
        if self._by_evidence or (is_forecast and pool):
            self._rivalry = Rivalry(settings, self._ours)
            self._unscoped = _suspects(graph, self._ours, self._rivalry, pool)
        singled_out = self._unscoped | BitMap(self._proved)
        others = (detection.in_domain(graph, self._ours) | singled_out) - itself
        others -= BitMap(edges(graph, "supersedes", itself).get(node, ()))

        self._outlines = graph.derived(outline, others)
        stems = [each.stems for each in (self._outline, *self._outlines.values())]
        self._weights = similarity.Weights(Counter(chain.from_iterable(stems)), len(stems))
        self._profile = self._weights.profile(self._outline.wording)

        reads_all = self._by_evidence or self._known.may_settle(self._ours)
        read = others if reads_all else others & singled_out
        self._scores = self._score(read)
        self._similar = {n: s for n, s in self._scores.items() if s >= similarity.SIMILAR}
        self.opponents = _ranked([*self._by_content(read), *self._by_scope(others - read)])
        """In the order in which their conflicts deserve attention."""

    def conflicts(self, opponents: Iterable[Opponent]) -> list[Document]:
        return list(map(self._conflict, opponents))

    def _conflict(self, other: Opponent) -> Document:
        evidence = other.evidence
        if other.score:
            theirs = self._weights.profile(self._outlines[other.node].wording)
            ours = detection.without_reasons(self._ours)
            terms = similarity.shared_terms(self._profile, theirs, ours)
            evidence = [*evidence, detection.lexical_evidence(other.score, terms)]
        conflict = detection.open_conflict(
            self._outline.id, other.id, other.confidence, other.severity, evidence
        )
        conflict.fields["blocking"] = other.is_blocking
        return conflict

    def _score(self, read: Nodes) -> dict[int, float]:
        """The score of each decision that is read or may be similar, unless it is plainly 0."""
        ours, scores = set(self._outline.stems), {}
        needed = similarity.needed_stems(self._profile, similarity.SIMILAR)
        for node, other in self._outlines.items():
            if not (ours if node in read else needed).isdisjoint(other.stems):
                check_deadline()
                scores[node] = self._weights.score(self._profile, other.wording)
        return scores

    def _by_scope(self, nodes: Nodes) -> Iterator[Opponent]:
        """Under the scope policy, those that have no evidence and that nobody has settled."""
        ours = self._outline.scope
        for node in nodes.to_array():
            id, theirs, _, _ = self._outlines[node]
            if confidence := scoring.confidence(ours, theirs):
                severity, score = scoring.severity(ours, theirs), self._similar.get(node, 0)
                yield Opponent(node, id, confidence, severity, score, [], severity == "HIGH")

    def _by_content(self, nodes: Nodes) -> Iterator[Opponent]:
        ours, by_evidence = self._ours, self._by_evidence
        said, rivals_met = lookup.contents(self._graph, nodes), set[str]()
        for node in sorted(said, key=lambda node: -self._scores.get(node, 0)):
            theirs, scopes = said[node], (self._outline.scope, self._outlines[node].scope)
            confidence, score = scoring.confidence(*scopes), self._similar.get(node, 0)
            evidence, is_unscoped = self._proved.get(node, []), node in self._unscoped
            if self._rivalry and (by_evidence or is_unscoped) and scoring.may_overlap(ours, theirs):
                opposed = self._rivalry.evidence(theirs, bool(score))
                if confidence or _is_first_of_its_technology(opposed, rivals_met):
                    evidence = evidence + opposed
            is_close = confidence >= scoring.CLOSE
            is_in_scope = bool(score) and is_close if by_evidence else confidence > 0
            is_shown = evidence or is_in_scope or (self._is_forecast and score and is_unscoped)
            if not is_shown or self._known.is_settled(ours, theirs, evidence):
                continue
            if by_evidence:
                counts = bool(evidence) or (is_in_scope and is_restatement(ours, theirs))
            else:
                counts = confidence > 0 or node in self._proved
            severity = detection.severity_of(*scopes, evidence)
            is_blocking = counts and severity == "HIGH"
            yield Opponent(node, theirs["id"], confidence, severity, score, evidence, is_blocking)


def _ranked(opponents: list[Opponent]) -> list[Opponent]:
    """The order that `reports.ranked` gives their conflicts."""
    similar, scope = (reports.strength({"kind": kind}) for kind in ("similar", "scope"))
    # Thousands of opponents share a few dozen keys.
    order_key = cache(reports.order_key)

    def rank(opponent: Opponent) -> tuple[tuple[float, ...], str]:
        _, id, confidence, severity, score, evidence, _ = opponent
        strongest = similar if score else scope
        if evidence:
            strongest = min(map(reports.strength, evidence))
        return order_key(strongest, severity, score and round(score, 2), confidence), id

    return sorted(opponents, key=rank)


def _unscoped(graph: Graph, ours: Fields) -> Nodes:
    """The decisions that no domain can tie to ours, since one of the two names none."""
    return marked(graph, facts.DOMAINLESS) if "domain" in ours else of_type(graph, "decision")


def _suspects(graph: Graph, ours: Fields, rivalry: Rivalry, pool: Nodes) -> Nodes:
    """The live decisions in `pool` that have our words or our technologies."""
    if not pool:
        return pool
    everything = of_type(graph, "decision")
    terms = question_terms(graph, f"{headline(ours)} {ours.get('statement', '')}", everything)
    worded = lookup.live(graph, union(term.holders for term in terms) & pool)
    closest = BitMap(islice(by_weight(terms, worded), SHORTLIST))
    return closest | lookup.live(graph, rivalry.suspects(graph) & pool)


def _is_first_of_its_technology(evidence: list[Evidence], met: set[str]) -> bool:
    """Dozens of records may name one technology in passing. The closest stands for them all."""
    if [item["kind"] for item in evidence] != ["rival"]:
        return True
    technology = evidence[0]["technologies"]["b"]
    is_first = technology not in met
    met.add(technology)
    return is_first
