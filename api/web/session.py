"""Signing in and out. The cookie holds the token itself, so revoking the one ends the other."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ..http.access import SESSION_COOKIE, SIGN_IN
from .forms import Form
from .rendering import page, set_cookie

router = APIRouter()
# One slash and then no other: anything else could lead a browser to another site.
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


@router.get(SIGN_IN)
def sign_in_page(request: Request, next: str = "/") -> Response:
    return page(request, "sign_in.html", next=next, has_tokens=request.state.has_tokens)


@router.post(SIGN_IN)
def sign_in(request: Request, form: Form) -> Response:
    secret, wanted = form.get("token", "").strip(), form.get("next", "/")
    if not request.app.state.tokens.identify(secret):
        return page(request, "sign_in.html", 401, next=wanted, has_tokens=True, failed=True)
    response = RedirectResponse(wanted if _OWN_PAGE.fullmatch(wanted) else "/", 303)
    set_cookie(request, response, SESSION_COOKIE, secret)
    return response


@router.post("/sign-out")
def sign_out(form: Form) -> Response:
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(SESSION_COOKIE)
    return response
