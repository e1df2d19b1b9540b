"""The time limit of the request being served, which long work checks as it goes.

It lives in a context variable, so it follows a request into threads and reaches every layer.
Reads of a graph check it, so only a loop that computes for long without them needs a call.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .errors import InputError


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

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
    deadline = _current.get()
    if deadline and deadline.left <= 0:
        raise deadline.error()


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


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Limits a block to some seconds, unless a deadline is running already."""
    with under(_current.get() or (None if seconds is None else Deadline(seconds))):
        yield
