"""Routes that read."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field

from ...engine.catalogues.results import Coverage
from ...engine.core import results
from ...engine.core.results import Entity, Page
from ...engine.upkeep.results import Verified
from ...ontology.models import json_schema
from ..pairs import parse_pairs
from .parameters import AsOf, Body, Paging, Present, reply

router = APIRouter(tags=["read"])
Aspects = Annotated[list[str], Query(description="Such as domain/payments. Repeatable.")]
_Select = Annotated[list[str] | None, Query(description="Only these fields, as in id,title.")]
_Selected = Page[dict[str, Any]]
_Day = Annotated[str | None, Query(description="Count only decisions in force on this date.")]
_Moment = Annotated[str, Query(description="A transaction number or a timestamp.")]


class QueryBody(Body):
    q: str = Field(description="The query.")
    params: dict[str, Any] = Field(default={}, description="The value of each $parameter.")
    explain: bool = False
    as_of: int | str | None = None
    limit: int | None = Field(default=None, ge=0)
    cursor: str | None = None
    all: bool = False


@router.get(
    "/entities/{id:path}", response_model=Entity, responses={304: {"description": "Unchanged."}}
)
def show(base: AsOf, id: str, if_none_match: Annotated[str, Header()] = "") -> Response:
    """One entity, with its links in both directions. Its ETag serves for If-Match on a write."""
    entity = base.show(id)
    tag = f'"{base.etag(entity)}"'
    response = Response(status_code=304) if tag in if_none_match else reply(entity)
    response.headers["ETag"] = tag
    return response


@router.get("/ask", response_model=results.Answers)
def ask(
    request: Request,
    base: AsOf,
    page: Paging,
    q: Annotated[str, Query(description="A question in plain words.")],
    file: Annotated[list[str] | None, Query(description="Favour what governs it.")] = None,
) -> Response:
    """The decisions that answer a question, best first, each with the passage that does."""
    model = getattr(request.app.state, "models", {}).get("embedding_model")
    return reply(base.ask(q, files=file or (), within=base.root, embedding_model=model, **page))


@router.get("/search", response_model=results.SearchResult)
def search(
    base: AsOf,
    page: Paging,
    q: str = "",
    aspect: Annotated[list[str] | None, Query()] = None,
    on: _Day = None,
) -> Response:
    """Entities by the starts of words and by aspects, with the aspects that narrow them."""
    return reply(base.search(q, aspect or (), on=on, **page))


@router.get("/findings/{id:path}", response_model=results.FindingPage)
def findings(base: AsOf, id: str) -> Response:
    """What /check finds on one entity."""
    return reply(base.findings(id))


@router.get("/coverage", response_model=Coverage)
def coverage(
    base: AsOf,
    page: Paging,
    on: _Day = None,
    where: Annotated[str | None, Query(description="A condition, or a whole query.")] = None,
    gaps: Annotated[bool, Query(description="List only what is open.")] = False,
    suggest: Annotated[bool, Query(description="Rank decisions for what is open.")] = False,
    by: Literal["family", "owner"] = "family",
) -> Response:
    """Each authority and risk, with its decisions in force and their realizations, and totals."""
    return reply(base.coverage(where=where, gaps=gaps, suggest=suggest, by=by, on=on, **page))


@router.get("/by-aspect", response_model=Page[Entity] | _Selected)
def by_aspect(
    base: AsOf,
    page: Paging,
    aspect: Aspects,
    without: Annotated[list[str] | None, Query(alias="not")] = None,
    select: _Select = None,
) -> Response:
    """The entities that have all these aspects."""
    return reply(base.by_aspect(*aspect, without=without or (), select=select or (), **page))


@router.get("/suggest-placement", response_model=Page[results.Placement] | _Selected)
def suggest_placement(
    base: AsOf,
    aspect: Annotated[list[str] | None, Query(description="Such as domain/payments.")] = None,
    like: Annotated[str | None, Query(description="The id of a decision to compare.")] = None,
    text: Annotated[str | None, Query(description="A draft to compare.")] = None,
    select: _Select = None,
    limit: Annotated[int, Query(ge=0)] = 10,
) -> Response:
    """The decisions that overlap most with some aspects, a decision or a draft."""
    draft: dict[str, Any] = {"like": like, "text": text}
    return reply(base.suggest_placement(*aspect or (), **draft, select=select or (), limit=limit))


@router.get("/aspect-anomalies", response_model=results.Anomalies)
def aspect_anomalies(base: AsOf) -> Response:
    """Near-duplicate keywords, and keywords used once."""
    return reply(base.aspect_anomalies())


@router.get("/query", response_model=results.QueryResult)
def query(
    base: AsOf,
    page: Paging,
    q: str,
    param: Annotated[list[str] | None, Query(description="KEY=VALUE. Repeatable.")] = None,
    explain: bool = False,
) -> Response:
    """Runs the query language."""
    return reply(base.query(q, parse_pairs(param or ()), explain=explain, **page))


@router.post("/query", response_model=results.QueryResult)
def post_query(base: AsOf, page: Paging, body: QueryBody) -> Response:
    """Runs the query language. It writes nothing."""
    base = base if body.as_of is None else base.as_of(body.as_of)
    given = body.model_dump(include={"limit", "cursor"}, exclude_none=True)
    page = page | given | ({"limit": None} if body.all else {})
    return reply(base.query(body.q, body.params, explain=body.explain, **page))


@router.get("/impact/{id:path}", response_model=results.Impact | _Selected)
def impact(base: AsOf, page: Paging, id: str, select: _Select = None) -> Response:
    """What rests on an entity, and the risks that would lose their last guard with it."""
    return reply(base.impact(id, select=select or (), **page))


@router.get("/why/{id:path}", response_model=results.Background)
def why(base: AsOf, page: Paging, id: str) -> Response:
    """The authorities, risks, predecessors and questions behind an entity."""
    return reply(base.why(id, **page))


@router.get("/path", response_model=results.Chain)
def path(base: AsOf, a: str, b: str) -> Response:
    """A shortest chain of links between two entities."""
    return reply(base.path(a, b))


@router.get("/trace/{key:path}", response_model=Page[results.DataUse])
def trace(base: AsOf, page: Paging, key: str) -> Response:
    """Who produces and who consumes an input."""
    return reply(base.trace(key, **page))


@router.get("/governs", response_model=results.Governing)
def governs(
    base: AsOf,
    page: Paging,
    file: Annotated[list[str], Query(description="A path from the project's root. Repeatable.")],
    budget: Annotated[int | None, Query(description="Add a brief of at most this length.")] = None,
) -> Response:
    """The decisions in force for these files. The files themselves are not read."""
    return reply(base.governs(*file, budget=budget, within=base.root, **page))


@router.get("/check", response_model=results.CheckReport)
def check(
    base: AsOf,
    strict: bool = False,
    only: Annotated[list[str] | None, Query(description="An invariant. Repeatable.")] = None,
) -> Response:
    """Checks every invariant. `ok` says whether they hold."""
    return reply(base.check(strict=strict, only=only or ()))


@router.get("/invariants", response_model=Page[results.InvariantEntry])
def invariants(
    base: Present,
    limit: Annotated[int | None, Query(ge=0)] = None,
    cursor: str | None = None,
    everything: Annotated[bool, Query(alias="all")] = False,
) -> Response:
    """What /check checks: all of it, unless a limit is given."""
    return reply(base.invariants(limit=None if everything else limit, cursor=cursor))


@router.get("/history", response_model=Page[results.LoggedChange])
def history(base: AsOf, page: Paging, id: str | None = None) -> Response:
    """The changes to all entities, or to one, newest first."""
    return reply(base.history(id, **page))


@router.get("/diff", response_model=Page[results.Change])
def diff(
    base: Present,
    page: Paging,
    before: _Moment,
    after: _Moment,
) -> Response:
    """What differs between the states at two transactions or times."""
    return reply(base.diff(before, after, **page))


@router.get("/verify", response_model=Verified)
def verify(base: Present) -> Response:
    """Looks for damage in the store. Only the command repairs it."""
    return reply(base.verify())


# Text comes first, so that a generated client does not parse every format as JSON.
@router.get(
    "/export",
    response_class=PlainTextResponse,
    responses={200: {"content": {"application/json": {"schema": {"type": "object"}}}}},
)
def export(base: AsOf, format: str = "json", query: str | None = None) -> Response:
    """The knowledge base as one document, or what `query` finds with the links between that."""
    media_type = "application/json" if format.lower() == "json" else "text/plain"
    return Response(base.export(format, query=query), media_type=media_type)


@router.get("/schema", response_model=dict[str, Any])
def schema() -> Response:
    """The JSON Schema of a native document."""
    return reply(json_schema())
