"""A team's own invariants: queries in decisis.toml that must find nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...ontology.errors import InputError, NotFoundError
from ...ontology.findings import Finding, Severity
from ..core.settings import Settings, TeamInvariant
from .invariant import Invariant, Scope, Violation

if TYPE_CHECKING:
    from ...ontology.results import Place

CHECKABLE = Invariant(
    "invariant-checkable", "warning", "What a team's own invariant names exists.", lambda _: ()
)


def team_invariant(declared: TeamInvariant, settings: Settings) -> Invariant:
    from ...queries.language import parser, tree
    from ...queries.language.planner import Planner

    def broken(error: InputError) -> InputError:
        return settings.error(declared.line, f"in {declared.name}: {error.message}", error.hint)

    def parse(today: str) -> tree.Query:
        try:
            return parser.parse(declared.forbid, today=today, saved=settings.queries)
        except InputError as error:
            raise broken(error) from None

    # Any day serves to see that it is sound.
    if parse("2000-01-01").gives_rows:
        message = f"in {declared.name}: `forbid` must give entities, not rows."
        raise settings.error(declared.line, message, "Take `select` or `count` out of it.")
    query = " ".join(declared.forbid.split())
    message = declared.message or f"It is among the forbidden: `{query}`."
    hint = declared.hint or f"Change it, or waive {declared.name} for it in decisis.toml."

    def doubt(scope: Scope, severity: Severity, what: str, hint: str) -> None:
        place: Place = {"path": settings.file, "line": declared.line or 1}
        said = f"{declared.name} {what}"
        scope.remarks.append(Finding(CHECKABLE.name, severity, None, said, hint, place))

    def check(scope: Scope) -> Iterator[Violation]:
        # A write may come before the ids that a rule names; a full check must not pass on a typo.
        planner = Planner(scope.graph, absent_is_empty=not scope.is_whole)
        parsed = parse(scope.today)
        try:
            found = planner.run(parsed, within=scope.nodes).nodes
        except NotFoundError as error:
            doubt(scope, "warning", f"could not be checked. {error.message}", error.hint)
            return iter(())
        for note in planner.notes(parsed) if scope.is_whole else ():
            doubt(scope, "info", f"may check less than it seems to. {note}", "Look for a typo.")
        return (Violation(node, message, hint) for node in found)

    return Invariant(declared.name, declared.severity, f"`{query}` finds nothing.", check)
