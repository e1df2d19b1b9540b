"""What the front page shows: the decisions in order, ways into them, and what needs attention."""

from collections import Counter
from itertools import groupby
from typing import Any

from ...ontology.keywords import namespace_of
from .site import Site
from .wording import DECISION_STANDINGS

_PAGE = 300
_WAYS_IN = ("service", "tech", "domain", "tag", "topic")
_MOST_STANDARDS = 12
_MOST_CHANGES, _CHANGES_READ = 5, 40


def log_values(site: Site, on: str = "", standing: str = "", page: int = 1) -> dict[str, Any]:
    """Gathers the front page. With `on`, the log has the decisions in force on that day."""
    browser = site.browser
    standings = {
        id: DECISION_STANDINGS["superseded" if id in browser.replaced else status]
        for id, status in browser.values("status").items()
    }
    notes = []
    if on:
        dated = site.base.query(
            "decisions where in force on $on | select id", {"on": on}, limit=None
        )
        standings = {row["id"]: standings[row["id"]] for row in dated["items"]}
        notes = dated.get("notes", [])
    counts = Counter(standings.values())
    days, numbers = browser.days, browser.values("number")
    ids = [id for id, each in standings.items() if standing in ("", each.key)]
    ids.sort(key=lambda id: (days.get(id, ""), float(numbers.get(id, 0)), id), reverse=True)
    size = len(ids) if site.is_static else _PAGE
    shown = browser.entities(ids[(page - 1) * size : page * size]).values()
    years = groupby(shown, lambda entity: days.get(entity["id"], "")[:4])
    return {
        "on": on,
        "standing": standing,
        "total": len(standings),
        "counts": {each: counts[each] for each in DECISION_STANDINGS.values() if counts[each]},
        "years": [(year, list(group)) for year, group in years],
        "days": days,
        "has_guesses": any("date" not in each and each["id"] in days for each in shown),
        "page": page,
        "has_more": len(ids) > page * size,
        "has_collections": len({namespace_of(e["id"]) for e in shown if "number" in e}) > 1,
        "notes": notes,
    }


def overview_values(site: Site, on: str = "") -> dict[str, Any]:
    """Gathers what stands beside the log."""
    base = site.base
    facets = base.search(aspects="type/decision", on=on or None, limit=0)["facets"]
    ways_in = {
        namespace: [facet for facet in facets if namespace_of(facet["aspect"]) == namespace]
        for namespace in _WAYS_IN
    }
    return {
        "ways_in": {namespace: found for namespace, found in ways_in.items() if found},
        "standards": site.browser.most_linked(("cited_by", "mandates"), _MOST_STANDARDS),
        "changed": _lately_changed(site),
        "review": site.review,
        "conflicts": site.browser.count("conflict", "open"),
        "questions": site.browser.count("question", "open"),
    }


def _lately_changed(site: Site) -> list[tuple[str, Any]]:
    """Goes by git, or where that says nothing, by the history of the store."""
    changed = site.browser.lately_changed(_MOST_CHANGES)
    if changed or site.is_static or site.browser.reads_files:
        return changed
    days: dict[str, str] = {}
    for change in site.base.history(limit=_CHANGES_READ)["items"] if site.totals else ():
        if change["type"] == "decision":
            days.setdefault(change["id"], change["time"][:10])
    return [(days[id], each) for id, each in site.browser.entities(days).items()][:_MOST_CHANGES]
