"""`check` and `governs` run again in a repository of 5,000 files, against the last release."""

import json
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

from .bench_finders import source_path, write_repository
from .measuring import Row, at_most, faster, medians, process
from .release import RELEASE, checkout, last_release

_FILES = 4_900
"""Beside 100 records."""


def run() -> Iterator[Row]:
    write_repository(_FILES)
    cache = str(Path("cache").absolute())
    with chdir("repo"):
        yield from _compare(cache, "check", ".")
        yield from _compare(cache, "governs", source_path(200), "--from", ".")


def _compare(cache: str, command: str, *arguments: str) -> Iterator[Row]:
    def ours(**variables: str) -> Callable[[], bytes]:
        return process(checkout().decisis, command, *arguments, "--json", **variables)

    cached, uncached = ours(DECISIS_CACHE_DIR=cache), ours()
    release = process(last_release().decisis, command, *arguments, "--json")
    assert cached() == cached() == uncached()
    assert json.loads(cached())["findings" if command == "check" else "items"]

    def after_an_edit() -> None:
        with Path(source_path(1)).open("a") as source:
            source.write("// edited\n")
        cached()

    # The run after an edit leaves the cache ready for the one that follows it.
    theirs, first, edited, again = medians([release, uncached, after_an_edit, cached], 7)
    work = f"`{command}` in 5,000 files, {{}}, against {RELEASE}"
    if command == "check":
        yield at_most(work.format("run again"), again, theirs, 1)
    else:
        yield faster(work.format("run again"), again, theirs, 1.5)
    yield at_most(work.format("after an edit to one source file"), edited, theirs, None)
    yield at_most(work.format("with no cache"), first, theirs, None)
