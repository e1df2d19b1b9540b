"""Reads the fields of a well-formed native entry, as its model would, in a fraction of the time.

An entry with anything wrong or unusual is left to the model, which can say what that is.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from ..ontology.declaring import Field
from ..ontology.documents import Fields
from ..ontology.values import KEYWORD, Kind, spelling_key

Read = Callable[[Any], Any]


class FieldReader:
    """Reads the entries of one section. Entries with equal values share them, to save memory."""

    def __init__(self, subject: str, fields: Mapping[str, Field]) -> None:
        """`subject` is the key that every entry must have."""
        self._subject = subject
        self._fields = fields
        self._reader_of = cache(lambda name: _sharing(fields[name].kind))
        self._steps_for = cache(self._steps)

    def read(self, entry: Any) -> Fields | None:
        """The fields in stored form and in the vocabulary's order, or None if it cannot tell."""
        if not (isinstance(entry, dict) and (all(entry.values()) or _has_no_blank(entry))):
            return None
        try:
            return {name: read(entry[key]) for name, key, read in self._steps_for(tuple(entry))}
        except (ValueError, TypeError):
            return None

    def _steps(self, keys: tuple[Any, ...]) -> list[tuple[str, Any, Read]]:
        """The name, the key as written and the reader of each field."""
        written = {spelling_key(str(key)): key for key in keys}
        names = [name for name in self._fields if name in written]
        if self._subject not in written or len(names) + 1 != len(keys):
            raise ValueError("a key is missing, unknown or given twice")
        steps = [(name, written[name], self._reader_of(name)) for name in names]
        return [(self._subject, written[self._subject], KEYWORD.read), *steps]


def _has_no_blank(entry: dict[Any, Any]) -> bool:
    return None not in entry.values() and "" not in entry.values()


def _sharing(kind: Kind) -> Read:
    """A kind's reader, which reads each text or list of texts only once."""
    if kind.name not in ("text", "keyword", "word", "date"):
        return kind.read
    known: dict[Any, Any] = {}

    def read(value: Any) -> Any:
        key = tuple(value) if isinstance(value, list) else value
        stored = known.get(key)
        if stored is None:
            stored = kind.read(value)
            # Only text equals its stored form. As keys, 1, 1.0 and true would be mixed up.
            if stored == value:
                known[key] = stored
        return stored

    return read
