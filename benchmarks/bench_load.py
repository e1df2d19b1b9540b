"""Do cheap reads stay quick while writes wait, streams are open and an expensive request runs?

The loaded server is measured in turns with an idle twin, so that both meet the same noise.
Everything is sent to these two processes on 127.0.0.1, and ends with them.
"""

import json
import os
import socket
import sqlite3
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from decisis.engine import KnowledgeBase

from .generating import knowledge
from .measuring import Row, at_most, tool
from .peers.served import serving, timed_get

SIZE, WRITES, STREAMS, ROUNDS = 10_000, 100, 500, 300
READS = {
    "One entity": "/v1/entities/decision.gen/d{n}",
    "By-aspect, 50 ids": "/v1/by-aspect?aspect=topic/t{topic}&aspect=status/active&select=id",
    "The health check": "/healthz",
}
EXPENSIVE = "/v1/export?format=yaml"


def run() -> Iterator[Row]:
    with KnowledgeBase("loaded.db") as base:
        base.add(knowledge(SIZE))
        base.copy_to("idle.db")
    serve = (tool("decisis"), "serve", "--query-timeout", "110", "--db")
    with ExitStack() as stack:
        idle, _ = stack.enter_context(serving(*serve, "idle.db", "--port"))
        loaded, pid = stack.enter_context(serving(*serve, "loaded.db", "--port"))
        _read_in_turns(loaded, idle, 60)
        follow = "/v1/events?follow=true"
        streams = [_send(stack, loaded.port, "GET", follow) for _ in range(STREAMS)]
        assert all(stream.recv(12).endswith(b" 200") for stream in streams)
        time.sleep(1)
        share = _share_of_a_core(pid, seconds=5)
        yield Row(f"{STREAMS} idle streams", f"{share:.1%} of a core", "under 5%", share < 0.05)

        with closing(sqlite3.connect("loaded.db", isolation_level=None)) as long_write:
            long_write.execute("BEGIN IMMEDIATE")
            bodies = (json.dumps({"risks": [{"id": f"risk.load/r{n}"}]}) for n in range(WRITES))
            writes = [_send(stack, loaded.port, "POST", "/v1/entities", body) for body in bodies]
            with _repeating(loaded.port, EXPENSIVE):
                time.sleep(1)
                times = _read_in_turns(loaded, idle, ROUNDS)
        for name, (ours, alone) in times.items():
            yield at_most(f"{name}, median", statistics.median(ours), statistics.median(alone), 5)
            yield at_most(f"{name}, 95th percentile", _p95(ours), _p95(alone), None)
        made = sum(write.recv(12).endswith(b" 201") for write in writes)
        yield Row("Waiting writes made afterwards", str(made), str(WRITES), made == WRITES)


def _read_in_turns(
    loaded: HTTPConnection, idle: HTTPConnection, rounds: int
) -> dict[str, tuple[list[float], list[float]]]:
    times: dict[str, tuple[list[float], list[float]]] = {name: ([], []) for name in READS}
    for server in (loaded, idle):
        server.close()  # the server drops a connection that has rested
    for n in range(rounds):
        for name, path in READS.items():
            for server, taken in zip((loaded, idle), times[name], strict=True):
                taken.append(timed_get(server, path.format(n=n, topic=n % 60)))
    return times


def _send(stack: ExitStack, port: int, method: str, path: str, body: str = "") -> socket.socket:
    """Sends a request, and leaves its answer to be read or not."""
    line = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=120))
    headers = f"Host: 127.0.0.1\r\nContent-Length: {len(body)}"
    line.sendall(f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
    return line


@contextmanager
def _repeating(port: int, path: str) -> Iterator[None]:
    """Keeps one request running for the whole block."""
    done = threading.Event()

    def repeat() -> None:
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            while not done.is_set():
                timed_get(connection, path)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
        assert thread.is_alive(), "the expensive request failed"
    finally:
        done.set()
        thread.join()


def _share_of_a_core(pid: int, seconds: float) -> float:
    def used() -> float:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before = used()
    time.sleep(seconds)
    return (used() - before) / seconds


def _p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]
