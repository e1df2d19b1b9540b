"""The planning methods of KnowledgeBase."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..core import arguments
from ..core.context import Context
from ..core.paging import LIMIT, Window
from ..core.project import StrPath, absolute

if TYPE_CHECKING:
    from ..core import results
    from .bundles.bundle import Bundle
    from .dossiers.dossiers import Dossiers
    from .maps.decision_map import DecisionMap
    from .results import MapStanding, PendingQuestion

_DOSSIERS_FOLDER = "decisions"


class PlanningOperations:
    """Maps, bundles and dossiers are changed in their own files, which `import_files` mirrors."""

    _context: Context

    def new_map(
        self,
        name: str,
        destination: str,
        *,
        notes: str | Sequence[str] = (),
        fog: str | Sequence[str] = (),
        out_of_scope: str | Sequence[str] = (),
        ttl: str | None = None,
        local: StrPath | None = None,
        github: bool = False,
        repo: str | None = None,
        api_url: str | None = None,
        degraded: bool = False,
    ) -> DecisionMap:
        """Charts a map, in `.docs/decision-maps` unless GitHub is chosen. It replaces none."""
        from .maps import backends, decision_map

        title, body = decision_map.first_page(name, destination, notes, fog, out_of_scope, ttl)
        remote = backends.Remote(repo, api_url, degraded)
        tracker = backends.start(self._context, name, title, body, local, github, remote)
        return decision_map.DecisionMap(self._context, tracker)

    def map(
        self,
        local: StrPath | None = None,
        *,
        issue: int | None = None,
        repo: str | None = None,
        api_url: str | None = None,
        degraded: bool = False,
    ) -> DecisionMap:
        """The map in a folder or in a GitHub issue; by default the project's only local one."""
        from .maps import backends, decision_map

        remote = backends.Remote(repo, api_url, degraded)
        tracker = backends.existing(self._context, local, issue, remote)
        return decision_map.DecisionMap(self._context, tracker)

    def new_bundle(
        self,
        epic: str,
        *,
        folder: StrPath | None = None,
        stage: str = "CLARIFY",
        budget: int | None = None,
    ) -> Bundle:
        """Starts a bundle, by default in `.harness/features` and with two interrupts."""
        from .bundles.bundle import start_bundle

        return start_bundle(
            self._context, epic, absolute(folder) if folder else None, stage, budget
        )

    def bundle(self, folder: StrPath) -> Bundle:
        """The bundle in a folder."""
        from .bundles.bundle import Bundle

        return Bundle(self._context, absolute(folder))

    def dossiers(self, folder: StrPath | None = None) -> Dossiers:
        """The dossiers in a folder, by default the project's `decisions`."""
        from .dossiers.dossiers import Dossiers

        usual = self._context.project.root / _DOSSIERS_FOLDER
        return Dossiers(self._context, absolute(folder or usual))

    def lint_dossiers(self, *paths: StrPath, strict: bool = False) -> results.CheckReport:
        """Checks dossier files against their checklist, by default those in `decisions`."""
        from .dossiers.lint import lint

        project = self._context.project
        chosen = arguments.paths_or_configured(paths or [project.root / _DOSSIERS_FOLDER], project)
        return lint(self._context, chosen, strict)

    def maps(
        self,
        id: str | None = None,
        *,
        afk: bool = False,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> results.Page[MapStanding]:
        """The state and frontier of each map in the graph, or of one."""
        from .overview import frontiers

        return frontiers(self._context, id, afk, Window(limit, cursor))

    def pending(
        self, *, limit: int | None = LIMIT, cursor: str | None = None
    ) -> results.Page[PendingQuestion]:
        """The tickets, bundle items and dossiers in the graph that wait for a person."""
        from .overview import pending

        return pending(self._context, Window(limit, cursor))
