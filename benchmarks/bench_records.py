"""`check` on a folder of records, against adr-viewer rendering it and against ten times as many."""

import json
from collections.abc import Iterator
from pathlib import Path

from .generating import write_records
from .measuring import Row, at_most, faster, medians, process, tool
from .release import RELEASE, last_release


def run() -> Iterator[Row]:
    for count in (1_000, 10_000):
        write_records(Path(f"{count}/adr"), count)
        report = json.loads(process(tool("decisis"), "check", f"{count}/adr", "--json")())
        assert report["checked"] == count
    viewer = process(tool("adr-viewer"), "--adr-path", "1000/adr", "--output", "page.html")
    checks = [process(tool("decisis"), "check", f"{count}/adr") for count in (1_000, 10_000)]
    cached = process(tool("decisis"), "check", "1000/adr", DECISIS_CACHE_DIR="cache")
    released = process(last_release().decisis, "check", "1000/adr")
    theirs, again, before, few, many = medians([viewer, cached, released, *checks], 5)
    assert "1000. " in Path("page.html").read_text()
    yield faster("`check` on 1,000 records against adr-viewer, whole process", few, theirs, 2)
    yield faster("The same, run again with the cache", again, theirs, 2)
    yield at_most(f"`check` on 1,000 records, no cache, against {RELEASE}", few, before, 1)
    yield at_most("`check` on 10,000 records against 1,000", many, few, 12)
