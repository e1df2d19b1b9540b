"""The pydantic models of the native format, made from the vocabulary.

Type checkers read the same models in `__init__.pyi`.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, PlainValidator, WithJsonSchema, model_validator

from .declaring import Field
from .found_link import FoundLink
from .logic import join_logic
from .values import KEYWORD, Kind, spelling_key
from .vocabulary import ANNOTATION_KEYS, KEYS, TYPES

_PYTHON_TYPES = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "object": dict[str, Any],
}


class Statement(BaseModel):
    """An entity or annotation as a person writes it."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _respell_keys(cls, written: Any) -> Any:
        if not isinstance(written, Mapping):
            return written
        keys = {spelling_key(str(key)): value for key, value in written.items()}
        if len(keys) < len(written):
            spelled = [spelling_key(str(key)) for key in written]
            twice = next(key for key in spelled if spelled.count(key) > 1)
            raise ValueError(f"the key `{twice}` is given twice, in different spellings")
        if "logic_style" in keys and "logic" not in keys:
            keys["logic"] = join_logic(keys.pop("logic_style"), keys.pop("logic_body", None))
        return {key: value for key, value in keys.items() if _says_something(cls, key, value)}

    def stated(self) -> dict[str, Any]:
        """The keys that were given, in stored form and in the vocabulary's order."""
        return {key: value for key, value in self.__dict__.items() if value is not None}


def _says_something(model: type[Statement], key: str, value: Any) -> bool:
    """A blank value counts as absent; a blank unknown key is still reported."""
    return (value is not None and value != "") or key not in model.model_fields


def python_type(schema: Mapping[str, Any]) -> Any:
    """The type of a field's stored form, from its JSON Schema."""
    if schema.get("title") == FoundLink.__name__:
        return FoundLink
    if "enum" in schema:
        return Literal[*schema["enum"]]
    if schema["type"] == "array":
        item = python_type(schema["items"]) if "items" in schema else Any
        return list[item]
    return _PYTHON_TYPES[schema["type"]]


def _typed(kind: Kind, optional: bool = True) -> Any:
    stored = python_type(kind.schema) | None if optional else python_type(kind.schema)
    written = kind.schema
    if kind.many:
        written = {"anyOf": [kind.schema, kind.schema["items"]]}
    return Annotated[stored, PlainValidator(kind.read), WithJsonSchema(written)]


def _model(name: str, description: str, subject: str, keys: dict[str, Field]) -> type[Statement]:
    definitions: dict[str, Any] = {subject: (_typed(KEYWORD, optional=False), ...)}
    for field in keys.values():
        definition = pydantic.Field(default=None, description=field.description)
        definitions[field.name] = (_typed(field.kind), definition)
    return pydantic.create_model(name, __base__=Statement, __doc__=description, **definitions)


MODELS = {
    name: _model(name.title(), entity_type.description, "id", KEYS[name])
    for name, entity_type in TYPES.items()
}
Decision = MODELS["decision"]
Authority = MODELS["authority"]
Risk = MODELS["risk"]
Realization = MODELS["realization"]
Outcome = MODELS["outcome"]
Annotation = _model(
    "Annotation", "Adds to an entity that is stated elsewhere.", "target", ANNOTATION_KEYS
)

SECTIONS = {TYPES[name].plural: model for name, model in MODELS.items()}
SECTIONS["annotations"] = Annotation


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a native file, for editors."""
    sections = {}
    for section, model in SECTIONS.items():
        schema = model.model_json_schema()
        properties = schema["properties"]
        for definition in properties.values():
            definition.pop("default", None)
            del definition["title"]
        if "logic" in properties:
            properties["logic_style"] = properties["logic"]["properties"]["style"]
            properties["logic_body"] = {"description": "With logic_style, stands for `logic`."}
        properties |= {key.replace("_", "-"): value for key, value in properties.items()}
        sections[section] = {"type": "array", "items": schema}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "decisis native file",
        "type": "object",
        "properties": {"$schema": {"type": "string"}, **sections},
        "additionalProperties": False,
    }


def entity_schema() -> dict[str, Any]:
    """The JSON Schema of an entity as decisis gives it out."""
    variants: dict[str, list[dict[str, Any]]] = {}
    for field in (field for keys in KEYS.values() for field in keys.values()):
        if field.kind.schema not in variants.setdefault(field.name, []):
            variants[field.name].append(field.kind.schema)
    place = {"path": {"type": "string"}, "line": {"type": "integer"}}
    properties = {
        "id": KEYWORD.schema,
        "type": {"type": "string", "enum": list(TYPES)},
        **{name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in variants.items()},
        "origin": {"type": "object", "properties": place},
    }
    return {
        "title": "Entity",
        "type": "object",
        "required": ["id", "type"],
        "properties": properties,
    }
