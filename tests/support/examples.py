"""Running the examples of a page of the docs, from top to bottom.

A fence with `title="PATH"` is saved there. In a `console` fence each `$` line runs in a shell, and
the lines below it must be in what it prints, in that order; `...` stands for any text. A `python`
fence is executed.
"""

import io
import os
import re
import shlex
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from decisis.api.cli.app import run

from . import DECISIS, write

FENCE = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def run_examples(fences, name, run_line=None):
    namespace = {}
    for language, title, code in fences:
        if title:
            write(title, code)
        elif language == "console":
            run_session(code, run_line or run_in_shell)
        elif language == "python":
            exec(compile(code, name, "exec"), namespace)


def run_session(session, run_line):
    for exchange in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        line, *shown = exchange.replace("\\\n", "").splitlines()
        done = run_line(line)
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


def run_quickly(line):
    """Runs a plain decisis command in this process, which spares its start-up."""
    outside_quotes = re.sub(r"""'[^']*'|"[^"$`]*\"""", "", line)
    if not line.startswith("decisis ") or re.search(r"[|&;<>*$`]", outside_quotes):
        return run_in_shell(line)
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        code = run(shlex.split(line)[1:])
    return subprocess.CompletedProcess(line, code, printed.getvalue())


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
