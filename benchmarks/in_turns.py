"""Calls of the Python interface, timed in a process that has one version of decisis.

`bench_release` starts this under each version. It reads the name of a work on each line, does
a batch of it, and prints the median CPU time of a call.
"""

import gc
import itertools
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from decisis.engine import KnowledgeBase

from .bench_logic import partition, table_base
from .generating import DOMAINS, decision, sentence
from .peers import questions
from .peers.in_decisis import Decisis

SIZE = 100_000
Calls = Iterator[Callable[[], object]]


def _asking(call: Callable[..., object], probes: list[Any]) -> Calls:
    return (partial(call, *arguments) for arguments in itertools.cycle(probes))


def _forecasts(base: KnowledgeBase, domains: list[str]) -> Calls:
    """No two are alike. Each has the commonest word, which half of all decisions share."""
    rng = random.Random(6)
    for domain, (_, layer, services) in zip(
        itertools.cycle(domains), questions.probes(SIZE, 100)["candidates"], strict=False
    ):
        scope = {"type": "API_CONTRACT", "domain": domain, "layer": layer, "services": services}
        yield partial(base.check_conflicts, **scope, summary=f"Bababa {sentence(rng, 1)}")


def _additions(base: KnowledgeBase) -> Calls:
    rng = random.Random(2)
    for number in itertools.count(SIZE):
        yield partial(base.add, {"decisions": [decision(rng, number, SIZE)]})


def works(store: str, contested: str) -> dict[str, tuple[int, Calls]]:
    """Each work's calls, and how many of them make a batch."""
    server, plain = KnowledgeBase(store, resident=True), KnowledgeBase(store)
    asked, probes = Decisis(server), questions.probes(SIZE, 200)
    domains = [f"d{number}" for number in range(DOMAINS)]
    evaluate, large_table = (
        table_base(partition(50, 4)).evaluator("table"),
        table_base(partition(1_500, 7)),
    )
    rng = random.Random(1)
    inputs = [{f"x{n}": rng.randrange(1_000) for n in range(4)} for _ in range(500)]
    return {
        **{name: (10, _asking(getattr(asked, name), given)) for name, given in probes.items()},
        "entities": (10, _asking(server.by_aspect, [p[:2] for p in probes["by_aspect"]])),
        "placement": (10, _asking(server.suggest_placement, [a for (a,) in probes["overlap"]])),
        "routes": (10, _asking(server.impact, probes["impact"])),
        "check": (1, _asking(server.check, [()])),
        "new_domain": (1, _forecasts(server, domains[1:])),
        "known_domain": (1, _forecasts(server, domains[:1])),
        "no_index": (1, _forecasts(plain, domains)),
        "narrow_domain": (3, _forecasts(KnowledgeBase(contested), ["narrow"])),
        "evaluate": (3, _asking(lambda: list(map(evaluate, inputs)), [()])),
        "prove": (1, _asking(large_table.prove, [("table",)])),
        "add": (3, _additions(plain)),
    }


def main(store: str, contested: str) -> None:
    known = works(store, contested)
    # A collection would be charged to whichever call met it.
    gc.disable()
    for line in sys.stdin:
        count, calls = known[line.strip()]
        times = []
        for call in itertools.islice(calls, count):
            start = time.process_time()
            call()
            times.append(time.process_time() - start)
        print(statistics.median(times), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
