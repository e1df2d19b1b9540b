"""Shares pure, repetitive work among the machine's cores.

Workers are forked, so they start with everything imported and inherit the work and its items.
Only results are pickled. Fresh interpreters take longer to start than 1,000 records take to read.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from ..core.filesystem import Disk, Tree

Item = TypeVar("Item")
Result = TypeVar("Result")

_SAMPLE = 7
_FEWEST_ITEMS = 20
_SECONDS_PER_WORKER = 0.15
_MOST_ITEMS_PER_TASK, _TASKS_PER_WORKER = 50, 10
_MOST_WORKERS = 8

_job: tuple[Callable[[Any], Any], Sequence[Any]]
"""The work and its items. Set in worker processes only."""


def spread(work: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """Maps a function over several cores.

    What a worker fails to do is done again here, so errors are raised as usual.
    """
    # The first items load what all need, for workers to inherit, and show what one costs.
    costs = []
    for item in items[:_SAMPLE]:
        start = time.process_time()
        result = work(item)
        costs.append(time.process_time() - start)
        yield result
    rest, done = items[_SAMPLE:], 0
    if rest and (workers := _workers(len(rest), sorted(costs)[_SAMPLE // 2])) > 1:
        with suppress(Exception):
            for result in _map_in_processes(work, rest, workers):
                yield result
                done += 1
    yield from map(work, rest[done:])


def map_files(
    tree: Tree, work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Maps a function that reads files. A revision's come through one pipe, so not in parallel."""
    return spread(work, items) if isinstance(tree, Disk) else map(work, items)


def _workers(items: int, seconds_each: float) -> int:
    # Another thread could hold a lock at the fork, which nobody in the child would release.
    if sys.platform != "linux" or threading.active_count() > 1 or items < _FEWEST_ITEMS:
        return 1
    worthwhile = int(items * seconds_each / _SECONDS_PER_WORKER)
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS, worthwhile)


def _map_in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[Result, None, None]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    size = min(len(items) // (workers * _TASKS_PER_WORKER) + 1, _MOST_ITEMS_PER_TASK)
    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (work, items))
    try:
        yield from pool.map(_run, range(len(items)), chunksize=size)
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
