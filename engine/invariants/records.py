"""Invariants on decision records as files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.findings import Severity
from ...queries.graph import edges, in_order, marked, targets
from .invariant import Invariant, Scope, Violation, invariant

if TYPE_CHECKING:
    from ...ontology.results import Place


def faults(scope: Scope, name: str) -> Iterator[Violation]:
    """What a file's reader or a linker noted under the name of an invariant."""
    for node, document in in_order(scope.graph, scope.with_fault(name)):
        origins = (origin for _, origin in document.statements() if origin)
        for path, fault in ((at.path, fault) for at in origins for fault in at.faults):
            if fault.invariant == name:
                place: Place = {"path": fault.path or path, "line": fault.line}
                yield Violation(
                    node,
                    fault.message,
                    fault.hint,
                    severity=fault.severity,
                    place=place,
                    target=fault.target,
                    moved_to=fault.moved_to,
                )


def noted_by_reader(name: str, severity: Severity, holds_when: str) -> Invariant:
    return Invariant(name, severity, holds_when, lambda scope: faults(scope, name))


# A file that cannot be read has no entity, so `check` takes these findings from the loader.
READABLE = Invariant("file-readable", "error", "Every file can be read.", lambda _: ())


@invariant("record-number-unique", "error", "No two records of one folder share a number.")
def number_unique(scope: Scope) -> Iterator[Violation]:
    graph = scope.graph
    if not scope.having(facts.MARK, facts.RECORD):
        return
    by_slot = defaultdict(BitMap)
    for node, (slot,) in graph.values(facts.SLOT, marked(graph, facts.RECORD)).items():
        by_slot[slot].add(node)
    for sharing in by_slot.values():
        if len(sharing) > 1 and sharing & scope.nodes:
            records = sorted(graph.documents(sharing).items(), key=lambda item: item[1].id)
            names = " and ".join(basename(doc.origin.path) for _, doc in records if doc.origin)
            node, last = records[-1]
            message = f"{names} share the number {last.fields['number']}."
            involves = tuple(document.id for _, document in records)
            yield Violation(
                node,
                message,
                "Give the newer one the next free number: `decisis renumber FILE`.",
                involves=involves,
            )


number_matches_title = noted_by_reader(
    "record-number-matches-title", "warning", "The number in a record's heading is its file's."
)
link_resolves = noted_by_reader(
    "record-link-resolves", "warning", "A link to another record leads to a file."
)
status_unambiguous = noted_by_reader(
    "record-status-ambiguous", "warning", "A record does not state two statuses at odds."
)
date_unambiguous = noted_by_reader(
    "record-date-ambiguous", "warning", "A record's date can be read in exactly one way."
)
field_readable = noted_by_reader(
    "record-field-readable", "warning", "A native key is spelt right, and its value fits."
)
merge_resolved = noted_by_reader(
    "record-merge-resolved", "warning", "A record holds no markers of a merge conflict."
)


@invariant("successor-dated-later", "warning", "No decision is dated before one it supersedes.")
def successor_dated_later(scope: Scope) -> Iterator[Violation]:
    graph = scope.graph
    predecessors = edges(graph, "supersedes", scope.of_type("decision"))
    dates = graph.values("date", BitMap(predecessors) | targets(predecessors))
    for node, earlier in predecessors.items():
        for other in earlier:
            if node not in dates or other not in dates or dates[node][0] >= dates[other][0]:
                continue
            pair = graph.documents(BitMap([node, other]))
            # A proposal that was begun earlier may well have been decided later.
            if not _is_dated_by_creation(pair[node]):
                message = (
                    f"It is dated {dates[node][0]}, but supersedes {pair[other].id}, "
                    f"which is dated {dates[other][0]}."
                )
                hint = "Date each by the day it was decided, or turn the link round."
                yield Violation(node, message, hint, "date")


def _is_dated_by_creation(document: Document) -> bool:
    memo = document.origin and document.origin.memo
    return isinstance(memo, dict) and bool(memo.get("date_is_creation"))


@invariant("record-status-known", "info", "A record states a status that can be read.")
def status_known(scope: Scope) -> Iterator[Violation]:
    yield from faults(scope, "record-status-known")
    silent = scope.with_status("decision", "unknown")
    for name in ("record-status-known", "record-status-ambiguous"):
        silent = silent - scope.with_fault(name)
    hint = "State one, or say what such records are with --assume-status."
    for node in silent:
        yield Violation(node, "It states no status, so it does not count as in force.", hint)
