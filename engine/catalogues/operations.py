"""The methods of KnowledgeBase that an audit needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from ...ontology.values import one_of
from ..core import arguments
from ..core.arguments import Day
from ..core.context import Context
from ..core.paging import LIMIT, Window

if TYPE_CHECKING:
    from ..core.results import Written
    from .results import Coverage


class AuditOperations:
    _context: Context

    def coverage(
        self,
        *,
        where: str | None = None,
        gaps: bool = False,
        suggest: bool = False,
        by: Literal["family", "owner"] = "family",
        on: Day = None,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> Coverage:
        """Each authority and risk, with its decisions in force and their realizations.

        `where` is a condition, such as `baseline/moderate`, or a whole query. `gaps` lists only
        what is open. `suggest` gives each open entry the decisions that may answer it. The totals
        are also given `by` family or owner.
        """
        from .coverage import coverage

        where = None if where is None else arguments.required(where, "The condition")
        grouping = arguments.read_as(one_of("family", "owner").read, by, "The grouping")
        day, window = arguments.day(on), Window(limit, cursor)
        return coverage(self._context, where, gaps, suggest, grouping, day, window)

    def except_(
        self,
        id: str,
        kind: Literal["not-applicable", "inherited", "accepted"],
        *,
        reason: str,
        owner: str,
        expires: Day,
        message: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Says that a control, a family or a risk needs no decision until `expires`, and why."""
        from .exceptions import grant

        return grant(self._context, id, kind, reason, owner, expires, message, dry_run)

    def unexcept(self, id: str, *, message: str | None = None, dry_run: bool = False) -> Written:
        """Takes an exception back before it expires."""
        from .exceptions import withdraw

        return withdraw(self._context, id, message, dry_run)
