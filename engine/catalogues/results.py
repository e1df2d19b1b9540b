"""The shapes that `coverage` returns."""

from typing_extensions import TypedDict

from ...queries.results import CoverageCounts, CoverageGroup, Covered
from ..core.results import Page


class CoverageSummary(TypedDict):
    authorities: CoverageCounts
    risks: CoverageCounts


class Coverage(Page[Covered]):
    """The totals are those of all that `where` selects, whichever entries are listed."""

    items: list[Covered]
    summary: CoverageSummary
    groups: list[CoverageGroup]
