"""Running a SPARQL query in another process, which is killed when its time is up.

Loading a graph into rdflib costs far more than most queries, so a process that ends a query in time
is kept for the next one, and is sent only the subjects that have changed since.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

from ...formats import rdf
from ...formats.rdf.describing import describe
from ...ontology.deadline import under
from ...ontology.errors import DecisisError, InputError
from ...ontology.limits import QUERY_CHARACTERS, query_too_long
from ...queries.graph import Graph, documented, in_order
from ..core.context import Context
from ..store.store import Store

if TYPE_CHECKING:
    from .results import SparqlResult

MOST_AT_ONCE = 4
_LONGEST_SECONDS = 86_400
# A request that waits holds one of a server's threads, so it does not wait long.
_QUEUE_SECONDS = 5
# Shared by every knowledge base in the process, because what it rations is the machine.
_slots = threading.BoundedSemaphore(MOST_AT_ONCE)
# A new interpreter, since forking a threaded server can deadlock. -P keeps the current folder,
# which may be anybody's repository, off its import path.
_COMMAND = (sys.executable, "-P", "-m", f"{rdf.__name__}.evaluating")


class _Worker:
    """One process, which ends when this object is closed or forgotten."""

    def __init__(self) -> None:
        with ExitStack() as stack:
            # A pipe that nobody reads would fill with rdflib's warnings, and stop the process.
            self._errors = stack.enter_context(tempfile.TemporaryFile())
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, stderr=self._errors)
            stack.enter_context(suppress(OSError))
            stack.enter_context(self._process)
            stack.callback(self._process.kill)
            self.close = weakref.finalize(self, stack.pop_all().close)
        self._version: int | None = None
        self._loaded_hashes: dict[str, int] = {}
        self._limit = self._left = 0.0

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def prepare(self, text: str, seconds: float) -> None:
        self._limit = self._left = seconds
        self._timed({"query": text})

    def load(self, graph: Graph, version: int) -> None:
        """Sends the graph's changes. This is not timed, since the query does not set its cost."""
        if version != self._version:
            self._ask({"load": True}, self._changes(graph))
            self._version = version

    def run(self) -> SparqlResult:
        return cast("SparqlResult", self._timed({"run": True}))

    def _changes(self, graph: Graph) -> Iterator[str]:
        earlier, self._loaded_hashes = self._loaded_hashes, {}
        for description in describe(doc for _, doc in in_order(graph, documented(graph))):
            line = json.dumps(description)
            self._loaded_hashes[description.subject] = hash(line)
            if earlier.pop(description.subject, None) != hash(line):
                yield line
        yield from (json.dumps([subject, {}]) for subject in earlier)
        yield ""

    def _timed(self, request: dict[str, Any]) -> dict[str, Any]:
        start, timer = time.monotonic(), threading.Timer(self._left, self._process.kill)
        timer.daemon = True
        timer.start()
        try:
            return self._ask(request | {"seconds": self._left})
        except DecisisError:
            if time.monotonic() - start < self._left:
                raise
            message = f"The query was stopped at the time limit of {self._limit:g} s."
            hint = "Narrow it, allow more with `decisis sparql --timeout`, or use `decisis query`."
            raise DecisisError("sparql-timeout", message, hint) from None
        finally:
            timer.cancel()
            self._left = max(self._left - (time.monotonic() - start), 0)

    def _ask(self, request: dict[str, Any], more: Iterable[str] = ()) -> dict[str, Any]:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):  # it has ended, and what it wrote last says why
            self._process.stdin.write(f"{json.dumps(request)}\n".encode())
            self._process.stdin.writelines(f"{line}\n".encode() for line in more)
            self._process.stdin.flush()
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            status = self._process.wait()
            self._errors.seek(0)
            reason = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2][:200]
            message = f"The query's process failed: {reason or f'exit status {status}'}."
            raise DecisisError("sparql-failed", message, "Narrow the query, and try again.")
        if "error" in (result := json.loads(line)):
            raise InputError(**result["error"])
        return result


_idle: weakref.WeakKeyDictionary[object, list[_Worker]] = weakref.WeakKeyDictionary()
"""Idle workers, by the store or graph that they serve. They end when it does."""


def run_query(context: Context, text: str, seconds: float) -> SparqlResult:
    if len(text) > QUERY_CHARACTERS:
        raise query_too_long("Shorten it.")
    if not 0 < seconds <= _LONGEST_SECONDS:
        message = f"The time limit {seconds} is out of range."
        raise InputError("bad-value", message, f"Give seconds, up to {_LONGEST_SECONDS:,}.")
    if not _slots.acquire(timeout=min(seconds, _QUEUE_SECONDS)):
        message = f"{MOST_AT_ONCE} SPARQL queries are running, which is the limit."
        raise DecisisError("sparql-busy", message, "Try again in a moment.")
    try:
        with _worker(context) as worker:
            worker.prepare(text, seconds)
            with under(None), _state(context) as (graph, version):
                worker.load(graph, version)
            return worker.run()
    finally:
        _slots.release()


@contextmanager
def _worker(context: Context) -> Iterator[_Worker]:
    source = context.source
    if isinstance(source, Store):
        idle = _idle.setdefault(source, []) if source.is_resident else None
    else:
        idle = _idle.setdefault(source.graph, [])
    worker = None
    with suppress(IndexError):  # another thread took the last one
        worker = idle.pop() if idle else None
    worker = worker if worker and worker.is_alive else _Worker()
    is_reusable = False
    try:
        yield worker
        is_reusable = True
    except InputError as error:
        # After any other failure it may hold half a graph.
        is_reusable = error.code in ("bad-sparql", "sparql-refused")
        raise
    finally:
        if is_reusable and idle is not None:
            idle.append(worker)
        else:
            worker.close()


@contextmanager
def _state(context: Context) -> Iterator[tuple[Graph, int]]:
    source = context.source
    if isinstance(source, Store) and source.exists():
        with source.snapshot(context.as_of) as stored:
            yield stored, stored.tx
    else:
        with context.reading() as graph:
            yield graph, 0
