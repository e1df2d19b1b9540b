"""People's words for what the graph holds: standings, links, fields and dates."""

import datetime
import re
from collections.abc import Container
from functools import lru_cache
from typing import Any, NamedTuple

from ...formats.display import one_line
from ...ontology.documents import headline
from ...ontology.keywords import name_of


class Standing(NamedTuple):
    key: str
    """Its class in the stylesheet, and its name in addresses."""
    text: str


IN_FORCE = Standing("in-force", "in force")
DECISION_STANDINGS = {
    "active": IN_FORCE,
    "proposed": Standing("proposed", "proposed"),
    "superseded": Standing("superseded", "superseded"),
    "retired": Standing("retired", "retired"),
    "rejected": Standing("rejected", "rejected"),
    "unknown": Standing("unknown", "status unknown"),
}
ENDED = ("superseded", "retired", "rejected", "revoked")

SECTIONS = (
    ("/", "Decisions"),
    ("/search", "Search"),
    ("/query", "Query"),
    ("/findings", "Findings"),
    ("/matrix", "Matrix"),
    ("/conflicts", "Conflicts"),
    ("/maps", "Maps"),
    ("/docs", "API"),
)
"""The pages in the header."""

_WORDS = {
    "relates_to": "Related",
    "realized_by": "Carried out by",
    "realizes": "Carries out",
    "mitigates": "Guards against",
    "mitigated_by": "Guarded by",
    "mandates": "Requires",
    "mandated_by": "Required by",
    "required_by": "Needed by",
    "deciders": "Decided by",
    "status_text": "Status as written",
    "governs": "Governs the files",
    "tech": "Technologies",
    "rejected": "Turned down",
    "service": "Services",
    "domain": "Domains",
    "tag": "Tags",
    "topic": "Topics",
}
_CODE_SPAN = re.compile(r"`([^`]+)`")
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


def standing(entity: Any, replaced: Container[str] = ()) -> Standing | None:
    """Says where an entity stands. A decision in `replaced` only claims to be active."""
    status = entity.get("status")
    if entity.get("type", "decision") == "decision" and status in DECISION_STANDINGS:
        is_replaced = status == "active" and entity["id"] in replaced
        return DECISION_STANDINGS["superseded" if is_replaced else status]
    if not status or status == "active":
        return None
    return Standing(status, status.replace("-", " "))


def label(entity: Any) -> str:
    return _label(headline(entity) or name_of(entity["id"]))


@lru_cache(maxsize=4_096)
def _label(title: str) -> str:
    return one_line(_CODE_SPAN.sub(r"\1", title), 200)


def in_words(name: str) -> str:
    """Returns a heading for a link, a field or a namespace of aspects."""
    return _WORDS.get(name) or name.replace("_", " ").capitalize()


def day_in_words(day: str, with_year: bool = True) -> str:
    try:
        date = datetime.date.fromisoformat(day[:10])
    except ValueError:
        return day
    short = f"{date.day} {_MONTHS[date.month - 1]}"
    return f"{short} {date.year}" if with_year else short


def gist(entity: Any) -> str:
    """Returns what a decision comes to in one line, if that says more than its title."""
    text = one_line(entity.get("statement", "").replace("`", ""), 170)
    return "" if text.rstrip(".").lower() == label(entity).rstrip(".").lower() else text
