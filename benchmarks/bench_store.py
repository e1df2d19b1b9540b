"""Does a store of 100,000 decisions answer and write as quickly as one of 100?"""

import itertools
import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from decisis.engine import KnowledgeBase

from .generating import decision, knowledge
from .measuring import Row, at_most, medians, peak_megabytes, process, tool

LARGE, SMALL = 100_000, 100
READS = {
    "by-aspect": ("by-aspect", "outcome/o1", "status/active"),
    "query of aspects": ("query", "decisions where outcome/o1 and not status/retired"),
    "query of one hop": ("query", "authority.gen/a1 | mandates | where status/active"),
}


def run() -> Iterator[Row]:
    decisis = tool("decisis")
    for size in (LARGE, SMALL):
        Path(f"{size}.json").write_text(json.dumps(knowledge(size)))
        process(decisis, "import", f"{size}.json", "--db", f"{size}.db")()
    for name, words in READS.items():
        large, small = ([decisis, *words, "--json", "--db", f"{n}.db"] for n in (LARGE, SMALL))
        assert json.loads(process(*small)())["items"]
        yield at_most(
            f"{name}, whole process", *medians([process(*large), process(*small)], 15), 1.5
        )
        peak = peak_megabytes(*large)
        yield Row(f"{name}, peak memory", f"{peak:.0f} MB", "under 80 MB", peak < 80)
    with KnowledgeBase(f"{LARGE}.db") as large, KnowledgeBase(f"{SMALL}.db") as small:
        writers = [_writer(large, LARGE), _writer(small, SMALL)]
        yield at_most("`add` of one decision, in process", *medians(writers, 30), 3)


def _writer(base: KnowledgeBase, size: int) -> Callable[[], object]:
    rng, numbers = random.Random(2), itertools.count(size)
    return lambda: base.add({"decisions": [decision(rng, next(numbers), size)]})
