"""The methods of KnowledgeBase for browsing and for review."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..queries.names import resolve
from .core import arguments
from .core.arguments import Day
from .core.context import Context
from .core.paging import LIMIT, Window

if TYPE_CHECKING:
    from .core.results import FindingPage, SearchResult


class ExploringOperations:
    _context: Context

    def search(
        self,
        text: str = "",
        aspects: str | Sequence[str] = (),
        *,
        on: Day = None,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> SearchResult:
        """Entities by the starts of words and by aspects, with the aspects that narrow them.

        The best come first, each with a `passage`. With `on`, only the decisions in force that day.
        """
        from .search import search

        text, day = arguments.text(text, "The search"), arguments.day(on)
        return search(self._context, text, arguments.many(aspects), day, Window(limit, cursor))

    def findings(self, id: str) -> FindingPage:
        """What `check` finds on one entity, without checking the rest."""
        from .invariants.invariant import Scope
        from .invariants.registry import Registry
        from .invariants.waivers import waived

        context = self._context
        registry = Registry(context)
        with context.reading() as graph:
            alone = BitMap([resolve(graph, id, context.locate)])
            found = registry.run(Scope(graph, alone, context.today, alone))
            after_waivers = registry.apply_waivers(found, graph)
            page = Window(None).page_of([finding.to_json() for finding in after_waivers.standing])
            return {**page, "waived": [waived(*pair) for pair in after_waivers.waived]}
