"""Contradictions that follow from what two decisions state: claims, answers, logic or a link.

Each kind names its suspects from indexes, and then looks at only those pairs.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.deadline import check_deadline
from ...ontology.documents import Fields
from ...ontology.keywords import as_name
from ...queries.graph import Graph, Nodes, edges, marked, of_type, targets, union
from ...queries.memory import invert
from ..logic.evidence import equivalent_rules, logic_evidence
from .lookup import contents, holders
from .scoring import are_apart

_FEW_RULES = 8

Evidence = dict[str, Any]
Pair = tuple[int, int]
"""Two nodes, `a` first."""


class Suspect(NamedTuple):
    """A decision, with others that it may contradict."""

    node: int
    others: Nodes
    topic: Hashable
    """What they would disagree about, such as a claim's key."""


Suspects = Iterable[Suspect]


class ContradictionKind(NamedTuple):
    name: str
    suspects: Callable[[Graph, Nodes], Suspects]
    find: Callable[[Fields, Fields], Evidence | None]
    """What shows the contradiction between two suspects' fields; None if there is none."""
    crosses_services: bool = False
    """Whether it counts even if both name services and share none."""


def claiming_otherwise(graph: Graph, nodes: Nodes) -> Suspects:
    claimants = invert(graph.values(facts.CLAIM, nodes))
    by_key = holders(graph, facts.CLAIMED, set(map(facts.claim_key, claimants)))
    for claim, agreeing in holders(graph, facts.CLAIM, claimants).items():
        if others := by_key[facts.claim_key(claim)] - agreeing:
            yield from (Suspect(node, others, facts.claim_key(claim)) for node in claimants[claim])


def answering_otherwise(graph: Graph, nodes: Nodes) -> Suspects:
    for topic, askers in enumerate(_sharing_a_question(graph, nodes)):
        answers = graph.values("chosen", askers)
        answering = BitMap(answers)
        for agreeing in map(BitMap, invert(answers).values()):
            if others := answering - agreeing:
                yield from (Suspect(node, others, topic) for node in agreeing & nodes)


def rules_sharing_a_question(graph: Graph, nodes: Nodes) -> Suspects:
    rules = marked(graph, facts.LOGIC) & graph.postings("form", "rule")
    for topic, askers in enumerate(_sharing_a_question(graph, nodes & rules)):
        asking = askers & rules
        # Sorting them costs about as much as comparing a few with all the others.
        is_worth_sorting = len(asking & nodes) > _FEW_RULES
        classes = equivalent_rules(contents(graph, asking)) if is_worth_sorting else None
        for agreeing in map(BitMap, classes or ([node] for node in asking & nodes)):
            if others := asking - agreeing:
                yield from (Suspect(node, others, topic) for node in agreeing & nodes)


def declaring(graph: Graph, nodes: Nodes) -> Suspects:
    for node, ends in edges(graph, "conflicts_with", nodes).items():
        yield from (Suspect(node, BitMap([end]), frozenset((node, end))) for end in ends)


def _claims(a: Fields, b: Fields) -> Evidence | None:
    theirs = {facts.fold(key): value for key, value in b["claims"].items()}
    differing = [
        {"key": key, "a": value, "b": other}
        for key, value in sorted(a["claims"].items())
        if facts.fold(other := theirs.get(facts.fold(key), value)) != facts.fold(value)
    ]
    if not differing:
        return None
    first, *more = differing
    return first | {"more": more} if more else first


def _answers(a: Fields, b: Fields) -> Evidence:
    question = a.get("question") or b.get("question")
    return ({"question": question} if question else {}) | {"a": a["chosen"], "b": b["chosen"]}


KINDS = [
    ContradictionKind("claim", claiming_otherwise, _claims),
    ContradictionKind("answer", answering_otherwise, _answers),
    ContradictionKind("logic", rules_sharing_a_question, logic_evidence),
    ContradictionKind("declared", declaring, lambda a, b: {}, crosses_services=True),
]
"""Strongest first."""


def kinds() -> list[str]:
    return [kind.name for kind in KINDS]


def find_contradictions(
    graph: Graph, nodes: Nodes, taking_part: Callable[[Graph, Nodes], Nodes]
) -> dict[Pair, list[Evidence]]:
    """The contradicting pairs of one of `nodes` and a decision that `taking_part` keeps.

    `a` is among `nodes`. If both are, it is the later one.
    """
    suspected: dict[Pair, dict[ContradictionKind, None]] = defaultdict(dict)
    for kind in KINDS:
        for node, others, _ in suspects_of(graph, kind, nodes, taking_part):
            check_deadline()
            for other in others:
                if other < node or other not in nodes:
                    suspected[node, other][kind] = None
    said = contents(graph, BitMap(node for pair in suspected for node in pair))
    proved = {
        (a, b): list(_evidence(suspected_of, said[a], said[b]))
        for (a, b), suspected_of in suspected.items()
    }
    return {pair: evidence for pair, evidence in proved.items() if evidence}


def _evidence(
    suspected_of: Iterable[ContradictionKind], a: Fields, b: Fields
) -> Iterator[Evidence]:
    for kind in suspected_of:
        if found := evidence_of(kind, a, b):
            yield found


def evidence_of(kind: ContradictionKind, a: Fields, b: Fields) -> Evidence | None:
    """What shows that two suspects contradict each other in one way; None if they do not."""
    check_deadline()
    counts = kind.crosses_services or not are_apart(a, b)
    found = kind.find(a, b) if counts else None
    return None if found is None else {"kind": kind.name, **found}


def suspects_of(
    graph: Graph,
    kind: ContradictionKind,
    nodes: Nodes,
    taking_part: Callable[[Graph, Nodes], Nodes],
) -> Suspects:
    """The suspects of one kind, less those of other services: each may set a key for itself."""
    suspects = list(kind.suspects(graph, nodes))
    if not suspects:
        return
    scoped = BitMap() if kind.crosses_services else marked(graph, facts.SCOPED)
    own = contents(graph, BitMap(suspect.node for suspect in suspects) & scoped)
    near = []
    for node, others, topic in suspects:
        if node in own:
            aspects = (f"service/{as_name(service)}" for service in own[node]["services"])
            sharing = union(graph.postings(facts.ASPECT, aspect) for aspect in aspects)
            others = (others - scoped) | (others & sharing)
        near.append(Suspect(node, others, topic))
    eligible = taking_part(graph, union(suspect.others for suspect in near))
    yield from (suspect._replace(others=suspect.others & eligible) for suspect in near)


def _sharing_a_question(graph: Graph, nodes: Nodes) -> Iterator[Nodes]:
    """Each group of decisions with one question, by its text or by a link, that meets `nodes`."""
    worded = holders(graph, facts.ASKS, invert(graph.values(facts.ASKS, nodes)))
    linked = edges(graph, "answered_by", targets(edges(graph, "answers", nodes)))
    for askers in (*worded.values(), *map(BitMap, linked.values())):
        if len(askers) > 1:
            yield askers & of_type(graph, "decision")
