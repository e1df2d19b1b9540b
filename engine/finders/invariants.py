"""The invariants on drift between decisions, code and standards. None is an error by default."""

import re
from collections.abc import Iterator

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.results import Place
from ...queries.graph import Graph, Nodes, edges, in_order, reachable, targets, with_status
from ...queries.in_force import in_force, took_effect
from ..invariants.invariant import Scope, Violation, invariant
from ..invariants.records import faults

_SAYS_IT_IS_OLD = re.compile(
    r"\b(?:super[sc]e+d|replac|deprecat|obsolet|retir|reject|withdr[ae]w|legacy|former|previous"
    r"|historic|old\b|no longer|used to\b|instead of|ersetz|abgelöst|veraltet|ersatt|ersätt"
    r"|tidigare|remplac|reemplaz|substitu|vervang|sostitu)|廃止|置き?換|旧|却下|废弃|取代",
    re.IGNORECASE,
)


@invariant(
    "code-cites-live-decision",
    "warning",
    "Code cites no superseded, retired or rejected decision.",
    refuses_writes=False,
)
def code_cites_live_decision(scope: Scope) -> Iterator[Violation]:
    graph, cited = scope.graph, scope.having(facts.MARK, facts.FOUND)
    ended = with_status(graph, "decision", "superseded", "retired", "rejected", "active")
    for node, decision in in_order(graph, (cited & ended) - in_force(graph, cited)):
        links = [link for link in decision.found if link["how"] == "cited"]
        if not links:
            continue
        successors = reachable(graph, "superseded_by", BitMap([node])) - BitMap([node])
        up_to_date = {
            link["path"]
            for successor in graph.documents(successors).values()
            for link in successor.found
            if link["how"] == "cited"
        }
        status = decision.fields["status"].replace("active", "superseded")
        # The last successor that took effect is the one to read now.
        latest = in_force(graph, successors) or successors & took_effect(graph) or successors
        names = _names(graph, latest)
        message = f"This line cites it, but it is {status}."
        if names:
            message = f"This line cites it, but it is superseded by {names}."
        hint = "Check that the code should still work this way. Then drop the citation."
        if names:
            hint = "Check the code against the successor, and cite that."
        for link in links:
            if link["path"] not in up_to_date and not _SAYS_IT_IS_OLD.search(link["quote"]):
                place = Place(path=link["path"], line=link["line"])
                yield Violation(node, message, hint, place=place, target=link["target"])


@invariant(
    "code-citation-resolves",
    "warning",
    "A citation in code leads to a record.",
    refuses_writes=False,
)
def code_citation_resolves(scope: Scope) -> Iterator[Violation]:
    return faults(scope, "code-citation-resolves")


@invariant(
    "record-path-exists",
    "warning",
    "No record in force names a source path that was removed or renamed.",
    refuses_writes=False,
)
def record_path_exists(scope: Scope) -> Iterator[Violation]:
    return (each for each in faults(scope, "record-path-exists") if each.node in scope.in_force)


@invariant(
    "pattern-matches-files",
    "warning",
    "Each pattern in `governs` and `paths` matches a file.",
    refuses_writes=False,
)
def pattern_matches_files(scope: Scope) -> Iterator[Violation]:
    if violations := list(faults(scope, "pattern-matches-files")):
        # The files of a proposal are not written yet, and those of an ended decision may be gone.
        idle = scope.of_type("decision") - scope.in_force - scope.with_status("decision", "unknown")
        yield from (violation for violation in violations if violation.node not in idle)


@invariant(
    "decision-cites-live-authority",
    "warning",
    "No decision in force cites an obsolete standard or a withdrawn control.",
    refuses_writes=False,
)
def decision_cites_live_authority(scope: Scope) -> Iterator[Violation]:
    graph = scope.graph
    revoked = with_status(graph, "authority", "revoked")
    citing = scope.in_force & graph.ends_of_any(("cited_by", "mandates"), revoked)
    if not citing:
        return
    numbers = {id: node for node, id in graph.ids(revoked).items()}
    for node, decision in in_order(graph, citing & scope.having(facts.MARK, facts.FOUND)):
        named = graph.ends_of_any(("cites", "mandated_by"), BitMap([node]))
        for link in decision.found:
            if link["target"] not in numbers or _SAYS_IT_IS_OLD.search(link["quote"]):
                continue
            old = BitMap([numbers[link["target"]]])
            successors = targets(edges(graph, "superseded_by", old))
            if successors & named:
                continue
            (authority,) = graph.documents(old).values()
            reason = authority.fields.get("revocation_reason", "")
            if successors and not authority.implied:
                reason = f"Replaced by {_names(graph, successors)}."
            name = authority.fields["title"] if authority.implied else authority.id
            message = f"It is in force, but cites {name}, which no longer holds. {reason}".strip()
            hint = "Check the decision against what holds now, and cite that."
            place = Place(path=link["path"], line=link["line"])
            yield Violation(node, message, hint, place=place, target=authority.id)


def _names(graph: Graph, nodes: Nodes) -> str:
    return " and ".join(sorted(graph.ids(nodes).values()))
