"""What each kind of command sees when the project's files are newer than the store."""

import os
import shutil
from pathlib import Path

import pytest

from decisis.engine import InputError
from support import broken, names, record, write

ORACLE = {
    "type": "TECH_STACK_CHOICE",
    "domain": "orders",
    "layer": "design",
    "summary": "Oracle",
    "claims": {"orders.datastore": "oracle"},
}


def claiming(value):
    return record(value, front=f"claims: {{orders.datastore: {value}}}")


@pytest.fixture(params=["never imported", "configured", "imported by name"])
def behind(request, open_base):
    """A store that does not know of the record that chooses PostgreSQL."""
    write("adr/0001-a.md", record("A"))
    if request.param != "imported by name":
        write("decisis.toml", 'paths = ["adr"]')
    base = open_base()
    if request.param != "never imported":
        base.import_files("adr")
    write("adr/0002-pg.md", claiming("postgresql"))
    return base


def test_a_dry_run_and_its_write_weigh_the_files_as_they_are(behind):
    assert behind.check_conflicts(**ORACLE)["held"]
    assert behind.record(**ORACLE, rationale="r", dry_run=True)["held"]
    assert "adr/0002-pg.md" in behind.unimported_files()
    recorded = behind.record(**ORACLE, rationale="r")
    assert recorded["held"]
    assert recorded["notes"][-1].startswith("First imported changes to adr/")
    assert behind.unimported_files() == []
    assert behind.history("2")["items"][0]["action"] == "import"


def test_a_broken_file_stops_a_decision_but_no_other_write(behind):
    write("adr/0003-bad.md", record("Bad", front="status: [oops"))
    for dry_run in (True, False):
        with pytest.raises(InputError, match=r"0003-bad\.md"):
            behind.record(**ORACLE, rationale="r", dry_run=dry_run)
        added = behind.add({"risks": [{"id": "risk.t/a"}]}, dry_run=dry_run)
        assert "Not imported: adr/0003-bad.md" in added["notes"][-1]
    assert behind.unimported_files() == ["adr/0003-bad.md"]


def test_reads_say_what_they_leave_out_and_check_sees_it(cli):
    file = write("k/a.yaml", "decisions: [{id: decision.t/a, outcomes: [o/y, o/n]}]")
    cli("import", "k")
    assert cli("show", "a").err == ""
    file.write_text("decisions: [{id: decision.t/a, outcomes: [o/y]}]")
    assert "leaves out changes to k/a.yaml" in cli("show", "a").err
    assert cli("show", "a", "--as-of", "1").err == ""
    assert broken(cli("check", "--json").json, "decision-outcomes-closed") == ["a"]


def test_only_what_bears_on_entities_counts_as_a_change(base):
    files = [write("adr/0001-a.md", record("A")), write("k/risks.yaml", "risks: [{id: risk.t/a}]")]
    stub = write("k/later.yaml", "# Nothing yet.\n")
    base.import_files(".")
    for file in files:
        os.utime(file, (0, 0))
    write("adr/README.md", "# Records\n")
    write("src/a.py", "")
    assert base.unimported_files() == []
    stub.write_text("risks: [{id: risk.t/b}]")
    write("src/adr/0001-b.md", record("B"))
    files[0].unlink()
    assert base.unimported_files() == ["adr/0001-a.md", "k/later.yaml", "src/adr/0001-b.md"]


def test_a_path_that_is_missing_from_the_checkout_is_left_alone(open_base):
    write("decisis.toml", 'paths = ["adr", "k.yaml"]')
    write("adr/0001-a.md", record("A"))
    write("k.yaml", "risks: [{id: risk.t/a}]")
    base = open_base()
    base.import_files()
    shutil.rmtree("adr")
    write("k.yaml", "risks: [{id: risk.t/b}]")
    assert "leaves out changes to adr/0001-a.md" in base.tag("b", "x/y")["notes"][-1]
    assert names(base.query("entities")) == ["0001-a", "b"]


def test_a_setting_that_changes_what_is_read_counts(open_base):
    write("decisis.toml", 'paths = ["adr"]')
    write("adr/0001-a.md", record("A"))
    write("adr/0002-b.md", record("B"))
    open_base().import_files()
    write("decisis.toml", 'paths = ["adr"]\nexclude = ["*-b.md"]')
    open_base().tag("1", "x/y")
    assert names(open_base().query("decisions")) == ["0001-a"]
    assert open_base().unimported_files() == []


def test_a_project_can_keep_writes_from_importing(open_base):
    write("decisis.toml", 'paths = ["adr"]\nauto_import = false')
    write("adr/0002-pg.md", claiming("postgresql"))
    for dry_run in (True, False):
        recorded = open_base().record(**ORACLE, rationale="r", dry_run=dry_run)
        assert not recorded["held"]
        assert "leaves out changes to adr/0002-pg.md" in recorded["notes"][-1]
    assert Path("adr/0002-pg.md").exists()
