"""Finding conflicts: those of one decision, and those of a whole graph. Nothing here writes."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import islice

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document, Fields, headline
from ...ontology.keywords import as_name
from ...queries.graph import Graph, Nodes, edges, marked, of_type, union, with_status
from ...queries.search.relevance import SHORTLIST
from ...queries.search.similarity import SIMILAR, Corpus
from ...queries.search.terms import by_weight, question_terms
from ..core.settings import Settings
from . import lookup, scoring
from .contradictions import Evidence, Pair, find_contradictions
from .lookup import conflict_id, content, pair_fingerprint
from .reports import RIVALRY, contradiction_kinds
from .rivals import Rivalry, is_restatement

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

    @cached_property
    def _dismissed(self) -> set[str]:
        dismissed = with_status(self._graph, "conflict", "dismissed")
        return {value for (value,) in self._graph.values("fingerprint", dismissed).values()}


def assess(a: Fields, b: Fields, evidence: list[Evidence]) -> Document:
    """The open conflict of a pair, given its evidence besides scope."""
    confidence = scoring.confidence(a, b)
    scope = [{"kind": "scope", "confidence": confidence}] if confidence else []
    is_rival = any(item["kind"] in RIVALRY for item in evidence)
    is_at_odds = is_rival or contradiction_kinds({"evidence": evidence})
    fields = {
        "status": "open",
        "a": a["id"],
        "b": b["id"],
        "confidence": confidence,
        "severity": "HIGH" if is_at_odds else scoring.severity(a, b),
        "blocking": False,
        "evidence": [*evidence, *scope],
    }
    return Document(conflict_id(a["id"], b["id"]), "conflict", fields)


def in_domain(graph: Graph, decision: Fields) -> Nodes:
    """The live decisions that may share its domain."""
    if "domain" not in decision:
        return BitMap()
    return lookup.live(graph, graph.postings(facts.ASPECT, f"domain/{as_name(decision['domain'])}"))


def conflicts_of(
    graph: Graph, decision: Document, settings: Settings, is_forecast: bool = False
) -> list[Document]:
    """The conflicts that a decision would have on taking effect, and which of them would block it.

    A forecast also has the pairs that no domain ties together and that would not be stored.
    """
    ours, node = content(decision), graph.numbers([decision.id])[decision.id]
    itself = BitMap([node])
    by_evidence = settings.conflicts.policy == "evidence"
    contradicted = find_contradictions(graph, itself, lookup.live)
    proved = {b: evidence for (_, b), evidence in contradicted.items()}
    rivalry = Rivalry(settings, ours) if by_evidence or is_forecast else None
    unscoped = _unscoped_suspects(graph, ours, rivalry) if rivalry else BitMap()
    others = (in_domain(graph, ours) | unscoped | BitMap(proved)) - itself
    said = lookup.contents(graph, others - BitMap(edges(graph, "supersedes", itself).get(node, ())))
    corpus = _corpus(said | {node: ours})
    known = StoredConflicts(graph, lookup.involving(graph, [decision.id]))
    scores = {other: corpus.score(node, other) for other in said}
    found, rivals_met = [], set[str]()
    for other in sorted(said, key=lambda other: -scores[other]):
        theirs = said[other]
        confidence = scoring.confidence(ours, theirs)
        similar = [_lexical(corpus, node, other)] if scores[other] >= SIMILAR else []
        evidence = proved.get(other, [])
        if rivalry and (by_evidence or other in unscoped) and scoring.may_overlap(ours, theirs):
            opposed = rivalry.evidence(theirs, bool(similar))
            if confidence or _is_first_of_its_technology(opposed, rivals_met):
                evidence = evidence + opposed
        is_close = confidence >= scoring.CLOSE
        is_in_scope = bool(similar) and is_close if by_evidence else confidence > 0
        is_shown = is_forecast and similar and other in unscoped
        if not (evidence or is_in_scope or is_shown) or known.is_settled(ours, theirs, evidence):
            continue
        conflict = assess(ours, theirs, evidence + similar)
        is_weighty = bool(evidence) or (is_in_scope and is_restatement(ours, theirs))
        counts = is_weighty if by_evidence else confidence > 0 or other in proved
        conflict.fields["blocking"] = counts and conflict.fields["severity"] == "HIGH"
        found.append(conflict)
    return found


def _unscoped_suspects(graph: Graph, ours: Fields, rivalry: Rivalry) -> Nodes:
    """Where one side names no domain: the live decisions with its words or its technologies."""
    everything = of_type(graph, "decision")
    pool = marked(graph, facts.DOMAINLESS) if "domain" in ours else everything
    if not pool:
        return pool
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


def _corpus(said: dict[int, Fields]) -> Corpus:
    """Leaves out reasons: they are often alike, and a forecast has none to compare."""
    return Corpus({node: fields | {"rationale": ""} for node, fields in said.items()})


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
    corpus = _corpus(said)
    if rescore is None:
        best = corpus.closest_pairs(count, SIMILAR, is_wanted, only)
        return {(a, b): [_lexical(corpus, a, b)] for _, a, b in best}
    shortlist = corpus.closest_pairs(count * _RESCORED, 0.01, is_wanted, only)
    scores = rescore([(said[a], said[b]) for _, a, b in shortlist])
    alike = [(found, a, b) for (_, a, b), found in zip(shortlist, scores, strict=True) if found]
    alike.sort(key=lambda each: -each[0]["score"])
    return {(a, b): [found | {"terms": corpus.shared_terms(a, b)}] for found, a, b in alike[:count]}


def _lexical(corpus: Corpus, a: int, b: int) -> Evidence:
    score, terms = round(corpus.score(a, b), 2), corpus.shared_terms(a, b)
    return {"kind": "similar", "score": score, "method": "lexical", "terms": terms}


def _linked(graph: Graph, link: str, nodes: Nodes) -> set[Pair]:
    found = edges(graph, link, nodes).items()
    return {_later_first(node, end) for node, ends in found for end in ends}


def _later_first(a: int, b: int) -> Pair:
    return max(a, b), min(a, b)


def _priority(conflict: Document) -> tuple[bool, bool]:
    """Orders the conflicts of one pair, should someone have added a second. The last one counts."""
    return conflict.fields["status"] == "dismissed", conflict.fields.get("blocking", False)
