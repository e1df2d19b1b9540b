"""One watcher of the store, which wakes every event stream and every waiting request."""

import asyncio
import contextvars
import math
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any, NamedTuple

from anyio import to_thread

from ...engine import DecisisError, KnowledgeBase, private_api
from ...engine.access.sessions import Credentials
from ...engine.conflicts.results import Event

_POLL_SECONDS = 0.25
_EVENTS_KEPT = 200


class StoreState(NamedTuple):
    tx: int
    last_seq: int
    recent: list[Event]
    """The newest events, so that streams which are up to date need not read the store."""
    credentials: Credentials
    """Read after the events, so that nothing written after a revocation is sent."""

    def events_after(self, seq: int) -> list[Event]:
        """The events that follow one; none if they are not all among the recent."""
        missed = self.last_seq - seq
        return self.recent[-missed:] if 0 < missed <= len(self.recent) else []


class Feed:
    """Polls the store for as long as anybody listens."""

    def __init__(self, base: KnowledgeBase, tokens: KnowledgeBase, app_state: Any) -> None:
        self._base = base
        self._tokens = tokens
        self._app_state = app_state
        self._state: StoreState | None = None
        self._listeners: set[asyncio.Event] = set()
        self._newcomers: set[asyncio.Event] = set()
        self._watcher: asyncio.Task[None] | None = None

    @property
    def is_stopping(self) -> bool:
        return getattr(self._app_state, "is_stopping", lambda: False)()

    async def states(
        self, repeat_seconds: float, seconds: float = math.inf
    ) -> AsyncGenerator[StoreState | None, None]:
        """Yields the state when it changes, and again after `repeat_seconds` if it does not.

        None means that the store cannot be read. It ends after `seconds`, or with the server.
        """
        wake, end = asyncio.Event(), time.monotonic() + seconds
        # An earlier poll may not know of the listener's token yet, so it waits for the next.
        self._newcomers.add(wake)
        if self._watcher is None or self._watcher.done():
            # In a context of its own, or it would inherit this request's deadline.
            self._watcher = asyncio.create_task(self._watch(), context=contextvars.Context())
        try:
            while (left := end - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, repeat_seconds)):
                        await wake.wait()
                wake.clear()
                if self.is_stopping:
                    return
                yield self._state if wake in self._listeners else None
        finally:
            self._newcomers.discard(wake)
            self._listeners.discard(wake)

    async def _watch(self) -> None:
        while (self._listeners or self._newcomers) and not self.is_stopping:
            newcomers = set(self._newcomers)
            state = await to_thread.run_sync(self._poll)
            newcomers &= self._newcomers
            self._newcomers -= newcomers
            self._listeners |= newcomers
            for wake in newcomers if state == self._state else self._listeners:
                wake.set()
            self._state = state
            await asyncio.sleep(_POLL_SECONDS)
        for wake in self._listeners | self._newcomers:
            wake.set()

    def _poll(self) -> StoreState | None:
        try:
            tx, last_seq = private_api.log_position(self._base)
            if self._state and self._state.last_seq == last_seq:
                recent = self._state.recent
            else:
                count = min(last_seq, _EVENTS_KEPT)
                recent = self._base.events(last_seq - count, limit=count)["items"]
            return StoreState(tx, last_seq, recent, private_api.credentials(self._tokens))
        except DecisisError:
            return None
