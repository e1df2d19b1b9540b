"""Invariants on how entities are joined."""

from collections.abc import Iterator

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.declaring import Link
from ...ontology.documents import Document
from ...ontology.errors import nearest
from ...ontology.keywords import name_of
from ...ontology.vocabulary import ANNOTATION_KEYS, KEYS, LINKS
from ...queries.exceptions import exceptions
from ...queries.graph import (
    Edges,
    Graph,
    Nodes,
    documents_by_id,
    edges,
    entities,
    in_order,
    marked,
    of_type,
    targets,
    with_status,
)
from ...queries.in_force import in_force
from .invariant import Scope, Violation, invariant

# Guessing at a typo reads every id of a type, which a write must not pay for in a large store.
_MOST_GUESSED_FROM = 2_000


@invariant("decision-refs-resolve", "warning", "Link targets exist and have the right type.")
def refs_resolve(scope: Scope) -> Iterator[Violation]:
    graph, orphans = scope.graph, scope.having(facts.MARK, facts.ORPHAN)
    for name, link in LINKS.items():
        stated = graph.outbound(name, _suspects(scope, link))
        if not stated:
            continue
        for node in BitMap(stated) - of_type(graph, *link.sources, *link.within) - orphans:
            message = f"Only {_a(*link.sources, *link.within)} can have `{name}`."
            yield Violation(node, message, "Remove the link.", name)
        left = BitMap(stated)
        # The link's own types come last, and so judge the ends of any other source too.
        for sources, fitting in reversed(link.joins):
            nodes = left if sources is link.sources else left & of_type(graph, *sources)
            left = left - nodes
            yield from _wrong_ends(graph, name, {node: stated[node] for node in nodes}, fitting)
    yield from _absent_targets(graph, orphans)
    others = scope.having(facts.MARK, facts.ANNOTATED) - orphans
    for node, document in in_order(graph, others):
        for key in _misplaced(document):
            holders = [name for name, keys in KEYS.items() if key in keys]
            yield Violation(node, f"Only {_a(*holders)} can have `{key}`.", "Remove it.", key)


def _wrong_ends(
    graph: Graph, link: str, stated: Edges, fitting: tuple[str, ...]
) -> Iterator[Violation]:
    problems = _problems(graph, link, fitting, targets(stated) - of_type(graph, *fitting))
    for node, ends in stated.items() if problems else ():
        for target, message, hint in (problems[end] for end in ends if end in problems):
            yield Violation(node, message, hint, link, target)


def _absent_targets(graph: Graph, orphans: Nodes) -> Iterator[Violation]:
    if not orphans:
        return
    candidates = entities(graph)
    ids = sorted(graph.ids(candidates).values()) if len(candidates) <= _MOST_GUESSED_FROM else []
    for node, target in graph.ids(orphans).items():
        yield Violation(node, "It is annotated, but does not exist.", _guess(target, ids))


def _suspects(scope: Scope, link: Link) -> Nodes:
    """In a whole graph, those that a link of the wrong sort starts from. They are few."""
    graph = scope.graph
    if not scope.is_whole:
        return scope.nodes
    unfit = BitMap(range(1, graph.size + 1)) - of_type(graph, *link.targets)
    misfits = scope.nodes - of_type(graph, *link.sources)
    return graph.linked(link.name, misfits) | (graph.ends(link.inverse, unfit) & scope.nodes)


def _misplaced(document: Document) -> list[str]:
    fitting = {*KEYS[document.type or ""], *LINKS}
    added = {key for addition in document.additions for key in addition.fields}
    return [key for key in ANNOTATION_KEYS if key in added - fitting]


def _problems(
    graph: Graph, link: str, fitting: tuple[str, ...], ends: Nodes
) -> dict[int, tuple[str, str, str]]:
    """The id of each wrong end, with a message and a hint."""
    types, candidates = graph.values(facts.TYPE, ends), of_type(graph, *fitting)
    may_guess = len(types) < len(ends) and len(candidates) <= _MOST_GUESSED_FROM
    ids = sorted(graph.ids(candidates).values()) if may_guess else []
    problems = {}
    for end, target in graph.ids(ends).items():
        if end in types:
            fault = f"is {_a(*types[end])}, not {_a(*fitting)}"
            hint = "Correct the target, or use another link."
        else:
            fault, hint = "does not exist", _guess(target, ids)
        problems[end] = target, f"{link} {target}, which {fault}.", hint
    return problems


def _guess(target: str, ids: list[str]) -> str:
    if len(begun := [id for id in ids if id.startswith(f"{target}-")]) == 1:
        return f"Did you mean {begun[0]}? A file must give the whole id."
    for id in nearest(target, ids) if ids else ():
        if nearest(name_of(target), [name_of(id)]):
            return f"Did you mean {id}? If not, add it."
    return "Add it, or correct the id."


def _a(*types: str) -> str:
    return " or ".join(f"{'an' if name[0] in 'aeiou' else 'a'} {name}" for name in types)


@invariant(
    "decision-authority-in-force",
    "error",
    "No decision in force is mandated by a revoked authority.",
)
def authority_in_force(scope: Scope) -> Iterator[Violation]:
    revoked = with_status(scope.graph, "authority", "revoked")
    mandates = edges(scope.graph, "mandated_by", scope.in_force) if revoked else {}
    ids = scope.graph.ids(targets(mandates) & revoked)
    hint = "Retire or supersede it, or rest it on an authority that stands."
    for node, authorities in mandates.items():
        for authority in (ids[end] for end in authorities if end in ids):
            if not _is_stated_mandate(scope.graph, scope.id(node), authority):
                continue
            message = f"It is in force, but mandated by {authority}, which is revoked."
            yield Violation(node, message, hint, "mandated_by", authority)


def _is_stated_mandate(graph: Graph, decision: str, authority: str) -> bool:
    """Whether somebody wrote the link. One that was only found must not fail a check."""
    ends = ((decision, "mandated_by", authority), (authority, "mandates", decision))
    documents = documents_by_id(graph, [decision, authority])
    return any((link, other) in documents[id].stated_links() for id, link, other in ends)


@invariant(
    "decision-realization-covers-inputs",
    "warning",
    "A realization that lists `consumes` reads its decision's inputs.",
)
def realization_covers_inputs(scope: Scope) -> Iterator[Violation]:
    graph = scope.graph
    live = scope.in_force | scope.with_status("decision", "proposed", "unknown")
    inputs = graph.values("inputs", live)
    realizations = edges(graph, "realized_by", BitMap(inputs))
    # What a service catalogue says that a component consumes are APIs, and no inputs.
    consumed = graph.values("consumes", targets(realizations) - marked(graph, facts.CATALOGUED))
    names = {node: {name_of(key) for key in keys} for node, keys in consumed.items()}
    hint = "Add it to the realization's `consumes`, or drop it from the decision's `inputs`."
    for node, ends in realizations.items():
        for end in filter(names.__contains__, ends):
            if unread := [key for key in inputs[node] if name_of(key) not in names[end]]:
                message = f"{scope.id(end)} carries it out, but does not read {', '.join(unread)}."
                yield Violation(node, message, hint, "inputs")


@invariant(
    "decision-depends-on-live", "warning", "A decision in force depends only on decisions in force."
)
def depends_on_live(scope: Scope) -> Iterator[Violation]:
    graph = scope.graph
    needs = edges(graph, "depends_on", scope.in_force)
    needed = targets(needs) & of_type(graph, "decision")
    statuses = graph.values("status", needed - in_force(graph, needed))
    ids = graph.ids(BitMap(statuses))
    hint = "Point it at the decision that holds now, or review it."
    for node, ends in needs.items():
        for end in filter(ids.__contains__, ends):
            (status,) = statuses[end]
            status = {"active": "superseded", "unknown": "of unknown status"}.get(status, status)
            message = f"It is in force, but depends on {ids[end]}, which is {status}."
            yield Violation(node, message, hint, "depends_on", ids[end])


@invariant(
    "superseded-still-active",
    "warning",
    "A decision with a successor in force does not call itself active.",
)
def superseded_still_active(scope: Scope) -> Iterator[Violation]:
    successors = edges(scope.graph, "superseded_by", scope.with_status("decision", "active"))
    ids = scope.graph.ids(in_force(scope.graph, targets(successors)))
    for node, ends in successors.items():
        if living := [ids[end] for end in ends if end in ids]:
            message = f"It calls itself active, but {' and '.join(sorted(living))} supersedes it."
            hint = "Mark it superseded. If only a part was replaced, say `amends`."
            yield Violation(node, message, hint, "status")


@invariant("risk-unmitigated", "warning", "Every open risk has a mitigating decision in force.")
def risk_unmitigated(scope: Scope) -> Iterator[Violation]:
    graph = scope.graph
    # Most risks near a write are guarded by what was written; that spares reading their links.
    doubtful = scope.of_type("risk") - graph.ends("mitigates", scope.in_force)
    doubtful = doubtful - with_status(graph, "risk", "closed", "transferred")
    doubtful = doubtful - BitMap(exceptions(graph, doubtful, scope.today))
    guards = edges(graph, "mitigated_by", doubtful)
    # A register may call a risk mitigated by other means. One that lost its decision is not.
    doubtful = doubtful - (with_status(graph, "risk", "mitigated") - BitMap(guards))
    living = in_force(graph, targets(guards))
    hint = "Name it in the `mitigates` of a decision in force."
    for node in doubtful:
        if not any(guard in living for guard in guards.get(node, ())):
            yield Violation(node, "No decision in force guards against it.", hint)
