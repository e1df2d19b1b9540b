"""Middleware for every request: limits on the body, security headers and the access log."""

import logging
import re
import time
from itertools import accumulate

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...formats.display import one_line
from ...ontology.limits import HTTP_BODY_BYTES, MB, NESTING
from .problems import problem

ACCESS_LOG = logging.getLogger("decisis.access")
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _CONTENT_SECURITY_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
_JSON_START = re.compile(rb"\s*[\[{]")
_JSON_STRING = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"?', re.DOTALL)
# Each bracket becomes 1 or -1 as a signed byte, and all else goes.
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff"), bytes(set(range(256)) - set(b"[{]}"))
# Its body may be YAML, and its reader gives the line.
_SELF_PARSED_PATH = "/v1/entities"


class SecurityHeadersAndLog:
    """Adds security headers and logs the response. The query string may be private: not logged."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                cache = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"
                headers = [*message.get("headers", ()), *_HEADERS]
                if all(name != b"cache-control" for name, _ in headers):
                    headers.append((b"cache-control", cache))
                if count := scope.get("state", {}).get("unimported_files"):
                    headers.append((b"decisis-unimported-files", b"%d" % count))
                if count := scope.get("state", {}).get("unreadable_files"):
                    headers.append((b"decisis-unreadable-files", b"%d" % count))
                message["headers"] = headers
                _log(scope, message["status"], time.perf_counter() - start)
            await send(message)

        await self._app(scope, receive, send_with_headers)


def _log(scope: Scope, status: int, seconds: float) -> None:
    visitor = scope.get("state", {}).get("visitor")
    client, name = (scope.get("client") or ["-"])[0], (visitor and visitor.name) or "-"
    request = one_line(f"{client} {name} {scope['method']} {scope['path']}", 400)
    ACCESS_LOG.info("%s %d %.0fms", request, status, seconds * 1000)


class LimitBody:
    """Refuses a body that is too large or deep. It counts bytes, as chunks declare no length."""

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
        if scope["path"] != _SELF_PARSED_PATH and await run_in_threadpool(_is_deep_json, body):
            detail = f"The body is nested deeper than the limit of {NESTING} levels."
            await problem(400, "too-deep", detail, "Flatten it.")(scope, receive, send)
            return
        scope["state"]["body"] = whole = bytes(body)
        pending: list[Message] = [{"type": "http.request", "body": whole}]

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        await self._app(scope, replay, send)


def _is_deep_json(body: bytearray) -> bool:
    if not _JSON_START.match(body) or body.count(b"[") + body.count(b"{") <= NESTING:
        return False
    steps = memoryview(_JSON_STRING.sub(b"", body).translate(*_STEPS)).cast("b")
    return NESTING + 1 in accumulate(steps)
