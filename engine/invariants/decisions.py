"""Invariants on what a single decision or authority says."""

from collections.abc import Iterator
from datetime import date, timedelta

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.errors import quote
from ...queries.graph import in_order
from .invariant import Scope, Violation, invariant


@invariant(
    "decision-outcomes-closed",
    "error",
    "A rule has two or more outcomes, and `chosen` is among the outcomes.",
)
def outcomes_closed(scope: Scope) -> Iterator[Violation]:
    graph = scope.graph
    narrow = scope.having("form", "rule") - scope.having(facts.MARK, facts.ALTERNATIVES)
    # A record's choice is prose, and need not match an option.
    chosen = graph.values("chosen", scope.nodes - scope.having(facts.MARK, facts.RECORD))
    outcomes = graph.values("outcomes", narrow | BitMap(chosen))
    hint = (
        "List its other answers. If it is answered once, set `form: choice`; "
        "if it computes a value, make it a realization."
    )
    for node in narrow:
        has = f"only {outcomes[node][0]}" if node in outcomes else "none"
        yield Violation(node, f"A rule needs two or more outcomes; it has {has}.", hint, "outcomes")
    for node, (choice,) in chosen.items():
        if choice not in map(facts.fold, outcomes.get(node, ())):
            message = f"It chose {quote(choice)}, which is not among its outcomes."
            yield Violation(node, message, "Add it to `outcomes`, or correct `chosen`.", "chosen")


@invariant(
    "decision-terminal-requires-reason", "error", "A superseded or retired decision says why."
)
def terminal_requires_reason(scope: Scope) -> Iterator[Violation]:
    ended = scope.with_status("decision", "superseded", "retired")
    unexplained = ended - scope.having(facts.MARK, facts.EXPLAINED)
    successors = scope.graph.linked("superseded_by", unexplained)
    for node, document in in_order(scope.graph, unexplained):
        status = document.fields["status"]
        if not document.is_record:
            hint = "Give it a `retirement_reason`."
            yield Violation(node, f"It is {status} and does not say why.", hint, "status")
        elif node not in successors:
            message = f"It is {status}, but names neither a successor nor a reason."
            hint = "Link the record that replaces it, or say why beside the status."
            yield Violation(node, message, hint, "status", severity="warning")


@invariant("authority-terminal-requires-reason", "error", "A revoked authority says why.")
def revocation_requires_reason(scope: Scope) -> Iterator[Violation]:
    for node, document in in_order(scope.graph, scope.with_status("authority", "revoked")):
        if "revocation_reason" not in document.fields:
            hint = "Give it a `revocation_reason`."
            yield Violation(node, "It is revoked and does not say why.", hint, "status")


@invariant(
    "decision-active-has-realization",
    "warning",
    "An active decision has `realized_by`, or, for a choice, `governs`.",
)
def active_has_realization(scope: Scope) -> Iterator[Violation]:
    active = scope.with_status("decision", "active")
    unrealized = active - scope.graph.linked("realized_by", active)
    choices = unrealized & scope.having("form", "choice")
    for node in unrealized - choices:
        hint = "Name what runs it in `realized_by`, or leave it proposed until something does."
        yield Violation(node, "It is active, but nothing carries it out.", hint)
    for node in choices - BitMap(scope.graph.values("governs", choices)):
        hint = "List the files it rules in `governs`, or name what follows it in `realized_by`."
        yield Violation(node, "It is active, but tied to no code.", hint, severity="info")


@invariant("decision-review-overdue", "warning", "A live decision's `review_by` has not passed.")
def review_overdue(scope: Scope) -> Iterator[Violation]:
    live = scope.in_force | scope.with_status("decision", "proposed", "unknown")
    for node, (day,) in scope.graph.values("review_by", live).items():
        if day < scope.today:
            hint = "Review it, then move `review_by` on or retire it."
            yield Violation(node, f"Its review was due on {day}.", hint, "review_by")


@invariant(
    "decision-dated-in-future", "warning", "A decision that took effect has no date yet to come."
)
def dated_in_future(scope: Scope) -> Iterator[Violation]:
    effective = scope.with_status("decision", "active", "superseded", "retired")
    # Its author may live where it is tomorrow already.
    tomorrow = (date.fromisoformat(scope.today) + timedelta(days=1)).isoformat()
    hint = "Correct the date, or change the status only on that day."
    for field, verb in (("date", "takes effect"), ("ended", "ends")):
        for node, (day,) in scope.graph.values(field, effective).items():
            if day > tomorrow:
                message = f"It {verb} on {day}, but its status says that this has happened."
                yield Violation(node, message, hint, field)


@invariant("choice-names-alternatives", "info", "A choice lists two or more options.")
def choice_names_alternatives(scope: Scope) -> Iterator[Violation]:
    hint = "List the options that were considered."
    for node in scope.having("form", "choice") - scope.having(facts.MARK, facts.ALTERNATIVES):
        yield Violation(node, "It names no alternative.", hint, "outcomes")
