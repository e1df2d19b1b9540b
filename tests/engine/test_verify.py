import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from decisis.engine import RefusedError, StoreError
from decisis.engine.store import reindex, writer
from support import names, rule
from support import random_graphs as pool
from support.gate import hold
from support.stores import STORE, answers, rows, sql

ASPECT = "predicate = 'aspect' AND value = 'x/y'"
LINK = "p = (SELECT n FROM term WHERE text = 'depends_on')"
OTHER_BITS = "(SELECT bits FROM posting WHERE predicate = 'mark' AND value = 'entity')"
DERIVED = {
    "a lost bitmap": ("posting", f"DELETE FROM posting WHERE {ASPECT}"),
    "wrong members": ("posting", f"UPDATE posting SET bits = {OTHER_BITS} WHERE {ASPECT}"),
    "a torn bitmap": ("posting", f"UPDATE posting SET bits = substr(bits, 1, 5) WHERE {ASPECT}"),
    "a wrong count": ("posting", f"UPDATE posting SET members = 9 WHERE {ASPECT}"),
    "a stray bitmap": ("posting", f"INSERT INTO posting VALUES ('word', 'zz', 0, 1, {OTHER_BITS})"),
    "a lost table": ("posting", "DROP TABLE posting"),
    "a lost link": ("fact", f"DELETE FROM fact WHERE {LINK}"),
    "a stray fact": ("fact", "INSERT INTO fact VALUES (1, 999, 1, 1, NULL)"),
    "a lost past": ("fact", "DELETE FROM fact WHERE to_tx IS NOT NULL"),
    "a reopened fact": ("fact", "UPDATE fact SET to_tx = NULL"),
    "a lost term": ("term", "DELETE FROM term WHERE text = 'x/y'"),
}
ORIGINAL = {
    "DELETE FROM tx WHERE n = 2": "the transactions have a gap",
    "DELETE FROM tx WHERE n = (SELECT max(n) FROM tx)": "is not in the log",
    "UPDATE tx SET time = '1999' WHERE n = 3": "transaction 3 is dated before",
    "UPDATE event SET seq = 7": "the events have a gap",
    "UPDATE event SET tx = 99": "event 1 belongs to no transaction",
    "UPDATE event SET data = '{'": "event 1 cannot be read",
    "DELETE FROM document WHERE from_tx = 2": "transaction 2 has no documents",
    "UPDATE document SET to_tx = NULL": "does not end where its next version begins",
    "UPDATE document SET body = '{' WHERE from_tx = 2": "of transaction 2 cannot be read",
    """UPDATE document SET body = replace(body, '["x/y"]', '7')""": "is malformed",
    "UPDATE node SET text = 'decision.t/z' WHERE n = 1": "does not fit the table of ids",
    "DROP TABLE event": "the table is missing",
}


@pytest.fixture
def lived_in(base):
    base.add({"decisions": [rule("a", aspects=["x/y"]), rule("b", depends_on=["decision.t/a"])]})
    base.activate("a")
    base.add({"decisions": [rule("c")]})
    base.remove("c")
    hold(base)
    return base


@pytest.mark.parametrize("seed", range(3))
def test_any_history_that_the_writer_made_is_sound(seed, base, monkeypatch):
    monkeypatch.setattr(writer, "_CHUNK", 8)
    monkeypatch.setattr(reindex, "_BATCH_VERSIONS", 7)
    rng = random.Random(seed)
    document = pool.knowledge(rng)
    for _ in range(6):
        base.import_files(pool.save(document))
        document = pool.evolve(rng, document)
    before = rows()
    assert base.verify(rebuild=True)["problems"] == []
    assert rows() == before


@pytest.mark.parametrize("damage", DERIVED)
def test_a_damaged_index_is_found_and_rebuilt(lived_in, cli, damage):
    before, (part, statement) = answers(lived_in), DERIVED[damage]
    sql(statement)
    found = cli("verify", "--json")
    assert (found.code, found.json["problems"][0]["part"]) == (1, part)
    assert "`decisis verify --rebuild` repairs it" in cli("verify").out
    rebuilt = cli("verify", "--rebuild")
    assert (rebuilt.code, f"repaired {part}" in rebuilt.out) == (0, True)
    assert answers(lived_in) == before
    assert lived_in.tag("b", "x/y")["tx"] and lived_in.verify()["ok"]


@pytest.mark.parametrize("statement", ORIGINAL)
def test_a_damaged_log_is_found_and_never_built_upon(lived_in, cli, statement):
    sql(statement)
    facts = set(sql("SELECT * FROM fact"))
    ran = cli("verify", "--rebuild")
    assert ran.code == 1
    assert ORIGINAL[statement] in ran.out and "Restore a backup" in ran.out
    assert set(sql("SELECT * FROM fact")) == facts


@pytest.mark.parametrize(
    "statement",
    [
        DERIVED["a torn bitmap"][1],
        "UPDATE document SET body = '{'",
        "UPDATE document SET body = '{}'",
        "UPDATE document SET body = body || ',' || body",
    ],
)
def test_a_command_that_meets_damage_points_to_verify(lived_in, cli, statement):
    sql(statement)
    for attempt in (("by-aspect", "x/y"), ("tag", "b", "x/y")):
        ran = cli(*attempt, "--json")
        assert (ran.code, ran.json["error"]["code"]) == (2, "store-damaged")
        assert "decisis verify" in ran.json["error"]["hint"]


def test_a_server_drops_the_damaged_index_that_it_had_loaded(lived_in, open_base):
    sql(DERIVED["wrong members"][1])
    server = open_base(resident=True)
    assert names(server.by_aspect("x/y")) != ["a"]
    lived_in.verify(rebuild=True)
    assert names(server.by_aspect("x/y")) == ["a"]


@pytest.mark.only_on("sqlite")
def test_an_index_of_sqlites_own_is_rebuilt_too(lived_in, open_base):
    lived_in.close()
    with closing(sqlite3.connect(STORE)) as connection, connection:
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("""UPDATE sqlite_master SET sql = replace(sql, 'from_tx, node', 'node, from_tx')
            WHERE name = 'document_by_tx'""")
    result = open_base().verify(rebuild=True)
    assert (result["ok"], [damage["part"] for damage in result["repaired"]]) == (True, ["database"])


@pytest.mark.only_on("sqlite")
def test_a_scribbled_page_is_found_and_no_backup_is_made_of_it(lived_in, cli):
    lived_in.close()
    ((page,),) = sql("SELECT rootpage FROM sqlite_master WHERE name = 'document'")
    with Path(STORE).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    ran = cli("verify", "--rebuild", "--json")
    assert (ran.code, ran.json["problems"][0]["repair"]) == (1, "restore")
    assert f"{STORE} is damaged" in cli("backup", "b.db").err
    assert list(Path().glob("b.db*")) == []


def test_verifying_creates_no_store_and_a_reader_rebuilds_none(base):
    with pytest.raises(StoreError, match="no store"):
        base.verify(rebuild=True)
    with pytest.raises(RefusedError):
        base.acting_as("someone", role="reader").verify(rebuild=True)
    assert not base.exists()
