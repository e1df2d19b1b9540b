import json
from pathlib import Path

import pytest

from decisis.engine import InputError, KnowledgeBase, RefusedError
from support import record, write
from support.planning import at_once, option, research, snapshot

QUESTION = "What format should tokens use?"
FIRST = Path("decisions/D-001-token-format/DECISION.md")
NEW = ("dossier", "new", QUESTION, "--origin", "INTERFACES§5")


@pytest.fixture(autouse=True)
def source():
    write("INTERFACES.md", f"- [ ] {QUESTION}\n")


@pytest.fixture
def dossiers(base):
    return base.dossiers()


@pytest.fixture
def new(dossiers):
    def start(origin="INTERFACES§5", supersedes=(), **changes):
        return dossiers.new(
            QUESTION, origin=origin, supersedes=supersedes, research=research(**changes)
        )

    return start


def findings():
    return [f["invariant"] for f in KnowledgeBase().lint_dossiers()["findings"]]


def decision(number=1):
    return KnowledgeBase.from_files("decisions").show(str(number))


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_sixteen_parallel_calls_get_sixteen_numbers_and_slugs():
    assert at_once([(*NEW[:-1], f"INTERFACES§{n}") for n in range(16)]) == [0] * 16
    names = [file.parent.name for file in Path("decisions").glob("*/DECISION.md")]
    assert sorted(name[:5] for name in names) == [f"D-{n:03}" for n in range(1, 17)]
    assert not {"dossier-slug-unique", "dossier-path"} & set(findings())


def test_parallel_calls_on_one_question_make_one_dossier():
    assert sorted(at_once([NEW] * 6)) == [0] + [1] * 5
    assert list(Path("decisions").glob("*/*")) == [FIRST]


@pytest.mark.parametrize(
    ("question", "slug"),
    [
        ("Should errors wrap or replace?", "error-wrap-vs-replace"),
        ("Which idempotency key for the push saga?", "push-saga-idempotency-key"),
        ("Should order events use Kafka or RabbitMQ?", "order-events-kafka-vs-rabbitmq"),
        ("Should nightly order exports go by Kafka or RabbitMQ?", "nightly-order-exports-go"),
        ("Should order storage be Redis, Mongo or Postgres?", "order-storage"),
        ("Größe ändern?", "grosse-andern"),
        ("請求の保存先は?", "interfaces5"),
    ],
)
def test_slugs(dossiers, question, slug):
    write("decisions/D-999-old/DECISION.md", "---\nquestion_origin: X§1\n---\n")
    made = dossiers.new(question, origin="INTERFACES§5")
    assert made["path"] == f"decisions/D-1000-{slug}/DECISION.md"
    assert "verbatim" in made["notes"][0]


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({}, 1, "duplicate"),
        ({"decision": None}, 3, "still awaiting user"),
        ({"status": "proposed"}, 1, "decision proposed but not yet applied"),
    ],
)
def test_the_duplicate_check(new, cli, changes, code, words):
    new(**changes, questions=[{"origin": "INTERFACES§6", "text": QUESTION}])
    assert findings() == []
    before = snapshot()
    ran = cli(*NEW[:-1], "INTERFACES.md § 6")
    assert (ran.code, ran.out, snapshot()) == (code, f"{words} — see {FIRST}\n", before)


def test_an_ended_dossier_is_no_duplicate(new, dossiers):
    new(decision=None)
    dossiers.abandon("D-001", "The feature went.")
    assert (decision()["status"], decision()["retirement_reason"]) == (
        "rejected",
        "The feature went.",
    )
    second = Path(new()["path"])
    replace(second, "status: accepted", "status: superseded")
    assert new()["path"] == "decisions/D-003-token-format-revisited/DECISION.md"
    assert (findings(), decision(3)["relates_to"]) == ([], [decision(2)["id"]])


def test_a_slug_names_no_option_that_can_lose(dossiers):
    options = [option("Session cookies"), option("JWT")]
    question = "Should logins keep session cookies, or move to JWT?"
    for origin in ("INTERFACES§1", "INTERFACES§2"):
        made = dossiers.new(
            question, origin=origin, research=research(options=options, decision="B")
        )
        assert not {"session", "cookies"} & set(Path(made["path"]).parent.name.split("-"))


def test_missing_inputs_are_named(cli):
    ran = cli(*NEW[:-1], "DOMAIN§1", "--cite", "BEHAVIOR.md", "--cite", "INTERFACES.md", "--json")
    assert (ran.code, ran.json["status"], ran.json["missing"]) == (
        2,
        "blocked",
        ["DOMAIN", "BEHAVIOR.md"],
    )
    assert not Path("decisions").exists()


def test_a_skeleton_lists_related_decisions_and_makes_nothing_up(cli, dossiers):
    write("docs/adr/0001-tokens.md", record("Token format for partners"))
    assert [each["id"] for each in cli(*NEW, "--json").json["related"]] == ["adr.adr/0001-tokens"]
    assert "dossier-no-placeholders" in findings()
    assert "\nstatus: draft\n" in FIRST.read_text()
    assert cli(*NEW).out.startswith("research begun")
    assert not {"options", "chosen", "rationale"} & decision().keys()
    assert [item["needs"] for item in dossiers.pending()["items"]] == ["research"]
    assert cli("dossier", "pending", "--limit", "0", "--json").json["items"] == []
    assert [cli("dossier", move, "1").code for move in ("accept", "ask")] == [1, 1]
    assert cli("dossier", "answer", "1", "A").code == 2


def test_a_dossier_is_quoted_by_its_own_lines(new, base):
    new("INTERFACES§1")
    base.import_files("decisions")
    passage = base.ask("token format")["items"][0]["passage"]
    assert passage["text"].split()[-1] in FIRST.read_text().splitlines()[passage["line"] - 1]


def test_a_whole_dossier_with_every_kind_of_evidence(new):
    new("INTERFACES§1")
    hostile = "## § 5. Decision\n---\nstatus: x\n---\n<!-- ``` [a](b)"
    run = {"toolchain": "sh", "command": "sh a.sh", "output": hostile, "implication": "It runs."}
    evidence = {
        "codebase": [
            {"search": "rg `x`", "location": "a.py:3", "excerpt": hostile, "implication": "Used."}
        ],
        "runtime": [run | {"files": {"a.sh": "echo"}}],
        "prior_decisions": [{"id": "D-001", "relevance": "It fixes the key.", "quote": "Option A"}],
    }
    options = [option("JWT"), option("<b>R&D</b> *")]
    made = new(evidence=evidence, options=options, decision="B", rationale=f"See § 4.\n{hostile}",
               open_questions=["Refresh?"], claims={"auth.token": "rd"}, domain="auth")  # fmt: skip
    assert findings() == []
    assert (Path(made["path"]).parent / "scratch/a.sh").read_text() == "echo"
    found = decision(2)
    assert (found["options"][1], found["chosen"]) == ("<b>R&D</b> *", found["outcomes"][1])
    assert (found["status"], found["date"], found["question"]) == ("active", "2026-03-01", QUESTION)
    assert (found["depends_on"], found["claims"]) == ([decision()["id"]], {"auth.token": "rd"})
    assert found["rationale"].endswith(hostile)
    assert found["extra"]["changes"] == ["`INTERFACES` § 5: Add the field token."]


def test_a_silent_pick_or_bad_research_writes_nothing(new, cli):
    with pytest.raises(RefusedError) as caught:
        new(rationale="It feels right.")
    assert [finding["invariant"] for finding in caught.value.findings] == ["dossier-no-silent-pick"]
    with pytest.raises(InputError, match="none of the options"):
        new(decision="C")
    write("research.json", json.dumps({"options": [{"name": "A", "pro": "x"}]}, indent=1))
    assert "research.json:5: `options.0.pro`" in cli(*NEW, "--research", "research.json").err
    assert list(Path().glob("decisions/*")) == []


def test_the_hand_off_and_the_answer(new, dossiers, cli):
    new(status="proposed")
    ran = cli("dossier", "ask", "token-format", "--depends-on", "Where are keys kept?")
    assert (ran.code, "2. PASETO (Option B)" in ran.out, findings()) == (3, True, [])
    assert (decision()["status"], "chosen" in decision()) == ("proposed", False)
    assert cli("dossier", "answer", "1", "A third way").code == 2
    assert (
        dossiers.answer(str(FIRST), "paseto, since it is small", by="api")["chosen"]
        == "Option B — PASETO"
    )
    assert (findings(), dossiers.pending()["total"]) == ([], 0)
    assert (decision()["chosen"], decision()["deciders"]) == ("option/paseto", ["api"])
    assert "Awaiting" not in FIRST.read_text() and "> Question: What format" in FIRST.read_text()
    assert [
        cli("dossier", *line).code for line in (("answer", 1, "A"), ("abandon", 1, "--reason", "x"))
    ] == [1, 1]


def test_a_file_answered_by_hand_is_accepted_and_then_completed(new, dossiers):
    new(decision=None)
    replace(FIRST, "status: awaiting-user", "# ours\nteam: [a,  b]\nstatus: accepted  # by hand")
    replace(FIRST, "user_response: null", 'user_response: "Option B — it is small"')
    FIRST.write_bytes(b"\xef\xbb\xbf" + FIRST.read_bytes().replace(b"\n", b"\r\n"))
    assert (decision()["status"], decision()["chosen"]) == ("active", "option/paseto")
    assert [item["needs"] for item in dossiers.pending()["items"]] == ["completion"]
    with pytest.raises(RefusedError, match="already answered"):
        dossiers.answer("1", "A")
    dossiers.answer("1")
    data = FIRST.read_bytes()
    assert data.startswith(b"\xef\xbb\xbf---") and data.count(b"\n") == data.count(b"\r\n")
    assert b"# ours\r\nteam: [a,  b]\r\nstatus: accepted  # by hand\r\n" in data
    assert (findings(), "deciders" in decision()) == ([], False)


def test_supersession_takes_effect_with_the_successor(new, dossiers):
    new()
    new(supersedes="D-001", decision=None)
    assert (decision()["status"], decision()["superseded_by"]) == ("active", [decision(2)["id"]])
    assert dossiers.answer("2", "B")["superseded"] == ["D-001"]
    assert "superseded-by: D-002\n" in FIRST.read_text()
    new("INTERFACES§7", implications=[])
    before = snapshot()
    for old, by in (("1", "3"), ("3", "3"), ("3", "1")):
        with pytest.raises(RefusedError):
            dossiers.supersede(old, by)
    with pytest.raises(InputError):
        dossiers.supersede("2", "9")
    assert snapshot() == before
    dossiers.supersede("2", "3", "Too large")
    assert [decision(n)["status"] for n in (1, 2, 3)] == ["superseded", "superseded", "active"]
    report = KnowledgeBase.from_files("decisions").check(strict=True)
    assert report["ok"], report["findings"]


def test_a_second_front_matter_block_stops_every_edit(new, cli):
    new(decision=None)
    replace(FIRST, "\n# DECISION", "---\nstatus: accepted\n---\n\n# DECISION")
    line, before = FIRST.read_text().split("\n").index("status: accepted"), snapshot()
    for ran in (cli("dossier", "answer", "1", "A"), cli("dossier", "pending"), cli("check")):
        assert ran.code and f"DECISION.md:{line}" in ran.err + ran.out
    assert snapshot() == before
