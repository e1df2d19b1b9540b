"""Is any read or write slower than in the last release? Each has a store of 100,000 decisions.

The two take turns, and are compared by CPU time.
"""

import json
import os
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode

from .bench_conflicts import SMALL, contested
from .bench_store import READS
from .generating import flawed, knowledge, write_document
from .in_turns import SIZE
from .measuring import Row, at_most, children_seconds, faster, medians, process
from .peers import questions
from .peers.served import serving, timed_get
from .release import Installation, checkout, last_release

# Two runs of the same code differ by this much.
TIE = 1.1
WORKS = {
    "by_aspect": "By-aspect with a negation",
    "entities": "By-aspect, 50 whole entities",
    "overlap": "Top-10 overlap",
    "placement": "`suggest-placement` with titles and shared aspects",
    "two_hops": "Two-hop join",
    "impact": "Transitive impact",
    "routes": "`impact` with titles and routes",
    "invariants": "Three invariants",
    "check": "`check` of every invariant",
    "candidates": "Conflict candidates",
    "known_domain": "`check-conflicts` among 2,250, in a domain that a server has read",
    "new_domain": "The same, in a domain that it has not",
    "no_index": "The same, without a resident index",
    "narrow_domain": "The same among 200, in a store of 10,000",
    "evaluate": "500 evaluations of a 50-row table",
    "prove": "Proving 1,500 rows by 7 columns",
    "add": "`add` of one decision",
}
COMMANDS = {
    "A cold query": [
        "by-aspect",
        "topic/t1",
        "outcome/o1",
        "--not",
        "outcome/o2",
        "--select",
        "id",
    ],
    **{f"{name}, whole process": words for name, words in READS.items()},
}
_ROUNDS = 15

Versions = dict[str, Installation]


def run() -> Iterator[Row]:
    versions = {"now": checkout(), "then": last_release()}
    Path("contested.json").write_text(json.dumps(contested(SMALL)))
    write_document(flawed(knowledge(SIZE)), Path("knowledge"))
    Path("decisis.toml").write_text('paths = ["knowledge"]')
    for name, version in versions.items():
        process(version.decisis, "import", "knowledge", "--db", f"{name}.db")()
        Path(name).mkdir()
    yield from _commands(versions)
    yield from _served(versions)
    yield from _in_process(versions)


def _commands(versions: Versions) -> Iterator[Row]:
    for work, words in COMMANDS.items():
        rivals = [
            process(version.decisis, *words, "--json", "--db", f"{name}.db")
            for name, version in versions.items()
        ]
        now, then = ([item["id"] for item in json.loads(rival())["items"]] for rival in rivals)
        assert now == then
        yield at_most(work, *medians(rivals, 2 * _ROUNDS, children_seconds), TIE)
    scans = []
    for name, version in versions.items():
        store = ("--db", f"{name}/.decisis/store.db")
        process(version.decisis, "add", "contested.json", *store)()
        scans.append(process(version.decisis, "conflicts", "scan", "--json", *store))
    work = f"`conflicts scan` of {SMALL:,}, whole process"
    yield at_most(work, *medians(scans, 5, children_seconds), TIE)


def _served(versions: Versions) -> Iterator[Row]:
    """By wall time, as a client sees it."""
    paths = [
        f"/v1/by-aspect?{urlencode({'aspect': [first, second], 'not': without}, doseq=True)}"
        for first, second, without in questions.probes(SIZE, 300)["by_aspect"]
    ]
    with ExitStack() as stack:
        servers = [
            stack.enter_context(serving(version.decisis, "serve", "--db", f"{name}.db", "--port"))[
                0
            ]
            for name, version in versions.items()
        ]
        for work, more in (("50 ids", "&select=id"), ("50 whole entities", "")):
            times = [[timed_get(server, path + more) for server in servers] for path in paths]
            now, then = map(statistics.median, zip(*times, strict=True))
            yield at_most(f"By-aspect over HTTP, {work}", now, then, TIE)


def _in_process(versions: Versions) -> Iterator[Row]:
    with ExitStack() as stack:
        workers = [stack.enter_context(_worker(name, each)) for name, each in versions.items()]
        for name, work in WORKS.items():
            # The system may have dropped the store that was written first from its file cache.
            for version in versions:
                Path(f"{version}.db").read_bytes()
            times = [[_batch(worker, name) for worker in workers] for _ in range(_ROUNDS + 1)]
            now, then = map(statistics.median, zip(*times[1:], strict=True))
            if name == "known_domain":
                yield faster(work, now, then, 5)
            else:
                yield at_most(work, now, then, TIE)


def _worker(name: str, version: Installation) -> subprocess.Popen[str]:
    stores = [Path(f"{name}.db").absolute(), ".decisis/store.db"]
    return subprocess.Popen(
        [version.python, "-m", f"{__package__}.in_turns", *stores],
        cwd=name,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _batch(worker: subprocess.Popen[str], name: str) -> float:
    print(name, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())
