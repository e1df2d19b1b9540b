"""`decisis serve` against an empty FastAPI route, each in its own uvicorn process."""

import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from ..measuring import Row, at_most, milliseconds, tool

_EMPTY = """import sys, fastapi, uvicorn
app = fastapi.FastAPI()
app.get("/")(lambda: {})
uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")"""


def rows(probes: dict[str, list[Any]]) -> Iterator[Row]:
    paths = [
        f"/v1/by-aspect?{urlencode({'aspect': [first, second], 'not': without}, doseq=True)}"
        for first, second, without in probes["by_aspect"]
    ]
    serve = (tool("decisis"), "serve", "--db", "store.db", "--port")
    with serving(*serve) as (ours, pid):
        first = milliseconds(timed_get(ours, paths[0]))
        yield Row("A server's first request, which loads its index", f"{first} ms")
        with serving(sys.executable, "-c", _EMPTY) as (empty, _):
            times = [
                [timed_get(empty, "/"), timed_get(ours, f"{path}&select=id"), timed_get(ours, path)]
                for path in paths * 5
            ]
        nothing, ids, entities = map(statistics.median, zip(*times, strict=True))
        yield at_most("By-aspect over HTTP, against an empty route", ids, nothing, 2.5)
        yield at_most("The same with 50 whole entities", entities, nothing, None)
        for (authority,), (aspects,) in zip(probes["impact"], probes["overlap"], strict=True):
            timed_get(ours, f"/v1/impact/{authority}")
            timed_get(ours, f"/v1/entities/{authority}")
            timed_get(ours, f"/v1/suggest-placement?{urlencode({'aspect': aspects}, doseq=True)}")
        timed_get(ours, "/v1/check")
        timed_get(ours, "/")
        status = Path(f"/proc/{pid}/status").read_text()
    resident = int(status.partition("VmRSS:")[2].split()[0]) / 1024
    yield Row("The server's resident memory", f"{resident:,.0f} MB", "under 400 MB", resident < 400)


def timed_get(connection: HTTPConnection, path: str) -> float:
    start = time.perf_counter()
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    seconds = time.perf_counter() - start
    if response.status != 200:
        sys.exit(f"{path}: {response.status} {body!r}")
    return seconds


@contextmanager
def serving(*command: str) -> Iterator[tuple[HTTPConnection, int]]:
    """Runs a command that takes its port as the last word."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*command, str(port)], stdout=quiet, stderr=quiet) as server:
        connection = HTTPConnection("127.0.0.1", port)
        try:
            while connection.sock is None and server.poll() is None:
                time.sleep(0.1)
                with suppress(ConnectionError):
                    connection.connect()
            yield connection, server.pid
        finally:
            connection.close()
            server.terminate()
