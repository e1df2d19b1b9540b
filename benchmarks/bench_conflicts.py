"""Does `check-conflicts` cost in step with its domain, and `conflicts scan` with the store?"""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from decisis.engine import KnowledgeBase

from .generating import knowledge, sentence
from .measuring import Row, at_most, medians, process, tool

LARGE, SMALL = 100_000, 10_000
DOMAINS = {"narrow": 200, "wide": 2_000}


def run() -> Iterator[Row]:
    decisis = tool("decisis")
    for size in (LARGE, SMALL):
        Path(f"{size}.json").write_text(json.dumps(contested(size)))
        process(decisis, "import", f"{size}.json", "--db", f"{size}.db")()
    with KnowledgeBase(f"{LARGE}.db") as large, KnowledgeBase(f"{SMALL}.db") as small:
        checks = [_check(large, "narrow"), _check(small, "narrow"), _check(large, "wide")]
        in_large, in_small, wide = medians(checks, 15)
        work = "`check-conflicts` in process, domain of 200"
        yield at_most(f"{work}: store of 100,000 against 10,000", in_large, in_small, 1.5)
        yield at_most("The same at 100,000: domain of 2,000 against 200", wide, in_large, 15)
    scans = [
        process(decisis, "conflicts", "scan", "--json", "--db", f"{size}.db")
        for size in (LARGE, SMALL)
    ]
    assert json.loads(scans[1]())["items"][0]["evidence"][0]["kind"] == "claim"
    work = "`conflicts scan`, whole process: 100,000 against 10,000"
    yield at_most(work, *medians(scans, 3), 15)


def contested(size: int) -> dict[str, Any]:
    """One decision in five makes a claim, ten to a key. One claim in a hundred dissents."""
    rng, document = random.Random(3), knowledge(size)
    for entry in document["decisions"][::5]:
        value = "other" if rng.random() < 0.01 else "usual"
        entry["claims"] = {f"key{rng.randrange(size // 50)}": value}
    rng = random.Random(4)
    probed = [name for name, count in DOMAINS.items() for _ in range(count)]
    for entry, domain in zip(document["decisions"], probed, strict=False):
        entry |= {"domain": domain, "status": "active", "question": f"{sentence(rng, 8)}?"}
    return document


def _check(base: KnowledgeBase, domain: str) -> Callable[[], object]:
    def check() -> None:
        entry = {"type": "API_CONTRACT", "domain": domain, "layer": "design"}
        found = base.check_conflicts(**entry, summary="Bababa kokoko", claims={"key1": "usual"})
        assert found["total"] >= DOMAINS[domain]

    return check
