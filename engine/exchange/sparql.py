"""Running a SPARQL query in a process of its own, which is killed when its time is up."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from ...formats import rdf
from ...formats.rdf.describing import describe
from ...ontology.documents import Document
from ...ontology.errors import DecisisError, InputError
from ...ontology.limits import QUERY_CHARACTERS

MOST_AT_ONCE = 4
_LONGEST_SECONDS = 86_400
# A request that waits holds one of a server's threads, so it does not wait long.
_QUEUE_SECONDS = 5
# Shared by every knowledge base in the process, because what it rations is the machine.
_slots = threading.BoundedSemaphore(MOST_AT_ONCE)
# A new interpreter, since forking a threaded server can deadlock. -P keeps the current folder,
# which may be anybody's repository, off its import path.
_COMMAND = (sys.executable, "-P", "-m", f"{rdf.__name__}.evaluating")


def run_query(text: str, documents: Callable[[], list[Document]], seconds: float) -> dict[str, Any]:
    if len(text) > QUERY_CHARACTERS:
        message = f"The query is longer than the limit of {QUERY_CHARACTERS:,} characters."
        raise InputError("too-large", message, "Shorten it.")
    if not 0 < seconds <= _LONGEST_SECONDS:
        message = f"The time limit {seconds} is out of range."
        raise InputError("bad-value", message, f"Give seconds, up to {_LONGEST_SECONDS:,}.")
    if not _slots.acquire(timeout=min(seconds, _QUEUE_SECONDS)):
        message = f"{MOST_AT_ONCE} SPARQL queries are running, which is the limit."
        raise DecisisError("sparql-busy", message, "Try again in a moment.")
    try:
        lines = [{"query": text, "seconds": seconds}, *describe(documents())]
        result = _ask("\n".join(map(json.dumps, lines)).encode(), seconds)
    finally:
        _slots.release()
    if "error" in result:
        raise InputError(**result["error"])
    return result


def _ask(request: bytes, seconds: float) -> dict[str, Any]:
    try:
        done = subprocess.run(_COMMAND, input=request, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        message = f"The query was stopped at the time limit of {seconds:g} s."
        hint = "Narrow it, allow more with `decisis sparql --timeout`, or use `decisis query`."
        raise DecisisError("sparql-timeout", message, hint) from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        message = f"The query's process failed: {reason or f'exit status {done.returncode}'}."
        raise DecisisError("sparql-failed", message, "Narrow the query, and try again.")
    return json.loads(done.stdout)
