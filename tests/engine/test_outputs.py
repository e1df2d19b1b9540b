"""A command replaces only its own earlier output, and a killed one leaves no lasting litter."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from decisis.engine import InputError
from decisis.engine.core.outputs import is_own_output, write_output
from support import record, write


@pytest.fixture
def stored(cli):
    cli("import", write("risks.yaml", "risks: [{id: risk.x/a}]"), write("adr/1-a.md", record("A")))
    return cli


def test_a_report_replaces_only_a_report(stored):
    stored("backup", "old.db")
    write("page.html", "<!doctype html><title>Review of my own</title>")
    for name in ("risks.yaml", "adr/1-a.md", "old.db", "page.html"):
        before = Path(name).read_bytes()
        assert stored("report", name, "--json").json["error"]["code"] == "not-own-output"
        assert Path(name).read_bytes() == before
    assert stored("report", "r.html").code == 0
    stored("tag", "risk.x/a", "a/b")
    assert stored("report", "r.html").code == 0
    assert Path("r.html").read_text().lstrip().startswith("<!doctype html>")


def test_a_backup_replaces_no_live_store(stored):
    stored("backup", "old.db")
    stored("copy", "old.db", "restored.db")
    stored("add", "risks.yaml", "--db", "other.db")
    for name in ("restored.db", "other.db"):
        before = Path(name).read_bytes()
        refused = stored("backup", name, "--force", "--db", "old.db", "--json")
        assert refused.json["error"]["code"] == "not-own-output"
        assert Path(name).read_bytes() == before
    assert stored("backup", "old.db", "--force").code == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.md", "---\ntitle: A\n---\n# A\n"), ("a.css", "p {}"), ("a.svg", "<svg/>")],
)
def test_an_output_belongs_to_one_command(name, text):
    file = Path(name)
    write_output(file, text, "index")
    assert file.read_text().startswith("---") == text.startswith("---")
    assert is_own_output(file, "index")
    with pytest.raises(InputError, match="was not written by `decisis publish`"):
        write_output(file, text, "publish")


def test_the_next_edit_clears_what_a_killed_one_left():
    script = """if True:
        import os, pathlib, sys
        from decisis.engine.core.file_edits import editing
        if sys.argv[1] == "die":
            os.fsync = lambda descriptor: os._exit(9)
        with editing(pathlib.Path()) as edits:
            edits.write(pathlib.Path("tickets", sys.argv[1]), "text")"""
    for name, code in (("die", 9), ("live", 0)):
        assert subprocess.run([sys.executable, "-c", script, name]).returncode == code
    assert [name for _, _, names in os.walk(".") for name in names] == ["live"]
