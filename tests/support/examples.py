"""Running the examples of a page of the docs, from top to bottom.

A fence with `title="PATH"` is saved there. In a `console` fence each `$` line runs in a shell, and
the lines below it must be in what it prints, in that order; `...` stands for any text. A `python`
fence is executed.
"""

import os
import re
import subprocess
from pathlib import Path

from . import DECISIS, write

FENCE = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def run_examples(fences, name):
    namespace = {}
    for language, title, code in fences:
        if title:
            write(title, code)
        elif language == "console":
            run_session(code)
        elif language == "python":
            exec(compile(code, name, "exec"), namespace)


def run_session(session):
    for exchange in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        line, *shown = exchange.replace("\\\n", "").splitlines()
        done = run_in_shell(line)
        transcript = f"$ {line}\n{done.stdout}"
        assert done.returncode in (0, 1, 3) or "error[" in exchange, transcript
        assert "error[" not in done.stdout or "error[" in exchange, transcript
        missing = first_missing(shown, done.stdout)
        assert missing is None, f"Not printed, or not in this order: {missing}\n{transcript}"


def run_in_shell(line):
    """Runs a line with both of its streams in one pipe, as a terminal would show them."""
    path = f"{Path(DECISIS).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        line,
        shell=True,
        env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def first_missing(shown, printed):
    """The first shown line that is not printed after those above it. Spacing does not count."""
    rest = " ".join(printed.split())
    for line in shown:
        for piece in " ".join(line.split()).split("..."):
            start = rest.find(piece.strip())
            if start < 0:
                return line
            rest = rest[start + len(piece.strip()) :]
    return None
