"""Numbered series of proposals, found by their shape."""

from pathlib import Path

import pytest

from decisis.engine import KnowledgeBase
from support import git, record, write

TEXT = "\nAbstract\n========\n\nTide tables are printed.\n\nDetail\n======\n\nAs in :wip:`1`.\n"


def proposal(number, status, more=""):
    header = f"WIP: {number}\nTitle:\xa0Tides {number}\nAuthor: Ana Ek,\n        Bo Li\n"
    write(
        f"texts/wip-{number:04}.rst",
        f"{header}Status: {status}\nCreated: 05-Jul-2001\n{more}{TEXT}",
    )


def enhancement(number, status, more=""):
    folder = f"plans/deck/{number}-ramp"
    write(
        f"{folder}/hop.yaml",
        f"title: Ramp {number}\nhop-number: {number}\nstatus: {status}\n{more}",
    )
    write(
        f"{folder}/README.md", f"# HOP-{number}: Ramp\n\n## Summary\n\nA ramp.\n\n## Status\n\nOpen"
    )


def by_number(*paths):
    items = KnowledgeBase.from_files(*paths).query("decisions")["items"]
    return {item["number"]: item for item in items}


def test_rfc_822_headers(cli):
    proposal(1, "Final")
    proposal(2, "Last Call", "Requires: 1\n")
    proposal(3000, "Living", "Replaces: 1,\n  2\n")
    write("texts/wip-NNNN.rst", "WIP: <number>\nTitle: <title>\nStatus: Draft | Final\n")
    found = by_number(".")
    assert {n: item["status"] for n, item in found.items()} == {
        1: "active",
        2: "proposed",
        3000: "active",
    }
    assert found[2]["depends_on"] == [found[1]["id"]]
    assert found[3000]["supersedes"] == [found[1]["id"], found[2]["id"]]
    assert (found[1]["deciders"], found[1]["date"]) == (["Ana Ek", "Bo Li"], "2001-07-05")
    assert found[1]["statement"] == "Tide tables are printed."
    assert cli("show", "WIP 3000", "--from", "texts", "--json").json["title"] == "Tides 3000"
    assert "texts/wip-0001.rst:5" in cli("check", "texts", "--only", "superseded-still-active").out


def test_a_mention_deep_in_a_long_proposal():
    proposal(1, "Final")
    proposal(2, "Final")
    found = by_number("texts")
    assert found[2]["relates_to"] == [found[1]["id"]]


def test_a_header_beside_the_text(cli):
    enhancement(7, "replaced")
    enhancement(12, "implementable", "replaces:\n  - /plans/deck/7-ramp\n  - n/a\n")
    found = by_number(".")
    assert (found[12]["status"], found[12]["statement"]) == ("active", "A ramp.")
    assert found[12]["supersedes"] == [found[7]["id"]]
    assert found[12]["origin"]["path"] == "plans/deck/12-ramp/hop.yaml"
    for name in ("README.md", "hop.yaml"):
        report = cli("check", f"plans/deck/12-ramp/{name}", "--json").json
        assert report["checked"] == 1
        assert [f for f in report["findings"] if f["severity"] != "info"] == []


def test_an_edit_of_the_text_alone_is_imported(base):
    enhancement(7, "implemented")
    base.import_files("plans")
    assert base.unimported_files() == []
    text = Path("plans/deck/7-ramp/README.md")
    text.write_text(text.read_text().replace("A ramp.", "A wider ramp."))
    assert base.unimported_files() == [text.as_posix()]
    assert base.import_files("plans")["changed"] == 1
    assert base.show("HOP-7")["statement"] == "A wider ramp."


def test_a_series_named_in_titles_is_cited_from_records(cli):
    write("rfcs/0103-queue.md", "# RFC 103: Queue\n\nStatus: Final\n")
    write("rfcs/0104-pier.md", "# RFC 104: Pier\n\nStatus: Stagnant\n")
    write("adr/0103-x.md", record("X", more="\nThis amends RFC 103, and follows RFC 7807.\n"))
    shown = cli("show", "rfc-103", "--from", ".", "--json").json
    assert (shown["title"], shown["amended_by"]) == ("Queue", ["adr.adr/0103-x"])


def test_a_series_that_is_not_here_is_no_broken_link():
    write("adr/0001-x.md", record("X", "Accepted. Supersedes RFC 7231."))
    report = KnowledgeBase.from_files("adr").check(only=["record-link-resolves"])
    assert report["findings"] == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("work/0003-pier.md", "# TASK-0003: Pier\n\nStatus: Done\nOwner: Bo\n\n## Summary\n\n## Context\n"),
        ("plans/0001-a.md", "# ADR 0001 Implementation Plan\n\nStatus: Done\n\n## Context\n\nSteps.\n"),
        ("guide/03-install.md", "---\nstep: 3\ntitle: Install\nstatus: draft\n---\n"),
        ("course/01-intro/meta.yaml", "title: Intro\nstatus: published\n"),
        ("notes/SURVEY.md", "# 调查\n\n状态: 已完成\n\n## 背景\n\n甲\n\n## 结果\n\n乙\n\n## 结论\n\n丙\n"),
        ("blank.md", "# {no}: {name}\n\nStatus: Accepted\n\n## Context\n\n## Decision\n"),
        ("adr/0002-new.md", "# [TITLE]\n\nStatus: Accepted\n\n## Decision\n\n[CHOICE]\n"),
        ("adr/.#0001-a.md", "\0"),
    ],
)  # fmt: skip
def test_what_is_no_record(path, text):
    git("init")
    write("adr/0001-a.md", record("A"))
    write(path, text)
    report = KnowledgeBase.from_files(".").check()
    assert (report["checked"], report["ok"]) == (1, True)


def test_a_record_in_a_folder_without_a_number():
    write("decisions/night-boat/README.md", record("Night boat"))
    write("decisions/archive/README.md", "# Archive\n\nStatus: active\n")
    [item] = KnowledgeBase.from_files("decisions").query("decisions")["items"]
    assert item["id"] == "adr.decisions/night-boat"


def test_a_log_does_not_make_its_neighbours_records():
    git("init")
    write("DECISIONS.md", "# Decisions\n\n## D-1: Sail\n\nStatus: accepted\n")
    write("PLAN.md", "# Plan\n\nStatus: active\n")
    assert list(by_number(".")) == [1]


def test_a_month_places_a_record_with_a_note():
    write("adr/0001-a.md", "# A\n\nStatus: Accepted March 2023\n")
    base = KnowledgeBase.from_files("adr")
    assert base.query("decisions where in force on 2023-02-28")["total"] == 0
    page = base.query("decisions where in force on 2023-04-01")
    assert (page["total"], "only a month" in page["notes"][0]) == (1, True)


def test_a_successor_dated_before_its_predecessor():
    def findings(label):
        write("adr/0001-a.md", record("A", "Superseded"))
        write("adr/0002-b.md", f"# B\n\n{label}: 2024-01-01\nStatus: Accepted\nSupersedes: ADR 1\n")
        return KnowledgeBase.from_files("adr").check(only=["successor-dated-later"])["findings"]

    [finding] = findings("Date")
    assert finding["origin"] == {"path": "adr/0002-b.md", "line": 3}
    assert findings("Created") == []


def test_a_folder_that_is_named_for_its_series(cli):
    git("init")
    write("rfcs/text/0103-queue.md", "# Queue\n\nA queue at the gate.\n")
    write("tips/0103-knots.md", "# Knots\n")
    assert cli("show", "RFC 103", "--from", ".", "--json").json["title"] == "Queue"
    assert list(by_number(".")) == [103]


def test_a_series_that_is_mostly_in_another_format(cli):
    git("init")
    write("wip-0009.md", "```\n  WIP: 9\n  Title: Tides\n  Status: Final\n  Requires: 1\n```\n")
    for number in (1, 2, 3):
        write(f"wip-000{number}.mediawiki", "text")
    report = cli("check", ".", "--only", "record-link-resolves", "--json").json
    assert (report["checked"], report["findings"], report["near_misses"][0]["count"]) == (1, [], 3)


def test_a_new_entry_does_not_inherit_from_a_removed_one(base):
    log = "# Decisions\n\n## D-1: Sail\n\nWe sail at dawn.\n\n"
    write("DECISIONS.md", log + "## D-2: Paint\n\nThe hull is red.\n")
    base.import_files("DECISIONS.md")
    write("DECISIONS.md", log + "## D-3: Tickets\n\nThey are sold on board.\n")
    result = base.import_files("DECISIONS.md")
    assert (result["added"], result["removed"], result["unchanged"]) == (1, 1, 1)
