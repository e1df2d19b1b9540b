"""Running the examples of a page of the docs, from top to bottom.

A fence with `title="PATH"` is saved there. In a `console` fence each `$` line runs in a shell, and
each line below it must be in what it prints; `...` stands for any text. A `python` fence is
executed.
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
    path = f"{Path(DECISIS).parent}{os.pathsep}{os.environ['PATH']}"
    for exchange in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        line, *expected = exchange.replace("\\\n", "").splitlines()
        done = subprocess.run(
            line, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        printed = " ".join((done.stdout + done.stderr).split())
        assert done.returncode in (0, 1, 3) or "error[" in exchange, f"{line}\n{printed}"
        assert "error[" not in printed or "error[" in exchange, f"{line}\n{printed}"
        for shown in expected:
            pattern = ".*".join(map(re.escape, " ".join(shown.split()).split("...")))
            assert re.search(pattern, printed), (
                f"{line}\nlacks: {shown}\n{done.stdout}{done.stderr}"
            )
