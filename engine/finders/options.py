"""Reads the finders' tables in decisis.toml: `[find]`, `[fields]`, and the two kinds of names."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ...ontology.errors import did_you_mean, quote, with_full_stop
from ...ontology.evidence import FINDERS
from ...ontology.keywords import as_name
from ...ontology.values import BOOLEAN, LABELS, Kind, spelling_key
from ..core.settings import Settings

_FIND_KEYS = {**dict.fromkeys(FINDERS, BOOLEAN), "exclude": LABELS}


class FindOptions(NamedTuple):
    finders: frozenset[str]
    """The finders that are switched on."""
    exclude: tuple[str, ...]
    """Patterns of the paths that are neither searched nor linked to."""


def find_options(settings: Settings) -> FindOptions:
    values = read_table(settings, "find", settings.find, _FIND_KEYS)
    finders = frozenset(name for name in FINDERS if values.get(name, True))
    return FindOptions(finders, tuple(values.get("exclude", ())))


def name_table(settings: Settings, name: str, keys: Mapping[str, Kind]) -> dict[str, Any]:
    """Returns the shipped table of standards or technologies, with a team's entries added.

    An entry with the key of a shipped one adds to its lists and replaces its other values.
    """
    table = dict(_shipped(name))
    for written, entry in getattr(settings, name).items():
        key, added = as_name(written), read_table(settings, written, entry, keys)
        known = table.get(key) or ({} if "spellings" in added or "ordinary" in added else None)
        table[key] = dict(known if known is not None else {"spellings": [written]})
        for field, value in added.items():
            table[key][field] = [*table[key].get(field, ()), *value] if keys[field].many else value
    return table


def read_table(settings: Settings, name: str, table: Any, keys: Mapping[str, Kind]) -> Any:
    """Reads one TOML table, refusing unknown keys and values of the wrong kind."""
    if not isinstance(table, Mapping):
        hint = f"Give it keys such as {', '.join(keys)}."
        raise settings.error(name, f"{name} must be a table.", hint)
    values = {}
    for written, value in table.items():
        if (key := spelling_key(written)) not in keys:
            message = f"unknown key {quote(written)} in {name}."
            raise settings.error(written, message, did_you_mean(key, keys))
        values[key] = read_value(settings, written, value, keys[key])
    return values


def read_value(settings: Settings, key: str, value: Any, kind: Kind) -> Any:
    try:
        return kind.read(value)
    except ValueError as error:
        message = with_full_stop(f"{key}: {error}")
        raise settings.error(key, message, "Correct it.") from None


@cache
def _shipped(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
