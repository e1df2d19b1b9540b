"""Routes for planning. They read what was imported, and never the server's files."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from ...engine.results import Entity, Page
from .parameters import AsOf, Paging, reply

router = APIRouter(tags=["planning"])
Afk = Annotated[bool, Query(description="List only the tickets that need no person.")]


@router.get("/frontiers", response_model=Page[dict[str, Any]])
def frontiers(base: AsOf, page: Paging, afk: Afk = False) -> Response:
    """The state and frontier of every map."""
    return reply(base.frontiers(afk=afk, **page))


@router.get("/frontiers/{id:path}", response_model=dict[str, Any])
def frontier(base: AsOf, id: str, afk: Afk = False) -> Response:
    """The state and frontier of one map."""
    return reply(base.frontiers(id, afk=afk)["items"][0])


@router.get("/pending", response_model=Page[Entity])
def pending_questions(base: AsOf, page: Paging) -> Response:
    """The questions that wait for a person, each with its `stage`."""
    return reply(base.pending_questions(**page))
