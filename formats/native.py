"""The native format: entities and annotations in YAML or JSON."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from ..ontology.deadline import check_deadline
from ..ontology.documents import Addition, Document, Fields, Origin, merge
from ..ontology.errors import InputError, combine, did_you_mean, error_at, nearest, quote
from ..ontology.normalise import is_structural, normalise, without_empty
from ..ontology.values import spelling_key
from ..ontology.vocabulary import ANNOTATION_KEYS, KEYS, TYPES
from .display import to_json
from .native_fields import FieldReader

SUFFIXES = (".yaml", ".yml", ".json")
_TYPE_OF_SECTION = {entity_type.plural: name for name, entity_type in TYPES.items()}
_COMMONLY_CALLED = {"services": "realizations", "policies": "authorities", "rules": "decisions"}
_SECTIONS = (*_TYPE_OF_SECTION, "annotations")
_OWN_SECTIONS = ("decisions", "authorities", "risks", "realizations")
_TYPED_ID = r":?(?:adr|decision|authority|risk)(?:\.[^\s/]{1,300})?/"
_SECTION_KEY = re.compile(rf"""\b({"|".join(_SECTIONS)})["']?[ \t]*:""", re.IGNORECASE)
_KEYWORD_ID = re.compile(
    r"""\b(?:id|target)["']?[ \t]*:[ \t]*["']?:?[\w.+-]{1,200}(?:/|--)\w""", re.IGNORECASE
)
_TRAIT = re.compile(
    rf"""^(?:\{{? {{0,4}}")?(?:{"|".join(_TYPE_OF_SECTION)})"?[ \t]*:"""
    r"""|\bid["']?[ \t]*:[ \t]*["']?:?(?:decision|authority|risk)[\w.-]{0,200}/""",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_ERRORS = 200


def might_be_native(text: str) -> bool:
    """Whether a text may be native.

    This quick look spares parsing a repository's unrelated YAML.
    """
    return has_native_trait(text) or (has_keyword_ids(text) and bool(_SECTION_KEY.search(text)))


def has_keyword_ids(text: str) -> bool:
    return bool(_KEYWORD_ID.search(text))


def has_native_trait(text: str) -> bool:
    """Tests loosely, where native files are expected, so that one typo cannot hide a file."""
    return bool(_TRAIT.search(text))


def is_native(value: Any) -> bool:
    """Whether parsed YAML or JSON is meant for decisis, valid or not."""
    return isinstance(value, Mapping) and any(
        _is_entry(spelling_key(section), {spelling_key(key): item for key, item in entry.items()})
        for section, entries in value.items()
        for entry in (entries if isinstance(entries, list) else [entries])
        if isinstance(entry, Mapping)
    )


def _is_entry(section: str, entry: Mapping[str, Any]) -> bool:
    name = str(entry.get("id") or entry.get("target"))
    if re.match(_TYPED_ID, name, re.IGNORECASE):
        return section in _SECTIONS or bool(nearest(section, _OWN_SECTIONS))
    if section not in _SECTIONS or not re.search("/|--", name):
        return False
    # Other programs have `questions`, `maps` and `annotations` too, but with keys of their own.
    known = KEYS.get(_TYPE_OF_SECTION.get(section, ""), ANNOTATION_KEYS)
    return section in _OWN_SECTIONS or entry.keys() <= {"id", "target", *known}


def parse(text: str, path: str) -> list[Any]:
    """Returns the YAML or JSON documents in a file, as plain values."""
    from .yaml_json import load_json, load_yaml

    if path.lower().endswith(".json"):
        return [load_json(text, path)]
    if not path.lower().endswith(SUFFIXES) and re.match(r'\s*\{\s*"', text):
        return [load_json(text, path)]
    return [value for value in load_yaml(text, path) if value is not None]


def read_native(values: Iterable[Any], path: str) -> list[Document]:
    """Returns one document for each id that is stated or annotated.

    Raises with every fault it finds.
    """
    reader = _Reader(path)
    for value in values:
        for section, item, line in reader.items(value):
            check_deadline()
            if len(reader.errors) < _MOST_ERRORS:
                reader.read(section, item, line)
    if reader.errors:
        raise combine(reader.errors)
    return reader.documents()


class _Reader:
    def __init__(self, path: str) -> None:
        self.errors: list[InputError] = []
        self._path = path
        self._fields = {
            section: FieldReader("id", KEYS[name]) for section, name in _TYPE_OF_SECTION.items()
        }
        self._fields["annotations"] = FieldReader("target", ANNOTATION_KEYS)
        self._origin = Origin(path, 1, {})
        self._entities: dict[str, Document] = {}
        self._additions: dict[str, list[Addition]] = {}

    def documents(self) -> list[Document]:
        documents = dict(self._entities)
        for target, additions in self._additions.items():
            document = documents.get(target) or Document(target, None, {})
            documents[target] = document._replace(additions=(_as_one(additions),))
        return list(documents.values())

    def items(self, value: Any) -> Iterator[tuple[str, Any, int]]:
        if not isinstance(value, Mapping):
            hint = "Start it with a section such as `decisions:`."
            self._fail(1, "bad-document", "a native file is a mapping of sections.", hint)
            return
        for key, items in value.items():
            section, line = spelling_key(str(key)), getattr(value, "lines", {}).get(key, 0)
            if section in _SECTIONS:
                listed = items if isinstance(items, list | tuple) else [items]
                yield from ((section, item, line) for item in listed if item is not None)
            elif section != "$schema":
                hint = did_you_mean(_COMMONLY_CALLED.get(section, section), _SECTIONS)
                self._fail(line, "unknown-key", f"unknown section {quote(key)}.", hint)

    def read(self, section: str, item: Any, section_line: int) -> None:
        origin = self._origin_of(item, section_line)
        fields = self._fields[section].read(item) or self._read_by_model(section, item, origin)
        if fields is None:
            return
        try:
            if section == "annotations":
                self._annotate(fields.pop("target"), without_empty(fields), origin)
            else:
                self._state(fields.pop("id"), _TYPE_OF_SECTION[section], fields, origin)
        except ValueError as error:
            line = origin.lines.get("aspects", origin.line)
            self._fail(line, "bad-value", f"{error}.", "Correct the aspect.")

    def _origin_of(self, item: Any, section_line: int) -> Origin:
        """Returns the entries of JSON that is written on one line share one origin."""
        line = getattr(item, "line", section_line)
        written = getattr(item, "lines", {})
        lines = {spelling_key(key): at for key, at in written.items() if at != line}
        if line != self._origin.line or lines != self._origin.lines:
            self._origin = Origin(self._path, line, lines)
        return self._origin

    def _read_by_model(self, section: str, item: Any, origin: Origin) -> Fields | None:
        """Reads an entry that is written in an unusual way, or notes all that is wrong with it."""
        from pydantic import ValidationError

        from ..ontology.models import SECTIONS

        model = SECTIONS[section]
        try:
            return model.model_validate(item).stated()
        except ValidationError as error:
            for fault in error.errors(include_url=False):
                key = str(fault["loc"][0]) if fault["loc"] else ""
                explanation = self._explain(section, item, key, fault, model.model_fields)
                self._fail(origin.lines.get(key, origin.line), *explanation)
        return None

    def _state(self, id: str, type_name: str, fields: Fields, origin: Origin) -> None:
        if first := self._entities.get(id):
            place = f" at line {first.origin.line}" if first.origin and first.origin.line else ""
            message = f"duplicate id {id}; it is already stated{place}."
            self._fail(origin.line, "duplicate-id", message, "Give each entity its own id.")
        else:
            self._entities[id] = Document(id, type_name, normalise(type_name, fields), origin)

    def _annotate(self, target: str, fields: Fields, origin: Origin) -> None:
        for aspect in filter(is_structural, fields.get("aspects", ())):
            raise ValueError(f"an annotation cannot change the type, form or status ({aspect})")
        if fields:
            self._additions.setdefault(target, []).append(Addition(fields, origin))

    def _explain(
        self, section: str, item: Any, key: str, fault: Any, known: Collection[str]
    ) -> tuple[str, str, str]:
        name = item.get("id") or item.get("target") if isinstance(item, Mapping) else None
        entry = quote(name) if isinstance(name, str) else f"an entry of {section}"
        if fault["type"] == "extra_forbidden":
            fields = ", ".join(name for name in known if name != "extra")
            otherwise = f"Free data goes under `extra`. The keys are: {fields}."
            otherwise = otherwise if "extra" in known else ""
            hint = did_you_mean(key, known, otherwise)
            return "unknown-key", f"unknown key {quote(key)} in {entry}.", hint
        if fault["type"] == "missing":
            hint = f"Add one, such as `{key}: decision.payments/refund-route`."
            return "missing-key", f"{entry} has no {key}.", hint
        if fault["type"] != "value_error":
            message = f"{entry} must be a mapping, but is {quote(item)}."
            return "bad-value", message, "Write it as `- id: namespace/name`."
        reason = str(fault["ctx"]["error"]).removesuffix(".")
        code = "bad-keyword" if "is not a keyword" in reason else "bad-value"
        message = f"{key} of {entry}: {reason}" if key else f"{entry}: {reason}"
        return code, message if message.endswith("?") else f"{message}.", "Correct the value."

    def _fail(self, line: int, code: str, message: str, hint: str) -> None:
        self.errors.append(error_at(self._path, line, code, message, hint))


def _as_one(additions: list[Addition]) -> Addition:
    """Merges one file's annotations of one entity. Each field keeps its first line."""
    (fields, origin), *later = additions
    assert origin
    lines, seen = dict(origin.lines), set(fields)
    for more, place in later:
        assert place
        lines = {**dict.fromkeys(more.keys() - seen, place.line), **place.lines, **lines}
        seen.update(more)
    return Addition(merge(fields, *(each.fields for each in later)), origin._replace(lines=lines))


def to_native(documents: Iterable[Document]) -> dict[str, list[Fields]]:
    """Documents as the sections of a native file, each stated as its owner states it."""
    sections: dict[str, list[Fields]] = {section: [] for section in _SECTIONS}
    for document in documents:
        # Without the files and standards that were found, their links would lead nowhere.
        if document.type and (document.stated or document.is_found):
            fields = document.fields
            ordered = {key: fields[key] for key in KEYS[document.type] if key in fields}
            sections[TYPES[document.type].plural].append({"id": document.id, **ordered})
        for addition in document.additions:
            sections["annotations"].append({"target": document.id, **addition.fields})
    return {section: items for section, items in sections.items() if items}


def write_json(documents: Iterable[Document]) -> str:
    return to_json(to_native(documents), indent=2) + "\n"


def write_yaml(documents: Iterable[Document]) -> str:
    from .yaml_json import dump_yaml

    return dump_yaml(to_native(documents))
