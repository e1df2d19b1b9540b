"""Middleware that holds for every request: a limit on its size, safe headers, a line in the log."""

import logging
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...formats.plain import one_line
from ...ontology.limits import HTTP_BODY_BYTES, MB
from .problems import problem

ACCESS_LOG = logging.getLogger("decisis.access")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Attend:
    """Adds the safe headers and logs the answer, without the query string, which may be private."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def attended(message: Message) -> None:
            if message["type"] == "http.response.start":
                cache = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"
                headers = [*message.get("headers", ()), *_HEADERS]
                if all(name != b"cache-control" for name, _ in headers):
                    headers.append((b"cache-control", cache))
                message["headers"] = headers
                _log(scope, message["status"], time.perf_counter() - start)
            await send(message)

        await self._app(scope, receive, attended)


def _log(scope: Scope, status: int, seconds: float) -> None:
    visitor = scope.get("state", {}).get("visitor")
    client, name = (scope.get("client") or ["-"])[0], (visitor and visitor.name) or "-"
    request = one_line(f"{client} {name} {scope['method']} {scope['path']}", 400)
    ACCESS_LOG.info("%s %d %.0fms", request, status, seconds * 1000)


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
