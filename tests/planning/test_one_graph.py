"""Maps, bundles and dossiers beside records, in files, in the store and over HTTP."""

import json
import shlex
from pathlib import Path

import click
import pytest

from decisis.api.cli.app import decisis
from decisis.engine import KnowledgeBase
from support import commit, git, ids, record, serving, write
from support.planning import FOLDER, option, research, write_map, write_ticket

BUNDLE = Path(".harness/features/checkout")
TICKET = "question.project.billing/001-ticket"


def test_from_fog_to_an_active_decision(cli):
    def run(line):
        ran = cli(*shlex.split(line), "--json")
        assert ran.code == 0, ran.out
        return ran.json

    def waiting():
        return [item["stage"] for item in run("map pending --from .")["items"]]

    assert (
        run("map new Billing --destination 'Invoices go out' --fog Currencies")["state"] == "FOGGY"
    )
    run("map graduate Currencies 'Which currency?' --type discussion --interaction hitl")
    assert waiting() == ["map"]
    run("bundle new checkout")
    run(f"bundle add {BUNDLE} --from-map {FOLDER}")
    assert waiting() == ["bundle"]
    assert [q["question"] for q in run(f"bundle packet {BUNDLE}")["questions"]] == [
        "Which currency?"
    ]
    run(f"bundle answer {BUNDLE} DEC-001=Euros --by finance")
    assert waiting() == []
    found = research(options=[option("Dollars"), option("Euros")], decision=None, evidence={})
    write("research.json", json.dumps(found))
    run(f"dossier new --bundle {BUNDLE} --item DEC-001 --research research.json")
    run("map claim 1 --session s1")
    assert run("map close 1 --session s1 --answer Euros --by finance")["state"] == "COMPLETE"
    run("import .")
    (decision,) = run("query decisions")["items"]
    assert (decision["status"], decision["chosen"]) == ("active", "option/euros")
    assert run(f"why {decision['id']}")["items"][-1]["path"] == [
        decision["id"],
        "question.billing/001-which-currency",
        "map/billing",
    ]
    assert run("query 'questions where status = open'")["total"] == 0
    assert run("check --strict")["ok"]


@pytest.fixture
def everything(base):
    git("init")
    write_map()
    write_ticket(1, mode="hitl")
    write_ticket(2, blocked_by="#1")
    write_ticket(3, mode="hitl", blocked_by="#2")
    write(FOLDER / "004-a-record.md", record("Beside a map"))
    write("docs/adr/0001-a.md", record("A"))
    write("docs/adr/map.md", "# Decision map\n\n- [A](0001-a.md)\n")
    write("docs/adr/0002-b/DECISION.md", record("B"))
    write("docs/adr/0003-lost.md", (FOLDER / "001-ticket.md").read_text())
    bundle = base.new_bundle("checkout")
    bundle.add(
        {"question": "Why 1?"},
        {"question": "UTC?", "proposed_default": "Yes", "safe_default": True},
    )
    bundle.packet()
    base.dossiers().new(ticket=1, slug="why", research=research(decision=None))
    write("decisions/D-001-why/scratch/0001-trial.md", record("A trial"))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (FOLDER / "map.md", ["map.project/billing"]),
        (FOLDER / "001-ticket.md", [TICKET]),
        (FOLDER / "004-a-record.md", ["adr.project.docs.decision-maps.billing/004-a-record"]),
        ("docs/adr/0002-b", ["adr.project.docs.adr/0002-b"]),
        (".harness", ["question.project.checkout/dec-001", "question.project.checkout/dec-002", "decision.project.checkout/dec-002-answer"]),
        *[
            (path, ["adr.project.decisions/d-001-why", "question.project.decisions/d-001-why-question"])
            for path in ("decisions", "decisions/D-001-why", "decisions/D-001-why/DECISION.md")
        ],
    ],
)  # fmt: skip
def test_a_file_is_the_same_thing_however_it_is_reached(everything, path, expected):
    query = "entities where type != outcome"
    assert ids(KnowledgeBase.from_files(path).query(query)) == expected
    assert set(expected) <= set(ids(KnowledgeBase.from_files(".").query(query)))


def test_nothing_is_mistaken_for_a_record(everything):
    base = KnowledgeBase.from_files(".")
    read = [Path(d["origin"]["path"]) for d in base.query("decisions")["items"]]
    assert not {"0003-lost.md", "0001-trial.md", "001-ticket.md"} & {path.name for path in read}
    assert ids(base.query("maps")) == ["map.project/billing"]
    assert base.check()["ok"]


def test_import_follows_siblings_and_separate_imports_meet(everything, base):
    for path in ("decisions", FOLDER, ".harness", "docs"):
        base.import_files(path)
    assert base.import_files(".")["changed"] == 0
    assert "map.project/billing" in ids(base.why("d-001-why"))
    assert sorted(base.export().splitlines()) == sorted(
        KnowledgeBase.from_files(".").export().splitlines()
    )
    write(FOLDER / "claims/1.lock", "session: s1\nclaimed-at: 2026-03-01T11:00:00Z\n")
    (FOLDER / "002-ticket.md").unlink()
    result = base.import_files(".")
    assert (result["changed"], result["removed"]) == (3, 1)
    assert (base.show("billing")["state"], base.show("003-ticket")["unknown_blockers"]) == (
        "WAITING",
        ["#2"],
    )


def test_an_export_gives_the_same_frontier(everything, base, open_base, clock):
    base.map().claim(1, "s1")
    base.import_files(".")
    write("all.yaml", base.export())
    copy = open_base("copy.db")
    copy.import_files("all.yaml")
    assert copy.maps() == base.maps()
    assert copy.maps()["items"][0]["state"] == "WAITING"
    clock.advance(hours=25)
    assert copy.maps("billing")["items"][0]["state"] == "ACTIVE"


def test_impact_and_short_forms_cross_the_stages(everything):
    base = KnowledgeBase.from_files(".")
    dossier = "adr.project.decisions/d-001-why"
    assert {dossier, "question.project.billing/003-ticket"} <= set(ids(base.impact(TICKET)))
    assert TICKET in ids(base.why("003-ticket"))
    assert base.show("decisions/D-001-why/DECISION.md")["id"] == dossier
    assert KnowledgeBase.from_files("decisions").show("D-001")["id"] == dossier


def test_init_and_new_know_planning_folders(everything, base):
    (FOLDER / "004-a-record.md").unlink()
    assert base.init()["paths"] == [".docs/decision-maps", ".harness/features"]
    assert KnowledgeBase().new_record("C")["path"].startswith("docs/adr/")


def test_check_since_sees_only_new_trouble(everything, cli):
    write_ticket(5, blocked_by="#8")
    commit()
    write_ticket(6, blocked_by="#9")
    found = cli("check", ".", "--since", "HEAD", "--json").json["findings"]
    assert [finding["entity"] for finding in found] == ["question.project.billing/006-ticket"]


def test_two_answers_to_one_ticket_are_a_proved_conflict(everything, base):
    base.dossiers().answer("1", "A")
    other = base.new_bundle("search")
    other.add_from_map()
    other.answer("PASETO")
    graph = KnowledgeBase.from_files(".")
    answers = [graph.show(id) for id in graph.show(TICKET)["answered_by"]]
    assert [(d["status"], d["question"], d["chosen"]) for d in answers] == [
        ("active", "Why 1?", "option/jwt"),
        ("active", "Why 1?", "option/paseto"),
    ]
    (conflict,) = graph.scan_conflicts(similar=0)["items"]
    assert {conflict["a"], conflict["b"]} == {answer["id"] for answer in answers}
    assert conflict["evidence"][0]["kind"] == "answer"
    assert not graph.check()["ok"]


def test_http_gives_frontiers_and_pending(everything, cli):
    cli("import", ".")
    with serving() as client:
        assert client.get("/v1/maps").json() == cli("map", "list", "--json").json
        one = client.get("/v1/maps/map.project/billing").json()
        assert [(t["link"], t["unblocks"]) for t in one["frontier"]] == [(TICKET, 1)]
        assert client.get("/v1/maps/billing?afk=true").json()["frontier"] == []
        assert client.get("/v1/maps/nowhere").status_code == 404
        pending = client.get("/v1/pending").json()
    assert pending == cli("map", "pending", "--json").json
    assert [item["stage"] for item in pending["items"]] == ["bundle", "dossier"]
    assert "How to respond" in pending["items"][1]["brief"]


@pytest.mark.parametrize("name", ["map", "bundle", "dossier"])
def test_every_subcommand_has_json_and_examples_that_parse(name):
    for command in decisis.get_command(click.Context(decisis), name).commands.values():
        assert command.examples and any("--json" in option.opts for option in command.params)
        for example in command.examples:
            group, subcommand, *arguments = shlex.split(example)
            assert (group, subcommand) == (name, command.name)
            command.make_context(subcommand, arguments)


@pytest.mark.parametrize("where", ["the root", "a store with its files"])
def test_check_reports_a_malformed_map_beside_the_other_findings(cli, where):
    write_map()
    write_ticket(1)
    ticket = write_ticket(2, blocked_by="#1")
    write("risks.yaml", "risks: [{id: risk.t/fraud}]")
    if where != "the root":
        assert cli("init").code == cli("import").code == 0
    lock = write(FOLDER / "claims/1.lock", "session: a\nclaimed-at: soon\n")
    ticket.write_text(ticket.read_text().replace("Status: OPEN", "Status: SOON"))
    page = FOLDER / "map.md"
    page.write_text(page.read_text().replace("## Notes", "## Remarks"))
    ran = cli("check", "--json")
    found = {(f["invariant"], *f["origin"].values()) for f in ran.json["findings"]}
    places = [(str(page), 5), (str(lock), 2), (str(ticket), 5)]
    assert found == {
        ("risk-unmitigated", "risks.yaml", 1),
        *(("map-well-formed", *p) for p in places),
    }
    assert ran.code == 1
    assert cli("import", ".").code == 1


def test_init_watches_a_file_that_is_malformed_today(cli):
    write(FOLDER / "map.md", "# Decision Map — Billing\n\n## Destination\n\nSomewhere.\n")
    write("rules/refunds.yaml", "decisions: [{id: decision.t/a, outcoms: []}]")
    write("risks.yaml", "risks: [{id: risk.t/fraud}]")
    paths = cli("init", "--json").json["paths"]
    assert sorted(paths) == [".docs/decision-maps", "risks.yaml", "rules/refunds.yaml"]
    assert "rules/refunds.yaml:1" in cli("check").out


def test_a_map_with_an_unreadable_file_has_no_known_state(cli):
    write_map()
    write_ticket(1, status="RESOLVED")
    write(FOLDER / "002-ticket.md", "# B\n\nType: decision-map:research\nStatus: SOON\n")
    cli("import", ".")
    for source in ((), ("--from", ".")):
        (found,) = cli("map", "list", *source, "--json").json["items"]
        assert (found["state"], found["frontier"]) == ("UNKNOWN", [])


def test_a_malformed_lock_keeps_nothing_else_from_being_imported(cli):
    write_map()
    write_ticket(1)
    write("risks.yaml", "risks: [{id: risk.t/fraud}]")
    write(FOLDER / "claims/1.lock", "session: a\nclaimed-at: soon\n")
    assert cli("import", ".").err.count("claims/1.lock:2") == 1
    assert cli("show", "fraud").code == 0
    assert cli("map", "list", "--json").json["items"][0]["state"] == "UNKNOWN"
