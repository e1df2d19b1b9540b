"""Looks up conflicts and their decisions in a graph, and gives them ids and fingerprints."""

import json
import uuid
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256

from pyroaring import BitMap

from ...formats.display import counted
from ...ontology.documents import Document, Fields
from ...ontology.text import fold
from ...queries.graph import Graph, Nodes, entities, in_order, of_type, union, with_status
from ...queries.in_force import in_force
from ...queries.memory import invert
from .scoring import domain_of, layer_of, services_of

# Past one value for this many nodes, one pass over a predicate beats a seek for each value.
_NODES_PER_SEEK = 50
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, "urn:decisis:conflict")


def live(graph: Graph, nodes: Nodes) -> Nodes:
    """The decisions among `nodes` that are proposed or in force."""
    return in_force(graph, nodes) | (nodes & with_status(graph, "decision", "proposed"))


def contents(graph: Graph, nodes: Nodes) -> dict[int, Fields]:
    return {node: content(document) for node, document in in_order(graph, nodes)}


def holders(graph: Graph, predicate: str, values: Collection[str]) -> Mapping[str, Nodes]:
    """The nodes that have each value."""
    if len(values) <= max(graph.size // _NODES_PER_SEEK, 20):
        return {value: graph.postings(predicate, value) for value in values}
    found = invert(graph.values(predicate, entities(graph)))
    return {value: BitMap(found.get(value, ())) for value in values}


def with_side(graph: Graph, side: str, ids: Collection[str]) -> Nodes:
    """The conflicts whose `a`, or `b`, is one of these decisions."""
    return union(holders(graph, side, ids).values()) if of_type(graph, "conflict") else BitMap()


def involving(graph: Graph, ids: Collection[str]) -> Nodes:
    return with_side(graph, "a", ids) | with_side(graph, "b", ids)


def blockers(graph: Graph, among: Nodes | None = None) -> Nodes:
    """The open blocking conflicts."""
    nodes = with_status(graph, "conflict", "open")
    flags = graph.values("blocking", nodes if among is None else nodes & among)
    return BitMap(node for node, (flag,) in flags.items() if flag == "true")


def held(graph: Graph, ids: Collection[str] | None = None) -> dict[str, Nodes]:
    """Each held decision, or each one among `ids`, with the conflicts that hold it."""
    among = None if ids is None else with_side(graph, "a", ids)
    holding = invert(graph.values("a", blockers(graph, among)))
    proposed, numbers = with_status(graph, "decision", "proposed"), graph.numbers(holding)
    return {id: BitMap(nodes) for id, nodes in holding.items() if numbers.get(id, 0) in proposed}


def documents(graph: Graph, nodes: Nodes) -> Iterable[Document]:
    return (document for _, document in in_order(graph, nodes))


def sides(conflict: Fields) -> tuple[str, str]:
    """The ids of a conflict's decisions. One that someone wrote by hand may lack either."""
    return conflict.get("a", ""), conflict.get("b", "")


def content(decision: Document) -> Fields:
    """A decision as it is compared: its id, and its fields with the annotations applied."""
    return decision.merged() | {"id": decision.id}


def conflict_id(a: str, b: str) -> str:
    return f"conflict/{uuid.uuid5(_NAMESPACE, ' '.join(sorted((a, b))))}"


def fingerprint(decision: Fields) -> str:
    """A digest of what a decision says. These are stored, so the recipe must not change."""
    texts = (decision.get(name, "") for name in ("title", "question", "statement"))
    summary = {" ".join(fold(text).split()) for text in texts if text}
    said = [
        fold(decision.get("kind", "")),
        domain_of(decision),
        layer_of(decision),
        sorted(services_of(decision)),
        {fold(key): fold(value) for key, value in decision.get("claims", {}).items()},
        fold(decision.get("chosen", "")),
        # Decisions that say nothing in words are not thereby the same.
        sorted(summary) or decision["id"],
        decision.get("logic"),
    ]
    return sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:20]


def pair_fingerprint(a: Fields, b: Fields) -> str:
    return "-".join(sorted((fingerprint(a), fingerprint(b))))


def notes_on_unknown(graph: Graph) -> list[str]:
    """Says how many decisions are not compared, since their status is unknown."""
    unknown = len(with_status(graph, "decision", "unknown"))
    note = f"Left out: {counted(unknown, 'decision')} of unknown status. See --assume-status."
    return [note] if unknown else []
