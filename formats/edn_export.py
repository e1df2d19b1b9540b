"""Writes decisions, authorities, risks and realizations as Atlas's `register!` forms."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from ..ontology.documents import Document, Fields, merge
from ..ontology.errors import InputError
from ..ontology.keywords import name_of
from ..ontology.vocabulary import KEYS, LINKS, TYPE_ALIASES, TYPES
from .display import counted, to_json

_ATLAS_TYPES = {name_of(own): atlas for atlas, own in TYPE_ALIASES.items()}
_ATLAS_TYPES["realization"] = "atlas/execution-function"
# Clojure cannot read a keyword with a part that starts with a digit, as a record's number does.
_KEYWORD = re.compile(r"(?:[^\W\d][\w.+?!-]*/)?[^\W\d][\w.+?!-]*")
_KEYWORDS_IN_LOGIC = ("key", "op", "then", "else", "default")
_BODIES = {"llm": "instruction", "code": "function"}


def write_edn(documents: Iterable[Document]) -> str:
    """Writes one form for each entity that Atlas has a type for. A comment counts the others."""
    forms, others = [], Counter[str]()
    for document in documents:
        if document.type in _ATLAS_TYPES and (document.stated or document.is_found):
            forms.append(_form(document, document.type))
        elif document.type and document.stated:
            others[document.type] += 1
    if not forms:
        message = "There is no decision, authority, risk or realization to export."
        raise InputError("nothing-found", message, "Export the rest as yaml or json.")
    if others:
        listed = ", ".join(counted(n, name, TYPES[name].plural) for name, n in others.items())
        forms.append(f";; Left out, since Atlas has no type for them: {listed}.\n")
    return "\n".join(forms)


def _form(document: Document, type_name: str) -> str:
    fields = reduce(merge, (statement.fields for statement in document.statements()))
    aspects = list(fields.get("aspects", ()))
    if "status" in fields:
        aspects.append(f"status/{fields['status']}")
    atlas_type = _ATLAS_TYPES[type_name]
    namespace = name_of(atlas_type) if type_name == "realization" else type_name
    properties = "\n  ".join(
        f":{namespace}/{name.replace('_', '-')} {value}"
        for name, value in _properties(fields, type_name).items()
    )
    head = f"{_keyword(document.id)} :{atlas_type}"
    return f"(registry/register!\n {head}\n {_set(aspects)}\n {{{properties}}})\n"


def _properties(fields: Fields, type_name: str) -> dict[str, str]:
    # Without this, a realization would read back with its Atlas type as its kind.
    properties = {"kind": "nil"} if type_name == "realization" else {}
    logic = fields.get("logic", {})
    # A predicate without branches takes them from the order of the outcomes.
    is_ordered = logic.get("style") == "predicate" and not logic.keys() & {"then", "else"}
    for name, field in KEYS[type_name].items():
        if name not in fields or name in ("aspects", "status"):
            continue
        value = fields[name]
        if name == "logic":
            properties |= {"logic_style": f":{logic['style']}", "logic_body": _body(logic)}
        elif name in LINKS or (name == "outcomes" and not is_ordered):
            properties[name] = _set(value)
        else:
            properties[name] = _value(value, as_keyword=field.kind.name == "keyword")
    return properties


def _body(logic: Mapping[str, Any]) -> str:
    body = {key: value for key, value in logic.items() if key != "style"}
    if list(body) == [_BODIES.get(logic["style"])]:
        return _value(*body.values())
    return _value(body, keyword_keys=_KEYWORDS_IN_LOGIC)


def _value(value: Any, as_keyword: bool = False, keyword_keys: tuple[str, ...] = ()) -> str:
    if isinstance(value, Mapping):
        pairs = (
            f"{_keyword(key)} {_value(item, key in keyword_keys, keyword_keys)}"
            for key, item in value.items()
        )
        return f"{{{' '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{' '.join(_value(item, as_keyword, keyword_keys) for item in value)}]"
    if as_keyword and isinstance(value, str):
        return _keyword(value)
    # JSON's numbers, truth values and string escapes mean the same in EDN.
    return "nil" if value is None else to_json(value)


def _set(keywords: Iterable[str]) -> str:
    return f"#{{{' '.join(map(_keyword, keywords))}}}"


def _keyword(text: str) -> str:
    return f":{text}" if _KEYWORD.fullmatch(text) else to_json(text)
