"""The facts of a document: what can be asked about it without opening it.

Every fact has the document's own id as its subject, so replacing a document replaces exactly
its own facts. They are stored, so a change to this module needs a new store format.
"""

from functools import lru_cache

from .documents import Document, Fields
from .keywords import as_name, code_key, name_of, namespace_of
from .text import fold, question_key, words
from .vocabulary import FIELDS, STRUCTURAL

# Predicates besides the indexed fields.
TYPE = "type"
ASPECT = "aspect"
BREADTH = "breadth"  # how many aspects count towards overlap
NAME = "name"  # the short forms of its id
FILE = "file"  # each file that states or annotates it
SLOT = "slot"  # a record's collection, series and number
FAULT = "fault"  # each invariant that its file's reader found broken
CLAIMED = "claimed"  # each key of its claims
CLAIM = "claim"  # each claim, with its value
ASKS = "asks"  # its question, if it has an answer or logic that another's could differ from
MARK = "mark"
WORD = "word"
IN_TITLE = "^"  # ends a value of WORD if a record has that word in its title

# Values of MARK.
ENTITY = "entity"
ALTERNATIVES = "alternatives"  # has two or more outcomes
ANNOTATED = "annotated"
CATALOGUED = "catalogued"  # an entry of a catalogue, or a control or risk with a code
DOMAINLESS = "domainless"  # a decision that names no domain
EXPLAINED = "explained"  # says why it ended
FOUND = "found"  # has evidence of found links
IMPLIED = "implied"
LOGIC = "logic"
ORPHAN = "orphan"  # annotated, but absent
RECORD = "record"
SCOPED = "scoped"  # names services, so it is not platform-wide

POSTED = frozenset({TYPE, ASPECT, BREADTH, MARK, WORD, "form", "status", "kind", "outcomes"})
"""Predicates whose values many entities share. The store keeps a bitmap for each value."""

_INDEXED = {name: field.kind for name, field in FIELDS.items() if field.indexed}
_ASPECT_FIELDS = {name: field.aspect for name, field in FIELDS.items() if field.aspect}
_SEARCHED = frozenset(name for name, field in FIELDS.items() if field.searched)
_LONGEST_TERM = 200

Facts = dict[str, list[str]]


def searched_parts(fields: Fields) -> dict[str, str]:
    """The text of each field that full-text search reads."""
    return {
        name: value if isinstance(value, str) else "\n".join(value)
        for name, value in fields.items()
        if name in _SEARCHED
    }


def searched_text(fields: Fields) -> str:
    return "\n".join(searched_parts(fields).values())


def claim_key(claim: str) -> str:
    """The value of CLAIMED that goes with a value of CLAIM."""
    return claim.partition("\n")[0]


def aspects_of(fields: Fields) -> list[str]:
    """Returns the declared and derived aspects, leaving out the entity's type, form and status."""
    aspects = [*fields.get("aspects", ()), *fields.get("outcomes", ())]
    for name, namespace in _ASPECT_FIELDS.items():
        if value := fields.get(name):
            for item in value if isinstance(value, list) else [value]:
                aspects.append(f"{namespace}/{as_name(item)}")
    return list(dict.fromkeys(aspects))


def code_of(document: Document) -> str:
    """Returns the id by which people know a control or a risk, if it has one."""
    is_control = document.type == "authority" and document.fields.get("kind") == "control"
    return document.fields.get("code") or (name_of(document.id) if is_control else "")


def slot_of(document: Document) -> str | None:
    origin, number = document.origin, document.fields.get("number")
    if origin is None or origin.series is None or number is None:
        return None
    return f"{origin.collection} {origin.series} {number}"


def facts_of(document: Document) -> Facts:
    """Returns a document's values by predicate. For the rest see `links` and `words_of`."""
    facts: Facts = {}
    files: set[str] = set()
    broken: set[str] = set()
    for origin in document.origins():
        files.add(origin.path)
        for fault in origin.faults:
            broken.add(fault.invariant)
    if files:
        facts[FILE] = sorted(files)
    if document.type is None:
        return facts | {MARK: [ORPHAN]}
    fields = document.merged()
    for name, value in fields.items():
        if kind := _INDEXED.get(name):
            if kind.many:
                facts[name] = sorted(set(value if kind.name == "keyword" else map(fold, value)))
            else:
                facts[name] = [value if kind.name == "keyword" else fold(value)]
    code = code_of(document)
    facts[TYPE] = [document.type]
    facts[MARK] = _marks(document, fields, code)
    names = (name_of(document.id), fields.get("title", "").strip(), code and code_key(code))
    facts[NAME] = sorted({fold(name)[:400] for name in names if name})
    if aspects := aspects_of(fields):
        facts[ASPECT] = sorted(aspects)
        facts[BREADTH] = [str(sum(map(_adds_breadth, aspects)))]
    if slot := slot_of(document):
        facts[SLOT] = [slot]
    if broken:
        facts[FAULT] = sorted(broken)
    facts |= _positions(fields)
    return facts


@lru_cache(maxsize=4_096)
def _adds_breadth(aspect: str) -> bool:
    return namespace_of(aspect) not in STRUCTURAL


def words_of(document: Document) -> set[str]:
    """The values of WORD. Each word has one, so marking titles adds nothing to the bitmaps."""
    found = words(searched_text(document.merged())) if document.type else set()
    if document.is_record:
        in_title = found & words(document.fields.get("title", ""))
        found -= in_title
        found.update(word + IN_TITLE for word in in_title)
    return found


def _positions(fields: Fields) -> Facts:
    """What finds two decisions that contradict each other without comparing all pairs."""
    facts: Facts = {}
    if claims := fields.get("claims"):
        facts[CLAIM] = sorted({f"{_term(fold(k))}\n{_term(fold(v))}" for k, v in claims.items()})
        facts[CLAIMED] = sorted(set(map(claim_key, facts[CLAIM])))
    is_answered = "chosen" in fields or "logic" in fields
    if is_answered and (question := question_key(fields.get("question", ""))):
        facts[ASKS] = [_term(question)]
    return facts


def _term(text: str) -> str:
    """Text as one short line, which still tells it from every other text."""
    if len(text) <= _LONGEST_TERM and "\n" not in text:
        return text
    from hashlib import sha256

    return sha256(text.encode()).hexdigest()


def _marks(document: Document, fields: Fields, code: str) -> list[str]:
    marks = {
        ALTERNATIVES: len(fields.get("outcomes", ())) > 1,
        ANNOTATED: document.additions,
        CATALOGUED: code or (document.origin and document.origin.catalogue),
        DOMAINLESS: document.type == "decision" and "domain" not in fields,
        ENTITY: True,
        EXPLAINED: "retirement_reason" in fields,
        FOUND: "found" in fields,
        IMPLIED: document.implied,
        LOGIC: "logic" in document.fields,
        RECORD: document.is_record,
        SCOPED: "services" in fields,
    }
    return [mark for mark, holds in marks.items() if holds]
