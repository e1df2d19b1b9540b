"""What the matrix page shows."""

from typing import Any

from . import summaries
from .site import Site


def matrix_values(site: Site, on: str = "", cursor: str | None = None) -> dict[str, Any]:
    limit = None if site.is_static else 50
    result = site.base.coverage(on=on or None, cursor=cursor, limit=limit)
    return {"on": on, "result": result, "matrix": summaries.matrix(result["items"])}
