"""Holds the words by which records are read: the shipped table, and what a user adds."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ...ontology.errors import did_you_mean, quote
from ...ontology.values import spelling_key
from .phrases import Phrases, key_of

Language = dict[str, dict[str, list[str]]]

RELATIONS: tuple[str, ...] = ("supersedes", "superseded_by", "amends", "amended_by")
"""The links that running text can state."""
LINK_LABELS = (*RELATIONS, "depends_on")
"""The links that a labelled field can state."""
_DATE_ORDERS = ("day-first", "month-first")
_STATUS_ALIASES = {"accepted": "active", "deprecated": "retired"}
_LONGEST_LABEL = 60
_NUMBERING = re.compile(r"^\W*(?:\d+(?:\.\d+)*|[IVX]+(?=\.))[.)、]?\s*")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOTE = re.compile(r"[(（][^()（）]{1,30}[)）][:：]?$")
_DATE_OF_STATUS = {
    "proposed": "created",
    "active": "decided",
    "rejected": "decided",
    "superseded": "ended",
    "retired": "ended",
}
_BRACKETED = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>|\$\{?[A-Z_]+\}?")
_GRAMMAR = ("filler", "partly", "self", "not", "maybe", "and", "or", "see")
_PARTICLES = ("agent_before", "agent_after", "object", "subject")
_CHOICE_WORDS = ("because", "purpose", "context", "decided", "against", "moved", "not")


class Vocabulary:
    """Headings, labels, status words, link phrases and month names, ready for look-up."""

    def __init__(self, added: Language, date_order: str | None = None) -> None:
        self.shipped = _shipped()
        self._languages = [*self.shipped, added]
        self.date_order = date_order
        grammar = self._meanings("words", _GRAMMAR + _PARTICLES)
        links = self._meanings("links")
        self.statuses = Phrases(grammar | self._meanings("status"))
        self.links = Phrases(grammar | links)
        self.choices = Phrases(self._meanings("words", _CHOICE_WORDS))
        self.option_words = frozenset(self._meanings("words", ("option",)))
        self.chosen_words = frozenset(self._meanings("words", ("chosen",)))
        self.none_words = frozenset(self._meanings("words", ("none",)))
        self.range_words = self._meanings("words", ("through", "to"))
        self.limits = Phrases(self._meanings("words", ("limit",)))
        self.due = Phrases(self._meanings("words", ("due",)))
        verbs = (key.partition(" ") for key in self._meanings("words", ("separable",)))
        self.separable = {verb: particle for verb, _, particle in verbs}
        """The particle that each separable verb needs, as `löst` needs `ab`."""
        self._begun_words = frozenset(self._meanings("words", ("begun",)))
        self.places = Phrases(grammar | self._meanings("words", ("within", "repository", "local")))
        self.names = self._meanings("names")
        self.template_names = Phrases(self._meanings("names", ("template",)))
        self.plan_names = Phrases(self._meanings("names", ("plan",)))
        self.folder_names = frozenset(self._meanings("names", ("folder",)))
        self.record_names = frozenset(self._meanings("names", ("record",)))
        numbers = {month: number for number, month in enumerate(_shipped()[0]["months"], 1)}
        self.months = {word: numbers[month] for word, month in self._meanings("months").items()}
        self._roles = links | self._meanings("headings") | self._meanings("labels")
        self._cached_role = lru_cache(maxsize=4096)(self._role)

    @classmethod
    def load(cls, extra: Mapping[str, Any] = MappingProxyType({})) -> "Vocabulary":
        """Returns the shipped words and `extra`, whose words win.

        Raises ValueError if it is malformed.
        """
        if not isinstance(extra, Mapping):
            raise ValueError("vocabulary must be a table, such as [vocabulary.status].")
        if not extra:
            return _default()
        tables = {spelling_key(name): table for name, table in extra.items()}
        order = tables.pop("date_order", None)
        if order is not None and order not in _DATE_ORDERS:
            hint = did_you_mean(str(order), _DATE_ORDERS)
            raise ValueError(f"vocabulary.date_order cannot be {quote(order)}. {hint}")
        added = {name: _read_table(name, table) for name, table in tables.items()}
        return cls(added, order)

    def role(self, label: str) -> str | None:
        """Returns the part of a record that a heading, field label or front matter key names."""
        return self._cached_role(label) if len(label) <= _LONGEST_LABEL else None

    def _role(self, label: str) -> str | None:
        label = _NUMBERING.sub("", label)
        if role := self._roles.get(key_of(label)):
            return role
        if " " not in label.strip():
            label = _CAMEL_HUMP.sub(" ", label)
        if (note := _NOTE.search(label)) and (role := self._date_role(key_of(label))):
            return role
        key = key_of(label[: note.start()] if note else label)
        return self._roles.get(key) or self._date_role(key)

    def _date_role(self, key: str) -> str | None:
        """Reads a label such as `Date approved` or `Start date` by its qualifying word."""
        first, _, after = key.partition(" ")
        before, _, last = key.rpartition(" ")
        if self._roles.get(first) == "date":
            qualifier = after
        elif self._roles.get(last) == "date":
            qualifier = before
        else:
            return None
        if qualifier == "review" or qualifier in self.due.meanings:
            return "due"
        if qualifier in self._begun_words:
            return "created"
        if (role := self._roles.get(qualifier)) in ("created", "updated", "ended"):
            return role
        return _DATE_OF_STATUS.get(self.statuses.meanings.get(qualifier, ""))

    def _meanings(self, table: str, only: tuple[str, ...] = ()) -> dict[str, str]:
        return {
            key_of(phrase): meaning
            for language in self._languages
            for meaning, phrases in language.get(table, {}).items()
            if not only or meaning in only
            for phrase in phrases
        }


@cache
def _shipped() -> list[Language]:
    text = Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text).values())


@cache
def _default() -> Vocabulary:
    return Vocabulary({})


def _known_keys(table: str) -> list[str]:
    # Whatever can be a heading can be a field's label, and the other way round.
    tables = ("headings", "labels") if table in ("headings", "labels") else (table,)
    keys = (key for language in _shipped() for name in tables for key in language.get(name, ()))
    return list(dict.fromkeys(keys))


def _read_table(name: str, table: Any) -> dict[str, list[str]]:
    if name not in _shipped()[0]:
        hint = did_you_mean(name, [*_shipped()[0], "date_order"])
        raise ValueError(f"vocabulary has no key {quote(name)}. {hint}")
    known = _known_keys(name)
    if not isinstance(table, Mapping):
        raise ValueError(f'vocabulary.{name} must be a table, such as {known[0]} = ["a word"].')
    read: dict[str, list[str]] = {}
    for written, value in table.items():
        key = spelling_key(written)
        key = _STATUS_ALIASES.get(key, key)
        if key not in known:
            hint = did_you_mean(key, known)
            raise ValueError(f"vocabulary.{name} has no key {quote(written)}. {hint}")
        phrases = value if isinstance(value, list) else [value]
        if not all(isinstance(phrase, str) and key_of(phrase) for phrase in phrases):
            raise ValueError(
                f"vocabulary.{name}.{written} must be a list of words, not {quote(value)}."
            )
        read.setdefault(key, []).extend(phrases)
    return read


def is_placeholder(text: str) -> bool:
    """Says whether a text has no letters outside of `{title}`, `[option 1]` or `<name>`."""
    text = text.strip(" \t\n\"'`*_")
    is_braced = text.startswith("{") and text.endswith("}")
    return is_braced or not any(map(str.isalnum, _BRACKETED.sub("", text)))


def says_nothing(text: str, vocabulary: Vocabulary) -> bool:
    """Whether a text is a placeholder, or a word such as "N/A"."""
    return is_placeholder(text) or (len(text) < 20 and key_of(text) in vocabulary.none_words)
