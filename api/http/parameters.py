"""Dependencies that routes share: the knowledge base, paging and the options of a write."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict

from ...engine import DecisisError, InputError, KnowledgeBase
from ...engine.private_api import reads_files
from ...formats.display import to_json
from ...ontology.deadline import under
from ...ontology.errors import did_you_mean, quote

_API = ("/v1/", "/sparql")
_POSTED_READS = ("/v1/query", "/v1/eval/", "/sparql")


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


def reply(result: Any, status: int = 200) -> Response:
    """Sends a result as JSON. A route's response model only documents it."""
    return Response(to_json(result), status, media_type="application/json")


async def refuse_unknown_parameters(request: Request) -> None:
    """Rejects unknown parameters. FastAPI would ignore `?dry-run=true`, and really write."""
    if request.scope["query_string"]:
        if request.app.openapi_schema is None:
            await run_in_threadpool(_parameters, request.app)  # the first call takes a while
        known = _parameters(request.app)[request.scope["route"].name]
        for name in request.query_params.keys() - known:
            hint = did_you_mean(name, sorted(known)) if known else "This route takes none."
            raise InputError("usage", f"Unknown parameter {quote(name)}.", hint)


@lru_cache(maxsize=8)
def _parameters(app: FastAPI) -> dict[str, set[str]]:
    return {
        operation["operationId"]: {
            p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"
        }
        for path in app.openapi()["paths"].values()
        for operation in path.values()
    }


def open_early(request: Request) -> None:
    """Opens a store in the thread that admitted a request, which saves a hop to another."""
    if request.method == "GET" and not reads_files(request.app.state.base):
        with suppress(DecisisError):  # it is raised again where the route can answer for it
            request.state.opened = _open(request)


def _open(request: Request) -> KnowledgeBase:
    """The knowledge base with the visitor's role and the request's conditions. It may block."""
    state, visitor = request.app.state, request.state.visitor
    with under(None):  # files that take long to read would otherwise never be served
        base = state.current()
    terms: dict[str, Any] = {"role": visitor.role, "query_timeout": state.query_timeout}
    if request.method != "GET":
        if tags := request.headers.get("if-match"):
            terms["if_match"] = [tag.strip().strip('"') for tag in tags.split(",")]
        if key := request.headers.get("idempotency-key"):
            asked = f"{request.method} {request.scope['path']}?{request.url.query} "
            body = getattr(request.state, "body", b"")
            digest = hashlib.sha256(asked.encode(errors="replace") + body)
            terms["idempotency"] = (key, digest.hexdigest())
    path = request.scope["path"]
    is_read = request.method == "GET" or path.startswith(_POSTED_READS)
    if is_read and path.startswith(_API) and "as_of" not in request.query_params:
        request.state.unimported_files = len(state.unimported_files(base))
        request.state.unreadable_files = len(base.unreadable_files())
    return base.acting_as(visitor.name, **terms)


async def _present(request: Request) -> KnowledgeBase:
    return getattr(request.state, "opened", None) or await run_in_threadpool(_open, request)


async def _as_of(
    request: Request,
    as_of: Annotated[str | None, Query(description="A transaction number or a timestamp.")] = None,
) -> KnowledgeBase:
    base = await _present(request)
    return base if as_of is None else base.as_of(as_of)


async def _page(
    limit: Annotated[int, Query(ge=0)] = 50,
    cursor: Annotated[str | None, Query(description="The next_cursor of the page before.")] = None,
    everything: Annotated[bool, Query(alias="all", description="Ignore the limit.")] = False,
) -> dict[str, Any]:
    return {"limit": None if everything else limit, "cursor": cursor}


async def _writing(
    dry_run: Annotated[bool, Query(description="Give the result, and write nothing.")] = False,
    message: Annotated[str | None, Query(description="Why, for the history.")] = None,
    # These two are read in `_present`, for every write; they stand here to be documented.
    if_match: Annotated[str | None, Header(description="Write only to this version.")] = None,
    idempotency_key: Annotated[str | None, Header(description="Makes a retry safe.")] = None,
) -> dict[str, Any]:
    return {"dry_run": dry_run, "message": message}


Present = Annotated[KnowledgeBase, Depends(_present)]
AsOf = Annotated[KnowledgeBase, Depends(_as_of)]
Paging = Annotated[dict[str, Any], Depends(_page)]
Writing = Annotated[dict[str, Any], Depends(_writing)]
