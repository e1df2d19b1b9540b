"""`backup` and `copy`."""

import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from decisis.engine import StoreError
from decisis.engine.store import copying
from support import rule, write
from support.gate import hold
from support.stores import answers, location, rows


@pytest.fixture
def full(example):
    hold(example)
    example.tag("ADR-2", "x/größe")
    example.secret = example.create_token("ops", "author")["token"]
    return example


@pytest.fixture(params=["file", "server"])
def target(request):
    return "new.db" if request.param == "file" else request.getfixturevalue("postgres").new_store()


def test_a_copy_holds_the_same_rows_and_gives_the_same_answers(full, target, open_base, cli):
    copied = cli("copy", location(), target, "--json").json
    assert (copied["transactions"], copied["events"]) == (4, full.events()["total"])
    assert copied["entities"] == full.query("entities")["total"]
    copy = open_base(target)
    assert rows(target) == rows()
    assert answers(copy) == answers(full)
    assert copy.identify(full.secret)["owner"] == "ops"
    assert copy.import_files()["tx"] is None
    assert copy.tag("ADR-2", "x/z")["tx"] == 5 and copy.verify()["ok"]


@pytest.mark.parametrize("held", ["an entity", "a token"])
def test_a_target_that_holds_anything_is_refused_untouched(base, target, open_base, held):
    base.add({"decisions": [rule("a")]})
    other = open_base(target)
    other.create_token("ops") if held == "a token" else other.add({"decisions": [rule("b")]})
    before = rows(target)
    for taken in (target, location()):
        with pytest.raises(StoreError, match="not empty"):
            base.copy_to(taken)
    assert rows(target) == before


def test_a_copy_that_is_interrupted_leaves_nothing(base, target, open_base, monkeypatch):
    base.add({"decisions": [rule("a")]})
    monkeypatch.setattr(copying, "_BATCH", 2)

    def interrupt(stage, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        open_base(progress=interrupt).copy_to(target)
    assert not open_base(target).exists() and list(Path().glob("new.db*")) == []
    assert base.copy_to(target)["transactions"] == 1


def test_a_backup_is_one_state_whatever_is_written_meanwhile_and_restores(full, open_base, target):
    state, written = answers(full), []

    def write_meanwhile(stage, done, total):
        assert not Path("saved.db").exists()
        written.append(full.tag("ADR-2", f"later/n{len(written)}")["tx"])

    assert open_base(progress=write_meanwhile).backup("saved.db")["transactions"] == 4
    assert len(written) > 5 and list(Path().glob("saved.db*")) == [Path("saved.db")]
    open_base("saved.db").copy_to(target)
    assert answers(open_base(target)) == state
    assert open_base(target).verify()["ok"]


def test_a_backup_replaces_only_a_backup_and_only_when_told(base, cli, open_base):
    def refusal(*arguments):
        return cli("backup", *arguments, "--json").json["error"]["code"]

    assert refusal("b.db") == "no-store" and not Path("b.db").exists()
    base.add({"decisions": [rule("a")]})
    assert cli("backup", "b.db").out == "Saved 3 entities, 1 transaction and 0 events in b.db.\n"
    base.activate("a")
    assert refusal("b.db") == "file-exists"
    assert refusal(write("notes.txt", "Mine.\n" * 50), "--force") == "not-a-store"
    assert refusal(location(), "--force") == "usage"
    assert cli("backup", "b.db", "--force", "--json").json["transactions"] == 2
    open_base("b.db").tag("a", "x/y")
    assert refusal("b.db", "--force") == "store-busy"


def test_a_copy_elsewhere_still_knows_the_project(example, open_base, tmp_path):
    example.backup(tmp_path / "far" / "away" / "b.db")
    shutil.move(tmp_path / "far" / "away" / "b.db", tmp_path / "b.db")
    with chdir(tmp_path):
        assert open_base("b.db").root == example.root
