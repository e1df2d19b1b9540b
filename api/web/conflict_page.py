"""What the conflict inbox and a conflict's own page show."""

from typing import Any

from ...engine.conflicts.reports import contradiction_kinds
from .picture import picture_of
from .site import Site
from .wording import IN_FORCE

_AFFECTED = (
    *("authorities", "inherited", "shared_realizations"),
    *("dependents", "realizations", "risks"),
)


def inbox_values(site: Site, status: str = "open", cursor: str | None = None) -> dict[str, Any]:
    base = site.base
    stored = base.conflicts(status=status, cursor=cursor, limit=None if site.is_static else 50)
    # Files hold no conflicts, and `import` stores none, yet they may contradict each other.
    unstored = []
    if status == "open" and not cursor:
        found = base.scan_conflicts(similar=0)["items"]
        known = site.browser.entities(conflict["id"] for conflict in found)
        unstored = [conflict for conflict in found if conflict["id"] not in known]
    ended = {conflict["id"]: ended_by_release(site, conflict) for conflict in stored["items"]}
    return {"status": status, "stored": stored, "unstored": unstored, "would_end": ended}


def conflict_values(site: Site, id: str, other: str | None = None) -> dict[str, Any]:
    base: Any = site.base
    conflict = base.show_conflict(id, other)
    sides = [side for side in (conflict["a"], conflict["b"]) if side]
    ids = [*sides, *(item["id"] for key in _AFFECTED for item in conflict[key])]
    live = "decisions where id in $ids and (in force or status = proposed) | count"
    are_both_live = base.query(live, {"ids": sides})["total"] == 2
    changes = site.changes_to(conflict["id"]) if conflict["stored"] else []
    return {
        "conflict": conflict,
        "sides": site.browser.entities(sides),
        "picture": picture_of(site, ids, {conflict["a"]: "side-a", conflict["b"]: "side-b"}),
        "is_proved": bool(contradiction_kinds(conflict)) and are_both_live,
        "open_count": site.browser.count("conflict", "open"),
        "would_end": {conflict["id"]: ended_by_release(site, conflict)},
        "recorded": {side: _first_change(site, side) for side in site.browser.entities(sides)},
        "dismissal": next((c.get("message") for c in changes if c["action"] == "dismiss"), None),
        "others_holding": _others_holding(site, conflict),
    }


def ended_by_release(site: Site, conflict: Any) -> list[Any]:
    """Returns the decisions in force that the held one supersedes when it takes effect."""
    held = site.browser.entity(conflict["a"] or "")
    if not (held and held.get("status") == "proposed" and _holds(conflict)):
        return []
    older = site.browser.entities(held.get("supersedes", ())).values()
    return [decision for decision in older if site.standing(decision) == IN_FORCE]


def _holds(conflict: Any) -> bool:
    return conflict["blocking"] and conflict["status"] == "OPEN"


def _first_change(site: Site, id: str) -> Any:
    return next((change for change in site.changes_to(id) if change["change"] == "added"), None)


def _others_holding(site: Site, conflict: Any) -> list[Any]:
    if not (conflict["stored"] and site.browser.entity(conflict["a"] or "")):
        return []
    others = site.base.conflicts(status="open", decision=conflict["a"], limit=None)["items"]
    return [
        other
        for other in others
        if _holds(other) and other["a"] == conflict["a"] and other["id"] != conflict["id"]
    ]
