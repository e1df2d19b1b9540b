"""Files that cannot be read, and folders that were nearly read."""

from pathlib import Path

import pytest

from support import commit, git, record, write
from support.explorer import client_on

BROKEN = "---\nstatus: accepted\n\n# Never closed\n"


@pytest.fixture
def folder():
    write("adr/0001-good.md", record("Good"))
    write("adr/0002-bad.md", BROKEN)


def test_one_bad_file_is_one_finding(cli, folder):
    write("adr/more.yaml", "risks:\n- {id: risk.t/a, zzz: 1}\n- {id: risk.t/b, yyy: 1}\n")
    ran = cli("check", "adr", "--json")
    errors = [f for f in ran.json["findings"] if f["severity"] == "error"]
    assert (ran.code, ran.json["checked"]) == (1, 1)
    assert [(f["invariant"], *f["origin"].values()) for f in errors] == [
        ("file-readable", "adr/0002-bad.md", 1),
        ("file-readable", "adr/more.yaml", 2),
    ]


@pytest.mark.parametrize("format", ["text", "sarif", "github", "junit"])
def test_every_format_reports_it(cli, folder, format):
    ran = cli("check", "adr", "--format", format, "--only", "record-number-unique")
    assert (ran.code, "adr/0002-bad.md cannot be read" in ran.out) == (1, True)


def test_alone_it_is_bad_input(cli, folder):
    assert cli("check", "adr/0002-bad.md").code == 2
    assert cli("check", "adr/0002-bad.md", "adr/0001-good.md").code == 1


def test_a_waiver_covers_it(cli, folder):
    terms = 'reason = "Vendored."\nowner = "ana"\nexpires = 2999-01-01'
    write("decisis.toml", f'[[waivers]]\ninvariant = "file-readable"\npath = "adr/0002*"\n{terms}')
    ran = cli("check", "adr", "--json")
    assert (ran.code, len(ran.json["waived"])) == (0, 1)


def test_since_reports_only_a_newly_broken_file(cli, folder):
    git("init")
    commit()
    assert cli("check", "adr", "--since", "HEAD").code == 0
    Path("adr/0002-bad.md").write_text(record("Mended"))
    write("adr/0003-bad.md", BROKEN)
    ran = cli("check", "adr", "--since", "HEAD", "--only", "file-readable", "--json")
    assert [f["origin"]["path"] for f in ran.json["findings"]] == ["adr/0003-bad.md"]


def test_reads_and_the_server_go_on_and_say_so(cli, folder):
    ran = cli("query", "decisions", "--from", "adr", "--json")
    assert (ran.code, ran.json["total"], "adr/0002-bad.md" in ran.err) == (0, 1, True)
    answer = client_on("adr").get("/v1/query", params={"q": "decisions"})
    assert (answer.json()["total"], answer.headers["Decisis-Unreadable-Files"]) == (1, "1")


def test_import_takes_the_rest_and_keeps_what_the_file_last_said(cli, base):
    write("adr/0001-a.md", record("A", "Superseded"))
    write("adr/0002-b.md", record("B", "Accepted. Supersedes ADR 1."))
    assert cli("import", "adr").code == 0
    write("adr/0002-b.md", BROKEN)
    write("adr/0003-c.md", record("C"))
    for added in (1, 0):
        ran = cli("import", "adr", "--json")
        assert (ran.code, ran.json["added"], ran.json["removed"]) == (1, added, 0)
        assert ran.json["unreadable"][0]["origin"]["path"] == "adr/0002-b.md"
    assert base.show("ADR 2")["supersedes"] == ["adr.adr/0001-a"]
    assert base.unimported_files() == ["adr/0002-b.md"]
    Path("adr/0002-b.md").unlink()
    ran = cli("import", "adr", "--json")
    assert (ran.code, ran.json["removed"]) == (0, 1)


def test_an_id_stays_with_the_file_that_had_it(base):
    write("k/b.yaml", "risks: [{id: risk.t/a, title: Mine}]")
    base.import_files("k")
    write("k/a.yaml", "risks: [{id: risk.t/a, title: A copy}]")
    [finding] = base.import_files("k")["unreadable"]
    assert (finding["origin"]["path"], base.show("risk.t/a")["title"]) == ("k/a.yaml", "Mine")


@pytest.mark.parametrize(
    ("name", "text", "kind", "remedy"),
    [
        ("000{}-x.txt", "Status: Final", "documents-skipped", "Convert them"),
        ("{}-x.md", "# Notes", "documents-skipped", "[[collections]]"),
        ("000{}-x.md", record("X", "Blessed"), "statuses-unknown", "'Blessed'"),
        ("000{}-x.md", "# X\n\n## Context\n\n## Decision\n", "statuses-unknown", "--assume-status"),
    ],
)
def test_a_near_miss_comes_first_with_its_remedy(cli, name, text, kind, remedy):
    write("papers/0001-a.md", record("A"))
    assert cli("check", "papers", "--json").json["near_misses"] == []
    for number in (2, 3, 4):
        write("papers/" + name.format(number), text)
    [miss] = cli("check", "papers", "--json").json["near_misses"]
    assert (miss["kind"], miss["count"], miss["total"]) == (kind, 3, 4)
    assert remedy in miss["hint"]
    assert miss["message"] in cli("check", "papers").out.partition("\n\n")[0]


def test_a_log_without_entries_is_a_near_miss(cli):
    git("init")
    write("adr/0001-a.md", record("A"))
    write("DECISIONS.md", "# Decisions\n\nWe decided much.\n")
    [miss] = cli("check", ".", "--json").json["near_misses"]
    assert miss["path"] == "DECISIONS.md"
