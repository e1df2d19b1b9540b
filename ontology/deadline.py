"""The time limit of the request being served, which long work checks as it goes.

It lives in a context variable, so it follows a request into threads and reaches every layer.
Reads of a graph check it, so only a loop that computes for long without them needs a call.

Python runs one thread at a time, so at these checks a request that has run for long also pauses
for one that has just arrived. Most of those are cheap, and are soon out of the way.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import ClassVar

from .errors import InputError

# A request is given way to for this long, and from twice this age it gives way itself.
_YOUNG_SECONDS = 0.05


class Deadline:
    _newest: "ClassVar[Deadline | None]" = None

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._start = time.monotonic()
        self._end = self._start + seconds
        self._paused_seconds = 0.0
        self._answered = threading.Event()

    @contextmanager
    def going_first(self) -> Iterator[None]:
        """Makes older requests pause during a block, for as long as this one is young."""
        Deadline._newest = self
        try:
            yield
        finally:
            self._answered.set()

    def check(self) -> None:
        now, newest = time.monotonic(), Deadline._newest
        if now >= self._end:
            raise self.error()
        if newest is None or now - newest._start >= _YOUNG_SECONDS:
            return
        age = now - self._start
        # It pauses for half of its time at most, so a flood of cheap requests cannot starve it.
        if age > 2 * max(_YOUNG_SECONDS, self._paused_seconds) and not newest._answered.is_set():
            newest._answered.wait(newest._start + _YOUNG_SECONDS - now)
            self._paused_seconds += time.monotonic() - now

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def lift(self) -> None:
        """Removes the limit, for a request that has turned into a wait or a stream."""
        self._end = math.inf

    def error(self) -> InputError:
        message = f"The request ran past this server's limit of {self.seconds:g} seconds."
        return InputError("time-limit", message, "Narrow it, or send it in parts.")


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def check_deadline() -> None:
    """Raises if the time is up."""
    if deadline := _current.get():
        deadline.check()


def seconds_left(most: float) -> float:
    """How long a wait may last: `most`, or less if the deadline comes sooner."""
    deadline = _current.get()
    return max(0.001, min(most, deadline.left)) if deadline else most


@contextmanager
def under(deadline: Deadline | None) -> Iterator[None]:
    """Runs a block under a deadline, or with None under no limit."""
    token = _current.set(deadline)
    try:
        yield
    finally:
        _current.reset(token)


def time_limit(seconds: float | None) -> AbstractContextManager[None]:
    """Limits a block to some seconds, unless a deadline is running already."""
    return nullcontext() if seconds is None or _current.get() else under(Deadline(seconds))
