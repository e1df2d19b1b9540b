"""Decision maps as boards, and the questions that wait for a person."""

from fastapi import APIRouter, Request, Response

from ..http.parameters import Present
from .rendering import page

router = APIRouter()


@router.get("/maps")
def maps(request: Request, base: Present, cursor: str | None = None) -> Response:
    found = base.maps(cursor=cursor)
    return page(request, "maps.html", maps=found, pending=base.pending())


@router.get("/maps/{id:path}")
def board(request: Request, base: Present, id: str) -> Response:
    (chart,) = base.maps(id)["items"]
    closed = base.query(
        "$map | includes | where not status in [open, deferred]", {"map": chart["id"]}, limit=None
    )
    return page(
        request, "board.html", chart=chart, entity=base.show(chart["id"]), closed=closed["items"]
    )
