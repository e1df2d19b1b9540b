"""Statistics, the RDF vocabulary, and the query operation of the SPARQL 1.1 protocol."""

import re
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response

from ...engine import DecisisError, InputError, KnowledgeBase
from ...engine.core.results import Stats
from ...formats.rdf.answers import GRAPH_FORMATS, ROW_FORMATS, AnswerFormat, formats_for
from ...formats.rdf.owl import write_vocabulary
from ...formats.rdf.shapes import write_shapes
from .parameters import AsOf, reply
from .problems import problem

router = APIRouter(tags=["read"])
"""Under /v1."""
protocol = APIRouter(tags=["sparql"])
"""At the root."""

_FORM = "application/x-www-form-urlencoded"
_QUERY = "application/sparql-query"
_UPDATE = "application/sparql-update"
_REFUSED_PARAMETERS = ("default-graph-uri", "named-graph-uri", "update")
_UNAVAILABLE = ("sparql-busy", "sparql-timeout", "sparql-failed")
_QUALITY = re.compile(r";\s*q=([01](?:\.[0-9]*)?|\.[0-9]+)")

_TEXT = {"schema": {"type": "string"}}
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {
        "content": {
            each.media_type: {"schema": {}} for each in (ROW_FORMATS | GRAPH_FORMATS).values()
        }
    }
}
_FORM_SCHEMA = {"type": "object", "required": ["query"], "properties": {"query": _TEXT["schema"]}}
_BODY = {"required": True, "content": {_FORM: {"schema": _FORM_SCHEMA}}}


@router.get("/stats", response_model=Stats)
def stats(base: AsOf, limit: Annotated[int, Query(ge=0)] = 10) -> Response:
    """Counts, orphans, islands, and the decisions that most rests on."""
    return reply(base.stats(limit=limit))


@router.get(
    "/vocabulary", response_class=Response, responses={200: {"content": {"text/turtle": _TEXT}}}
)
def vocabulary(shapes: bool = False) -> Response:
    """The OWL vocabulary of the RDF export, or its SHACL shapes."""
    return Response(write_shapes() if shapes else write_vocabulary(), media_type="text/turtle")


@protocol.get("/sparql", response_class=Response, responses=_ANSWERS)
def sparql(base: AsOf, request: Request, query: str) -> Response:
    """Runs a SPARQL query. `Accept` chooses the format of the result."""
    return _answer(base, request, [])


@protocol.post(
    "/sparql", response_class=Response, responses=_ANSWERS, openapi_extra={"requestBody": _BODY}
)
def post_sparql(base: AsOf, request: Request) -> Response:
    """Runs a SPARQL query that is sent in a form. It writes nothing.

    The body may also be the query itself, as `application/sparql-query`.
    """
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in (_QUERY, _FORM, _UPDATE):
        detail = "The body is neither a SPARQL query nor a form."
        return problem(415, "unsupported-media-type", detail, f"Send {_QUERY} or {_FORM}.")
    try:
        body = request.state.body.decode()
        named = [("update" if media_type == _UPDATE else "query", body)]
        posted = parse_qsl(body, errors="strict") if media_type == _FORM else named
    except UnicodeDecodeError:
        raise InputError("bad-encoding", "The body is not UTF-8.", "Encode it so.") from None
    return _answer(base, request, posted)


def _answer(base: KnowledgeBase, request: Request, posted: list[tuple[str, str]]) -> Response:
    text = _the_query([*request.query_params.multi_items(), *posted])
    try:
        result = base.sparql(text, timeout=request.app.state.query_timeout)
    except DecisisError as error:
        if error.code not in _UNAVAILABLE:
            raise
        return problem(503, error.code, error.message, error.hint)
    offered = list(formats_for(result).values())
    accept = request.headers.get("accept") or "*/*"
    chosen = max(offered, key=lambda format: _quality(format, accept))
    if not _quality(chosen, accept):
        hint = f"Accept one of: {', '.join(format.media_type for format in offered)}."
        return problem(406, "not-acceptable", "No accepted format can hold this result.", hint)
    return Response(chosen.write(result), media_type=chosen.media_type, headers={"Vary": "Accept"})


def _the_query(parameters: list[tuple[str, str]]) -> str:
    for name, value in parameters:
        if value and name in _REFUSED_PARAMETERS:
            message = f"`{name}` is refused: this endpoint only reads, and only its own graph."
            raise InputError("sparql-refused", message, "Send a `query` alone.")
    queries = [value for name, value in parameters if name == "query"]
    if len(queries) != 1:
        raise InputError("usage", f"The request holds {len(queries)} queries.", "Send exactly one.")
    return queries[0]


def _quality(format: AnswerFormat, accept: str) -> float:
    """The weight that an Accept header gives a format, by its most specific range."""
    weights = {}
    for entry in accept.lower().split(","):
        weight = _QUALITY.search(entry)
        weights[entry.partition(";")[0].strip()] = float(weight[1]) if weight else 1.0
    family, _, subtype = format.media_type.partition("/")
    # application/json also asks for application/ld+json, and so on.
    ranges = (format.media_type, f"{family}/{subtype.rpartition('+')[2]}", f"{family}/*", "*/*")
    return next((weights[each] for each in ranges if each in weights), 0.0)
