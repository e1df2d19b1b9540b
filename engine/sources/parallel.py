"""Sharing pure, repetitive work among the machine's cores.

A bare fork starts in a millisecond with everything already imported. A pool of fresh
interpreters would take longer to start than a thousand records take to read.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_SHARE = 100
_MOST_WORKERS = 8


def spread(work: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """`map`, in order. A share that fails elsewhere is done again here, so errors are as usual."""
    size = -(-len(items) // _workers(len(items))) or 1
    own, *shares = [items[start : start + size] for start in range(0, len(items), size)] or [[]]
    with ExitStack() as stack:
        children = [_Child(stack, work, share) for share in shares]
        yield from map(work, own)
        for child, share in zip(children, shares, strict=True):
            yield from child.results() or map(work, share)


def _workers(items: int) -> int:
    # Another thread could hold a lock at the fork, which nobody in the child would release.
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return max(1, min(len(os.sched_getaffinity(0)), _MOST_WORKERS, items // _LEAST_SHARE))


class _Child(Generic[Item, Result]):
    def __init__(
        self, stack: ExitStack, work: Callable[[Item], Result], share: Sequence[Item]
    ) -> None:
        self._pipe: BinaryIO | None = None
        with suppress(OSError):
            reading, writing = os.pipe()
            pipe = stack.enter_context(os.fdopen(reading, "rb"))
            with os.fdopen(writing, "wb") as answer:
                if (pid := os.fork()) == 0:
                    try:
                        pipe.close()
                        answer.write(pickle.dumps([work(item) for item in share]))
                        answer.flush()
                    finally:
                        # Not `exit`: the parent's files and connections are not its to close.
                        os._exit(0)
            stack.callback(_end, pid)
            self._pipe = pipe

    def results(self) -> list[Result] | None:
        try:
            return pickle.loads(self._pipe.read()) if self._pipe else None
        except (EOFError, pickle.UnpicklingError):
            return None


def _end(pid: int) -> None:
    with suppress(OSError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
