"""What the matrix page shows."""

from typing import Any, Literal

from . import summaries
from .site import Site


def matrix_values(
    site: Site,
    on: str = "",
    cursor: str | None = None,
    gaps: bool = False,
    where: str = "",
    by: Literal["family", "owner"] = "family",
) -> dict[str, Any]:
    limit = None if site.is_static else 50
    result = site.base.coverage(
        where=where.strip() or None, by=by, on=on or None, gaps=gaps, cursor=cursor, limit=limit
    )
    open_count = sum(result["summary"][kind]["open"] for kind in ("authorities", "risks"))
    return {
        "on": on,
        "gaps": gaps,
        "where": where,
        "by": by,
        "open_count": open_count,
        "result": result,
        "matrix": summaries.matrix(result["items"]),
    }
