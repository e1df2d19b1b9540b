"""Signing in and out. The cookie holds a session's secret, and never the token."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ...engine import private_api
from ..http.access import SIGN_IN, SIGN_OUT, cookie_name
from .forms import Form
from .rendering import page, set_cookie

router = APIRouter()
# One slash and then no other: anything else could lead a browser to another site.
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


@router.get(SIGN_IN)
def sign_in_page(request: Request, next: str = "/", unsent: bool = False) -> Response:
    has_tokens = request.state.has_tokens
    return page(request, "sign_in.html", next=next, has_tokens=has_tokens, unsent=unsent)


@router.post(SIGN_IN)
def sign_in(request: Request, form: Form) -> Response:
    secret, wanted = form.get("token", "").strip(), form.get("next", "/")
    session = private_api.begin_session(request.app.state.tokens, secret)
    if session is None:
        return page(request, "sign_in.html", 401, next=wanted, has_tokens=True, failed=True)
    response = RedirectResponse(wanted if _OWN_PAGE.fullmatch(wanted) else "/", 303)
    _end_session(request)
    set_cookie(request, response, cookie_name(request, "session"), session)
    return response


@router.post(SIGN_OUT)
def sign_out(request: Request, form: Form) -> Response:
    _end_session(request)
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(cookie_name(request, "session"))
    return response


def _end_session(request: Request) -> None:
    secret = request.cookies.get(cookie_name(request, "session"))
    if secret and request.state.has_tokens:
        private_api.end_session(request.app.state.tokens, secret)
