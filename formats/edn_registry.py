"""Reads Atlas's `(register! id type aspects properties)` forms as documents."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..ontology.documents import Document
from ..ontology.errors import InputError, combine, error_at, quote
from ..ontology.keywords import name_of
from ..ontology.values import WrittenNumber, spelling_key
from ..ontology.vocabulary import KEYS, TYPE_ALIASES, TYPES
from .edn import Form, read_forms
from .native import read_native
from .yaml_json import Located

_CONSTANTS = {"nil": None, "true": True, "false": False}
_NUMBER = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,400}))(?:N|(\.[0-9]*)?([eE][-+]?[0-9]+)?M?)")
_OTHER_NAMES = {"authority": {"retirement_reason": "revocation_reason"}}
_LOGIC_KEYS = ("logic_style", "logic_body")
_SHAPE = "Write it as (register! :namespace/name :atlas/decision #{aspects} {properties})."


def read_registry(text: str, path: str) -> list[Document]:
    sections: dict[str, list[Located]] = {}
    errors = []
    for call in list(_calls(read_forms(text, path))):
        try:
            type_name, entry = _Registration(text, path).read(call)
            sections.setdefault(TYPES[type_name].plural, []).append(entry)
        except InputError as error:
            errors.append(error)
    if errors:
        raise combine(errors)
    return read_native([sections], path)


def _calls(forms: Iterable[Form]) -> Iterator[Form]:
    """Calls at any depth that name an Atlas type, unless they are quoted or in a `comment`."""
    for form in forms:
        head = name_of(form.items[0].text) if form.kind == "list" and form.items else None
        if head == "register!":
            arguments = [each for item in form.items[1:4] for each in (item, *item.items)]
            if any(argument.text.startswith(":atlas/") for argument in arguments):
                yield form
        elif head not in ("comment", "quote") and form.kind not in ("'", "`"):
            yield from _calls(form.items)


def _is_keyword(form: Form) -> bool:
    return form.kind == "atom" and form.text.startswith(":") and not form.text.startswith("::")


class _Registration:
    def __init__(self, text: str, path: str) -> None:
        self._text = text
        self._path = path

    def read(self, call: Form) -> tuple[str, Located]:
        id, atlas_type, aspects, properties = self._arguments(call)
        type_name = name_of(TYPE_ALIASES.get(atlas_type, "realization"))
        entry = Located(call.line)
        entry["id"] = self._data(id)
        entry["aspects"] = [a for a in self._data(aspects) if a != atlas_type]
        entry.lines["aspects"] = aspects.line
        extra, forms = {}, {}
        for key, (written, form) in self._pairs(properties).items():
            name = _field_name(key, type_name, name_of(atlas_type))
            if name is None or (name in entry and name != "extra"):
                extra[key] = self._data(form, keep_code=True)
            else:
                entry[name] = self._data(form, keep_code=name == "logic_body" and _is_symbol(form))
                entry.lines[name], forms[name] = written.line, form
        if extra:
            given = entry.get("extra") or {}
            entry["extra"] = {**extra, **given} if isinstance(given, dict) else given
        if type_name == "realization":
            entry.setdefault("kind", name_of(atlas_type))
        self._settle_logic(entry, forms)
        return type_name, entry

    def _arguments(self, call: Form) -> tuple[Form, str, Form, Form]:
        arguments = call.items[1:]
        if len(arguments) == 3 and arguments[1].kind == "set":  # the type is among the aspects
            types = [item for item in arguments[1].items if item.text.startswith(":atlas/")]
            types.sort(key=lambda item: item.text[1:] not in TYPE_ALIASES)
            arguments[1:1] = types[:1]
        if len(arguments) != 4 or not _is_keyword(arguments[1]):
            raise self._error(call, "register! takes an id, a type, aspects and a map.", _SHAPE)
        id, written_type, aspects, properties = arguments
        if aspects.kind not in ("set", "vector"):
            raise self._not_data(aspects, "a set of aspects")
        atlas_type = written_type.text[1:]
        # Any other type is some engine's part, but one so close to a known type is a typo.
        close = process.extractOne(
            atlas_type, list(TYPE_ALIASES), scorer=OSA.distance, score_cutoff=2
        )
        if close and atlas_type not in TYPE_ALIASES:
            message = f"unknown type {written_type.text}."
            raise self._error(written_type, message, f"Did you mean :{close[0]}?")
        return id, atlas_type, aspects, properties

    def _settle_logic(self, entry: Located, forms: dict[str, Form]) -> None:
        style, body = entry.get("logic_style"), entry.get("logic_body", entry.get("logic"))
        if style != "code" and "logic_body" in forms and _is_symbol(forms["logic_body"]):
            raise self._not_data(forms["logic_body"], "data")
        if not isinstance(body, dict) or body.get("style", style) != "predicate":
            return
        # A predicate without branches takes them from the order of outcomes, and a set has none.
        is_set = "outcomes" in forms and forms["outcomes"].kind == "set"
        if is_set and not body.keys() & {"then", "else"}:
            body["then"] = None

    def _pairs(self, form: Form, keep_code: bool = False) -> dict[str, tuple[Form, Form]]:
        namespace = ""
        if re.fullmatch("#:[^:]+", form.kind):
            namespace, form = f"{form.kind[2:]}/", form.items[0]
        if form.kind != "map":
            raise self._not_data(form, "a map")
        if len(form.items) % 2:
            raise self._error(form, "a key of this map has no value.", "Give each key one.")
        pairs: dict[str, tuple[Form, Form]] = {}
        for written, value in zip(form.items[::2], form.items[1::2], strict=True):
            key = self._data(written, keep_code)
            key = key if isinstance(key, str) else self._text[written.span]
            if namespace and _is_keyword(written):
                key = key.removeprefix("_/") if "/" in key else namespace + key
            if key in pairs:
                message = f"duplicate key {quote(key)}; it is first at line {pairs[key][0].line}."
                raise self._error(written, message, "Keep one of the two.")
            pairs[key] = written, value
        return pairs

    def _data(self, form: Form, keep_code: bool = False) -> Any:
        """Converts a form to JSON. With `keep_code`, code that would have to run stays text."""
        if form.kind == "string":
            return form.text
        if form.kind in ("vector", "set"):
            return [self._data(item, keep_code) for item in form.items]
        if form.kind == "map" or re.fullmatch("#:[^:]+", form.kind):
            mapping = Located(form.line)
            for key, (_, value) in self._pairs(form, keep_code).items():
                mapping[key] = self._data(value, keep_code)
            return mapping
        if form.kind in ("#inst", "#uuid"):
            return self._data(form.items[0], keep_code)
        if form.kind in ("'", "#'"):
            quoted = form.items[0]
            return self._data(
                quoted._replace(kind="vector") if quoted.kind == "list" else quoted, True
            )
        if form.kind == "atom" and not _is_symbol(form):
            return _atom(form.text)
        if keep_code:
            return self._text[form.span]
        raise self._not_data(form, "data")

    def _not_data(self, form: Form, wanted: str) -> InputError:
        message = f"expected {wanted}, found {quote(self._text[form.span])}."
        return self._error(form, message, "Write the value out: decisis reads code, and runs none.")

    def _error(self, form: Form, message: str, hint: str) -> InputError:
        return error_at(self._path, form.line, "bad-edn", message, hint)


def _is_symbol(form: Form) -> bool:
    is_literal = _is_keyword(form) or form.text in _CONSTANTS or _NUMBER.fullmatch(form.text)
    return form.kind == "atom" and not is_literal


def _atom(text: str) -> Any:
    if number := _NUMBER.fullmatch(text):
        return WrittenNumber(text.removesuffix("M")) if number[2] or number[3] else int(number[1])
    return _CONSTANTS[text] if text in _CONSTANTS else text[1:]


def _field_name(key: str, type_name: str, atlas_name: str) -> str | None:
    """Returns the field that a property stands for. None sends it to `extra`."""
    namespace, _, name = key.rpartition("/")
    if namespace not in ("", "atlas", "decision", type_name, atlas_name):
        return None
    name = spelling_key(name)
    name = _OTHER_NAMES.get(type_name, {}).get(name, name)
    is_known = name in KEYS[type_name] or (name in _LOGIC_KEYS and "logic" in KEYS[type_name])
    # The properties of a decision are all known, so another in their namespace is a typo.
    return name if is_known or namespace == type_name == "decision" else None
