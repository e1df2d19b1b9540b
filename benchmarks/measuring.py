"""Timing rivals fairly on a noisy machine: in turns, and by the median."""

import os
import resource
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOMS = [
    Path(__file__).parents[1] / name
    for name in ("api", "connectors", "engine", "formats", "ontology", "queries")
]
# The kernel counts what a child inherits at the fork, so it is started from a small process.
_REPORT_USAGE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"""


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool = True


class Usage(NamedTuple):
    """The CPU time and the peak memory of a process."""

    seconds: float
    megabytes: float


def tool(name: str) -> str:
    return str(Path(sys.executable).with_name(name))


def process(*command: object, **variables: str) -> Callable[[], bytes]:
    """A whole process, as a user starts it. It must succeed, and has no cache unless given one."""
    environment = {k: v for k, v in os.environ.items() if "DECISIS" not in k} | variables
    if "DECISIS_CACHE_DIR" not in variables:
        environment["DECISIS_NO_CACHE"] = "1"
    return lambda: subprocess.check_output([str(word) for word in command], env=environment)


def bare_python(*arguments: object) -> Callable[[], bytes]:
    """Without the start-up hook of an editable install, which a peer should not pay for."""
    package = Path("installed/decisis")
    if not package.exists():
        package.mkdir(parents=True)
        for room in ROOMS:
            (package / room.name).symlink_to(room)
    path = os.pathsep.join([str(package.parent.absolute()), sysconfig.get_path("purelib")])
    return process(sys.executable, "-S", *arguments, PYTHONPATH=path)


def usage_of(*command: object) -> Usage:
    seconds, peak = process(sys.executable, "-c", _REPORT_USAGE, *command)().split()
    return Usage(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))


def peak_megabytes(*command: object) -> float:
    return usage_of(*command).megabytes


def children_seconds() -> float:
    """A clock of the CPU time that ended child processes have used."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def medians(
    rivals: Sequence[Callable[[], object]],
    rounds: int,
    clock: Callable[[], float] = time.perf_counter,
) -> list[float]:
    """Each rival's median time in seconds, after one round of warming up."""
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(rounds + 1):
        for rival, taken in zip(rivals, times, strict=True):
            start = clock()
            rival()
            taken.append(clock() - start)
    return [statistics.median(taken[1:]) for taken in times]


def at_most(work: str, seconds: float, baseline: float, limit: float | None) -> Row:
    ratio = seconds / baseline
    row = Row(work, f"{ratio:.2f}x ({_both(seconds, baseline)})")
    return row._replace(target=f"at most {limit:g}x", met=ratio <= limit) if limit else row


def faster(work: str, ours: float, theirs: float, least: float) -> Row:
    ratio = theirs / ours
    measured = f"{ratio:.1f}x faster ({_both(ours, theirs)})"
    return Row(work, measured, f"at least {least:g}x", ratio >= least)


def print_table(title: str, rows: Sequence[Row]) -> None:
    print(f"\n| {title} | Measured | Target |\n|---|---|---|")
    for row in rows:
        print(f"| {row.work} | {row.measured} | {row.target}{'' if row.met else ', MISSED'} |")


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f}" if seconds >= 0.1 else f"{seconds * 1000:.3g}"


def _both(first: float, second: float) -> str:
    return f"{milliseconds(first)} ms against {milliseconds(second)} ms"
