"""What tests share: small builders, and ways to run the command and the server."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import httpx
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
DECISIS = str(Path(sys.executable).with_name("decisis"))
SHARED = CHECKOUT.parent / "shared"
needs_corpus = pytest.mark.skipif(not SHARED.is_dir(), reason="the real data is not here")


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def record(title, status="Accepted", number=None, front="", more=""):
    heading = f"{number}. {title}" if number else title
    front = f"---\n{front}\n---\n" if front else ""
    sections = f"## Context\n\nIt came up.\n\n## Decision\n\nWe do it.\n{more}"
    return f"{front}# {heading}\n\nDate: 2025-01-15\n\n## Status\n\n{status}\n\n{sections}"


def rule(name, **fields):
    return {"id": f"decision.t/{name}", "outcomes": ["outcome/yes", "outcome/no"], **fields}


def ids(page):
    return [item["id"] for item in page["items"]]


def names(page):
    return [id.partition("/")[2] for id in ids(page)]


def broken(result, invariant):
    """The name parts of the entities on which a report or a write finds an invariant broken."""
    findings = [f for f in result["findings"] if f["invariant"] == invariant]
    return [(finding["entity"] or "").partition("/")[2] for finding in findings]


def git(*arguments, cwd=None):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    command = ["git", *identity, "-c", "init.defaultBranch=main", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def commit(cwd=None):
    git("add", "-A", cwd=cwd)
    git("commit", "--allow-empty", "-m", "state", cwd=cwd)


def installed(*arguments, env=None, **options):
    """Runs the installed command in a process of its own."""
    command = [DECISIS, *map(str, arguments)]
    environment = os.environ | (env or {})
    done = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
    return Ran(done.returncode, done.stdout, done.stderr)


def _drain(stream, lines):
    with suppress(ValueError):
        for line in stream:
            lines.append(line)


@contextmanager
def serving(*arguments, env=None):
    """A client of a real `decisis serve`."""
    command = [DECISIS, "serve", "--port", "0", *map(str, arguments)]
    environment = os.environ | (env or {})
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            said = ""
            while not (url := re.search(r"serving: (http://\S+)", said)):
                line = server.stderr.readline()
                assert line, f"the server ended: {said}"
                said += line
            with httpx.Client(base_url=url[1], trust_env=False, timeout=60) as client:
                # Unread, the access log would fill the pipe and stop the server.
                client.log = []
                client.pid = server.pid
                threading.Thread(
                    target=_drain, args=(server.stderr, client.log), daemon=True
                ).start()
                yield client
        finally:
            server.terminate()
            try:
                server.wait(60)
            finally:
                server.kill()
