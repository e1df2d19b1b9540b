"""The conflict inbox, one conflict's two sides, and the replies that settle it."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ...engine import InputError, KnowledgeBase, RefusedError
from ...engine.conflicts.replies import ACTIONS
from ...engine.conflicts.reports import contradiction_kinds
from ..http.parameters import Present
from ..http.problems import status_of
from .forms import Form
from .picture import picture_of
from .rendering import address, page
from .summaries import by_id, last_change

router = APIRouter()
_AFFECTED = (
    "authorities",
    "inherited",
    "shared_realizations",
    "dependents",
    "realizations",
    "risks",
)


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
    can_store = bool(unstored) and _can_store(request, base)
    values = {"status": status, "stored": stored, "unstored": unstored, "can_store": can_store}
    return page(request, "inbox.html", **values)


@router.post("/conflicts")
def store_proved(base: Present, form: Form) -> Response:
    base.scan_conflicts(similar=0, save=True)
    back = address("/conflicts/", form["a"], other=form.get("b")) if "a" in form else "/conflicts"
    return RedirectResponse(back, 303)


@router.get("/conflicts/{id:path}")
def conflict_page(request: Request, base: Present, id: str, other: str | None = None) -> Response:
    return _render_conflict(request, base, id, other)


@router.post("/conflicts/{id:path}")
def answer(request: Request, base: Present, id: str, form: Form) -> Response:
    action, note = form.get("action", ""), form.get("note", "").strip()
    conflict = base.show_conflict(id)
    uuid = conflict["conflict_id"]
    if action not in (*ACTIONS, "reject"):
        raise InputError("bad-reply", "The form names no action.", "Use one of its buttons.")
    try:
        if action == "reject":
            done = base.reject(conflict["a"] or "", note)
        else:
            done = base.reply(f"{action} {uuid} {note}")
    except (InputError, RefusedError) as error:
        return _render_conflict(
            request, base, uuid, None, status_of(error), failure=error, note=note
        )
    if done.get("notes") and not done.get("released"):
        # They say why nothing has been released, which the conflict's own page cannot.
        return _render_conflict(request, base, uuid, None, notes=done.get("notes"))
    return RedirectResponse(address("/conflicts/", uuid), 303)


def _can_store(request: Request, base: KnowledgeBase) -> bool:
    return request.state.visitor.role != "reader" and last_change(base) is not None


def _render_conflict(
    request: Request, base: Any, id: str, other: str | None, status: int = 200, **more: Any
) -> Response:
    conflict = base.show_conflict(id, other)
    sides = [side for side in (conflict["a"], conflict["b"]) if side]
    ids = [*sides, *(item["id"] for key in _AFFECTED for item in conflict[key])]
    marks = {conflict["a"]: "side-a", conflict["b"]: "side-b"}
    live = "decisions where id in $ids and (in force or status = proposed) | count"
    is_proved = (
        bool(contradiction_kinds(conflict)) and base.query(live, {"ids": sides})["total"] == 2
    )
    return page(
        request,
        "conflict.html",
        status,
        conflict=conflict,
        sides=by_id(base, sides),
        picture=picture_of(base, ids, marks),
        is_proved=is_proved,
        can_store=is_proved and not conflict["stored"] and _can_store(request, base),
        open_count=base.query("conflicts where status/open | count")["total"],
        **more,
    )
