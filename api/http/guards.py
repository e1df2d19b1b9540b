"""Middleware that turns requests away before any route sees them."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...ontology.limits import HTTP_BODY_BYTES, MB
from .problems import problem


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class LocalOnly:
    """A browser on this machine can be made to call loopback by any site. Host and Origin tell."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and not _is_local(Headers(scope=scope)):
            detail = "This server answers only its own machine, and no other site's pages."
            app = problem(403, "foreign-origin", detail, "Call it as 127.0.0.1 or localhost.")
        await app(scope, receive, send)


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "localhost")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    return is_loopback(name) and headers.get("origin") in (None, f"http://{host}")


class LimitBody:
    """Counts what arrives, since a chunked body declares no length."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return
        declared = Headers(scope=scope).get("content-length", "")
        too_large = declared.isdecimal() and int(declared) > HTTP_BODY_BYTES
        body, more = bytearray(), True
        while more and not too_large:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")
            more, too_large = message.get("more_body", False), len(body) > HTTP_BODY_BYTES
        if too_large:
            detail = f"The body is larger than the limit of {HTTP_BODY_BYTES // MB} MB."
            await problem(413, "too-large", detail, "Send it in parts.")(scope, receive, send)
            return
        pending: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        await self._app(scope, replay, send)
