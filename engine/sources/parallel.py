"""Shares pure, repetitive work among the machine's cores.

Workers are forked, so they start with everything imported and inherit the work and its items.
Only results are pickled. Fresh interpreters take longer to start than 1,000 records take to read.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_WORKER = 100
_ITEMS_PER_TASK = 50
_MOST_WORKERS = 8

_job: tuple[Callable[[Any], Any], Sequence[Any]]
"""The work and its items. Set in worker processes only."""


def spread(work: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """Maps a function over several cores.

    What a worker fails to do is done again here, so errors are raised as usual.
    """
    done = 0
    if (workers := _workers(len(items))) > 1:
        with suppress(Exception):
            for result in _map_in_processes(work, items, workers):
                yield result
                done += 1
    yield from map(work, items[done:])


def _workers(items: int) -> int:
    # Another thread could hold a lock at the fork, which nobody in the child would release.
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS, items // _ITEMS_PER_WORKER)


def _map_in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[Result, None, None]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (work, items))
    try:
        yield from pool.map(_run, range(len(items)), chunksize=_ITEMS_PER_TASK)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any], items: Sequence[Any]) -> None:
    global _job
    _job = work, items
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Ends a worker whose parent was killed. It would otherwise wait for tasks for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> Any:
    work, items = _job
    return work(items[index])
