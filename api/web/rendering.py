"""Turns a template into the response to a request."""

import secrets
from functools import partial
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from ..http.access import cookie_name, wants_page
from ..http.parameters import Present
from .site import Site
from .templating import TEMPLATES


async def visiting(request: Request, base: Present) -> Site:
    request.state.site = Site(base, partial(request.app.state.unimported_files, base))
    return request.state.site


Visiting = Annotated[Site, Depends(visiting)]


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    known = request.cookies.get(cookie_name(request, "csrf"))
    csrf = known or secrets.token_urlsafe(24)
    shared = {
        "path": request.scope["path"],
        "visitor": getattr(request.state, "visitor", None),
        # A page that reports broken files or settings has none.
        "site": None if template == "error.html" else getattr(request.state, "site", None),
        "csrf": csrf,
    }
    response = HTMLResponse(TEMPLATES.get_template(template).render(shared | values), status)
    if not known:
        set_cookie(request, response, cookie_name(request, "csrf"), csrf)
    return response


def set_cookie(request: Request, response: Any, name: str, value: str) -> None:
    is_secure = request.url.scheme == "https"
    response.set_cookie(name, value, httponly=True, samesite="lax", secure=is_secure)


def error_page(request: Request, status: int, code: str, detail: str, hint: str) -> Any:
    if wants_page(request):
        site = getattr(request.state, "site", None)
        if site and status == HTTPStatus.NOT_FOUND and site.unreadable_note:
            hint = site.unreadable_note
        error = {"title": HTTPStatus(status).phrase, "code": code, "message": detail, "hint": hint}
        return page(request, "error.html", status, error=error)
    return None
