"""Whole `decisis import` processes against the last release, by CPU time and peak memory.

IMPORT_SIZE=1000000 in the environment adds one import of that size, which takes minutes.
"""

import os
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from .generating import flawed, knowledge, write_document
from .measuring import Row, Usage, at_most, faster, usage_of
from .release import RELEASE, Installation, checkout, last_release


def run() -> Iterator[Row]:
    ours, theirs = checkout(), last_release()
    with chdir(_project(10_000)):
        small = statistics.median(_import(ours, f"{n}.db").seconds for n in range(3))
        yield faster(f"Import of 10,000, against {RELEASE}", small, _import(theirs).seconds, 1)
    with chdir(_project(100_000)):
        first, first_before = _import(ours, "ours.db"), _import(theirs)
        again, again_before = _import(ours, "ours.db"), _import(theirs)
        size = Path("ours.db").stat().st_size / 2**20
    yield faster(f"Import of 100,000, against {RELEASE}", first.seconds, first_before.seconds, 2)
    yield at_most("Import of 100,000, against 10,000", first.seconds, small, 11)
    peaks = f"{first.megabytes:,.0f} MB against {first_before.megabytes:,.0f} MB"
    is_lighter = first.megabytes <= first_before.megabytes
    yield Row(f"Its peak memory, against {RELEASE}", peaks, "no more", is_lighter)
    yield Row("Its store's file", f"{size:,.0f} MB")
    yield faster(f"The same files again, against {RELEASE}", again.seconds, again_before.seconds, 5)
    if largest := int(os.environ.get("IMPORT_SIZE", 0)):
        with chdir(_project(largest)):
            seconds, peak = _import(ours)
        measured = f"{peak:,.0f} MB, in {seconds:,.0f} s"
        yield Row(f"Import of {largest:,}", measured, "under 2 GB", peak < 2_048)


def _project(size: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir="."))
    write_document(flawed(knowledge(size)), folder / "knowledge")
    (folder / "decisis.toml").write_text('paths = ["knowledge"]')
    return folder


def _import(installation: Installation, store: str = "store.db") -> Usage:
    return usage_of(installation.decisis, "import", "knowledge", "--db", store)
