"""Checks the invariants on what a write changes and reaches, never on the whole graph."""

from typing import NamedTuple

from pyroaring import BitMap

from ...ontology.findings import Finding
from ...ontology.vocabulary import LINKS
from ...queries.graph import Nodes, documented, union
from ...queries.memory import Overlay
from ..core.context import Context
from ..invariants.invariant import Scope
from ..invariants.registry import Registry


class Validation(NamedTuple):
    findings: list[Finding]
    """All on the written entities, and the new ones elsewhere."""
    refusals: list[Finding]
    """The new errors on written entities."""


def validate(change: Overlay, context: Context) -> Validation:
    registry = Registry(context)
    written = change.changed | _written_by_inverse_links(change)
    reached = _reach(change, written)
    after = Scope(change, reached & documented(change), context.today, written)
    findings = registry.apply_waivers(registry.run(after), change).standing
    if not findings:
        return Validation([], [])

    existing = documented(change.base)
    before = Scope(change.base, reached & existing, context.today, written & existing)
    broken = dict.fromkeys(finding.invariant for finding in findings)
    old = {finding.identity for finding in registry.run(before, broken)}
    ids = set(change.ids(written).values())
    validation = Validation([], [])
    for finding in findings:
        is_own = not ids.isdisjoint((finding.entity, *finding.involves))
        is_new = finding.identity not in old
        if is_own or is_new:
            validation.findings.append(finding)
        refuses = registry.invariants[finding.invariant].refuses_writes
        if is_own and is_new and refuses and finding.severity == "error":
            validation.refusals.append(finding)
    return validation


def _written_by_inverse_links(change: Overlay) -> Nodes:
    """An authority that starts or stops saying `mandates: X` writes X's link, as X would."""
    ends = BitMap()
    for name in (name for name, link in LINKS.items() if not link.forward):
        earlier, now = (graph.links.get(name, {}) for graph in (change.before, change.after))
        # What a removal leaves behind is reported, like what a revocation does.
        for node in (earlier.keys() | now.keys()) & change.after.by_node.keys():
            ends |= BitMap(now.get(node, ())) ^ BitMap(earlier.get(node, ()))
    return ends


def _reach(change: Overlay, written: Nodes) -> Nodes:
    """The neighbours, and theirs too where a supersession may take one out of force."""
    if len(written) * 4 > change.size:
        return BitMap(range(1, change.size + 1))
    graphs = (change, change.before)
    centre = written | union(g.ends("supersedes", written) for g in graphs)
    return centre | union(g.ends(link, centre) for g in graphs for link in LINKS)
