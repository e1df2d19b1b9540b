"""Checks the invariants on what a write changes and reaches, never on the whole graph."""

from collections.abc import Iterable
from typing import NamedTuple

from pyroaring import BitMap

from ...ontology.documents import Document
from ...ontology.findings import Finding
from ...ontology.vocabulary import LINKS
from ...queries.graph import Graph, Nodes, documented, union
from ...queries.memory import Overlay
from ..core.context import Context
from ..invariants.invariant import Scope
from ..invariants.registry import Registry

_INVERSE = frozenset(name for name, link in LINKS.items() if not link.forward)
_MAY_HOLD_INVERSE = _INVERSE | {"found"}


class Validation(NamedTuple):
    findings: list[Finding]
    """All on the written entities, and the new ones elsewhere."""
    refusals: list[Finding]
    """The new errors on written entities."""


def validate(change: Overlay, context: Context) -> Validation:
    return Validator(change, context).validate(change)


class Validator:
    """Compares the states before and after a change. It keeps none of the change's documents."""

    def __init__(self, change: Overlay, context: Context) -> None:
        self._registry = Registry(context)
        self._today = context.today
        self._base = change.base
        self._written = change.changed | _written_by_inverse_links(change)
        self._reached = _reach(change, self._written)
        self._old: set[object] | None = None

    def check_base_now(self) -> None:
        """For a change that is stored before it is validated, which alters what the base reads."""
        self._old = self._found_in_base(None)

    def validate(self, after: Graph) -> Validation:
        registry = self._registry
        scope = Scope(after, self._reached & documented(after), self._today, self._written)
        findings = registry.apply_waivers(registry.run(scope), after).standing
        validation = Validation([], [])
        if not findings:
            return validation

        old = self._old
        if old is None:
            old = self._found_in_base(dict.fromkeys(finding.invariant for finding in findings))
        named = {id for f in findings for id in (f.entity, *f.involves) if id}
        ids = {id for id, node in after.numbers(named).items() if node in self._written}
        for finding in findings:
            is_own = not ids.isdisjoint((finding.entity, *finding.involves))
            is_new = finding.identity not in old
            if is_own or is_new:
                validation.findings.append(finding)
            refuses = registry.invariants[finding.invariant].refuses_writes
            if is_own and is_new and refuses and finding.severity == "error":
                validation.refusals.append(finding)
        return validation

    def _found_in_base(self, invariants: Iterable[str] | None) -> set[object]:
        existing = documented(self._base)
        scope = Scope(self._base, self._reached & existing, self._today, self._written & existing)
        return {finding.identity for finding in self._registry.run(scope, invariants)}


def _written_by_inverse_links(change: Overlay) -> Nodes:
    """Finds the entities whose links are written from the other end.

    An authority that starts or stops saying `mandates: X` writes X's link, as X would.
    """
    differing: set[tuple[str, str]] = set()
    # What a removal leaves behind is reported, like what a revocation does.
    for node, document in change.after.by_node.items():
        differing |= _inverse_links(document) ^ _inverse_links(change.before.by_node.get(node))
    return BitMap(change.numbers({id for _, id in differing}).values() if differing else ())


def _inverse_links(document: Document | None) -> set[tuple[str, str]]:
    if not document or (_MAY_HOLD_INVERSE.isdisjoint(document.fields) and not document.additions):
        return set()
    return {(name, target) for name, target in document.links() if name in _INVERSE}


def _reach(change: Overlay, written: Nodes) -> Nodes:
    """Returns the neighbours, and theirs too where a supersession may take one out of force."""
    if len(written) * 4 > change.size:
        return BitMap(range(1, change.size + 1))
    graphs = (change, change.before)
    centre = written | union(g.ends("supersedes", written) for g in graphs)
    return centre | union(g.ends(link, centre) for g in graphs for link in LINKS)
