"""Authentication: checks the origin and the token of each request before any route runs."""

from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ...engine import DecisisError, KnowledgeBase
from .problems import problem

SESSION_COOKIE = "decisis_session"
SIGN_IN = "/sign-in"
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


class Authenticate:
    """Middleware that puts the Visitor in `request.state`, or refuses the request."""

    def __init__(self, app: ASGIApp, token_store: KnowledgeBase) -> None:
        self._app = app
        self._token_store = token_store
        # Once seen, never forgotten: a store that goes missing must not open the server.
        self._has_tokens = bool(token_store.tokens()["total"])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            try:
                refusal = self._refusal(Request(scope))
            except DecisisError as error:
                refusal = problem(503, error.code, "The store cannot be used.", error.hint)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        self._has_tokens = self._has_tokens or bool(self._token_store.tokens()["total"])
        request.state.has_tokens = self._has_tokens
        if _is_foreign(request, any_host=self._has_tokens):
            detail = "This server does not answer under that name, or to other sites' pages."
            hint = "Call it as 127.0.0.1 or localhost, or make a token to share it."
            return problem(403, "foreign-origin", detail, hint)
        visitor = self._identify(request) if self._has_tokens else Visitor(None, "reviewer")
        request.state.visitor = visitor
        # For an answer that outlasts the request, as a stream does.
        request.state.is_admitted = lambda: self._refusal(request) is None
        path = request.scope["path"]
        if visitor or path in ("/healthz", SIGN_IN) or path.startswith("/static/"):
            return None
        if request.method == "GET" and wants_page(request):
            wanted = quote(path) + (f"?{request.url.query}" if request.url.query else "")
            return RedirectResponse(f"{SIGN_IN}?next={quote(wanted, safe='')}", 303)
        hint = "Send `Authorization: Bearer TOKEN`. `decisis token create` makes one."
        refusal = problem(401, "unauthorized", "This server needs a valid token.", hint)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _identify(self, request: Request) -> Visitor | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            # A browser sends its cookie unasked, so only the pages' checked forms may write by it.
            may_use_cookie = request.method in _SAFE_METHODS
            may_use_cookie |= not request.scope["path"].startswith(_API_PATHS)
            secret = request.cookies.get(SESSION_COOKIE, "") if may_use_cookie else ""
        token = self._token_store.identify(secret.strip())
        return Visitor(token["owner"], token["role"]) if token else None


def _is_foreign(request: Request, any_host: bool) -> bool:
    """Detects another site making a browser call this server, by the Host and Origin headers."""
    host, origin = request.headers.get("host", "localhost"), request.headers.get("origin")
    try:
        if origin is not None and urlsplit(origin).netloc != host:
            return True
        return not (any_host or is_loopback(urlsplit(f"//{host}").hostname or ""))
    except ValueError:
        return True
