"""Each change that CONTRIBUTING.md shows is made in a copy of the source, and then tried."""

import shutil

import pytest

from support import CHECKOUT
from support.examples import FENCE, run_examples

FENCES = FENCE.findall((CHECKOUT / "CONTRIBUTING.md").read_text(encoding="utf-8"))
CHANGES = [(title, diff) for language, title, diff in FENCES if language == "diff"]
TRIALS = [fence for fence in FENCES if fence[0] != "diff"]


def apply(diff, file):
    lines = diff.splitlines(keepends=True)
    before = "".join(line[1:] for line in lines if not line.startswith("+"))
    text = file.read_text(encoding="utf-8") if before else ""
    assert text.count(before) == 1, before
    file.write_text(text.replace(before, "".join(line[1:] for line in lines)), encoding="utf-8")


@pytest.fixture
def source(tmp_path, monkeypatch):
    for room in ("api", "connectors", "engine", "formats", "ontology", "queries"):
        shutil.copytree(CHECKOUT / room, tmp_path / "source" / "decisis" / room)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "source"))
    return tmp_path / "source" / "decisis"


def test_the_changes_work_as_shown(source):
    for title, diff in CHANGES:
        apply(diff, source / title)
    run_examples(TRIALS, "CONTRIBUTING.md")
