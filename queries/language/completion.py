"""Lists what can be typed next in a query, from the grammar and from what the graph holds."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from lark import Token

from ...ontology import facts
from ...ontology.keywords import name_of
from ...ontology.values import spelling_key
from ...ontology.vocabulary import FIELDS, LINKS
from ..aspects import known_aspects
from ..graph import Graph, entities, of_type
from ..results import Completion, CompletionKind, Completions
from .fields import (
    FIELD_NAMES,
    FUNCTIONS,
    aspect_namespace,
    field_name,
    is_indexed,
    kind_of,
    last_part,
)
from .parser import STARTS
from .syntax import TERMINAL_NAMES, read_start

Candidates = Iterator[tuple[str, CompletionKind]]

_WORD_BEING_TYPED = re.compile(r"""[^\s()\[\],|=<>"#!]{0,400}\Z""")
_BARE_VALUE = re.compile(r"""[^\s()\[\],|=<>"'#!$@+]+""")
_OPERATORS = ("=", "!=", "<", "<=", ">", ">=")
_STARTS_CONDITION = ("_WHERE", "_AND", "_OR", "_NOT", "_OPEN")
_DATES = ("today", "today - 6 months")


def complete(graph: Graph, before: str, saved: Collection[str], limit: int) -> Completions:
    """Completes the last word of `before`. There is nothing to offer after a syntax error."""
    typed = _WORD_BEING_TYPED.search(before[-400:])
    word = typed[0] if typed else ""
    start = len(before) - len(word)
    tokens, allowed = read_start(before[:start])
    wanted = word.casefold()

    def fits(text: str, kind: CompletionKind) -> bool:
        is_keyword = kind in ("id", "aspect")
        return text.casefold().startswith(wanted) or (
            is_keyword and name_of(text).startswith(wanted)
        )

    candidates = _candidates(graph, tokens, allowed, saved, word) if allowed else ()
    fitting = (Completion(text=text, kind=kind) for text, kind in candidates if fits(text, kind))
    return {"start": start, "items": list(islice(fitting, min(limit, sys.maxsize)))}


def _candidates(
    graph: Graph, tokens: Sequence[Token], allowed: set[str], saved: Collection[str], word: str
) -> Candidates:
    last = tokens[-1].type if tokens else None
    link = _link_before(tokens)
    if "SAVED" in allowed:
        yield from _all("type", STARTS)
        yield from _all("saved", (f"@{name}" for name in saved))
        if word:
            yield from _ids(graph, ())
        return
    if link and "KEYWORD" in allowed:
        yield from _ids(graph, LINKS[link].targets)
        return
    if last == "_ON":
        yield from _all("value", _DATES)
    elif last == "OPERATOR" or (last in ("_OPEN_LIST", "_COMMA") and "STRING" in allowed):
        yield from _values(graph, _compared_field(tokens))
    elif last == "FUNCTION":
        yield from _arguments(tokens[-1].rstrip("( ").lower())
    elif "OPERATOR" in allowed:
        yield from _all("operator", _OPERATORS)
    yield from _keywords(allowed)
    if last == "_PIPE":
        yield from _all("link", LINKS)
    elif "FUNCTION" in allowed:
        yield from _fields(word)
        if last in _STARTS_CONDITION:
            yield from _all("aspect", known_aspects(graph))


def _all(kind: CompletionKind, texts: Iterable[str]) -> Candidates:
    return ((text, kind) for text in texts)


def _keywords(allowed: set[str]) -> Candidates:
    for name in sorted(allowed - TERMINAL_NAMES.keys()):
        word = name.strip("_").lower()
        starts_condition = word == "in" and "_NOT" in allowed
        yield ("in force" if starts_condition else word), "keyword"
    if "_PIPE" in allowed:
        yield "|", "operator"


def _fields(word: str) -> Candidates:
    link, dot, _ = word.rpartition(".")
    through = f"{link}." if dot and field_name(f"{link}.id") and kind_of(link) == "link" else ""
    for name in FIELD_NAMES:
        yield through + name, "link" if name in LINKS else "field"
    yield from _all("keyword", (f"{name}(" for name in FUNCTIONS))


def _arguments(function: str) -> Candidates:
    if function == "count":
        yield from _all("link", LINKS)
        yield from _all("field", (name for name, field in FIELDS.items() if field.kind.many))
    else:
        yield from _all("field", (name for name in FIELDS if kind_of(name) == "date"))


def _link_before(tokens: Sequence[Token]) -> str | None:
    """The link that the tokens end with, if they do."""
    words = [token for token in tokens[-2:] if token.type != "PLUS"]
    name = spelling_key(words[-1].removesuffix("+")) if words and words[-1].type == "WORD" else ""
    return name if name in LINKS else None


def _compared_field(tokens: Sequence[Token]) -> str:
    """The last part of the field that stands before the last comparison."""
    signs = [at for at, token in enumerate(tokens) if token.type in ("OPERATOR", "_IN")]
    field = field_name(tokens[signs[-1] - 1]) if signs else None
    return last_part(field or "")


def _values(graph: Graph, field: str) -> Candidates:
    if field == "id" or field in LINKS:
        yield from _ids(graph, LINKS[field].targets if field in LINKS else ())
        return
    values: Sequence[str] = ()
    if kind_of(field) == "date":
        values = _DATES
    elif namespace := aspect_namespace(field):
        values = sorted(map(name_of, graph.counts(facts.ASPECT, f"{namespace}/")))
    elif is_indexed(field):
        counts = graph.counts(field)
        values = sorted(counts, key=lambda value: (-counts[value], value))
    for value in values:
        if value not in _DATES and not _BARE_VALUE.fullmatch(value):
            value = '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'
        yield value, "value"


def _ids(graph: Graph, types: Sequence[str]) -> Candidates:
    nodes = of_type(graph, *types) if types else entities(graph)
    for start in range(0, len(nodes), 2_000):
        yield from _all("id", graph.listed(list(nodes[start : start + 2_000])))
