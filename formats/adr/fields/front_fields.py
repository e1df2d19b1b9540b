"""Sorts front matter keys into native fields, entries of the layout, links and `extra`."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from ....ontology.documents import Fault, Fields
from ....ontology.errors import quote
from ....ontology.keywords import parse_keyword
from ....ontology.values import read_mapping, read_text, spelling_key
from ....ontology.vocabulary import KEYS, LINKS
from ...front_matter import FrontMatter
from ...markup import MARKDOWN, SUFFIXES, parse_outline
from ...markup.outline import ITEM, Block
from ..layout import DATE_ROLES, FRONT_MATTER, Entry, Layout
from ..names import name_in
from ..vocabulary import LINK_LABELS, says_nothing
from .references import NAME, RecordReference, link_target
from .relations import MENTION, Stated, listed

_FIELDS = KEYS["decision"]
_AS_PROSE = ("title", "status", "ended", "deciders", "authors", "tags", *DATE_ROLES)
_OWNER_KEYS = ("owner", "owners", "decision_owner")
_FROM_THE_FILE = {"body": "the record's text", "form": "always choice for a record"}
_SHORTEST_GUESSED, _LONGEST_KEY = 6, 30
_RECORD_NUMBER = re.compile(r"(?:[A-Za-z]{1,12}[-_ ]?){0,3}?(\d{1,7})")


class FrontFields:
    """What front matter states. Keys that need reading as prose become entries of the layout."""

    def __init__(
        self, front: FrontMatter, layout: Layout, series: str, number_key: str = ""
    ) -> None:
        self.id: str | None = None
        self.number: int | None = None
        self.fields: Fields = {}
        self.lines: dict[str, int] = {}
        self.ids: dict[str, list[str]] = {}
        """The links that are given as ids, and so need no resolving."""
        self.stated: list[Stated] = []
        self.faults: list[Fault] = []
        self._layout, self._series, self._number_key = layout, series, number_key
        self._extra: dict[str, Any] = {}
        for key, value in front.values.items():
            if not _is_unfilled(value):
                self._take(key, value, front.lines[key])
        if self._extra:
            self.fields["extra"] = self._extra | self.fields.get("extra", {})

    def _take(self, key: str, value: Any, line: int) -> None:
        name = spelling_key(key)
        try:
            if not self._read(name, key, value, line):
                self._keep(key, value)
                self._warn_of_near_miss(key, line)
        except ValueError as error:
            if name in _FIELDS:
                message = f"The front matter key {quote(key)} cannot be read: {error}".rstrip(".?")
                hint = "Mend the value, or rename the key if it means something else."
                self.faults.append(Fault("record-field-readable", f"{message}.", hint, line))
            self._keep(key, value)

    def _warn_of_near_miss(self, key: str, line: int) -> None:
        if spelling_key(key) in _FIELDS or self._layout.vocabulary.role(key):
            return
        if field := _field_near(key):
            message = f"The front matter key {quote(key)} is not read, but is much like `{field}`."
            hint = f"Write `{field}`, or put the key under `extra` if it means something else."
            self.faults.append(Fault("record-field-readable", message, hint, line))

    def _keep(self, key: str, value: Any) -> None:
        try:
            self._extra |= read_mapping({key: value})
        except ValueError:
            # What no store can hold, such as a NUL escape, is kept in its quoted form.
            self._extra[quote(key).strip("'")] = quote(value)

    def _read(self, name: str, key: str, value: Any, line: int) -> bool:
        """Whether the key is used up."""
        role = self._layout.vocabulary.role(key)
        if name == "id" and isinstance(value, str) and (keyword := parse_keyword(value)):
            self.id = keyword
            return True
        if name == "id" or role == "number" or key == self._number_key:
            return self._read_number(name, value, line)
        if role in _AS_PROSE:
            texts = self._steps(value) if role == "status" else _texts(value)
            values = [_as_block(text, line, role == "status") for text in texts]
            self._layout.entries.setdefault(role, []).insert(0, Entry(values, line, FRONT_MATTER))
            if name in _OWNER_KEYS:
                return False  # It stays under `extra`, where the finder of fields takes it up.
            return name in _FIELDS or role in ("status", "decided", "date", "deciders", "tags")
        if name in _FIELDS and name in LINKS:
            self._read_link(name, value, line)
        elif role in (*LINK_LABELS, "links"):
            self._read_link(MENTION if role == "links" else role, value, line, native=False)
            return role != "links"
        elif name in _FROM_THE_FILE and (name, value) != ("form", "choice"):
            raise ValueError(f"it is {_FROM_THE_FILE[name]}")
        elif name in _FIELDS:
            self.fields[name] = _FIELDS[name].kind.read(value)
            self.lines[name] = line
        return name in _FIELDS

    def _steps(self, value: Any) -> Iterator[str]:
        """Words each step of a history, `{status: accepted, date: 2025-03-01}`, as a line."""
        role = self._layout.vocabulary.role
        for step in value if isinstance(value, list) else [value]:
            if not isinstance(step, Mapping) or "name" in step:
                yield from _texts(step)
            elif states := [item for key, item in step.items() if role(key) == "status"]:
                days = [item for key, item in step.items() if role(key) in DATE_ROLES]
                yield " ".join(_texts([states[0], *days]))
            else:
                yield from (" ".join(_texts([key, item])) for key, item in step.items() if item)

    def _read_number(self, name: str, value: Any, line: int) -> bool:
        number = _RECORD_NUMBER.fullmatch(read_text(value).strip())
        if number and (self.number is None or name == "number"):
            self.number, self.lines["number"] = int(number[1]), line
        elif name == "number":
            raise ValueError(f"{quote(value)} is not a whole number")
        return bool(number) and name != "id"

    def _read_link(self, relation: str, value: Any, line: int, native: bool = True) -> None:
        vocabulary = self._layout.vocabulary
        ids, stated = [], []
        for text in _texts(value):
            if says_nothing(text, vocabulary) and not text.startswith("[["):
                continue
            is_file = text.lower().endswith(SUFFIXES)
            keyword = None if is_file or "/" not in text else parse_keyword(text)
            if keyword and (native or relation != MENTION):
                ids.append(keyword)
            elif "decision" not in LINKS[relation].targets:
                ids += _FIELDS[relation].kind.read(text)
            elif _is_path(text):
                stated += _by_path(relation, text, line)
            elif not is_file and (
                found := list(listed(relation, _as_block(text, line), self._series, vocabulary))
            ):
                stated += found
            elif "://" not in text:
                reference = RecordReference(0, len(text), NAME, text, unmarked=not native)
                stated.append(Stated(relation, reference, text, line, native))
        self.stated += stated
        if ids:
            self.ids[relation] = list(dict.fromkeys(self.ids.get(relation, []) + ids))
            self.lines[relation] = line


def _is_path(text: str) -> bool:
    """Whether a value is a path, as in `replaces: /keps/sig-node/375-cpu-manager`."""
    return text.count("/") > 1 and " " not in text and "[" not in text


def _by_path(relation: str, path: str, line: int) -> list[Stated]:
    """Reads a link that is given as a path.

    A path may lead into another repository, so only a numbered one has to resolve.
    """
    target = link_target(path.strip("()")) if "://" in path else (NAME, path)
    if not target:
        return []
    is_numbered = name_in(path).identified
    reference = RecordReference(0, len(path), *target, unmarked=not is_numbered)
    return [Stated(relation, reference, path, line, is_numbered)]


def _field_near(key: str) -> str | None:
    """Finds the field that differs from a key only in separators and one slip of typing."""
    letters = spelling_key(key).replace("_", "")
    slips = _slips(letters) if len(letters) < _LONGEST_KEY else ()
    return next((_near_fields()[slip] for slip in slips if slip in _near_fields()), None)


def _slips(letters: str) -> list[str]:
    """Returns the forms of a word by which slips of typing are found.

    Two words that are one slip apart have one of these in common.
    """
    return [letters, *(letters[:at] + letters[at + 1 :] for at in range(1, len(letters)))]


@cache
def _near_fields() -> dict[str, str]:
    # A short name is one slip from too many other words.
    names = (name for name in _FIELDS if len(name) >= _SHORTEST_GUESSED)
    return {slip: name for name in names for slip in _slips(name.replace("_", ""))}


def _is_unfilled(value: Any) -> bool:
    """Whether a value is a template's placeholder.

    YAML reads a template's `{a date}` as a mapping of that text to nothing.
    """
    if isinstance(value, Mapping):
        return all(item is None for item in value.values())
    return value is None or value == ""


def _texts(value: Any) -> Iterator[str]:
    """Yields a value or each one of a list. Lists nest where YAML meets a `[[wiki link]]`."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += reversed(item)
        elif isinstance(item, Mapping) and "name" in item:
            pending.append(item["name"])
        elif not _is_unfilled(item):
            yield read_text(item).strip()


def _as_block(text: str, line: int, markup: bool = True) -> Block:
    if markup and "[" in text and (blocks := parse_outline(text, MARKDOWN, line).blocks):
        return blocks[0]
    return Block(ITEM, text, line, 1)
