"""The one list of invariants, and running it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pyroaring import BitMap

from ...ontology.deadline import check_deadline
from ...ontology.errors import InputError, did_you_mean, quote
from ...ontology.findings import SEVERITIES, Finding
from ...queries.graph import Graph
from ..core.context import Context
from ..core.extension import Extension, members
from ..core.project import relative
from . import branch, cycles, decisions, links, records, team, waivers
from .invariant import Invariant, Scope, Violation, declared_in

_BATCH = 2_000


def built_in(extensions: Iterable[Extension]) -> list[Invariant]:
    """The invariants of the core and its extensions, in the order that reports use."""
    modules = (
        decisions,
        links,
        cycles,
        records,
        *members(extensions, "invariants"),
        branch,
        team,
        waivers,
    )
    return [invariant for module in modules for invariant in declared_in(module)]


class Registry:
    """The built-in invariants and a team's own, with the team's severities."""

    def __init__(self, context: Context) -> None:
        self._context = context
        settings = context.project.settings
        self._overrides: dict[str, Any] = dict(settings.severity)
        known = {invariant.name: invariant for invariant in built_in(context.extensions)}
        for declared in settings.invariants:
            if declared.name in known:
                message = f"there already is an invariant called {declared.name}."
                raise settings.error(declared.line, message, "Give this one another name.")
            known[declared.name] = team.team_invariant(declared, settings)
        mentions = [(name, name) for name in settings.severity]
        for name, about in [*mentions, *((w.invariant, w.line) for w in settings.waivers)]:
            if name not in known:
                hint = did_you_mean(name, known, "`decisis invariants` lists them.")
                raise settings.error(about, f"unknown invariant {quote(name)}.", hint)
        self.invariants = {
            name: invariant._replace(severity=self._overrides.get(name, invariant.severity))
            for name, invariant in known.items()
            if self._overrides.get(name) != "off"
        }

    def chosen(self, names: Sequence[str]) -> Collection[str]:
        """These names, if each is of an invariant that is checked; with none given, all."""
        for name in names:
            if name not in self.invariants:
                hint = did_you_mean(name, self.invariants, "`decisis invariants` lists them.")
                raise InputError(
                    "unknown-invariant", f"No invariant {quote(name)} is checked.", hint
                )
        return dict.fromkeys(names) or self.invariants

    def run(self, scope: Scope, names: Iterable[str] | None = None) -> list[Finding]:
        found = [
            (self.invariants[name], violation)
            for name in (self.invariants if names is None else names)
            for violation in self.invariants[name].check(scope)
        ]
        found.sort(key=lambda pair: pair[1].node)
        batches = (found[start : start + _BATCH] for start in range(0, len(found), _BATCH))
        placed = [finding for batch in batches for finding in self._place(scope, batch)]
        return self.ranked([*placed, *scope.remarks])

    def apply_waivers(self, findings: Sequence[Finding], graph: Graph) -> waivers.AfterWaivers:
        context = self._context

        def locate(path: str) -> str:
            return relative(context.project.root / path, context.base)

        settings = context.project.settings
        settings = settings._replace(file=locate(Path(settings.file).name))
        return waivers.apply_waivers(findings, settings, graph, context.today, locate)

    def ranked(self, findings: Iterable[Finding]) -> list[Finding]:
        """With the team's severities applied: gravest first, then in the registry's order."""
        order = {name: position for position, name in enumerate(self.invariants)}
        graded = [
            finding._replace(severity=self._overrides[finding.invariant])
            if finding.invariant in self._overrides
            else finding
            for finding in findings
            if finding.invariant in order
        ]
        return sorted(graded, key=lambda f: (SEVERITIES.index(f.severity), order[f.invariant]))

    def _place(self, scope: Scope, found: list[tuple[Invariant, Violation]]) -> Iterator[Finding]:
        nodes = BitMap(violation.node for _, violation in found)
        documents, ids = scope.graph.documents(nodes), scope.graph.ids(nodes)
        for invariant, violation in found:
            check_deadline()
            document = documents.get(violation.node)
            yield Finding(
                invariant.name,
                violation.severity or invariant.severity,
                ids[violation.node],
                violation.message,
                violation.hint,
                violation.place or (document and document.place(violation.field, violation.value)),
                violation.involves,
                violation.target,
                violation.moved_to,
                violation.sides,
            )
