"""The API's documentation, rendered from its OpenAPI description."""

import json
import shlex
from collections import defaultdict
from typing import Any, NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from .rendering import page

router = APIRouter()

Schema = dict[str, Any]
_ID = "decision.payments/refund-route"
# What an example gives for a value that is required, by its name.
_SAMPLES: dict[str, Any] = {
    **dict.fromkeys(("id", "a", "source"), _ID),
    **dict.fromkeys(("b", "target"), "authority.eu/psd2"),
    **dict.fromkeys(("aspect", "aspects"), "domain/payments"),
    **dict.fromkeys(("q", "query"), "decisions where in force"),
    **dict.fromkeys(("reason", "rationale"), "It costs less to run."),
    "by": "decision.payments/refund-limit",
    "domain": "payments",
    "file": "src/refunds.py",
    "key": "refund/amount",
    "link": "mandated_by",
    "question": "Why do we keep orders in PostgreSQL?",
    "summary": "Keep refunds in PostgreSQL",
}
_BODIES = {
    "/v1/entities": {"risks": [{"id": "risk.payments/double-refund"}]},
    "/v1/eval/{id}": {"inputs": {"amount": 120}},
}
_SPARQL = "SELECT * WHERE { ?s ?p ?o } LIMIT 5"


class Value(NamedTuple):
    """A parameter, a key of a request's body, or a key of an answer."""

    name: str
    place: str
    type: str
    is_required: bool
    default: str | None
    description: str
    sample: Any


@router.get("/docs")
def reference(request: Request) -> Response:
    openapi = request.app.openapi()
    reader = _Schemas(openapi["components"]["schemas"])
    groups = defaultdict(list)
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            takes = [
                reader.value(each["name"], each["in"], each["schema"], each.get("required", False))
                for each in operation.get("parameters", ())
            ]
            takes += reader.keys(operation.get("requestBody", {}), "body")
            described = {
                "method": method.upper(),
                "path": path,
                "description": operation.get("description", ""),
                "takes": takes,
                "gives": reader.keys(next(iter(operation["responses"].values())), "answer"),
                "example": _example(str(request.base_url).rstrip("/"), method, path, takes),
            }
            groups[operation["tags"][0]].append(described)
    return page(request, "reference.html", groups=groups)


class _Schemas:
    def __init__(self, named: dict[str, Schema]) -> None:
        self._named = named

    def keys(self, message: Schema, place: str) -> list[Value]:
        """Lists the keys of a request's body or of an answer."""
        schema = next(iter(message.get("content", {}).values()), {}).get("schema", {})
        schema = self._resolved(schema.get("anyOf", [schema])[0])
        return [
            self.value(name, place, about, name in schema.get("required", ()))
            for name, about in schema.get("properties", {}).items()
        ]

    def value(self, name: str, place: str, schema: Schema, is_required: bool) -> Value:
        default = json.dumps(schema["default"]) if schema.get("default") is not None else None
        description, sample = schema.get("description", ""), self._sample(name, schema)
        return Value(name, place, _type_of(schema), is_required, default, description, sample)

    def _resolved(self, schema: Schema) -> Schema:
        return self._named.get(schema.get("$ref", "").rpartition("/")[2], schema)

    def _sample(self, name: str, schema: Schema) -> Any:
        schema = self._resolved(schema.get("anyOf", [schema])[0])
        if "enum" in schema:
            return _SAMPLES[name] if _SAMPLES.get(name) in schema["enum"] else schema["enum"][0]
        if schema.get("type") == "array":
            return [self._sample(name, schema.get("items", {}))]
        usual = {"integer": 1, "boolean": True, "object": {}}.get(schema.get("type", ""))
        return _SAMPLES.get(name, name.upper()) if usual is None else usual


def _type_of(schema: Schema) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    if variants := schema.get("anyOf"):
        return " or ".join(dict.fromkeys(map(_type_of, variants)))
    if schema.get("type") == "array":
        return f"list of {_type_of(schema.get('items', {}))}"
    return str(schema.get("type", "any"))


def _example(server: str, method: str, path: str, takes: list[Value]) -> str:
    """Returns a curl command that gives every required value."""
    required: dict[str, dict[str, Any]] = defaultdict(dict)
    for value in takes:
        if value.is_required:
            required[value.place][value.name] = _SPARQL if path == "/sparql" else value.sample
    query = urlencode(required["query"], doseq=True, safe="/")
    url = server + path.format_map(required["path"]) + (f"?{query}" if query else "")
    words = ["curl", url] if method == "get" else ["curl", "-X", method.upper(), url]
    if path == "/sparql" and method == "post":
        words += ["--data-urlencode", f"query={_SPARQL}"]
    elif body := _BODIES.get(path, required["body"]):
        words += ["--json", json.dumps(body)]
    return shlex.join(words)
