"""The methods of KnowledgeBase for browsing and for review."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology.text import words
from ..queries import aspects as by
from ..queries.entities import describe
from ..queries.graph import of_type, with_status
from ..queries.in_force import in_force_on
from ..queries.names import resolve
from .core import arguments
from .core.arguments import Day
from .core.context import Context
from .core.paging import LIMIT, Window

if TYPE_CHECKING:
    from .core.results import Covered, FindingPage, Page, SearchResult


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

        With `on`, only the decisions in force that day.
        """
        from ..ontology import facts
        from ..queries.facets import facets
        from ..queries.fulltext import matching

        text, day = arguments.text(text, "The search"), arguments.day(on)
        wanted = [by.parse_aspect(aspect) for aspect in arguments.many(aspects)]
        with self._context.reading() as graph:
            found = by.by_aspect(graph, wanted)
            if text.strip():
                starts = " ".join(f"{word}*" if len(word) > 2 else word for word in text.split())
                named = graph.postings(facts.NAME, facts.fold(text.strip().rpartition("/")[2]))
                found = (found & named) | (matching(graph, starts, found) if words(text) else named)
            notes = by.notes_on_unused(graph, wanted)
            if day:
                unknown = len(found & with_status(graph, "decision", "unknown"))
                found, undated = in_force_on(graph, found, day)
                wanting = {"a start or end date": len(undated), "a status": unknown}
                notes += [f"{n:,} left out for want of {what}." for what, n in wanting.items() if n]
            page = Window(limit, cursor).page(found, partial(describe, graph), notes)
            return {**page, "facets": facets(graph, found)}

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

    def coverage(
        self, *, on: Day = None, limit: int | None = LIMIT, cursor: str | None = None
    ) -> Page[Covered]:
        """Each authority and risk, with its decisions in force and their realizations."""
        from ..queries.coverage import coverage

        day = arguments.day(on)
        with self._context.reading() as graph:
            concerns = [*of_type(graph, "authority"), *of_type(graph, "risk")]
            return Window(limit, cursor).page(concerns, lambda nodes: coverage(graph, nodes, day))
