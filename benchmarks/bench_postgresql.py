"""A store in PostgreSQL against the same one in SQLite, and two servers on it against one.

It starts a PostgreSQL server of its own on 127.0.0.1, which syncs each commit as SQLite does.
"""

import itertools
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from decisis.engine import KnowledgeBase
from tests.support.postgres import Server, find_programs

from .generating import decision, knowledge
from .measuring import Row, at_most, medians, milliseconds, process, tool
from .peers.served import serving, timed_get

SIZE, CLIENTS, READS, WRITES = 10_000, 4, 800, 80
READ = "/v1/by-aspect?aspect=topic/t{}&aspect=status/active&select=id"
QUESTIONS: dict[str, Callable[[KnowledgeBase, int], Any]] = {
    "`show`": lambda base, n: base.show(f"decision.gen/d{n}"),
    "By-aspect, 50 ids": lambda base, n: base.by_aspect(f"topic/t{n}", select="id"),
    "By-aspect, 50 whole entities": lambda base, n: base.by_aspect(f"topic/t{n}"),
    "`impact` with routes": lambda base, n: base.impact(f"authority.gen/a{n}"),
    "`check-conflicts` in a new domain of 225": lambda base, n: base.check_conflicts(
        type="API_CONTRACT", domain=f"d{n}", layer="design", summary="Bababa kokoko"
    ),
}


def run() -> Iterator[Row]:
    if not (programs := find_programs()):
        yield Row("PostgreSQL", "not measured: its server is not installed", "measured", False)
        return
    Path("knowledge.json").write_text(json.dumps(knowledge(SIZE)))
    with _postgresql(programs) as server:
        yield Row("PostgreSQL", server.sql("SHOW server_version")[0][0])
        stores = [server.new_store(), "store.db"]
        imports = [process(tool("decisis"), "import", "knowledge.json", "--db", s) for s in stores]
        yield at_most(f"Import of {SIZE:,}, against SQLite", *map(_seconds, imports), None)
        yield from _against_sqlite(stores)
        yield from _replicas(stores[0])


@contextmanager
def _postgresql(programs: Path) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="decisis-postgres-") as folder:
        server = Server(programs, Path(folder))
        server.create()
        server.start(fsync="on")
        try:
            yield server
        finally:
            server.stop()


def _against_sqlite(stores: Sequence[str]) -> Iterator[Row]:
    words = ("by-aspect", "topic/t1", "--select", "id", "--json")
    commands = [process(tool("decisis"), *words, "--db", store) for store in stores]
    assert commands[0]() == commands[1]()
    yield at_most("By-aspect, whole process", *medians(commands, 9), None)
    with ExitStack() as stack:
        bases = [stack.enter_context(KnowledgeBase(store, resident=True)) for store in stores]
        for work, ask in QUESTIONS.items():
            assert ask(bases[0], 39) == ask(bases[1], 39)
            yield at_most(work, *medians([_counting(ask, base) for base in bases], 30), None)
        writers = [_counting(lambda base, n: base.add(_addition(n)), base) for base in bases]
        yield at_most("`add` of one decision", *medians(writers, 30), None)


def _counting(call: Callable[[KnowledgeBase, int], Any], base: KnowledgeBase) -> Callable[[], Any]:
    numbers = itertools.count()
    return lambda: call(base, next(numbers))


def _addition(number: int) -> dict[str, Any]:
    return {"decisions": [decision(random.Random(number), SIZE + number, SIZE)]}


def _replicas(store: str) -> Iterator[Row]:
    serve = (tool("decisis"), "serve", "--db", store, "--port")
    numbers = itertools.count(1_000)

    def read(connection: HTTPConnection) -> None:
        timed_get(connection, READ.format(random.randrange(60)))

    def write(connection: HTTPConnection) -> str:
        document = _addition(next(numbers))
        connection.request("POST", "/v1/entities", json.dumps(document))
        response = connection.getresponse()
        body = response.read()
        assert response.status == 201, body
        return document["decisions"][0]["id"]

    with serving(*serve) as (first, _), serving(*serve) as (second, _):
        # A request fails unless it is answered with 200, so a stale replica would end the run.
        times = [timed_get(second, f"/v1/entities/{write(first)}") for _ in range(WRITES)]
        work = f"{WRITES} writes to one replica, each read at once from the other"
        yield Row(work, f"all seen, in {milliseconds(statistics.median(times))} ms")
        for work, request, count in (("Reads", read, READS), ("Writes", write, WRITES)):
            ports = ([first.port, second.port], [first.port])
            two, one = medians([partial(_send_all, each, request, count) for each in ports], 3)
            measured = f"{count / two:,.0f} a second against {count / one:,.0f}"
            yield Row(f"{work} from {CLIENTS} clients, two replicas against one", measured)


def _send_all(ports: Sequence[int], request: Callable[[HTTPConnection], Any], count: int) -> None:
    def client(port: int) -> None:
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            for _ in range(count // CLIENTS):
                request(connection)

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, itertools.islice(itertools.cycle(ports), CLIENTS)))


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
