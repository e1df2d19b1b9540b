"""The docs' examples run, each page in a fresh folder and from top to bottom.

A fence with `title="PATH"` is saved there. In a `console` fence each `$` line runs in a shell, and
each line below it must be in what it prints; `...` stands for any text. A `python` fence is
executed. A page that holds `<!-- in the example -->` starts in the imported example.
"""

import os
import re
import subprocess
from pathlib import Path

import click
import pytest

from decisis.api.cli.app import decisis
from decisis.engine import KnowledgeBase
from decisis.engine.settings import KEYS
from decisis.ontology import vocabulary
from support import CHECKOUT, DECISIS, write

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
FENCE = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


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


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(console|python)", p.read_text())],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, request):
    text, namespace = page.read_text(encoding="utf-8"), {}
    if "<!-- in the example -->" in text:
        request.getfixturevalue("example")
    for language, title, code in FENCE.findall(text):
        if title:
            write(title, code)
        elif language == "console":
            run_session(code)
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        prose = re.sub(
            r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL
        )
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_command_setting_invariant_and_link_is_documented():
    invariants = [entry["name"] for entry in KnowledgeBase().invariants()["items"]]
    words = [*decisis.list_commands(click.Context(decisis)), *KEYS, *invariants, *vocabulary.LINKS]
    mentioned = (rf"(`|decisis |\[){re.escape(word)}\b" for word in words)
    assert [
        word
        for word, pattern in zip(words, mentioned, strict=True)
        if not re.search(pattern, MANUAL)
    ] == []
