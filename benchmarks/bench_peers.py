"""decisis against rdflib, networkx, Oxigraph and Ladybug. Most targets hold at the last size.

SIZES and PEERS in the environment choose others, as in `SIZES=100000,1000000 PEERS=Ladybug`.
"""

import gc
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

from decisis.engine import KnowledgeBase

from .generating import flawed, knowledge, write_document
from .measuring import (
    Row,
    at_most,
    bare_python,
    children_seconds,
    faster,
    milliseconds,
    process,
    tool,
)
from .peers import in_ladybug, in_networkx, in_sparql, questions, served
from .peers.in_decisis import Decisis
from .peers.questions import Engine

PEERS = {
    "rdflib": (in_sparql.Rdflib, in_sparql.COLD_RDFLIB),
    "networkx": (in_networkx.Networkx, in_networkx.COLD),
    "Oxigraph": (in_sparql.Oxigraph, in_sparql.COLD_OXIGRAPH),
    "Ladybug": (in_ladybug.Ladybug, in_ladybug.COLD),
}
WORK = {
    "by_aspect": ("By-aspect with a negation", 10),
    "overlap": ("Top-10 overlap", 30),
    "two_hops": ("Two-hop join", 1),
    "impact": ("Transitive impact", 1),
    "invariants": ("Three invariants", 5),
    "candidates": ("Conflict candidates", 5),
}
SMALL_TARGETS = {
    (work, size): target
    for work in ("By-aspect with a negation", "Conflict candidates")
    for size, target in ((1_000, 0.5), (10_000, 1))
}
_TURNS, _CALLS = 10, 10
# An engine that has used this much on one question is asked it no more.
_PATIENCE_SECONDS = 5


def run() -> Iterator[Row]:
    sizes = [int(size) for size in os.environ.get("SIZES", "1000,10000,100000").split(",")]
    peers = os.environ.get("PEERS", ",".join(PEERS)).split(",")
    for size in sizes:
        Path(str(size)).mkdir()
        with chdir(str(size)):
            document = flawed(knowledge(size))
            write_document(document, Path("knowledge"))
            Path("decisis.toml").write_text('paths = ["knowledge"]')
            entities = list(questions.entities(document))
            del document
            process(tool("decisis"), "import", "knowledge", "--db", "store.db")()
            is_last = size == sizes[-1]
            yield from _compared(size, {name: PEERS[name] for name in peers}, entities, is_last)
            if is_last:
                yield from served.rows(questions.probes(size, 200))


def _compared(
    size: int, peers: dict[str, Any], entities: list[Any], is_last: bool
) -> Iterator[Row]:
    """Prints every engine's times, and gives ours against the fastest peer's."""
    # With four graphs in one process, a collection would be charged to whoever met it.
    gc.disable()
    probes = questions.probes(size, _TURNS * _CALLS + 1)
    with KnowledgeBase("store.db", resident=True) as base:
        engines = [Decisis(base), *(load(entities) for load, _ in peers.values())]
        timed = {WORK[q]: _race(engines, q, arguments) for q, arguments in probes.items()}
        routed = [engine for engine in engines if hasattr(engine, "routes")]
        routes = [*_routes(size, routed, probes["impact"])] if routed[1:] else []
        alone = [*_unmatched(base, probes)] if is_last else []
    del engines, routed
    gc.enable()
    gc.collect()
    scripts = [script for _, script in peers.values()]
    timed["One query from a cold process", 1.5] = _cold(probes["by_aspect"][0], scripts)
    print(f"\n| {size:,} decisions, ms | decisis | {' | '.join(peers)} |")
    print(f"|---|{'--:|' * (len(peers) + 1)}")
    for (work, target), (ours, *theirs) in timed.items():
        print(f"| {work} | {' | '.join(map(milliseconds, (ours, *theirs)))} |", flush=True)
        best, name = min(zip(theirs, peers, strict=True))
        if least := SMALL_TARGETS.get((work, size), is_last and target):
            yield faster(f"{work} at {size:,}, against {name}", ours, best, least)
    yield from routes
    yield from alone


def _routes(size: int, engines: Sequence[Engine], probes: list[Any]) -> Iterator[Row]:
    """networkx has every title in memory. decisis keeps one from the first time it is read."""
    for limit, shown in ((50, "the first 50"), (None, "all")):
        arguments = [(authority, limit) for (authority,) in probes]
        work = f"Impact with routes at {size:,}, {shown}, against networkx"
        for state, most in (("first pass", None), ("titles in memory", 1)):
            yield at_most(f"{work}: {state}", *_race(engines, "routes", arguments), most)


def _unmatched(base: KnowledgeBase, probes: dict[str, list[Any]]) -> Iterator[Row]:
    """The fuller answers that users get by default, and that no peer is asked for."""
    aspects = [each for (each,) in probes["overlap"]]
    for work, call, arguments in (
        ("`suggest-placement` with titles and shared aspects", base.suggest_placement, aspects),
        ("`check` of every invariant", base.check, [()] * 3),
    ):
        seconds = statistics.median(_timed(call, *each)[0] for each in arguments)
        yield Row(work, f"{milliseconds(seconds)} ms")


def _race(engines: Sequence[Engine], question: str, probes: list[Any]) -> list[float]:
    """Each engine's median. They take turns, with new arguments drawn for each call."""
    answers: dict[int, Any] = {}
    times: list[list[float]] = [[] for _ in engines]
    turns = [[0], *(range(1 + turn * _CALLS, 1 + (turn + 1) * _CALLS) for turn in range(_TURNS))]
    for turn in turns:
        for engine, taken in zip(engines, times, strict=True):
            for probe in turn:
                # The first call warms up, and counts only for an engine too slow for a second.
                if sum(taken[1:] or taken) < _PATIENCE_SECONDS * (1 if taken[1:] else 4):
                    seconds, answer = _timed(getattr(engine, question), *probes[probe])
                    taken.append(seconds)
                    if answers.setdefault(probe, answer) != answer:
                        sys.exit(f"{engine.name} differs on {question}{probes[probe]}.")
    return [statistics.median(taken[1:] or taken) for taken in times]


def _cold(probe: tuple[str, ...], scripts: list[str]) -> list[float]:
    """Whole processes: the decisis command, and a few lines of Python over each peer's files."""
    first, second, without = probe
    words = ("by-aspect", first, second, "--not", without, "--select", "id", "--json")
    ours = bare_python(tool("decisis"), *words, "--db", "store.db")
    page = json.loads(ours())
    expected = [str(page["total"]), *(item["id"] for item in page["items"])]
    rivals, slow = [ours], {}
    for place, script in enumerate(scripts, 1):
        rival = bare_python("-c", script, *probe)
        seconds, printed = _timed(rival, cpu=children_seconds)
        if printed.decode().split() != expected:
            sys.exit(f"A cold process differs:\n{script}")
        if seconds > _PATIENCE_SECONDS:
            slow[place] = seconds
        rivals.append(bool if place in slow else rival)
    rounds = [[_timed(rival, cpu=children_seconds)[0] for rival in rivals] for _ in range(11)]
    times = map(statistics.median, zip(*rounds, strict=True))
    return [slow.get(place, median) for place, median in enumerate(times)]


def _timed(
    call: Callable[..., Any], *arguments: Any, cpu: Callable[[], float] = time.process_time
) -> tuple[float, Any]:
    """The lesser of wall and CPU time, so that neither waiting for a core nor using two counts."""
    used, start = cpu(), time.perf_counter()
    answer = call(*arguments)
    return min(time.perf_counter() - start, cpu() - used), answer
