import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from decisis.engine import InputError, RefusedError
from support import DECISIS, installed, write
from support.planning import at_once, snapshot

FOLDER = Path(".harness/features/checkout")
AUTH = {"question": "JWT or cookies?", "options": ["JWT", "Cookies"], "proposed_default": "JWT"}


def read(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


@pytest.fixture
def bundle(base):
    return base.new_bundle("checkout")


@pytest.mark.parametrize(
    ("facts", "category", "status"),
    [
        ({}, "must_confirm", "pending"),
        ({"risk_if_wrong": "low"}, "must_confirm", "pending"),
        ({"proposed_default": "x"}, "must_confirm", "pending"),
        ({"proposed_default": "x", "risk_if_wrong": "low"}, "assumable", "resolved"),
        ({"proposed_default": "x", "safe_default": True}, "assumable", "resolved"),
        ({"proposed_default": "x", "safe_default": True, "risk_if_wrong": "high"}, "must_confirm", "pending"),
        ({"proposed_default": "x", "safe_default": True, "regulated": True}, "must_confirm", "pending"),
        ({"proposed_default": "x", "category": "assumable", "irreversible": True}, "must_confirm", "pending"),
        ({"category": "assumable"}, "must_confirm", "pending"),
        ({"waits_on": "PLAN"}, "deferrable", "deferred"),
        ({"waits_on": "PLAN", "irreversible": True}, "must_confirm", "pending"),
    ],
)  # fmt: skip
def test_classification(bundle, facts, category, status):
    bundle.add({"question": "Which?", **facts})
    (item,) = read("decision-bundle")["decisions"]
    assert (item["category"], item["status"]) == (category, status)
    assert item["resolution"] == ("x" if status == "resolved" else None)
    assert item["category_reason"]


def test_the_files_have_the_specified_keys(bundle):
    bundle.add(
        AUTH | {"risk_if_wrong": "medium"}, {"question": "Erase?", "risk_if_wrong": "critical"}
    )
    bundle.add({"question": "Shard?", "category": "deferrable", "risk_if_wrong": "low"})
    assert bundle.packet() == (packet := read("decision-packet"))
    assert packet | {"questions": packet["questions"][1:]} == {
        "epic": "checkout",
        "interrupt_number": 1,
        "total_interrupts_in_budget": 2,
        "questions": [
            {
                "id": "DEC-001",
                "question": "JWT or cookies?",
                "why_now": "",
                "options": ["JWT (recommended)", "Cookies"],
                "default_action": "JWT",
                "deadline": "",
                "missing": ["why_now"],
            }
        ],
    }
    whole = read("decision-bundle")
    assert " ".join(whole) == "epic stage created_at summary decisions"
    assert whole["summary"] == {
        "must_confirm": 2,
        "assumable": 0,
        "deferrable": 1,
        "interrupts_consumed": 1,
    }
    assert " ".join(whole["decisions"][2]) == (
        "id question context risk_if_wrong category proposed_default why_now status resolution"
    )
    bundle.answer("DEC-003=Not yet")
    ledger = read("unknowns-ledger")
    assert " ".join(ledger) == "epic_id version created_at entries summary"
    assert ledger["entries"] == [
        {
            "id": "UNK-001",
            "description": "Shard?",
            "discovered_at": "CLARIFY",
            "status": "resolved",
            "impact": "low",
            "classification": "deferrable",
            "resolution": "Not yet",
            "linked_dec": "DEC-003",
        }
    ]


def test_the_budget(bundle, cli):
    assert cli("bundle", "packet", FOLDER, "--json")[:2] == (0, "null\n")
    assert read("interrupt_budget")["note"] == "0 interrupts used"
    bundle.add(AUTH, {"question": "B?"}, {"question": "C?"})
    assert at_once([("bundle", "packet", FOLDER)] * 4) == [0] * 4
    bundle.answer("DEC-002=Yes")
    assert [
        len(bundle.packet()["questions"]),
        read("interrupt_budget")["remaining_interrupts"],
    ] == [2, 1]
    bundle.add({"question": "D?"})
    assert bundle.packet()["interrupt_number"] == 2
    bundle.add({"question": "E?", "proposed_default": "x"})
    before = snapshot()
    ran = cli("bundle", "packet", FOLDER, "--json")
    assert (ran.code, ran.json["error"]["code"], snapshot()) == (3, "budget-spent", before)
    assert "DEC-005" in bundle.status()["waiting"]


def test_another_tools_files_are_read_and_keep_their_own(cli):
    items = [
        {
            "id": "DEC-001",
            "question": "É?",
            "category": "must_confirm",
            "status": "assumed",
            "by": 1,
        },
        {"id": "DEC-002", "question": "UTC?", "category": "assumable", "proposed_default": "Yes"},
    ]
    text = json.dumps({"epic_id": "pay", "own": [1], "decisions": items}, indent=4)
    write(FOLDER / "decision-bundle.json", "").write_bytes(text.replace("\n", "\r\n").encode())
    budget = {"total": 3, "consumed": 1, "remaining": 2}
    write(FOLDER / "state.json", json.dumps({"decisions": [], "interrupt_budget": budget}))
    findings = cli("check", "--json").json["findings"]
    assert [(f["invariant"], f["origin"]["line"]) for f in findings] == [
        ("bundle-must-confirm-asked", 7)
    ]
    packet = cli("bundle", "packet", FOLDER, "--json").json
    assert (packet["epic"], packet["interrupt_number"], len(packet["questions"])) == ("pay", 2, 1)
    assert read("state") == {
        "decisions": [],
        "interrupt_budget": budget | {"consumed": 2, "remaining": 1},
    }
    assert read("decision-bundle")["decisions"] == [
        items[0],
        items[1] | {"status": "resolved", "resolution": "Yes"},
    ]
    assert (FOLDER / "decision-bundle.json").read_bytes()[:200] == text.replace(
        "\n", "\r\n"
    ).encode()[:200]


def test_a_letter_means_the_option_in_the_packet_that_was_shown(bundle):
    bundle.add({"question": "Which?"})
    packet = bundle.packet()
    packet["questions"][0]["options"] = ["Old (recommended)", "New"]
    write(FOLDER / "decision-packet.json", json.dumps(packet))
    assert bundle.packet() == packet
    assert bundle.answer("a")["decisions"][0]["resolution"] == "Old"
    assert not (FOLDER / "decision-packet.json").exists()


def test_answers(bundle):
    bundle.add(AUTH, {"question": "B?"}, AUTH | {"question": "C?"})
    before = snapshot()
    for reply in (
        "Yes",
        "DEC-001=A, DEC-009=B",
        "DEC-001=Z",
        "DEC-001=A DEC-001=B",
        "DEC-002=",
        "DEC-002=default",
    ):
        with pytest.raises(InputError):
            bundle.answer(reply)
    assert snapshot() == before
    result = bundle.answer("dec-001=B, DEC-002=Both, where x=1; DEC-003=default", by="lead")
    assert [item["resolution"] for item in result["decisions"]] == [
        "Cookies",
        "Both, where x=1",
        "JWT",
    ]
    with pytest.raises(RefusedError, match="already answered"):
        bundle.answer("DEC-001=A")


def test_answers_at_a_terminal_and_from_a_pipe(bundle):
    bundle.add(AUTH, {"question": "B?\x1b[2J"})
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"B\n\n")
    command = [DECISIS, "bundle", "answer", FOLDER]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert "B. Cookies" in done.stderr and "\x1b" not in done.stderr + done.stdout
    assert installed("bundle", "answer", FOLDER, input="Free text\n").code == 0
    assert [item["resolution"] for item in bundle.status()["decisions"]] == ["Cookies", "Free text"]


def test_precedent_comes_from_decisions_in_force_in_the_store_and_in_files(bundle, base):
    choice = {
        "form": "choice",
        "question": "jwt or Cookies",
        "statement": "Cookies",
        "status": "active",
    }
    base.add(
        {"decisions": [choice | {"id": "d/live"}, choice | {"id": "d/dead", "status": "rejected"}]}
    )
    other = base.new_bundle("search")
    other.add(
        {"question": "Which bank?"},
        {"question": "UTC?", "proposed_default": "Yes", "safe_default": True},
    )
    other.answer("The local one")
    bundle.add(AUTH, {"question": "Which bank?"}, {"question": "UTC?"})
    shown = [[d["id"] for d in q.get("precedent", ())] for q in bundle.packet()["questions"]]
    assert shown == [["d/live"], ["decision.search/dec-001-answer"], []]
    result = bundle.answer(precedent=True)
    assert [item["resolution"] for item in result["decisions"]] == [
        "Cookies",
        "The local one",
        None,
    ]


def test_what_a_file_no_longer_says_is_no_precedent(bundle, base):
    base.new_bundle("search").add(AUTH)
    base.bundle(".harness/features/search").answer("A")
    base.import_files(".harness")
    assert "precedent" in bundle.add(AUTH)["decisions"][0]
    file = Path(".harness/features/search/decision-bundle.json")
    file.write_text(file.read_text().replace('"resolved"', '"pending"'))
    assert "precedent" not in bundle.status()["decisions"][0]


def test_nothing_is_added_twice_or_by_half(bundle, cli):
    write("items.json", '[{"question": "A?"},\n {"question": "a"},\n {"context": "none"}]')
    assert (
        "items.json:3: the item has no `question`"
        in cli("bundle", "add", FOLDER, "--file", "items.json").err
    )
    assert bundle.add({"question": "A?"}, {"question": "a"})["added"] == ["DEC-001"]
    assert at_once([("bundle", "add", FOLDER, f"Q{n}?") for n in range(6)]) == [0] * 6
    assert len({item["id"] for item in bundle.status()["decisions"]}) == 7


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("decision-bundle", '{"epic": "x",\n "decisions": {}}', ":2: `decisions` must be a list"),
        ("decision-bundle", '{"decisions": [\n{"id": "a", "question": "?", "category": "soon"}]}', ":2: `category`"),
        ("interrupt_budget", '{\n"remaining_interrupts": "two"}', ":2: `remaining_interrupts`"),
        ("unknowns-ledger", '{"entries":\n', ":2: broken JSON"),
    ],
)  # fmt: skip
def test_a_malformed_file_is_named_and_kept(bundle, cli, name, text, problem):
    bundle.add(AUTH)
    write(FOLDER / f"{name}.json", text)
    before = snapshot()
    ran = cli("bundle", "packet", FOLDER)
    assert (ran.code, f"{name}.json{problem}" in ran.err, snapshot()) == (2, True, before)
