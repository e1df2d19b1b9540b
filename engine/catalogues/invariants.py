"""Invariants on exceptions, on risks' reviews, and on what catalogues' readers noticed."""

from collections.abc import Iterator

from pyroaring import BitMap

from ...queries.graph import in_order
from ..invariants.invariant import Scope, Violation, invariant
from ..invariants.records import noted_by_reader

_PARTS = {"exception_reason": "reason", "exception_owner": "owner", "exception_expires": "expiry"}


@invariant("exception-complete", "warning", "An exception has a reason, an owner and an expiry.")
def exception_complete(scope: Scope) -> Iterator[Violation]:
    excepted = BitMap(scope.graph.values("excepted", scope.of_type("authority", "risk")))
    hint = "Give them with `decisis except`, or beside `excepted` in its file."
    for node, document in in_order(scope.graph, excepted):
        fields = document.merged()
        if lacking := [word for name, word in _PARTS.items() if name not in fields]:
            message = f"Its exception has no {' and no '.join(lacking)}."
            yield Violation(node, message, hint, "excepted")


@invariant("exception-expired", "warning", "No exception is past its last day.")
def exception_expired(scope: Scope) -> Iterator[Violation]:
    entries = scope.of_type("authority", "risk") - scope.having("status", "revoked")
    hint = "Renew it with `decisis except`, or take it back with `decisis unexcept`."
    for node, (day,) in scope.graph.values("exception_expires", entries).items():
        if day < scope.today:
            yield Violation(node, f"Its exception expired on {day}.", hint, "exception_expires")


@invariant("risk-review-overdue", "warning", "A risk's `review_by` has not passed.")
def risk_review_overdue(scope: Scope) -> Iterator[Violation]:
    risks = scope.of_type("risk") - scope.having("status", "closed")
    for node, (day,) in scope.graph.values("review_by", risks).items():
        if day < scope.today:
            hint = "Review it, then move its review date on or close it."
            yield Violation(node, f"Its review was due on {day}.", hint, "review_by")


catalogue_present = noted_by_reader(
    "catalogue-present", "warning", "The catalogue that a profile or a component refers to is read."
)
reference_resolves = noted_by_reader(
    "catalogue-reference-resolves", "info", "What an entry of a catalogue names is in the graph."
)
entry_unique = noted_by_reader(
    "catalogue-entry-unique", "warning", "No two files state the same Backstage entity."
)
row_whole = noted_by_reader(
    "table-row-whole", "warning", "A table's row has as many cells as its header."
)
cell_readable = noted_by_reader(
    "table-cell-readable", "warning", "A table's cell fits the field of its column."
)
row_used = noted_by_reader("table-row-used", "info", "Each row of a table is an entry.")
