"""Faults that users of other tools have reported, each tried through the command."""

import subprocess
import time
from pathlib import Path

import pytest

from support import DECISIS, broken, installed, names, record, serving, write

SECTIONS = "\n## Context\n\nText.\n\n## Decision\n\nText.\n"


@pytest.fixture
def show(cli):
    return lambda name: cli("show", name, "--from", ".", "--json").json


def test_padded_numbers(show):
    for number in (8, 10):
        write(f"adr/{number:04}-r.md", record("R"))
    write("adr/0011-new.md", record("New", front="supersedes: [0010]"))
    assert show("11")["supersedes"] == ["adr.adr/0010-r"]


def test_number_width(show):
    write("adr/007-cache.md", record("Cache"))
    assert show("7")["number"] == 7


def test_dates_as_names(cli):
    write("adr/20250203-cache.md", record("Cache"))
    write("adr/20250419-queue.md", record("Queue"))
    report = cli("check", "adr", "--json").json
    assert (report["checked"], report["ok"]) == (2, True)


def test_clash_across_branches(cli):
    write("adr/0021-cache.md", record("Cache"))
    write("adr/0021-queue.md", record("Queue"))
    assert cli("import", "adr", "--json").json["added"] == 2
    ran = cli("check")
    assert ran.code == 1
    assert "0021-cache.md and 0021-queue.md share the number 21" in ran.out
    assert cli("show", "21", "--json").json["error"]["code"] == "ambiguous-id"


def test_several_folders(cli, show):
    write("pay/adr/0001-a.md", record("A"))
    write("ship/adr/0001-b.md", record("B"))
    write("ship/adr/0002-c.md", record("C", "Accepted, supersedes ADR 1"))
    assert show("0002-c")["supersedes"] == ["adr.ship.adr/0001-b"]
    assert broken(cli("check", "--json").json, "record-number-unique") == []


def test_a_prefixed_number_leads_to_its_own_series(show):
    write("adr/PAY-ADR-0001-a.md", record("A"))
    write("adr/SHIP-ADR-0001-b.md", record("B"))
    write("adr/PAY-ADR-0002-c.md", record("C", "Accepted, supersedes SHIP-ADR-0001"))
    assert show("2")["supersedes"] == ["adr.adr/ship-adr-0001-b"]


def test_titles_in_other_scripts(cli, show):
    Path("adr").mkdir()
    titles = ["請求の保存先", "Größe ändern", "請求の形式"]
    paths = [cli("new", title, "--in", "adr", "--json").json["path"] for title in titles]
    assert [show(path)["title"] for path in paths] == titles
    assert len({Path(path).stem[5:] for path in paths} - {""}) == 3


def test_titles_with_syntax(cli, show):
    title = 'Use "quoted" R&D | <b>ops</b> [bold]x[/bold] :smile:'
    write("adr/0001-a.md", record(title))
    assert show("1")["title"] == title
    for command in (("query", "decisions"), ("show", "1"), ("query", "decisions | select title")):
        assert title in cli(*command, "--from", "adr").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_crlf_bom_and_other_encodings(show, encoding):
    text = "---\nstatus: rejected\n---\n# Drop FTP für immer\n"
    file = write("adr/0001-ftp.md", text)
    clean = show("1")
    file.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert show("1") == clean
    assert (clean["status"], clean["title"]) == ("rejected", "Drop FTP für immer")


def test_one_value_for_a_list(show):
    write("adr/0001-a.md", record("A", front="decision-makers: platform-board"))
    assert show("1")["deciders"] == ["platform-board"]


@pytest.mark.parametrize("written", ["14 Marhc 2024", "令和6年3月1日"])
def test_a_date_that_cannot_be_read_is_named(cli, written):
    write("adr/0001-a.md", record("A").replace("2025-01-15", written))
    assert f"The date '{written}' cannot be read" in cli("check", "adr").out


def test_a_translation_is_no_clash(cli):
    write("adr/0001-a.md", record("A"))
    write("adr/0001-a.ja.md", record("甲"))
    assert cli("check", "adr").code == 0


def test_absent_date(show):
    write("adr/0001-a.md", f"# A\n{SECTIONS}")
    assert "date" not in show("1")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_date_types_and_zones(zone):
    write("adr/0001-a.md", f"---\ndate: 2025-03-01\n---\n# A\n{SECTIONS}")
    write("adr/0002-b.md", f"---\ndate: '2025-03-01'\n---\n# B\n{SECTIONS}")
    found = installed(
        "query", "decisions | select date", "--from", "adr", "--json", env={"TZ": zone}
    )
    assert found.json["items"] == [{"date": "2025-03-01"}] * 2


@pytest.mark.parametrize(
    "head",
    [
        "---\nstatus: rejected\n---\n# A\n",
        "# A\n\n* Status: rejected\n",
        "# A\n\n**Status**: Rejected\n",
        "# A\n\n## Status\n\nRejected\n",
        "# A\n\n## Status\n\n    Rejected\n",
    ],
)
def test_status_dialects(show, head):
    write("adr/0001-a.md", head + SECTIONS)
    assert show("1")["status"] == "rejected"


def test_prose_near_the_status(show):
    status = "Accepted. Reviewed in May.\n\nThe old wiki page is\nsuperseded as a reference."
    write("adr/0001-a.md", record("A", status))
    assert show("1")["status"] == "active"


def test_code_fences(show):
    write("adr/0001-a.md", f"# A\n\n```\nstatus: retired\n# restart the worker\n```\n{SECTIONS}")
    assert (show("1")["status"], show("1")["title"]) == ("unknown", "A")


def test_direction(cli):
    write("adr/0005-old.md", record("Old"))
    write("adr/0006-new.md", record("New", "Accepted, supersedes ADR-0005"))
    found = cli("query", "decisions where in force", "--from", "adr", "--json").json
    assert [(e["number"], e["supersedes"]) for e in found["items"]] == [(6, ["adr.adr/0005-old"])]


def test_two_statuses(show):
    write("adr/0004-a.md", record("A", "Accepted\n\nSuperseded by [Title](0015-x.md)"))
    write("adr/0015-x.md", record("X"))
    assert (show("4")["status"], show("4")["superseded_by"]) == ("superseded", ["adr.adr/0015-x"])


def test_templates(cli):
    write("adr/0001-a.md", record("A"))
    others = {"adr/adr-template.md": record("Title"), "adr/README.md": "# Index", "adr/a.png": ""}
    for path, text in others.items():
        write(path, text)
    result = cli("import", "adr", "--json").json
    assert result["added"] == 1
    assert {skip["path"] for skip in result["skipped"] if skip["reason"]} == set(others)


def test_dead_records(cli, base):
    for number, status in enumerate(["Accepted", "Rejected", "Superseded"], 1):
        write(f"adr/000{number}-r.md", record("R", status, front="governs: pay/**"))
    base.import_files("adr")
    with serving() as client:
        answers = [
            base.governs("pay/refund.py"),
            cli("governs", "pay/refund.py", "--from", "adr", "--json").json,
            client.get("/v1/governs", params={"file": "pay/refund.py"}).json(),
        ]
    assert [names(answer) for answer in answers] == [["0001-r"]] * 3


@pytest.mark.parametrize("command", ["check", "import"])
def test_a_gate_that_checks_nothing(cli, command):
    Path("empty").mkdir()
    write("wrong/guide.md", "# Guide\n\nHow to install.\n")
    write("adr/0001-good.md", record("Good"))
    write("bad/0002-broken.md", record("Broken", front="status: [accepted"))
    culprits = {"empty": "empty", "wrong": "wrong", "absent": "absent", "bad": "0002-broken.md:2"}
    for folder, culprit in culprits.items():
        for paths in [[folder]] if folder == "bad" else ([folder], ["adr", folder]):
            ran = cli(command, *paths)
            assert (ran.code, ran.out) == (2, "")
            assert culprit in ran.err
    assert not Path(".decisis").exists()


def test_half_a_write(cli, base):
    base.add({"decisions": [{"id": "decision.t/a", "form": "choice", "status": "active"}]})
    assert cli("supersede", "a", "--by", "decision.t/absent", "--reason", "Why.").code == 2
    assert base.history()["total"] == 1


def test_pipes(base):
    base.add({"risks": [{"id": f"risk.t/r{n}", "title": "long " * 40} for n in range(600)]})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([DECISIS, "query", "risks", "--all", "--json"], **pipes) as process:
        received = b""
        while chunk := process.stdout.read1(8_192):
            received += chunk
            time.sleep(0.005)
    assert (received.count(b"risk.t/r"), len(received) > 100_000) == (600, True)
    for flags in (["--json"], []):
        with subprocess.Popen([DECISIS, "query", "risks", "--all", *flags], **pipes) as process:
            process.stdout.read(10)
            process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", 0)
