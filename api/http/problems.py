"""Every error as an RFC 9457 problem document that carries its code."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any, NotRequired

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from ...engine import DecisisError, NotFoundError, RefusedError, ServiceError, StoreError
from ...engine.core.results import Finding
from ...formats.display import to_json

MEDIA_TYPE = "application/problem+json"
_STATUS_OF_CODE = {
    "forbidden": 403,
    "no-store": 404,
    "precondition-failed": 412,
    "too-large": 413,
    "invariant-violated": 422,
    "key-reused": 422,
    "time-limit": 503,
}
_STATUS_OF_CLASS = (
    (NotFoundError, 404),
    (RefusedError, 409),
    (ServiceError, 502),
    (StoreError, 503),
    (DecisisError, 400),
)


class Problem(TypedDict):
    type: str
    title: str
    status: int
    detail: str
    code: str
    hint: str
    findings: NotRequired[list[Finding]]


PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "Bad input, an unknown id, or a refused write."},
    "5XX": {"model": Problem, "description": "The store cannot be used."},
}


def problem(status: int, code: str, detail: str, hint: str, **more: Any) -> Response:
    title = HTTPStatus(status).phrase
    document = Problem(
        type="about:blank", title=title, status=status, detail=detail, code=code, hint=hint
    )
    return Response(to_json({**document, **more}), status, media_type=MEDIA_TYPE)


def status_of(error: DecisisError) -> int:
    by_class = next(status for kind, status in _STATUS_OF_CLASS if isinstance(error, kind))
    return _STATUS_OF_CODE.get(error.code, by_class)


def handle_errors(app: FastAPI, as_page: Callable[..., Response | None]) -> None:
    """`as_page` takes the request and a problem's parts, and answers if a browser is asking."""

    def respond(request: Request, *parts: Any, **more: Any) -> Response:
        return as_page(request, *parts) or problem(*parts, **more)

    @app.exception_handler(DecisisError)
    async def anticipated(request: Request, error: DecisisError) -> Response:
        status = status_of(error)
        return respond(request, status, error.code, error.message, error.hint, **error.details)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors()[:10])
        hint = "/openapi.json says what it takes."
        if isinstance(error.body, bytes):
            hint = "Send the body as JSON, with `Content-Type: application/json`."
        return respond(request, 400, "usage", " ".join(faults), hint)

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower().replace("_", "-")
        hint = "/docs lists the routes."
        response = respond(request, error.status_code, code, error.detail, hint)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> Response:
        return respond(
            request, 500, "internal", "This is a fault in decisis.", "See the server's log."
        )
