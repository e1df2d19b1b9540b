"""What the finders add to `check` in a repository of 100,000 files, against git's own search."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from decisis.engine.finders.citations import Search
from decisis.ontology.evidence import FINDERS

from .measuring import Row, at_most, medians, process, tool

_FILES, _RECORDS, _COMMITS, _GONE = 100_000, 100, 2_000, 20
_CITING = 200
"""One source file in this many cites a record."""


def run() -> Iterator[Row]:
    write_repository(_FILES)
    Path("off").mkdir()
    Path("off/decisis.toml").write_text("[find]\n" + "".join(f"{f} = false\n" for f in FINDERS))
    check = (tool("decisis"), "check", Path("repo/docs/adr").absolute(), "--json")
    report = json.loads(process(*check)())
    counts = Counter(finding["invariant"] for finding in report["findings"])
    assert counts["record-path-exists"] == _GONE and counts["code-cites-live-decision"] > 0

    uncached = os.environ | {"DECISIS_NO_CACHE": "1"}
    git = ("git", "-C", "repo")
    pattern = Search(("adr",), ("adr",)).pattern
    gone = [source_path(number) for number in range(_FILES, _FILES + _GONE)]
    with_finders, without, grep, log = medians(
        [
            process(*check),
            lambda: subprocess.check_output([str(word) for word in check], cwd="off", env=uncached),
            process(*git, "grep", "-n", "-I", "-i", "-P", pattern, LC_ALL="C"),
            process(*git, "log", "--name-status", "--diff-filter=D", "--", *gone),
        ],
        5,
    )
    work = "What the finders add on 100,000 files, against `git grep` and `git log`"
    yield at_most(work, with_finders - without, grep + log, 2)


def source_path(number: int) -> str:
    return f"src/area{number % 40}/part{number % 2_000}/OrderStep{number}.java"


def _source(number: int, version: int = 0) -> str:
    citation = (
        f"// See ADR-{number // _CITING % _RECORDS + 1:04}.\n" if number % _CITING == 0 else ""
    )
    methods = (
        f"  int step{n}(Order order) {{ return order.total({version}); }}\n" for n in range(30)
    )
    return f"{citation}class OrderStep{number} {{\n{''.join(methods)}}}\n"


def _record(number: int, size: int) -> str:
    status = "Superseded by ADR-0002" if number == _RECORDS else "Accepted"
    gone = f" It began in `{source_path(size + number - 1)}`." if number <= _GONE else ""
    return (
        f"# {number}. Keep step {number} in PostgreSQL\n\nStatus: {status}\n\n## Decision\n\n"
        f"`OrderStep{number}` and `{source_path(number * 7)}` store it, "
        f"as the GDPR requires.{gone}\n"
    )


def write_repository(size: int) -> None:
    """Writes `repo`, with this many source files beside its records."""

    def commit(number: int, changes: str) -> str:
        return (
            f"commit refs/heads/main\ncommitter A <a@example.org> {number} +0000\ndata 0\n{changes}"
        )

    def put(path: str, text: str) -> str:
        return f"M 644 inline {path}\ndata {len(text)}\n{text}\n"

    files = [put(source_path(number), _source(number)) for number in range(size + _GONE)]
    for number in range(1, _RECORDS + 1):
        files.append(put(f"docs/adr/{number:04}-keep-step.md", _record(number, size)))
    commits = [commit(0, "".join(files))]
    for number in range(1, _COMMITS):
        change = put(source_path(number * 31 % size), _source(number * 31 % size, number))
        if number % (_COMMITS // _GONE) == 1:
            change += f"D {source_path(size + number // (_COMMITS // _GONE))}\n"
        commits.append(commit(number, change))
    subprocess.run(["git", "init", "-q", "-b", "main", "repo"], check=True)
    stream = "".join(commits).encode()
    subprocess.run(["git", "-C", "repo", "fast-import", "--quiet"], input=stream, check=True)
    subprocess.run(["git", "-C", "repo", "reset", "-q", "--hard"], check=True)
