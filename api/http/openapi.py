"""Tidying FastAPI's OpenAPI document, so that a generated client is whole and well named."""

from collections.abc import Callable
from typing import Any

from fastapi import FastAPI

from ...ontology.models import SECTIONS, entity_schema, json_schema
from .problems import MEDIA_TYPE, PROBLEMS

Schema = dict[str, Any]
_SCHEMAS_PATH = "#/components/schemas/"
# Generated clients know these Python classes by another name.
_PUBLISHED_NAMES = {"Coverage": "CoveredPage", "TicketSummary": "Ticket"}


def reference(name: str) -> Schema:
    return {"$ref": _SCHEMAS_PATH + name}


def describe(app: FastAPI, **bodies: Schema) -> None:
    """Installs the tidied document. `bodies` are schemas of requests that routes parse alone."""
    generate = app.openapi

    def openapi() -> Schema:
        if app.openapi_schema is None:
            app.openapi_schema = _tidied(generate(), bodies)
        return app.openapi_schema

    app.openapi = openapi


def _tidied(document: Schema, bodies: dict[str, Schema]) -> Schema:
    entity = entity_schema()
    schemas = document["components"]["schemas"]
    for name, better in (renamed := _page_names(schemas) | _PUBLISHED_NAMES).items():
        schemas[better] = schemas.pop(name) | {"title": better}
    moved = {_SCHEMAS_PATH + name: _SCHEMAS_PATH + better for name, better in renamed.items()}
    schemas |= {"Entity": _with_enums_as_strings(entity), **_native_schemas(), **bodies}
    document["components"]["schemas"] = dict(sorted(schemas.items()))
    document = _rewritten(document, lambda part: _with_references_updated(part, moved))
    for operation in (op for path in document["paths"].values() for op in path.values()):
        # FastAPI files every response model under application/json; problems have their own type.
        for status in PROBLEMS.keys() & operation["responses"].keys():
            content = operation["responses"][status]["content"]
            content[MEDIA_TYPE] = content.pop(next(iter(content)))
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    # The empty choice: a server that has no tokens asks for none.
    return document | {"security": [{"token": []}, {}]}


def _rewritten(part: Any, rewrite: Callable[[Schema], Schema]) -> Any:
    if isinstance(part, dict):
        return {key: _rewritten(value, rewrite) for key, value in rewrite(part).items()}
    return [_rewritten(item, rewrite) for item in part] if isinstance(part, list) else part


def _with_enums_as_strings(entity: Schema) -> Schema:
    """A field whose words depend on the entity's type is a string, not a union of enumerations."""

    def plain(field: Schema) -> Schema:
        types = {variant.get("type") for variant in field.get("anyOf", ())}
        return {"type": "string"} if types == {"string"} else field

    return entity | {"properties": {name: plain(f) for name, f in entity["properties"].items()}}


def _with_references_updated(part: Schema, moved: dict[str, str]) -> Schema:
    if (target := part.get("$ref")) in moved:
        return part | {"$ref": moved[target]}
    return {"items": {}} | part if part.get("type") == "array" else part


def _page_names(schemas: Schema) -> dict[str, str]:
    """`Page_Event_` becomes `EventPage`."""
    pages = {name: page for name, page in schemas.items() if name.startswith("Page_")}
    items = {name: page["properties"]["items"]["items"] for name, page in pages.items()}
    return {
        name: f"{item.get('$ref', 'Row').removeprefix(_SCHEMAS_PATH)}Page"
        for name, item in items.items()
    }


def _native_schemas() -> dict[str, Schema]:
    """One spelling of each key and one form of each value, though the reader takes more."""
    schemas, sections, file = {}, {}, json_schema()["properties"]
    for section, model in SECTIONS.items():
        name, written = f"Native{model.__name__}", file[section]["items"]
        fields = {key: _first_form(written["properties"][key]) for key in model.model_fields}
        schemas[name] = written | {"title": name, "properties": fields}
        sections[section] = {"type": "array", "items": reference(name)}
    whole = {"type": "object", "properties": sections, "additionalProperties": False}
    return schemas | {"NativeDocument": whole}


def _first_form(field: Schema) -> Schema:
    return {key: value for key, value in field.items() if key != "anyOf"} | field.get(
        "anyOf", [{}]
    )[0]
