"""`publish` of a folder of records, against adr-viewer rendering the same folder."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from .generating import write_records
from .measuring import Row, at_most, medians, process, tool


def run() -> Iterator[Row]:
    write_records(Path("adr"), 1_000)
    viewer = process(tool("adr-viewer"), "--adr-path", "adr", "--output", "page.html")
    rounds = count()

    def publish(**variables: str) -> None:
        process(tool("decisis"), "publish", f"site-{next(rounds)}", "--from", "adr", **variables)()

    theirs, ours, again = medians([viewer, publish, lambda: publish(DECISIS_CACHE_DIR="cache")], 5)
    assert "1000. " in Path("page.html").read_text()
    assert len(list(Path("site-0/entity").glob("adr.*/*.html"))) == 1_000
    yield at_most("`publish` of 1,000 records against adr-viewer, whole process", ours, theirs, 1)
    yield at_most("The same, run again with the cache", again, theirs, None)
