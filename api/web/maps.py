"""Routes for decision maps as boards, and the questions that wait for a person."""

from fastapi import APIRouter, Request, Response

from .map_page import board_values, maps_values
from .rendering import Visiting, page

router = APIRouter()


@router.get("/maps")
def maps(request: Request, site: Visiting, cursor: str | None = None) -> Response:
    return page(request, "maps.html", **maps_values(site, cursor))


@router.get("/maps/{id:path}")
def board(request: Request, site: Visiting, id: str) -> Response:
    return page(request, "board.html", **board_values(site, id))
