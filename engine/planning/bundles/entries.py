"""New items, as callers give them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....formats.structured import load_json
from ....ontology.errors import did_you_mean, quote
from ....ontology.values import read_mapping
from ...core import arguments
from ...core.project import StrPath
from ..files import read_text, shown
from ..native import NATIVE_KEYS, native_fields
from . import model
from .model import Item

_KEYS = (
    *("id", "question", "context", "risk_if_wrong", "category", "proposed_default", "why_now"),
    *("options", "deadline", *model.FACTS, "ticket", *NATIVE_KEYS),
)
_BLANK = {
    "question": "",
    "context": "",
    "risk_if_wrong": None,
    "category": None,
    "proposed_default": "",
    "why_now": "",
    "status": "pending",
    "resolution": None,
}


class Entry(NamedTuple):
    values: dict[str, Any]
    path: str
    line: int | None


def given_entries(source: Mapping[str, Any] | StrPath) -> Iterator[Entry]:
    path, found = "The new item", source
    if not isinstance(source, Mapping):
        path = shown(Path(source))
        found = load_json(read_text(Path(source)), path)
        found = found.get("decisions", found) if isinstance(found, dict) else found
    for item in found if isinstance(found, list) else [found]:
        line, values = getattr(item, "line", None), arguments.read_as(read_mapping, item, path)
        for key in (key for key in values if key not in _KEYS):
            raise model.bad(path, line, f"unknown key {quote(key)}.", did_you_mean(key, _KEYS))
        for fault in native_fields(values, {})[1]:
            raise model.bad(path, line, fault.message, fault.hint)
        yield Entry({k: v for k, v in values.items() if v not in (None, "", [], {})}, path, line)


def new_item(entry: Entry, ids: Sequence[str]) -> Item:
    data = {"id": model.next_id("DEC", ids)} | _BLANK | entry.values
    item = model.read_item(data, entry.path, entry.line)
    if item.id.casefold() in map(str.casefold, ids):
        raise model.bad(entry.path, entry.line, f"{item.id} is taken.", "Leave the id out.")
    data |= {"category": item.category, "risk_if_wrong": item.risk_if_wrong}
    return item
