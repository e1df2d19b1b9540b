"""`make fuzz`: each target under atheris, then stretched. It fails if anything is found."""

import argparse
import random
import re
import shutil
import subprocess
import sys
import time
import traceback
from pathlib import Path

from .stretching import runs_away, stretches
from .targets import TARGETS

_LIBFUZZER = ("-max_len=8192", "-timeout=5", "-rss_limit_mb=1024", "-print_final_stats=1")
_LIBFUZZER += (f"-dict={Path(__file__).with_name('tokens.dict')}",)
_MOST_FINDINGS = 5


def guide(name, folder, seconds):
    command = [sys.executable, "-m", "fuzz.guided", name, folder, f"-max_total_time={seconds}"]
    done = subprocess.run([*command, *_LIBFUZZER], capture_output=True, text=True, errors="replace")
    (folder / f"{name}.log").write_text(done.stderr, encoding="utf-8")
    count = re.search(r"number_of_executed_units: *(\d+)", done.stderr)
    if done.returncode or not count:
        (folder / "found" / f"{name}-stopped").write_text(done.stderr, encoding="utf-8")
    return int(count[1]) if count else 0


def stretch(name, folder, seconds):
    target, end = TARGETS[name], time.process_time() + seconds
    endless, count, found = stretches(target.seeds(), random.Random()), 0, 0
    while time.process_time() < end and found < _MOST_FINDINGS:
        each, count = next(endless), count + 1
        try:
            problem = runs_away(target, each) and "Its time grows faster than its length."
        except Exception:
            problem = traceback.format_exc()
        if problem:
            found += 1
            file = folder / "found" / f"{name}-stretch-{count}"
            file.write_text(f"{each!r}\n{problem}\n", encoding="utf-8")
    return count


def main():
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"Default: all of {', '.join(TARGETS)}")
    parser.add_argument("--guided", type=int, default=30, help="seconds for each target")
    parser.add_argument("--stretched", type=int, default=10, help="seconds for each target")
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"))
    given = parser.parse_args()
    if unknown := set(given.targets) - TARGETS.keys():
        parser.error(f"no target {', '.join(sorted(unknown))}; use {', '.join(TARGETS)}")
    found = given.folder / "found"
    shutil.rmtree(found, ignore_errors=True)
    found.mkdir(parents=True)
    for name in given.targets or TARGETS:
        runs = given.guided and guide(name, given.folder, given.guided)
        stretched = given.stretched and stretch(name, given.folder, given.stretched)
        print(f"{name}: {runs:,} guided inputs, {stretched:,} stretches", flush=True)
    findings = sorted(found.iterdir())
    print("\n".join(f"found: {file}" for file in findings) or "Nothing was found.")
    return bool(findings)


sys.exit(main())
