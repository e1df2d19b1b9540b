"""A store means the same from every folder that it is opened from."""

import shutil
from contextlib import chdir
from pathlib import Path

from support import commit, git, ids, names, record, write


def test_two_repositories_import_into_one_store(cli):
    for name in ("pay", "ship"):
        write(f"{name}/docs/adr/0001-{name}.md", record(name, front="governs: src/**"))
        git("init", name)
        with chdir(name):
            assert cli("import", ".", "--db", "../all.db", "--json").json["added"] == 1
    found = cli("query", "decisions", "--db", "all.db", "--json").json
    assert ids(found) == ["adr.pay.docs.adr/0001-pay", "adr.ship.docs.adr/0001-ship"]
    assert cli("import", "pay", "ship", "--db", "all.db", "--json").json["tx"] is None
    for name in ("pay", "ship"):
        with chdir(name):
            ruling = cli("governs", "src/a.py", "--db", "../all.db", "--json").json
            assert names(ruling) == [f"0001-{name}"]


def test_a_projects_rules_and_paths_hold_from_outside_it(cli):
    write("shop/decisis.toml", '[[invariants]]\nname = "no-risks"\nforbid = "risks"')
    write("shop/adr/0001-a.md", record("A", front="governs: src/**"))
    with chdir("shop"):
        cli("import", "adr")
    db = ("--db", "shop/.decisis/store.db", "--json")
    assert cli("add", write("r.yaml", "risks: [{id: risk.t/a}]"), *db).code == 1
    assert cli("governs", "shop/src/a.py", *db).json["total"] == 1
    assert cli("import", "shop/adr", *db).json["tx"] is None


def test_changed_files_are_those_of_the_repository_at_hand(cli):
    write("pay/adr/0001-a.md", record("A", front="governs: src/**"))
    git("init", "pay")
    commit("pay")
    cli("import", "pay")
    with chdir("pay"):
        write("src/a.py", "")
        assert cli("governs", "--changed", "main", "--json").json["total"] == 1
        assert cli("check", "--since", "main").code == 0


def test_a_record_keeps_its_identity_when_it_or_its_folder_moves(base):
    write("adr/0001-a.md", record("A"))
    write("adr/proposed/0002-b.md", record("B"))
    base.import_files("adr")
    base.tag("2", "x/y")
    Path("adr/proposed/0002-b.md").rename("adr/0002-better.md")
    assert base.import_files("adr")["removed"] == 0
    shutil.move("adr", "decisions")
    base.import_files("decisions")
    assert base.query("decisions")["total"] == 2
    assert (
        ids(base.by_aspect("x/y"))
        == [base.show("adr.proposed/0002-b")["id"]]
        == ["adr.decisions/0002-better"]
    )


def test_a_store_that_lacks_the_configured_files_says_so(cli):
    cli("add", write("../r.yaml", "risks: [{id: risk.t/a}]"))
    write("adr/0001-a.md", record("A"))
    cli("init")
    assert "`decisis import` adds them" in cli("query", "decisions").err
    cli("import")
    assert cli("query", "decisions").err == ""
