"""A store of every format that there has been still opens, whole."""

import gzip
import json
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from decisis.engine import StoreError
from decisis.engine.store.copying import copy_store
from decisis.engine.store.schema import FORMAT
from decisis.engine.store.sqlite import SqliteConnection
from decisis.engine.store.store import database_at
from support import DECISIS, ids, writers
from support.stores import STORE, location, rows, sql, wait_for_the_lock, without_privileges

KEPT = Path(__file__).with_name("stores")
FORMATS = [n for n in range(1, FORMAT + 1) if n < FORMAT or (KEPT / f"format-{n}.json").exists()]
in_a_file = pytest.mark.only_on("sqlite")

# Dies when the new index is written but not committed.
KILLED_MIGRATION = """
import os, signal
from decisis.engine import KnowledgeBase
from decisis.engine.store import migration
rebuild = migration.rebuild_index
migration.rebuild_index = lambda *given: (rebuild(*given), os.kill(os.getpid(), signal.SIGKILL))
KnowledgeBase().query("decisions")
"""


def install(format=1):
    """Makes the kept store the project's, row for row, and returns what it answered."""
    file = Path("kept.db" if "://" in location() else STORE)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(gzip.decompress((KEPT / f"format-{format}.db.gz").read_bytes()))
    if "://" in location():
        with closing(sqlite3.connect(file)) as raw, closing(database_at(location())) as target:
            copy_store(SqliteConnection(raw), target, {}, lambda *progress: None)
        sql(f"UPDATE decisis SET format = {format}")
    return json.loads((KEPT / f"format-{format}.json").read_text(encoding="utf-8"))


def stored_format(store=None):
    return sql("SELECT format FROM decisis", store)[0][0]


def assert_whole(base, expected):
    # This fails when the facts are derived otherwise, and no migration says so.
    assert base.verify()["problems"] == []
    history = base.history(limit=None)["items"]
    assert [[c["tx"], c["id"], c["change"]] for c in history] == expected["history"]
    assert base.events(limit=None)["items"] == expected["events"]
    assert json.loads(base.as_of(1).export("json")) == expected["first"]
    assert json.loads(base.export("json")) == expected["last"]
    assert base.identify(expected["token"])["owner"] == "archivist"
    assert ids(base.query("risks where matches 'größe'")) == ["risk.ops/kept"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_kept_store_opens_whole(format, open_base):
    expected = install(format)
    before = rows()
    base = open_base()
    assert_whole(base, expected)
    assert stored_format() == FORMAT
    after = rows()
    assert all(after[table] == before[table] for table in ("tx", "node", "document", "event"))
    assert base.tag("risk.ops/kept", "seen/again")["tx"] == expected["history"][0][0] + 1


def test_the_migration_derives_the_index_of_past_states_too(open_base):
    install()
    sql("DELETE FROM fact")
    sql("DELETE FROM posting")
    base, question = open_base(), "decisions where number = 2 and data/personal"
    assert (base.as_of(1).query(question)["total"], base.query(question)["total"]) == (0, 1)


def test_a_killed_migration_leaves_the_old_store(open_base):
    expected = install()
    sql("DELETE FROM posting")
    before = rows()
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION])
    assert (killed.returncode, stored_format(), rows()) == (-signal.SIGKILL, 1, before)
    assert_whole(open_base(), expected)


def test_processes_that_open_an_old_store_together_agree(open_base):
    expected = install()
    command = [DECISIS, "export", "--format", "json"]
    readers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert [json.loads(reader.communicate()[0]) for reader in readers] == [expected["last"]] * 3
    assert_whole(open_base(), expected)


def test_a_damaged_old_store_is_not_migrated(open_base):
    install()
    sql("UPDATE document SET body = '{' WHERE node = 1")
    with pytest.raises(StoreError, match=r"document 1 .* cannot be read"):
        open_base().query("decisions")
    assert stored_format() == 1
    assert not open_base().verify()["ok"]


@in_a_file
def test_an_old_backup_is_read_and_restored_without_changing_it(open_base, tmp_path, monkeypatch):
    expected = install()
    sql("PRAGMA journal_mode = DELETE")
    before, scratch = Path(STORE).read_bytes(), tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with open_base() as backup:
        assert_whole(backup, expected)
        backup.copy_to("restored.db")
    assert (Path(STORE).read_bytes(), list(scratch.iterdir())) == (before, [])
    assert_whole(open_base("restored.db"), expected)

    written = open_base()
    assert written.query("risks where seen/again")["total"] == 0
    written.tag("risk.ops/kept", "seen/again")
    assert (written.query("risks where seen/again")["total"], stored_format()) == (1, FORMAT)


@in_a_file
@pytest.mark.parametrize("locked", [STORE, ".decisis"])
def test_an_old_read_only_store_is_read(locked):
    expected = install()
    before = Path(STORE).read_bytes()
    Path(locked).chmod(0o555)
    try:
        assert without_privileges("history", "--all").json["total"] == len(expected["history"])
        refused = without_privileges("tag", "risk.ops/kept", "x/y")
        assert "writable" in refused.json["error"]["hint"]
    finally:
        Path(locked).chmod(0o755)
    assert Path(STORE).read_bytes() == before


@pytest.mark.only_on("postgresql")
def test_a_read_only_role_follows_an_old_store_until_it_is_migrated(open_base):
    expected = install()
    reader = open_base(f"{location()}&options=-cdefault_transaction_read_only%3Don", resident=True)
    assert_whole(reader, expected)
    assert stored_format() == 1
    sql("DELETE FROM memo WHERE topic = 'token'")
    assert reader.tokens()["total"] == 0
    open_base().tag("risk.ops/kept", "seen/again")
    assert ids(reader.query("risks where seen/again")) == ["risk.ops/kept"]


def test_a_migration_that_is_killed_in_its_commit_is_undone_or_whole(
    request, database, open_base, monkeypatch, tmp_path
):
    rng, seen = random.Random(4), Counter()
    for kill in range(max(2, request.config.getoption("--kills") // 5)):
        (folder := tmp_path / str(kill)).mkdir()
        monkeypatch.chdir(folder)
        if database == "postgresql":
            monkeypatch.setenv("DECISIS_DB", request.getfixturevalue("postgres").new_store())
        expected = install()
        before = rows()
        with writers.start("migration", "", aim=(1, rng.uniform(0, 1.5) ** 3)) as writer:
            writer.stdin.close()
            assert writer.stdout.read().split() == ["ready", writers.AIMED]
        assert writer.returncode == -signal.SIGALRM
        wait_for_the_lock()
        assert stored_format() == FORMAT or (stored_format(), rows()) == (1, before)
        seen["undone" if stored_format() == 1 else "kept"] += 1
        with open_base() as base:
            assert_whole(base, expected)
    print(f"\n{database}, migrations killed in the commit: {dict(seen)}")
