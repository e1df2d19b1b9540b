"""Routes for the conflict inbox, one conflict's two sides, and the replies that settle it."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ...engine import InputError, RefusedError
from ...engine.conflicts.replies import ACTIONS
from ...engine.private_api import reads_files, reject_in_reply
from ..http.parameters import Present
from ..http.problems import status_of
from .conflict_page import conflict_values, inbox_values
from .forms import Form
from .rendering import Visiting, page
from .site import Site
from .templating import address

router = APIRouter()


@router.get("/conflicts")
def inbox(
    request: Request, site: Visiting, status: str = "open", cursor: str | None = None
) -> Response:
    values = inbox_values(site, status, cursor)
    store = request.app.state.tokens
    if reads_files(site.base) and not reads_files(store) and store.exists():
        values["in_store"] = store.conflicts(status=status, limit=0)["total"]
    return page(request, "inbox.html", can_store=_can_store(request, site), **values)


@router.post("/conflicts")
def store_proved(base: Present, form: Form) -> Response:
    base.scan_conflicts(similar=0, save=True)
    back = address("/conflicts/", form["a"], other=form.get("b")) if "a" in form else "/conflicts"
    return RedirectResponse(back, 303)


@router.get("/conflicts/{id:path}")
def conflict_page(request: Request, site: Visiting, id: str, other: str | None = None) -> Response:
    return _render(request, site, id, other)


@router.post("/conflicts/{id:path}")
def answer(request: Request, site: Visiting, id: str, form: Form) -> Response:
    base = site.base
    action, note = form.get("action", ""), form.get("note", "").strip()
    conflict = base.show_conflict(id)
    uuid = conflict["conflict_id"]
    if action not in (*ACTIONS, "reject"):
        raise InputError("bad-reply", "The form names no action.", "Use one of its buttons.")
    try:
        if action == "reject":
            reject_in_reply(base, uuid, note)
        else:
            # Only Proceed has a note of its own. The history keeps the reason for any reply.
            kept = note if action == "proceed" else ""
            base.reply(f"{action} {uuid} {kept}", message=note or None)
    except (InputError, RefusedError) as error:
        if not _was_sent_before(request, site, conflict, action, note):
            return _render(request, site, uuid, None, status_of(error), failure=error, note=note)
    if action == "hold":
        return _render(request, site, uuid, None, is_left_open=True)
    return RedirectResponse(address("/conflicts/", uuid), 303)


def _was_sent_before(request: Request, site: Site, conflict: Any, action: str, note: str) -> bool:
    """Tells whether the same person settled it in the same way, as a double click does."""
    last = next(iter(site.changes_to(conflict["id"])), None)
    if not last or request.state.visitor.name not in (None, last["actor"]):
        return False
    if action == "reject":
        reason = site.base.show(conflict["a"]).get("retirement_reason")
    else:
        reason = last.get("message")
    return last["action"] == action and (reason or "") == note


def _can_store(request: Request, site: Site) -> bool:
    return request.state.visitor.role != "reader" and not reads_files(site.base)


def _render(
    request: Request, site: Site, id: str, other: str | None, status: int = 200, **more: Any
) -> Response:
    values = conflict_values(site, id, other)
    return page(
        request, "conflict.html", status, can_store=_can_store(request, site), **values, **more
    )
