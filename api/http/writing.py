"""Routes that write. Each call is one transaction through the same gate as the commands."""

import io
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field

from ...engine.core.results import Revoked, Written
from .openapi import reference
from .parameters import Body, Present, Writing, reply

router = APIRouter(tags=["write"])


class Dated(Body):
    on: str | None = Field(default=None, description="The day it happens. Default: today.")


class Reason(Body):
    reason: str


class Ending(Reason, Dated):
    pass


class Succession(Ending):
    by: str = Field(description="The decision that replaces it.")


class Link(Body):
    a: str
    link: str
    b: str


class NewException(Body):
    kind: Literal["not-applicable", "inherited", "accepted"]
    reason: str
    owner: str = Field(description="Who answers for the exception.")
    expires: str = Field(description="Its last day.")


class Aspects(Body):
    aspects: list[str] = Field(min_length=1)


async def _document(request: Request) -> io.BytesIO:
    """The raw body: decisis's own reader knows lines, and refuses repeated keys."""
    stream = io.BytesIO(await request.body())
    stream.name = "<body>"
    return stream


@router.post(
    "/entities",
    status_code=201,
    response_model=Written,
    responses={200: {"model": Written, "description": "A dry run."}},
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": reference("NativeDocument")}},
        }
    },
)
def add(
    base: Present, options: Writing, document: Annotated[io.BytesIO, Depends(_document)]
) -> Response:
    """Adds or replaces the entities of a native document. A refusal is a 422 with findings.

    The body may also be YAML.
    """
    return reply(base.add(document, **options), 200 if options["dry_run"] else 201)


@router.delete("/entities/{id:path}", response_model=Written)
def remove(base: Present, options: Writing, id: str) -> Response:
    """Removes an entity. Its history stays."""
    return reply(base.remove(id, **options))


@router.post("/activate/{id:path}", response_model=Written)
def activate(base: Present, options: Writing, id: str, body: Dated | None = None) -> Response:
    """Puts a proposed decision in force."""
    return reply(base.activate(id, on=body.on if body else None, **options))


@router.post("/reject/{id:path}", response_model=Written)
def reject(base: Present, options: Writing, id: str, body: Reason) -> Response:
    """Turns a proposed decision down."""
    return reply(base.reject(id, body.reason, **options))


@router.post("/retire/{id:path}", response_model=Written)
def retire(base: Present, options: Writing, id: str, body: Ending) -> Response:
    """Ends a decision that nothing replaces."""
    return reply(base.retire(id, body.reason, on=body.on, **options))


@router.post("/supersede/{id:path}", response_model=Written)
def supersede(base: Present, options: Writing, id: str, body: Succession) -> Response:
    """Replaces a decision by another."""
    return reply(base.supersede(id, body.by, body.reason, on=body.on, **options))


@router.post("/revoke/{id:path}", response_model=Revoked)
def revoke(base: Present, options: Writing, id: str, body: Reason) -> Response:
    """Revokes an authority, and reports what rested on it."""
    return reply(base.revoke(id, body.reason, **options))


@router.post("/link", response_model=Written)
def link(base: Present, options: Writing, body: Link) -> Response:
    """Links two entities."""
    return reply(base.link(body.a, body.link, body.b, **options))


@router.post("/unlink", response_model=Written)
def unlink(base: Present, options: Writing, body: Link) -> Response:
    """Removes a link."""
    return reply(base.unlink(body.a, body.link, body.b, **options))


@router.post("/tag/{id:path}", response_model=Written)
def tag(base: Present, options: Writing, id: str, body: Aspects) -> Response:
    """Gives an entity more aspects."""
    return reply(base.tag(id, *body.aspects, **options))


@router.post("/untag/{id:path}", response_model=Written)
def untag(base: Present, options: Writing, id: str, body: Aspects) -> Response:
    """Takes aspects off an entity."""
    return reply(base.untag(id, *body.aspects, **options))


@router.post("/except/{id:path}", response_model=Written)
def except_(base: Present, options: Writing, id: str, body: NewException) -> Response:
    """Says that a control, a family or a risk needs no decision for a time."""
    return reply(base.except_(id, **body.model_dump(), **options))


@router.post("/unexcept/{id:path}", response_model=Written)
def unexcept(base: Present, options: Writing, id: str) -> Response:
    """Takes an exception back."""
    return reply(base.unexcept(id, **options))
