"""Templates to HTML. Every value is escaped unless it is Markup, which two filters make."""

import re
import secrets
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

from ...engine.conflicts.messages import explain, short_id
from ...formats.plain import counted, one_line, printable, to_json
from ...ontology.documents import headline
from ...ontology.keywords import name_of
from ..http.access import wants_page
from .prose import prose

CSRF_COOKIE = "decisis_csrf"


def address(path: str, id: str = "", **query: Any) -> str:
    """A URL on this server. Empty parameters are left out."""
    given = urlencode({key: value for key, value in query.items() if value}, doseq=True)
    return path + quote(id) + (f"?{given}" if given else "")


def label(entity: Any) -> str:
    return one_line(headline(entity) or name_of(entity["id"]), 200)


def plain(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return "" if value is None else value if isinstance(value, str) else to_json(value)


def with_code(text: str) -> Markup:
    """A message, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _visible(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    finalize=_visible,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"address": address, "counted": counted}
TEMPLATES.filters |= {
    "label": label,
    "plain": plain,
    "prose": prose,
    "with_code": with_code,
    "name": name_of,
    "short_id": short_id,
    "quoted": to_json,
    "explained": explain,
}


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    known = request.cookies.get(CSRF_COOKIE)
    csrf = known or secrets.token_urlsafe(24)
    shared = {
        "path": request.scope["path"],
        "visitor": getattr(request.state, "visitor", None),
        "project": request.app.state.base.root.name,
        "csrf": csrf,
    }
    response = HTMLResponse(TEMPLATES.get_template(template).render(shared | values), status)
    if not known:
        set_cookie(request, response, CSRF_COOKIE, csrf)
    return response


def set_cookie(request: Request, response: Any, name: str, value: str) -> None:
    is_secure = request.url.scheme == "https"
    response.set_cookie(name, value, httponly=True, samesite="lax", secure=is_secure)


def error_page(request: Request, status: int, code: str, detail: str, hint: str) -> Any:
    if wants_page(request):
        error = {"title": HTTPStatus(status).phrase, "code": code, "message": detail, "hint": hint}
        return page(request, "error.html", status, error=error)
    return None
