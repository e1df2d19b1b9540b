"""Routes for planning. They read what was imported, and never the server's files."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ...engine.core.results import Page
from ...engine.planning.results import MapStanding, PendingQuestion
from .parameters import AsOf, Paging, reply

router = APIRouter(tags=["planning"])
Afk = Annotated[bool, Query(description="List only the tickets that need no person.")]


@router.get("/maps", response_model=Page[MapStanding])
def maps(base: AsOf, page: Paging, afk: Afk = False) -> Response:
    """The state and frontier of every map."""
    return reply(base.maps(afk=afk, **page))


@router.get("/maps/{id:path}", response_model=MapStanding)
def show_map(base: AsOf, id: str, afk: Afk = False) -> Response:
    """The state and frontier of one map."""
    return reply(base.maps(id, afk=afk)["items"][0])


@router.get("/pending", response_model=Page[PendingQuestion])
def pending(base: AsOf, page: Paging) -> Response:
    """The questions that wait for a person, each with its `stage`."""
    return reply(base.pending(**page))
