"""Who produces and who consumes a piece of data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from ..ontology.errors import NotFoundError, did_you_mean, quote
from ..ontology.keywords import name_of, parse_keyword
from .entities import summarise
from .graph import Graph, in_order

if TYPE_CHECKING:
    from .results import DataUse

_ROLES: dict[str, Literal["produces", "consumes"]] = {
    "produces": "produces",
    "consumes": "consumes",
    "inputs": "consumes",
}


def trace(graph: Graph, key: str) -> tuple[list[DataUse], list[str]]:
    """Producers, then consumers, and notes. A bare name stands for every key with that name."""
    known = {field: graph.counts(field) for field in _ROLES}
    every_key = sorted({used for keys in known.values() for used in keys})
    keyword = parse_keyword(key)
    namesakes = [used for used in every_key if name_of(used) == name_of(keyword or key.lower())]
    wanted = [used for used in namesakes if keyword in (None, used)]
    if not wanted:
        otherwise = "Keys come from `inputs`, `consumes` and `produces`."
        hint = did_you_mean(key.lower(), namesakes or every_key, otherwise)
        raise NotFoundError("unknown-key", f"Nothing produces or consumes {quote(key)}.", hint)
    items: list[DataUse] = [
        {**summarise(document), "role": role, "key": used}
        for field, role in _ROLES.items()
        for used in wanted
        for _, document in in_order(graph, graph.postings(field, used))
    ]
    notes = [f"{other} has the same name." for other in namesakes if other not in wanted]
    if not any(used in known["produces"] for used in wanted):
        notes.append(f"Nothing is known to produce {' or '.join(wanted)}.")
    return items, notes
