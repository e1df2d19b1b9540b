"""The API's documentation, rendered from its OpenAPI description."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request, Response

from .rendering import page

router = APIRouter()


@router.get("/docs")
def reference(request: Request) -> Response:
    openapi = request.app.openapi()
    schemas = openapi["components"]["schemas"]

    def keys(part: Any) -> dict[str, str]:
        schema = next(iter(part.get("content", {}).values()), {}).get("schema", {})
        schema = schema.get("anyOf", [schema])[0]
        schema = schemas.get(schema.get("$ref", "").rpartition("/")[2], schema)
        return {
            key: about.get("description", "") for key, about in schema.get("properties", {}).items()
        }

    groups = defaultdict(list)
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            success = next(iter(operation["responses"].values()))
            parts = {"body": keys(operation.get("requestBody", {})), "gives": keys(success)}
            groups[operation["tags"][0]].append(
                operation | parts | {"method": method, "path": path}
            )
    return page(request, "reference.html", groups=groups)
