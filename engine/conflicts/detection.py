"""Finding conflicts: those of one decision, and those of a whole graph. Nothing here writes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document, Fields, headline
from ...ontology.keywords import as_name
from ...queries.graph import Graph, Nodes, edges, of_type, with_status
from . import lookup, scoring
from .contradictions import Evidence, Pair, find_contradictions
from .lookup import conflict_id, content, pair_fingerprint
from .reports import contradiction_kinds
from .similarity import SIMILAR, Wordings, statement_of

Rescore = Callable[[Sequence[tuple[str, str]]], Sequence[Evidence | None]]
"""A model's `similar` evidence for each pair of statements; None where it sees no likeness."""

# A model looks again at this many lexical candidates for each pair that is asked for.
_SHORTLIST = 20
# Titles are short, so one shared word would reach SIMILAR.
_SAME_TITLE = 0.5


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
    fields = {
        "status": "open",
        "a": a["id"],
        "b": b["id"],
        "confidence": confidence,
        "severity": "HIGH"
        if contradiction_kinds({"evidence": evidence})
        else scoring.severity(a, b),
        "blocking": False,
        "evidence": [*evidence, *scope],
    }
    return Document(conflict_id(a["id"], b["id"]), "conflict", fields)


def in_domain(graph: Graph, decision: Fields) -> Nodes:
    """The live decisions that may share its domain."""
    if "domain" not in decision:
        return BitMap()
    return lookup.live(graph, graph.postings(facts.ASPECT, f"domain/{as_name(decision['domain'])}"))


def conflicts_of(graph: Graph, decision: Document, policy: str) -> list[Document]:
    """The conflicts that a decision would have on taking effect. The HIGH ones are blocking."""
    ours, node = content(decision), graph.numbers([decision.id])[decision.id]
    itself = BitMap([node])
    proved = {
        b: evidence for (_, b), evidence in find_contradictions(graph, itself, lookup.live).items()
    }
    others = (in_domain(graph, ours) | BitMap(proved)) - itself
    said = lookup.contents(graph, others - BitMap(edges(graph, "supersedes", itself).get(node, ())))
    wordings = Wordings({n: statement_of(fields) for n, fields in (said | {node: ours}).items()})
    known = StoredConflicts(graph, lookup.involving(graph, [decision.id]))
    found = []
    for other, theirs in said.items():
        confidence, score = scoring.confidence(ours, theirs), wordings.score(node, other)
        evidence = proved.get(other, []) + ([_lexical(score)] if score >= SIMILAR else [])
        is_kept = confidence > 0 if policy == "scope" else confidence >= scoring.CLOSE and evidence
        if (is_kept or other in proved) and not known.is_settled(ours, theirs, evidence):
            conflict = assess(ours, theirs, evidence)
            conflict.fields["blocking"] = conflict.fields["severity"] == "HIGH"
            found.append(conflict)
    return found


def scan(
    graph: Graph, similar: int, rescore: Rescore | None = None, only: int | None = None
) -> list[Document]:
    """Every proved pair and the best `similar` ones, less those that a person has closed.

    With `only`, the pairs of that decision, whatever its status. It is their `a`.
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
        statements = {node: statement_of(fields) for node, fields in said.items()}
        alike = dict(_similar(statements, similar, is_wanted, rescore, only))
        if only is not None and rescore is None:
            # A proposal often repeats a title, and then words its statement quite differently.
            titles = {node: headline(fields) or "" for node, fields in said.items()}
            by_title = _similar(titles, similar, is_wanted, None, only)
            both = [*alike.items(), *(each for each in by_title if _score(each) >= _SAME_TITLE)]
            best = dict(sorted(both, key=_score))
            alike = dict(sorted(best.items(), key=_score)[-similar:])
        found |= alike
    return [
        assess(said[a], said[b], evidence)
        for (a, b), evidence in found.items()
        if not known.is_settled(said[a], said[b], evidence)
    ]


def _similar(
    statements: dict[int, str],
    count: int,
    is_wanted: Callable[[int, int], bool],
    rescore: Rescore | None,
    only: int | None,
) -> Iterator[tuple[Pair, list[Evidence]]]:
    wordings = Wordings(statements)
    if rescore is None:
        best = wordings.closest(count, SIMILAR, is_wanted, only)
        return (((a, b), [_lexical(score)]) for score, a, b in best)
    pairs = [(a, b) for _, a, b in wordings.closest(count * _SHORTLIST, 0.01, is_wanted, only)]
    scores = rescore([(statements[a], statements[b]) for a, b in pairs])
    alike = [(pair, [found]) for pair, found in zip(pairs, scores, strict=True) if found]
    return iter(sorted(alike, key=_score, reverse=True)[:count])


def _score(alike: tuple[Pair, list[Evidence]]) -> float:
    return alike[1][0]["score"]


def _lexical(score: float) -> Evidence:
    return {"kind": "similar", "score": round(score, 2), "method": "lexical"}


def _linked(graph: Graph, link: str, nodes: Nodes) -> set[Pair]:
    found = edges(graph, link, nodes).items()
    return {_later_first(node, end) for node, ends in found for end in ends}


def _later_first(a: int, b: int) -> Pair:
    return max(a, b), min(a, b)


def _priority(conflict: Document) -> tuple[bool, bool]:
    """Orders the conflicts of one pair, should someone have added a second. The last one counts."""
    return conflict.fields["status"] == "dismissed", conflict.fields.get("blocking", False)
