"""The conflict inbox, one conflict's two sides, and the replies that settle it."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ...engine import InputError
from ...ontology.keywords import name_of
from ..http.parameters import Present
from .forms import Form
from .picture import picture_of
from .rendering import address, page

router = APIRouter()
_CAUGHT = ("authorities", "inherited", "shared_realizations", "dependents", "realizations", "risks")


@router.get("/conflicts")
def inbox(
    request: Request, base: Present, status: str = "open", cursor: str | None = None
) -> Response:
    stored = base.conflicts(status=status, cursor=cursor)
    # Files hold no conflicts, and `import` stores none, yet they may contradict each other.
    unstored = []
    if status == "open" and not cursor:
        found = base.scan_conflicts(similar=0)["items"]
        ids = {"ids": [conflict["id"] for conflict in found]}
        known = {
            row["id"] for row in base.query("conflicts where id in $ids | select id", ids)["items"]
        }
        unstored = [conflict for conflict in found if conflict["id"] not in known]
    can_store = request.app.state.current is None and request.state.visitor.role != "reader"
    values = {"status": status, "stored": stored, "unstored": unstored, "can_store": can_store}
    return page(request, "inbox.html", **values)


@router.post("/conflicts")
def store_proved(base: Present, form: Form) -> Response:
    base.scan_conflicts(similar=0, save=True)
    return RedirectResponse("/conflicts", 303)


@router.get("/conflicts/{id:path}")
def conflict_page(request: Request, base: Present, id: str, other: str | None = None) -> Response:
    return _conflict(request, base, id, other)


@router.post("/conflicts/{id:path}")
def answer(request: Request, base: Present, id: str, form: Form) -> Response:
    action = form.get("action", "")
    if action not in ("proceed", "hold", "dismiss"):
        raise InputError("bad-reply", "The form names no action.", "Use one of its buttons.")
    uuid = name_of(base.show_conflict(id)["id"])
    answered = base.reply(f"{action} {uuid} {form.get('note', '') * (action == 'proceed')}")
    if answered["status"] == "OPEN" or not answered["released"]:
        # The answer says why nothing has been released, which the conflict's own page cannot.
        return _conflict(request, base, uuid, None, notes=answered.get("notes"))
    return RedirectResponse(address("/conflicts/", uuid), 303)


def _conflict(request: Request, base: Any, id: str, other: str | None, **more: Any) -> Response:
    conflict = base.show_conflict(id, other)
    sides = [side for side in (conflict["a"], conflict["b"]) if side]
    ids = [*sides, *(item["id"] for key in _CAUGHT for item in conflict[key])]
    marks = {conflict["a"]: "side-a", conflict["b"]: "side-b"}
    found = base.query("decisions where id in $ids", {"ids": sides})["items"]
    return page(
        request,
        "conflict.html",
        conflict=conflict,
        sides=sorted(found, key=lambda side: sides.index(side["id"])),
        picture=picture_of(base, ids, marks),
        **more,
    )
