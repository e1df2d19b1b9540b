import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from decisis.engine import InputError, RefusedError, StoreError
from decisis.engine.store import schema, writer
from support import DECISIS, names, rule, write
from support.stores import sql

in_a_file = pytest.mark.only_on("sqlite")


@pytest.fixture
def three_writes(base, clock):
    base.add({"decisions": [rule("a", title="One"), rule("b")]}, message="First.")
    clock.advance(days=1)
    base.acting_as("second writer").activate("a")
    clock.advance(days=1)
    base.remove("b")
    return base


def test_history_says_who_changed_what_and_when(three_writes):
    activated, added = three_writes.history("a")["items"]
    assert (added["tx"], added["actor"], added["message"]) == (1, "tester", "First.")
    assert (activated["actor"], activated["action"]) == ("second writer", "activate")
    assert activated["time"].startswith("2026-03-02T12:00:00")
    assert activated["fields"]["status"] == {"before": "proposed", "after": "active"}
    assert three_writes.as_of(1).history()["total"] == 2


def test_diff_runs_both_ways(three_writes):
    def changes(*moments):
        return [(c["id"][-1], c["change"]) for c in three_writes.diff(*moments)["items"]]

    assert changes(1, 3) == [("a", "changed"), ("b", "removed")]
    assert changes(3, 1) == [("a", "changed"), ("b", "added")]
    assert changes(0, 3) == [("a", "added")]


@pytest.mark.parametrize(
    ("moment", "active", "total"),
    [
        (0, 0, 0),
        ("2020-01-01", 0, 0),
        ("2026-03-02T12:59+01:00", 0, 2),
        ("2026-03-02", 1, 2),
        ("3", 1, 1),
    ],
)
def test_a_moment_is_a_number_a_time_or_the_end_of_a_day(three_writes, moment, active, total):
    past = three_writes.as_of(moment)
    assert (past.by_aspect("status/active")["total"], past.query("decisions")["total"]) == (
        active,
        total,
    )


@pytest.mark.parametrize("moment", [4, "yesterday", -1])
def test_an_unknown_moment_is_bad_input(three_writes, moment):
    with pytest.raises(InputError):
        three_writes.as_of(moment).query("decisions")


def test_the_past_cannot_be_written_to(three_writes):
    with pytest.raises(InputError, match="past"):
        three_writes.as_of(1).tag("a", "x/y")


def test_a_clock_that_runs_backwards_keeps_the_log_in_order(three_writes, clock):
    clock.advance(days=-30)
    three_writes.tag("a", "x/y")
    times = [time for (time,) in sql("SELECT time FROM tx ORDER BY n")]
    assert times == sorted(times)


def test_a_retraction_closes_a_fact_and_deletes_nothing(base):
    base.add({"decisions": [rule("a")]})
    (facts,) = sql("SELECT count(*) FROM fact")
    base.remove("a")
    assert sql("SELECT count(*) FROM fact WHERE from_tx = 1 AND to_tx = 2") == [facts]
    assert sql("SELECT count(*) FROM posting") == [(0,)]


@in_a_file
def test_a_file_keeps_a_write_ahead_log(three_writes):
    assert sql("PRAGMA journal_mode") == [("wal",)]


def test_a_write_that_fails_half_way_leaves_nothing(three_writes, monkeypatch):
    before = three_writes.export()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(writer.Transaction, "_write_postings", lambda *_: 1 / 0)
        three_writes.add({"decisions": [rule("c")]})
    assert three_writes.export() == before
    assert three_writes.add({"decisions": [rule("c")]})["tx"] == 4


def test_a_read_with_no_store_says_how_to_make_one(base):
    with pytest.raises(StoreError) as error:
        base.query("decisions")
    assert "decisis import" in error.value.hint
    assert list(Path().iterdir()) == []


@in_a_file
def test_the_store_is_found_from_below_or_named_by_the_environment(base, open_base, monkeypatch):
    base.add({"decisions": [rule("a")]})
    monkeypatch.chdir(write("deep/down/file", "").parent)
    assert names(open_base().query("decisions")) == ["a"]
    monkeypatch.setenv("DECISIS_DB", "other.db")
    assert not open_base().exists()


@in_a_file
@pytest.mark.parametrize("kind", ["text", "foreign", "newer", "folder"])
def test_what_is_no_usable_store_is_refused_untouched(open_base, kind):
    file = Path("x.db")
    if kind == "text":
        file.write_text("decisions: []\n" * 50)
    elif kind == "foreign":
        sql("CREATE TABLE customers (name)", file)
    elif kind == "newer":
        with open_base(file) as base:
            base.add({"decisions": [rule("a")]})
        sql("UPDATE decisis SET format = 999", file)
    else:
        file.mkdir()
    before = file.is_file() and file.read_bytes()
    with open_base(file) as base:
        for attempt in (
            lambda: base.query("decisions"),
            lambda: base.add({"decisions": [rule("b")]}),
        ):
            with pytest.raises(StoreError, match=r"x\.db") as error:
                attempt()
            assert error.value.code == ("store-too-new" if kind == "newer" else "not-a-store")
    assert before == (file.is_file() and file.read_bytes())


@in_a_file
def test_a_store_that_is_replaced_while_open_is_not_written_to(three_writes, open_base):
    shutil.move(".decisis", "old")
    open_base().add({"decisions": [rule("other")]})
    with pytest.raises(StoreError, match="replaced"):
        three_writes.tag("a", "x/y")


def test_migrations_run_in_order_and_in_one_transaction(three_writes, open_base, monkeypatch):
    now = schema.FORMAT
    monkeypatch.setattr(schema, "FORMAT", now + 2)
    monkeypatch.setitem(schema.MIGRATIONS, now, ("CREATE TABLE next (n INT)",))
    monkeypatch.setitem(schema.MIGRATIONS, now + 1, ("DROP TABLE absent",))
    with pytest.raises(StoreError):
        open_base().query("decisions")
    assert sql("SELECT format FROM decisis") == [(now,)]
    monkeypatch.setitem(schema.MIGRATIONS, now + 1, ("DROP TABLE next",))
    assert names(open_base().query("decisions")) == ["a"]
    assert sql("SELECT format FROM decisis") == [(now + 2,)]


def test_processes_that_all_write_first_lose_nothing(base):
    files = [write(f"{n}.yaml", f"risks: [{{id: risk.t/r{n}}}]") for n in range(6)]
    writers = [
        subprocess.Popen([DECISIS, "add", file], stdout=subprocess.DEVNULL) for file in files
    ]
    assert [process.wait() for process in writers] == [0] * 6
    assert sorted(change["tx"] for change in base.history()["items"]) == [1, 2, 3, 4, 5, 6]


def test_two_safe_writes_cannot_break_an_invariant_together(open_base):
    base = open_base(resident=True)

    def link(pair):
        try:
            return bool(base.link(pair[0], "depends_on", pair[1])["tx"])
        except RefusedError:
            return False

    with ThreadPoolExecutor(2) as threads:
        for n in range(10):
            base.add({"decisions": [rule(f"a{n}"), rule(f"b{n}")]})
            assert sum(threads.map(link, [(f"a{n}", f"b{n}"), (f"b{n}", f"a{n}")])) == 1
    assert base.check()["ok"]
