"""The facts of a document: what can be asked about it without opening it.

Every fact has the document's own id as its subject, so replacing a document replaces exactly
its own facts. They are stored: a change to this module needs a store migration that reindexes.
"""

from typing import Any

from .documents import Document, Fields
from .keywords import as_name, name_of, namespace_of
from .vocabulary import FIELDS, STRUCTURAL
from .words import searched_text, words

# Predicates besides the indexed fields.
TYPE = "type"
ASPECT = "aspect"
BREADTH = "breadth"  # how many aspects count towards overlap
NAME = "name"  # the short forms of its id
FILE = "file"  # each file that states or annotates it
SLOT = "slot"  # a record's series and number
FAULT = "fault"  # each invariant that its file's reader found broken
MARK = "mark"
WORD = "word"

# Values of MARK.
ENTITY = "entity"
ANNOTATED = "annotated"
IMPLIED = "implied"
LOGIC = "logic"
ORPHAN = "orphan"  # annotated, but absent
RECORD = "record"

POSTED = frozenset({TYPE, ASPECT, BREADTH, MARK, WORD, "form", "status", "kind", "outcomes"})
"""Predicates whose values many entities share. The store keeps a bitmap for each value."""

_INDEXED = {name: field.kind for name, field in FIELDS.items() if field.indexed}
_ASPECT_FIELDS = {name: field.aspect for name, field in FIELDS.items() if field.aspect}

Facts = dict[str, list[str]]


def fold(value: Any) -> str:
    """A value as it is indexed and compared."""
    return str(value).casefold()


def aspects_of(fields: Fields) -> list[str]:
    """Declared and derived aspects, leaving out the entity's type, form and status."""
    aspects = [*fields.get("aspects", ()), *fields.get("outcomes", ())]
    for name, namespace in _ASPECT_FIELDS.items():
        if value := fields.get(name):
            values = value if isinstance(value, list) else [value]
            aspects += (f"{namespace}/{as_name(item)}" for item in values)
    return list(dict.fromkeys(aspects))


def slot_of(document: Document) -> str | None:
    origin, number = document.origin, document.fields.get("number")
    if origin is None or origin.series is None or number is None:
        return None
    return f"{origin.series} {number}"


def facts_of(document: Document) -> Facts:
    """Values by predicate. Links and words come from `Document.links` and `words_of`."""
    facts: Facts = {}
    if files := {origin.path for _, origin in document.statements() if origin}:
        facts[FILE] = sorted(files)
    if document.type is None:
        return facts | {MARK: [ORPHAN]}
    fields = document.merged()
    for name, value in fields.items():
        if kind := _INDEXED.get(name):
            values = value if kind.many else [value]
            folded = values if kind.name == "keyword" else map(fold, values)
            facts[name] = sorted(set(folded))
    facts[TYPE] = [document.type]
    facts[MARK] = _marks(document)
    names = (name_of(document.id), fields.get("title", "").strip())
    facts[NAME] = sorted({fold(name)[:400] for name in names if name})
    if aspects := aspects_of(fields):
        facts[ASPECT] = sorted(aspects)
        facts[BREADTH] = [str(sum(namespace_of(a) not in STRUCTURAL for a in aspects))]
    if slot := slot_of(document):
        facts[SLOT] = [slot]
    if document.origin and document.origin.faults:
        facts[FAULT] = sorted({fault.invariant for fault in document.origin.faults})
    return facts


def words_of(document: Document) -> set[str]:
    return words(searched_text(document.merged())) if document.type else set()


def _marks(document: Document) -> list[str]:
    marks = {
        ANNOTATED: document.additions,
        ENTITY: True,
        IMPLIED: document.implied,
        LOGIC: "logic" in document.fields,
        RECORD: document.is_record,
    }
    return [mark for mark, holds in marks.items() if holds]
