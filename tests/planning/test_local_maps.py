"""Local maps as people and other tools write them."""

import shutil
from pathlib import Path

import pytest

from support import SHARED, needs_corpus, write
from support.planning import FOLDER, MAP, at_once, snapshot, write_map, write_ticket

LOCK = FOLDER / "claims" / "1.lock"
OLDER = Path(".scratch/search")


def numbers(ran):
    return [ticket["number"] for ticket in ran.json["frontier"]]


@pytest.mark.parametrize("stale", [False, True])
def test_one_of_sixteen_processes_wins_a_claim(stale):
    write_map()
    ticket = write_ticket(1)
    if stale:
        write(LOCK, "session: dead\nclaimed-at: 2020-01-01T00:00:00Z\n")
    codes = at_once(
        [("map", "claim", "--local", FOLDER, 1, "--session", f"s{n}") for n in range(16)]
    )
    assert sorted(codes) == [0] + [1] * 15
    assert LOCK.read_text().startswith(f"session: s{codes.index(0)}\nclaimed-at: ")
    assert ticket.read_text().count("pre-empted") == stale
    assert set(snapshot()) == {FOLDER / "map.md", ticket, LOCK}


def test_parallel_tickets_get_different_numbers(cli):
    write_map()
    add = ("map", "add", "Same", "--type", "research", "--interaction", "afk")
    assert at_once([add] * 8) == [0] * 8
    assert numbers(cli("map", "frontier", "--json")) == list(range(1, 9))


def test_the_files_that_are_written(cli):
    cli("map", "new", "Billing", "--destination", "Invoices go out.")
    cli("map", "add", "Which bank?", "--type", "research", "--interaction", "afk")
    cli("map", "add", "Größe?", "--type", "unblock", "--interaction", "hitl", "--blocked-by", "#1")
    cli("map", "close", 1, "--as", "out-of-scope", "--answer", "Not ours.")
    cli("map", "claim", 2, "--session", "s1", "--owner", "finance")
    assert (FOLDER / "002-größe.md").read_text() == (
        "# Größe?\n\nType: decision-map:unblock\nInteraction: decision-map:hitl\nStatus: OPEN\n"
        "Owner: finance\nBlocked by: #1\n\n## Question\n\nGröße?\n"
    )
    closed = (FOLDER / "001-which-bank.md").read_text()
    assert "Status: OUT_OF_SCOPE\n" in closed and closed.endswith("## Answer\n\n> Not ours.\n")
    assert (
        (FOLDER / "map.md").read_text().endswith("- [Which bank?](001-which-bank.md) — Not ours.\n")
    )


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("Type: decision-map:research\n", "", ":1: the ticket has no type"),
        ("Interaction: decision-map:afk\n", "", ":1: the ticket has no interaction"),
        ("Status:", "Type: decision-map:unblock\nStatus:", ":5: `Type:` is given twice"),
        (":afk", ":afk, decision-map:hitl", ":4: the ticket has more than one interaction"),
        (":research", ":build", ":3: the ticket has an unknown type"),
        ("OPEN", "SOON", ":5: the ticket has an unknown status"),
    ],
)
def test_a_malformed_ticket_stops_every_command(cli, old, new, problem):
    write_map()
    write_ticket(1)
    ticket = write_ticket(2)
    ticket.write_text(ticket.read_text().replace(old, new))
    before = snapshot()
    for line in (("map", "frontier"), ("map", "claim", 1, "--session", "s")):
        ran = cli(*line)
        assert (ran.code, f"002-ticket.md{problem}" in ran.err) == (2, True), ran.err
    assert snapshot() == before
    ran = cli("import", ".")
    assert (ran.code, problem.partition(": ")[2] in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", 1),
        ("session: a\n", 1),
        ("session: a\nclaimed-at: yesterday\n", 2),
        ("session: a\nclaimed-at: 2020-01-01T00:00:00\n", 2),
        ("session: a\nsession: b\nclaimed-at: 2020-01-01T00:00:00Z\n", 2),
    ],
)
def test_a_malformed_lock_is_kept(cli, text, line):
    write_map()
    write_ticket(1)
    write(LOCK, text)
    before = snapshot()
    for command in (("map", "claim", 1, "--session", "a"), ("map", "verify", "--repair")):
        ran = cli(*command)
        assert (ran.code, f"1.lock:{line}: the lock is malformed" in ran.err) == (2, True)
    assert snapshot() == before


def test_an_emptied_ticket_does_not_make_a_map_complete(cli):
    write_map()
    write_ticket(1).write_text("")
    assert "001-ticket.md:1: the ticket has no type" in cli("map", "frontier").err


def test_no_break_spaces_are_spaces(cli):
    for file in (
        write_map() / "map.md",
        write_ticket(1, "CLOSED"),
        write_ticket(2, blocked_by="#1"),
    ):
        file.write_text(file.read_text().replace("# ", "#\xa0").replace(": ", ":\xa0"))
    assert [t["title"] for t in cli("map", "frontier", "--json").json["frontier"]] == ["Ticket 2"]


def test_only_the_header_counts_and_any_closure_unblocks(cli):
    write_map(fog="<!-- later -->\n\n- None\n- ~~Tax~~ — graduated")
    write_ticket(1, "CLOSED")
    write_ticket(2, blocked_by="#1", more="\nStatus: CLOSED\nBlocked by: #9\nType: x\n")
    ran = cli("map", "frontier", "--json")
    assert (numbers(ran), ran.json["fog"]) == ([2], [])


def test_unknown_blockers_cycles_and_shared_numbers_are_findings(cli):
    write_map()
    write_ticket(1, blocked_by="#9")
    write_ticket(2, blocked_by="#3")
    write_ticket(3, blocked_by="#2")
    write_ticket(3, blocked_by="the bank", name="twin")
    assert cli("map", "frontier", "--json").json["state"] == "BLOCKED"
    for ran in (cli("map", "verify", "--json"), cli("check", FOLDER, "--json")):
        found = sorted((f["invariant"], f["origin"]["line"]) for f in ran.json["findings"])
        assert ran.code == 1
        assert found == [
            *[("map-blocker-known", 6)] * 2,
            ("map-blockers-acyclic", 6),
            ("map-number-unique", 1),
        ]
    assert cli("map", "claim", 3, "--session", "s").code == 2


def test_repair_mends_links_and_locks_and_leaves_what_needs_a_person(cli):
    write_map(decided="- [Old](001-old.md) — kept\n- [Two](002-ticket.md) — early\n- [?](007-x.md)")
    write_ticket(1, "RESOLVED")
    write_ticket(2)
    write(LOCK, "session: a\nclaimed-at: 2020-01-01T00:00:00Z\n")
    report = cli("map", "verify", "--repair", "--json").json
    assert "- [Old](001-ticket.md) — kept\n- [?](007-x.md)\n" in (FOLDER / "map.md").read_text()
    assert (len(report["repaired"]), LOCK.exists()) == (3, False)
    assert {f["invariant"] for f in report["findings"]} == {
        "map-closure-recorded",
        "map-pointer-current",
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_edits_keep_encoding_line_ends_and_the_rest(cli, encoding):
    write_map(notes="Café <!-- ours -->")
    ticket = write_ticket(1, more="\n## Extra\n\nCafé\n")
    files = (ticket, FOLDER / "map.md")
    for file in files:
        text = file.read_text().replace("Status:", "Team: pay\nStatus:").replace("\n", "\r\n")
        file.write_bytes(text.replace("Café", "Mixed\nCafé").encode(encoding))
    ticket.chmod(0o640)
    before = [file.read_bytes().decode(encoding) for file in files]
    assert cli("map", "close", 1, "--as", "invalidated", "--answer", "Thé").code == 0
    assert [file.read_bytes() for file in files] == [
        (before[0].replace("OPEN", "INVALIDATED") + "\r\n## Answer\r\n\r\n> Thé\r\n").encode(
            encoding
        ),
        (before[1] + "\r\n- [Ticket 1](001-ticket.md) — Invalidated: Thé\r\n").encode(encoding),
    ]
    assert ticket.stat().st_mode & 0o777 == 0o640


def test_a_change_that_one_file_cannot_take_changes_none(cli):
    write_map()
    write_ticket(1)
    (FOLDER / "map.md").write_bytes((FOLDER / "map.md").read_text().encode("cp1252"))
    before = snapshot()
    assert (
        "Save the file as UTF-8"
        in cli("map", "close", 1, "--as", "invalidated", "--answer", "請").err
    )
    assert snapshot() == before


@pytest.fixture
def older():
    text = MAP.format(notes="", decided="", fog="").replace("Decision Map —", "Wayfinder map:")
    write(OLDER / "map.md", text)
    headers = [
        "# A\n\nType: grilling\nStatus: resolved\nBlocked by: —",
        "# B\n\n**Type:** task\n**Status:** open\n**Blocked by:** 01 (resolved)",
        "# C\n\nType: research\nStatus: claimed\nBlocked by: None",
        "---\ntype: prototype # cheap\nstatus: open\nblocked_by:\n  - 02\n# ours\nteam: a\n---\n# D",
    ]
    for number, header in enumerate(headers, 1):
        write(OLDER / "tickets" / f"0{number}-x.md", f"{header}\n\n## Question\n\nWhy?\n")


def test_the_older_layout_is_read(cli, older):
    found = cli("map", "frontier", "--json").json
    (ticket,) = found["frontier"]
    assert (ticket["number"], ticket["type"], ticket["interaction"]) == (2, "unblock", "hitl")
    assert [ticket["status"] for ticket in found["held"]] == ["claimed", "blocked"]


def test_a_ticket_with_no_number_is_not_passed_over(cli, older):
    (OLDER / "tickets/03-x.md").rename(OLDER / "tickets/x.md")
    assert "tickets/x.md:1: the ticket has no number" in cli("map", "frontier").err


def test_the_older_layout_is_written_in_its_own_words(cli, older):
    assert cli("map", "claim", 3, "--session", "s").code == 1
    assert cli("map", "claim", 3, "--session", "s", "--reason", "Left behind").code == 0
    cli("map", "release", 3, "--session", "s")
    cli("map", "block", 4, "--by", 3)
    cli("map", "add", "E", "--type", "discussion", "--interaction", "hitl", "--blocked-by", 4)
    cli("map", "claim", 2, "--session", "s")
    cli("map", "close", 2, "--session", "s", "--answer", "Done.", "--by", "ops")
    texts = [file.read_text() for file in sorted((OLDER / "tickets").iterdir())]
    assert "**Status:** resolved\n" in texts[1] and "Status: open\n" in texts[2]
    assert "# cheap\nstatus: open\nblocked_by: 02, 03\n# ours\nteam: a\n" in texts[3]
    assert "Type: grilling\nStatus: open\nBlocked by: 04\n" in texts[4]
    assert "- [B](tickets/02-x.md) — Done." in (OLDER / "map.md").read_text()


@needs_corpus
def test_real_maps(cli):
    shutil.copytree(SHARED / "data" / "maps", "maps")
    assert numbers(cli("map", "frontier", "--local", "maps/mvp", "--json")) == [1, 2]
    report = cli("map", "verify", "--local", "maps/web-tui", "--json").json
    assert (report["state"], len(report["fog"]), report["findings"]) == ("FOGGY", 3, [])
    types = [
        entity["type"]
        for entity in cli("query", "entities", "--from", "maps", "--json").json["items"]
    ]
    assert sorted(types) == ["map"] * 2 + ["question"] * 12


def test_an_empty_map_is_not_complete(cli, base):
    assert cli("map", "new", "Billing", "--destination", "X", "--json").json["state"] == "FOGGY"
    base.import_files(".")
    assert base.maps()["items"][0]["state"] == "FOGGY"


def test_claim_takes_the_first_of_the_frontier(cli, base):
    chart = base.new_map("Billing", "X")
    for title, interaction in (("A", "hitl"), ("B", "afk"), ("C", "afk")):
        chart.add(title, type="research", interaction=interaction)

    def claim(session, *more):
        return cli("map", "claim", "--session", session, *more, "--json").json

    assert [claim("s1", "--afk")["ticket"]["number"] for _ in range(2)] == [2, 2]
    assert at_once([("map", "claim", "--session", f"t{n}") for n in range(2)]) == [0, 0]
    assert (claim("s4")["error"]["code"], claim("s4")["state"]) == ("frontier-empty", "WAITING")


def test_a_lock_from_the_future_does_not_hold(base):
    chart = base.new_map("Billing", "X")
    chart.add("A", type="research", interaction="afk")
    write(LOCK, "session: a\nclaimed-at: 2999-01-01T00:00:00Z\n")
    assert chart.claim(1, "b")["preempted"].endswith("it was dated in the future")


def test_an_exclusion_has_a_reason(cli):
    made = cli("map", "new", "Billing", "--destination", "X", "--out-of-scope", "Crypto payments")
    assert "no stated reason" in made.err
    assert cli("map", "exclude", "Dunning").code == 2
    for _ in range(2):
        assert cli("map", "exclude", "Dunning", "--reason", "Finance owns it").code == 0
    assert (FOLDER / "map.md").read_text().endswith("payments\n- Dunning — Finance owns it\n")
    findings = cli("map", "verify", "--json").json["findings"]
    assert [finding["invariant"] for finding in findings] == ["map-exclusion-reasoned"]
