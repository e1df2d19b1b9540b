"""Rewrites a query that follows the habits of SQL or English, for the hint of its error.

A rewrite is only ever suggested, never run, and only if it parses.
"""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache

from ...ontology.errors import InputError
from ...ontology.values import spelling_key
from ...ontology.vocabulary import FIELDS, LINKS, TYPES
from ..graph import Graph, entities, in_order
from .fields import FIELD_NAMES, field_name
from .parser import STARTS
from .syntax import QueryError

_LONGEST = 1_000
_MOST_MISPLACED_NAMES = 10
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'|#.*""")
# While the rules run, each quoted text is its number between two control characters.
_HIDDEN = r"\x02(\d+)\x03"

_TYPE = "|".join(STARTS)
_LINK = "|".join(LINKS)
_STATUS = "|".join(
    word
    for entity_type in TYPES.values()
    if "status" in entity_type.fields
    for word in entity_type.fields["status"].kind.words
)
_DATE_FIELD = "|".join(name for name, field in FIELDS.items() if field.kind.name == "date")
_NAME = r"[\w.()+-]+"
_VALUE = r"[^\s|(),]+"
_UNIT = r"(?:day|week|month|year)s?"
_STEP_END = r"(?= ?\||$)"
_SQL = re.compile(rf"select (.+?) from ({_TYPE})\b(.*)", re.I)

_OTHER_NAMES = {
    "year": "year(date)",
    "month": "month(date)",
    "created": "date",
    "created_at": "date",
    "decided": "date",
    "name": "title",
    "tag": "aspects",
    "tags": "aspects",
    "author": "deciders",
    "authors": "deciders",
    "text": "body",
    "content": "body",
}
_DATE_SIGNS = {"since": ">=", "from": "=", "after": ">", "before": "<", "in": "="}


def _date_comparison(found: re.Match[str]) -> str:
    return f"{found[1] or 'date'} {_DATE_SIGNS[found[2].lower()]} "


def _field_contains(found: re.Match[str]) -> str:
    return f"{found[1]} contains " if field_name(found[1]) else found[0]


# Patterns and their replacements, applied in order and without regard to case.
_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r" ?[;?]$", ""),
    (r" ?&& ?", " and "),
    (r" ?\|\| ?", " or "),
    (r"<>", "!="),
    # How a question starts
    (r"^(?:(?:list|show|find|get|select|which|what|me|all|every|the) )+(?!.* from )", ""),
    (r"^(?:how many|number of|count(?: of)?) (.*?) (?:by|per) (.*)", r"\1 | count by \2"),
    (r"^(?:how many|number of|count(?: of)?) (.*?)(?: are there)?$", r"\1 | count"),
    *((rf"^{name}(?= |$)", each.plural) for name, each in TYPES.items()),
    (rf"^({_STATUS}) ({_TYPE})(?: where)?{_STEP_END}", r"\2 where status = \1"),
    (rf"^({_STATUS}) ({_TYPE}) (?:where )?", r"\2 where status = \1 and "),
    (rf"^({_TYPE}) (?:that are|which are|that|which|are|whose) ", r"\1 where "),
    (rf"^(?:where )?(?={_NAME} ?[=<>!])", "decisions where "),
    # Steps
    (r"(?: ?\|)? (?:order|ordered|sort|sorted) by ", " | sort "),
    (r"(?: ?\|)? (?:group by|grouped by|per) ", " | count by "),
    (rf"^({_TYPE}) by ", r"\1 | count by "),
    (r"(?: ?\|)? (?:top|first|take|head) (\d+)", r" | limit \1"),
    (r"(?: ?\|)? newest first", " | sort date desc"),
    (r"(?: ?\|)? oldest first", " | sort date"),
    (r"\| ?(?:order|filter) (?=\S+ ?(?:[=<>!]|contains))", "| where "),
    (r"\| ?order ", "| sort "),
    (r"\| ?(?:distinct|unique|group) ", "| count by "),
    (r"\| ?count\((\w+)\)", r"| count by \1"),
    (r" ?\| ?select \*", ""),
    (r"\btags? ?= ?", "aspects contains "),
    (r"\b(?:len|length|size)\(", "count("),
    (r"\bdescending\b", "desc"),
    (r"\bascending\b", "asc"),
    (r"\bcount ?\(\*\)", "count"),
    (r"(?<![|,=])(?<! sort) (sort |limit \d|select |count by |count$)", r" | \1"),
    (r"(\| ?count by [^|]*?) ?\| ?count$", r"\1"),
    (r"\| ?count \| count by ", "| count by "),
    # Conditions
    *((rf"\b{link.replace('_', ' ')}\b", link) for link in LINKS if "_" in link),
    (rf"^({_TYPE}) ({_LINK}){_STEP_END}", r"\1 | \2"),
    (rf"^([^\s|]+/[^\s|]+) ({_LINK})\b", r"\1 | \2"),
    (r"\b(?:now\(\)|current_date|getdate\(\)|today\(\))", "today"),
    (r"\bin force (?:at|in|during|as of) ", "in force on "),
    (r"(?<=[<>=] )now\b", "today"),
    (rf"\binterval (\d+ {_UNIT})", r"\1"),
    (rf"\b(\d+ {_UNIT}) ago\b", r"today - \1"),
    (rf"\b(?:in|from|within) the (?:last|past) (\d+ {_UNIT})", r"since today - \1"),
    (rf"\bolder than (\d+ {_UNIT})", r"before today - \1"),
    (
        rf"(?<!\w)(?:({_DATE_FIELD}) )?(?:is )?(since|after|before|from|in) (?=\d{{4}}|today)",
        _date_comparison,
    ),
    (rf"({_NAME}) between (today - \d+ \w+|{_VALUE}) and ({_VALUE})", r"\1 >= \2 and \1 <= \3"),
    (rf"({_NAME}) (?:is not|!=) (?:null|empty|missing)\b", r"has \1"),
    (rf"({_NAME}) (?:is|=) (?:null|empty|missing)\b", r"not has \1"),
    (r"\b(?:has no|have no|with no|without|no) (?:an? |any )?", "not has "),
    (rf"\b(?:with|have|having) (?=\w+{_STEP_END})", "has "),
    (rf"^({_TYPE}) with ", r"\1 where "),
    (r"\b(?:about|mentioning|mentions?|matching|containing) ", "matches "),
    (r"\b(where|and|or|not) contains ", r"\1 matches "),
    (rf"({_NAME}) not (in|i?like|contains) ", r"not \1 \2 "),
    (r" in ?\(([^()]*)\)", r" in [\1]"),
    (r" ?(?: i?like | ~ )", " contains "),
    (r"\b(\w+) matches ", _field_contains),
    (r" is not ", " != "),
    (r" (?:is|equals) ", " = "),
    (r"(?<=\w): ?(?=\w|\x02)", " = "),
    (rf"^({_TYPE}) (?!where |\|)", r"\1 where "),
    (rf", (?={_NAME} ?[=<>!])", " and "),
    (rf"\b(where|and|or|not) ({_LINK})(?= and | or | ?\||$)", r"\1 has \2"),
    (
        r"\b(title (?:=|contains)|matches) (\w+(?: (?!and |or )\w+)+)(?= and | or | ?\||$)",
        r'\1 "\2"',
    ),
    (rf"\b(where|and|or|not) ({_STATUS})(?= and | or | ?\||$)", r"\1 status = \2"),
]


def with_rewrite(
    error: InputError, text: str, graph: Graph, parse: Callable[[str], object]
) -> InputError:
    """The error of a query, with the query that was probably meant as its hint, if there is one."""
    if not isinstance(error, QueryError) or error.code == "unknown-type" or len(text) > _LONGEST:
        return error
    nested_keys = cache(lambda: _nested_keys(graph))
    for candidate in dict.fromkeys([text, _translated(text)]):
        for _ in range(_MOST_MISPLACED_NAMES):
            try:
                parse(candidate)
            except QueryError as failure:
                if failure.code != "unknown-field" or failure.text != candidate:
                    break
                name = failure.word
                meant = nested_keys().get(spelling_key(name)) or _OTHER_NAMES.get(name.lower())
                if name.startswith("-") and candidate[: failure.position].endswith(("sort ", ", ")):
                    meant = f"{name[1:]} desc"
                # A lone typo has a better hint already: it lists every near name.
                if meant is None and candidate != text:
                    meant = next(iter(get_close_matches(name.lower(), FIELD_NAMES, 1, 0.8)), None)
                if meant is None:
                    break
                end = failure.position + len(name)
                candidate = candidate[: failure.position] + meant + candidate[end:]
            except InputError:
                break
            else:
                hint = f"Write it as: {candidate}"
                return InputError(error.code, error.message, hint, rewritten=candidate)
    return error


def _translated(text: str) -> str:
    strings: list[str] = []

    def hide(found: re.Match[str]) -> str:
        if found[0].startswith("#"):
            return ""
        strings.append(found[0])
        return f"\x02{len(strings) - 1}\x03"

    def without_wildcards(found: re.Match[str]) -> str:
        string = strings[int(found[2])]
        strings[int(found[2])] = string[0] + string[1:-1].strip("%") + string[-1]
        return found[0]

    query = " ".join(_STRING_OR_COMMENT.sub(hide, re.sub("[\x02\x03]", "", text)).split())
    query = re.sub(rf"(like) {_HIDDEN}", without_wildcards, query, flags=re.I)
    query = _from_sql(query.rstrip("; "))
    for pattern, replacement in _RULES:
        query = re.sub(pattern, replacement, query, flags=re.I)
    return re.sub(_HIDDEN, lambda found: strings[int(found[1])], " ".join(query.split()))


def _from_sql(query: str) -> str:
    """Moves the columns of `SELECT … FROM` to the end. Other rules add the pipes."""
    found = _SQL.fullmatch(query)
    if not found:
        return query
    columns, rest = found[1], found[2].lower() + found[3]
    if columns == "*" or re.search(r"\bgroup by\b", rest, re.I):
        return rest
    if re.fullmatch(r"count ?\((?:\*|1|id)\)", columns, re.I):
        return f"{rest} | count"
    if columns.lower().startswith("distinct "):
        return f"{rest} | count by {columns.partition(' ')[2]}"
    return f"{rest} | select {columns}"


def _nested_keys(graph: Graph) -> dict[str, str]:
    """Each key that some entity has under `extra` or `claims`, and the field that reaches it."""
    keys: dict[str, str] = {}
    for _, document in in_order(graph, entities(graph)):
        fields = document.merged()
        for mapping in ("extra", "claims"):
            for key in fields.get(mapping, ()):
                keys.setdefault(spelling_key(key), f"{mapping}.{'_'.join(key.split())}")
    return keys
