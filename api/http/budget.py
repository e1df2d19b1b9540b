"""The server's budget: each request has a deadline and a bounded answer, and waits in a lane.

A lane serves one kind of request, a few at a time. The others wait on the event loop, where they
hold no thread and no connection, so no kind can use up what another needs.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TypeVar

from anyio import to_thread
from starlette.datastructures import Headers, QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...engine import DecisisError, StoreError
from ...ontology.deadline import Deadline, seconds_left, under
from ...ontology.limits import HTTP_ANSWER_BYTES, MB
from .problems import problem, status_of

Result = TypeVar("Result")
ErrorPage = Callable[..., Response | None]

LANE_WIDTH = 4
# Enough for every lane to be full at once.
_THREADS = 400
_LONGEST_QUEUE_SECONDS = 120
# Work stops itself at the deadline. This much later, it is stuck, and is answered for.
_GRACE_SECONDS = 3
_READING_METHODS = ("GET", "HEAD", "OPTIONS")
_CONFLICT_ACTIONS = ("scan", "reply", "settle", "judge")


def needs_no_store(scope: Scope) -> bool:
    return scope["path"] == "/healthz" or scope["path"].startswith("/static/")


class Lanes:
    """Queues by name, each of which lets `LANE_WIDTH` callers in at a time, in order."""

    def __init__(self) -> None:
        self._semaphores: dict[str, asyncio.Semaphore] = {}
        self._callers: Counter[str] = Counter()

    @asynccontextmanager
    async def enter(self, name: str) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _THREADS
        semaphore = self._semaphores.setdefault(name, asyncio.Semaphore(LANE_WIDTH))
        self._callers[name] += 1
        try:
            await _acquire(semaphore)
            try:
                yield
            finally:
                semaphore.release()
        finally:
            self._callers[name] -= 1
            if not self._callers[name]:
                del self._callers[name], self._semaphores[name]

    async def run(self, name: str, work: Callable[..., Result], *arguments: Any) -> Result:
        """Runs blocking work in a thread, when its turn in a lane has come."""
        async with self.enter(name):
            return await to_thread.run_sync(work, *arguments)


async def _acquire(semaphore: asyncio.Semaphore) -> None:
    try:
        async with asyncio.timeout(seconds_left(_LONGEST_QUEUE_SECONDS)):
            await semaphore.acquire()
    except TimeoutError:
        message = "Other requests of this kind kept this one waiting past the time limit."
        raise StoreError("server-busy", message, "Nothing was done. Try again shortly.") from None


class EnforceDeadline:
    """Middleware that starts a request's deadline, and answers for it if its work is stuck."""

    def __init__(self, app: ASGIApp, seconds: float, error_page: ErrorPage) -> None:
        self._app = app
        self._seconds = seconds
        self._error_page = error_page
        self._abandoned: set[asyncio.Future[None]] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or needs_no_store(scope):
            await self._app(scope, receive, send)
            return
        request, deadline = Request(scope), Deadline(self._seconds)
        request.state.deadline = deadline
        has_begun = is_replaced = False

        async def refuse(error: DecisisError) -> None:
            nonlocal is_replaced
            is_replaced = True
            parts = status_of(error), error.code, error.message, error.hint
            await (self._error_page(request, *parts) or problem(*parts))(scope, receive, send)

        async def send_within_budget(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start" and not is_replaced:
                has_begun = True
                deadline.lift()
                if _is_too_large(scope, message):
                    await refuse(_too_large(scope))
            if not is_replaced:
                await send(message)

        async def serve() -> None:
            try:
                with deadline.going_first():
                    await self._app(scope, receive, send_within_budget)
            except DecisisError as error:
                if has_begun:
                    raise
                if not is_replaced:
                    await refuse(error)

        with under(deadline):
            work = asyncio.ensure_future(serve())
        await asyncio.wait([work], timeout=self._seconds + _GRACE_SECONDS)
        if work.done() or is_replaced or deadline.left > 0:
            await work
            return
        # A thread cannot be cancelled. It keeps its place in its lane until it ends.
        self._abandoned.add(work)
        work.add_done_callback(self._abandoned.discard)
        await refuse(_stuck(scope, deadline))


def _is_too_large(scope: Scope, start: Message) -> bool:
    """An export is as large as the store, and no caller can make it larger."""
    length = int(Headers(raw=list(start.get("headers", ()))).get("content-length", 0))
    return length > HTTP_ANSWER_BYTES and scope["path"] != "/v1/export"


def _too_large(scope: Scope) -> DecisisError:
    message = f"The answer is larger than the limit of {HTTP_ANSWER_BYTES // MB} MB."
    hint = "Ask for it in pages, or narrow it."
    if scope["method"] not in _READING_METHODS:
        hint += " If this was a write, it was made."
    return DecisisError("answer-too-large", message, hint)


def _stuck(scope: Scope, deadline: Deadline) -> DecisisError:
    error = deadline.error()
    error.hint = "The store may not be answering. Try again shortly."
    if scope["method"] not in _READING_METHODS:
        error.hint += " If this was a write, look in the history first: it may have been made."
    return error


class QueueInLanes:
    """Middleware that makes each request wait for its turn among those of its kind."""

    def __init__(self, app: ASGIApp, lanes: Lanes) -> None:
        self._app = app
        self._lanes = lanes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or needs_no_store(scope):
            await self._app(scope, receive, send)
            return
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(self._lanes.enter(_kind_of(scope)))
            scope["state"]["turn"] = turn

            async def send_after_turn(message: Message) -> None:
                # Neither a stream nor a slow client may keep the next request waiting.
                await turn.aclose()
                await send(message)

            await self._app(scope, receive, send_after_turn)


async def begin_waiting(request: Request) -> None:
    """Frees a request of its deadline and its lane, since from now on it only waits."""
    request.state.deadline.lift()
    await request.state.turn.aclose()


def _kind_of(scope: Scope) -> str:
    """The name of a request's lane: its method and route, and whether it may wait for the lock."""
    first, second, third, *_ = [*scope["path"].strip("/").split("/"), "", ""]
    route = f"{first}/{second}" if first == "v1" else first
    if second == "conflicts" and third in _CONFLICT_ACTIONS:
        route += f"/{third}"
    if first == "mcp":
        route += " record" if b'"record"' in scope["state"].get("body", b"") else ""
    elif scope["method"] not in _READING_METHODS:
        dry_run = QueryParams(scope["query_string"]).get("dry_run", "").lower()
        route += " dry run" if dry_run in ("true", "1") else ""
    return f"{scope['method']} {route}"
