"""What the list of decision maps and a map's board show."""

from typing import Any

from .site import Site


def maps_values(site: Site, cursor: str | None = None) -> dict[str, Any]:
    found = site.base.maps(cursor=cursor, limit=None if site.is_static else 50)
    return {"maps": found, "pending": site.base.pending()}


def board_values(site: Site, id: str) -> dict[str, Any]:
    (chart,) = site.base.maps(id)["items"]
    text = "$map | includes | where not status in [open, deferred]"
    closed = site.base.query(text, {"map": chart["id"]}, limit=None)["items"]
    return {"chart": chart, "entity": site.browser.entity(chart["id"]), "closed": closed}
