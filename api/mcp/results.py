"""Results cut down to what an agent needs: every character costs it context."""

from collections import Counter
from typing import Any, NotRequired

from typing_extensions import TypedDict

from ...formats.display import one_line
from ...ontology.documents import headline

_MOST_EVIDENCE = 8


class Listing(TypedDict):
    items: list[dict[str, Any]]
    total: int
    next_cursor: NotRequired[str | None]
    notes: NotRequired[list[str]]


class Answers(Listing):
    confident: bool


class Impact(Listing):
    unmitigated: list[str]


class Governing(Listing):
    brief: str
    known: bool
    ended: NotRequired[list[dict[str, Any]]]
    unsure: NotRequired[list[dict[str, Any]]]


class Checked(TypedDict):
    ok: bool
    checked: int
    counts: dict[str, int]
    findings: list[dict[str, Any]]
    notes: NotRequired[list[str]]


class Recorded(TypedDict):
    id: str
    status: str
    held: bool
    conflicts: list[dict[str, Any]]
    conflicts_total: int


def only(item: Any, *keys: str) -> dict[str, Any]:
    return {key: item[key] for key in keys if item.get(key) not in (None, [])}


def entity(item: Any) -> dict[str, Any]:
    title = headline(item)
    return only(item | {"title": title and one_line(title, 160)}, "id", "type", "status", "title")


def tied(item: Any) -> dict[str, Any]:
    """A decision of `governs`, with the first place that ties it to the files."""
    places = [f"{reason['path']}:{reason['line']}" for reason in item["reasons"] if reason["path"]]
    successors = [successor["id"] for successor in item.get("successors", ())]
    return only(
        item | {"why": next(iter(places), None), "successors": successors},
        "id",
        "why",
        "successors",
    )


def evidence(found: Any) -> dict[str, Any]:
    """The first few lines that each finder gave, if there are more than an agent needs."""
    counts: Counter[str] = Counter()
    kept = []
    for link in found:
        counts[link["how"]] += 1
        if counts[link["how"]] <= _MOST_EVIDENCE:
            kept.append(link)
    return {"found": kept, "found_total": len(found)} if len(kept) < len(found) else {}


def conflict(item: Any) -> dict[str, Any]:
    keys = ("id", "a", "b", "severity", "confidence", "status", "blocking", "related", "evidence")
    return only(item, *keys)


def listing(page: Any, shorten: Any = dict, **more: Any) -> Any:
    items = [shorten(item) for item in page["items"]]
    return {"items": items, **only(page, "total", "next_cursor", "notes"), **more}
