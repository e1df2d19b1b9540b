"""Authentication: checks the origin and the token of each request before any route runs."""

import zlib
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ...engine import DecisisError, KnowledgeBase, private_api
from ...engine.access.sessions import Credentials
from ...ontology.deadline import Deadline, under
from .budget import Lanes, needs_no_store
from .parameters import open_early
from .problems import problem

SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
_FORM = "application/x-www-form-urlencoded"
_LEAST_SECONDS = 2
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_API_PATHS = ("/v1/", "/sparql", "/mcp")


class Visitor(NamedTuple):
    name: str | None
    """None while the server has no tokens, when it answers only its own machine."""
    role: str


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def wants_page(request: Request) -> bool:
    is_page = not request.scope["path"].startswith(_API_PATHS)
    return is_page and "text/html" in request.headers.get("accept", "")


def cookie_name(request: Request, kind: str) -> str:
    """Browsers send a host's cookies to all its ports, so each store names its own differently."""
    realm = getattr(request.state, "realm", None)
    return f"decisis_{kind}_{realm or zlib.crc32(bytes(request.app.state.base.root))}"


class Authenticate:
    """Middleware that puts the Visitor in `request.state`, or refuses the request."""

    def __init__(self, app: ASGIApp, token_store: KnowledgeBase, lanes: Lanes) -> None:
        self._app = app
        self._token_store = token_store
        self._lanes = lanes
        # Once seen, never forgotten: a store that goes missing must not open the server.
        self._realm = private_api.credentials(token_store, with_sessions=False).realm

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http" and needs_no_store(scope):
            refusal = self._refusal(Request(scope), Credentials({}, {}))
        elif scope["type"] == "http":
            request = Request(scope)
            try:
                # However short the time limit is, a caller must first be told from a stranger.
                with under(Deadline(max(request.state.deadline.left, _LEAST_SECONDS))):
                    refusal = await self._lanes.run("admission", self._admit, request)
            except DecisisError as error:
                refusal = problem(503, error.code, "The store cannot be used.", error.hint)
        await (refusal or self._app)(scope, receive, send)

    def _admit(self, request: Request) -> Response | None:
        credentials = private_api.credentials(self._token_store, "cookie" in request.headers)
        refusal = self._refusal(request, credentials)
        if refusal is None and request.state.visitor:
            open_early(request)
        return refusal

    def _refusal(self, request: Request, credentials: Credentials) -> Response | None:
        self._realm = self._realm or credentials.realm
        request.state.realm = self._realm
        request.state.has_tokens = has_tokens = self._realm is not None
        if _is_foreign(request, any_host=has_tokens):
            detail = "This server does not answer under that name, or to other sites' pages."
            hint = "Call it as 127.0.0.1 or localhost, or make a token to share it."
            return problem(403, "foreign-origin", detail, hint)
        visitor = _identify(request, credentials) if has_tokens else Visitor(None, "reviewer")
        request.state.visitor = visitor
        # For an answer that outlasts the request, as a stream does.
        request.state.is_admitted = lambda later: self._refusal(request, later) is None
        if visitor or needs_no_store(request.scope) or request.scope["path"] == SIGN_IN:
            return None
        return _ask_for_credentials(request)


def _identify(request: Request, credentials: Credentials) -> Visitor | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    token = None
    if scheme.lower() == "bearer":
        token = credentials.of_token(secret.strip())
    # A browser sends its cookie unasked, so only the pages' checked forms may write by it.
    elif request.method in _SAFE_METHODS or not request.scope["path"].startswith(_API_PATHS):
        token = credentials.of_session(request.cookies.get(cookie_name(request, "session"), ""))
    return Visitor(token["owner"], token["role"]) if token else None


def _ask_for_credentials(request: Request) -> Response:
    """Leads a person to the sign-in page, and tells a program to send a token."""
    path = request.scope["path"]
    if request.method == "GET" and wants_page(request):
        wanted = quote(path) + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(f"{SIGN_IN}?next={quote(wanted, safe='')}", 303)
    is_form = request.headers.get("content-type", "").startswith(_FORM)
    if is_form and not path.startswith(_API_PATHS) and "authorization" not in request.headers:
        # Every other form is posted to the page that shows it.
        query = "" if path == SIGN_OUT else f"?next={quote(quote(path), safe='')}&unsent=true"
        return RedirectResponse(SIGN_IN + query, 303)
    hint = "Send `Authorization: Bearer TOKEN`. `decisis token create` makes one."
    refusal = problem(401, "unauthorized", "This server needs a valid token.", hint)
    refusal.headers["WWW-Authenticate"] = "Bearer"
    return refusal


def _is_foreign(request: Request, any_host: bool) -> bool:
    """Detects another site making a browser call this server, by the Host and Origin headers."""
    host, origin = request.headers.get("host", "localhost"), request.headers.get("origin")
    try:
        if origin is not None and urlsplit(origin).netloc != host:
            return True
        return not (any_host or is_loopback(urlsplit(f"//{host}").hostname or ""))
    except ValueError:
        return True
