"""Writes coverage as CSV: a row for each chain from an authority or risk to a realization."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..spreadsheet import csv_text

_COLUMNS = (
    *("type", "id", "title", "decision", "decision_title", "realization"),
    *("state", "code", "family", "owner", "origin"),
    *("decision_state", "decision_evidence"),
    *("realization_state", "realization_paths", "realization_evidence"),
    *("exception", "exception_reason", "exception_owner", "exception_expires"),
)
Item = Mapping[str, Any]


def write_coverage(items: Iterable[Item], line_end: str = "\n") -> str:
    """Writes coverage as CSV. An entry that nothing answers has one row, with no decision."""
    rows = (_entry(item) | chain for item in items for chain in [*_chains(item)] or [{}])
    return csv_text([_COLUMNS, *([row.get(name) for name in _COLUMNS] for row in rows)], line_end)


def _entry(item: Item) -> dict[str, Any]:
    row = {
        key: item.get(key) for key in ("type", "id", "title", "state", "code", "family", "owner")
    }
    row["origin"] = _places([item["origin"]] if "origin" in item else [])
    if exception := item.get("exception"):
        row["exception"] = exception["kind"]
        row |= {f"exception_{key}": exception[key] for key in ("reason", "owner", "expires")}
    return row


def _chains(item: Item) -> Iterator[dict[str, Any]]:
    for decision in item["decisions"]:
        row = _decision(decision, "in force") | {"decision_evidence": _places(decision["evidence"])}
        yield from [row | _realization(each) for each in decision["realizations"]] or [row]
    yield from (_decision(decision, "unknown") for decision in item.get("unsure", ()))
    yield from map(_realization, item.get("implemented_by", ()))


def _decision(decision: Item, state: str) -> dict[str, Any]:
    title = decision.get("title")
    return {"decision": decision["id"], "decision_title": title, "decision_state": state}


def _realization(realization: Item) -> dict[str, Any]:
    return {
        "realization": realization["id"],
        "realization_state": "missing" if realization["missing"] else None,
        "realization_paths": realization["paths"],
        "realization_evidence": _places(realization["evidence"]),
    }


def _places(places: Iterable[Item]) -> list[str]:
    return [f"{place['path']}:{place['line']}" for place in places]
