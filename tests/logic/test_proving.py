import random
import subprocess
import sys

from decisis.engine.logic.evidence import logic_evidence
from support import broken, rule, write
from support.logic import failure, table

SOUND = table(("<= 100", "yes"), ("> 100", "no"))


def kinds(proof):
    return [problem["kind"] for problem in proof["problems"]]


def test_a_number_is_real_unless_declared_whole(load):
    rows = (("<= 100", "yes"), (">= 101", "no"))
    (gap,) = load(table(*rows)).prove("r")["problems"]
    assert (gap["witness"], gap["where"]) == ({"x": 100.1}, {"x": "(100..101)"})
    assert load(table(*rows, domains={"x": "integer"})).prove("r")["verdict"] == "proved"


def test_witnesses_for_days_null_and_gaps_narrower_than_a_float(load):
    for rows, witness in (
        ((("< 2024-02-29", "yes"), (">= 2024-03-01", "no")), "2024-02-29"),
        (
            (("<= 1", "yes"), (">= 1.00000000000000000001", "no")),
            {"$number": "1.000000000000000000001"},
        ),
        ((("< 1", "yes"), ("not(< 1, null)", "no")), None),
    ):
        base = load(table(*rows))
        assert [p["witness"] for p in base.prove("r")["problems"]] == [{"x": witness}]
        assert failure(base.evaluate, "r", {"x": witness}).code == "no-match"


def test_check_grades_each_kind_of_problem(load):
    rules = [
        rule("gap", logic=table(("< 1", "yes"), ("> 1", "no"))),
        rule("open", logic=table(("a", "yes"), ("b", "no"))),
        rule("listed", logic=table(("a", "yes"), ("b", "no"), domains={"x": ["a", "b"]})),
        rule("overlap", logic=table(("<= 1", "yes"), (">= 1", "no"))),
        rule("stray", logic=table((1, "yes"), (2, "no"), default="outcome/maybe")),
        rule("dead", logic=table(("-", "yes"), (1, "no"), hit="first")),
        rule("retired", logic=table((1, "yes")), status="retired", retirement_reason="Done."),
    ]
    findings = load(SOUND, *rules).check()["findings"]
    assert [(f["severity"], f["invariant"], f["entity"][11:]) for f in findings] == [
        ("error", "logic-complete", "gap"),
        ("error", "logic-consistent", "overlap"),
        ("error", "logic-within-outcomes", "stray"),
        ("warning", "logic-complete", "open"),
        ("warning", "logic-rows-live", "dead"),
        ("warning", "logic-outcomes-reachable", "dead"),
    ]
    assert '{"x":1}' in findings[0]["message"]


def test_a_gap_refuses_a_write(base):
    error = failure(
        base.add, {"decisions": [rule("r", logic=table(("< 1", "yes"), ("> 1", "no")))]}
    )
    assert broken(error.details, "logic-complete") == ["r"] and not base.exists()


def test_past_the_budget_the_verdict_is_never_proved(load):
    """Seven pigeons do not fit in six holes, which no search sees quickly."""
    pigeons = [f"p{n}" for n in range(7)]
    rows = [
        ({a: hole, b: hole}, "yes") for a in pigeons for b in pigeons if a < b for hole in range(6)
    ]
    domains = {pigeon: list(range(6)) for pigeon in pigeons}
    base = load(table(*rows, hit="any", domains=domains), outcomes="outcome/yes")
    verdicts = [base.prove("r", budget=10**power) for power in range(8)]
    assert [v["verdict"] for v in verdicts] == sorted(
        (v["verdict"] for v in verdicts), reverse=True
    )
    assert verdicts[3]["verdict"] == "unknown" and "1,000 steps" in verdicts[3]["reason"]
    assert verdicts[-1]["verdict"] == "proved"


def test_one_missing_row_is_found_in_a_large_table(load):
    rows = [({"a": f"[{a}..{a + 1})", "b": f"[{b}..{b + 1})"}, "yes" if a else "no") for a in range(30) for b in range(30) if (a, b) != (17, 4)]  # fmt: skip
    random.Random(1).shuffle(rows)
    proof = load(table(*rows, domains=dict.fromkeys("ab", "[0..30)"))).prove("r")
    assert [problem["where"] for problem in proof["problems"]] == [{"a": "[17..18)", "b": "[4..5)"}]


def test_against_a_transaction_or_a_file(base, cli):
    base.add({"decisions": [rule("r", logic=SOUND)]})
    old = write("old.yaml", base.export())
    base.add({"decisions": [rule("r", logic=table(("<= 150", "yes"), default="no"))]})
    for against in (1, old):
        ran = cli("prove", "r", "--against", against, "--json")
        (change,) = ran.json["problems"]
        assert (ran.code, change["where"]) == (1, {"x": "(100..150]"})
        assert [side["outcome"] for side in change["answers"]] == ["outcome/yes", "outcome/no"]
    assert cli("prove", "r", "--against", 2).code == 0
    codes = [cli("prove", "r", *more, "--json").json["error"]["code"] for more in (["--against", 0], ["--against", 9], ["--against", "no.yaml"], ["r", "--against", 1])]  # fmt: skip
    assert codes == ["unknown-id", "unknown-tx", "no-such-path", "usage"]


def test_an_edit_that_only_changes_a_domain_is_a_change(load, project):
    load(table(("a", "yes"), default="no", domains={"x": ["a", "b"]}), file="old.json")
    base = load(table(("a", "yes"), default="no", domains={"x": ["a", "b", "c"]}))
    (change,) = base.prove("r", against=project / "old.json")["problems"]
    assert (change["witness"], change["answers"][1]["failure"]) == ({"x": "c"}, "refused")
    load(SOUND, file="old.json")
    whole = load(SOUND | {"domains": {"x": "integer"}})
    assert whole.prove("r", against=project / "old.json")["verdict"] == "unknown"


def test_rules_share_an_input_by_keyword_or_by_bare_name(load):
    placed, apart = (
        rule("placed", logic=SOUND, inputs="a/x"),
        rule("apart", logic=SOUND, inputs="b/x"),
    )
    base = load(SOUND, placed, apart, rule("text", logic=table(("a", "yes"), default="no")))
    assert base.prove("r", "placed")["verdict"] == "proved"
    assert base.prove("placed", "apart")["problems"][0]["witness"].keys() == {"a/x", "b/x"}
    assert base.prove("r", "text")["verdict"] == "unknown"
    assert logic_evidence(base.show("r"), base.show("text")) is None


def test_the_example_holds_one_contradiction_and_no_other_fault_of_logic(example):
    ours, theirs = example.show("refund-route"), example.show("goodwill-refund")
    assert ours["question"] == theirs["question"]
    assert kinds(example.prove("refund-route", "goodwill-refund")) == ["disagreement"]
    evidence = logic_evidence(ours, theirs)
    assert evidence["witness"] == {"refund/amount": 150, "customer/tier": "gold"}
    assert evidence["outcomes"] == [["outcome/refer"], ["outcome/approve"]]
    for other in ("refund-route", "ticket-triage", "token-format"):
        assert logic_evidence(ours, example.show(other)) is None
    assert not [f for f in example.check()["findings"] if f["invariant"].startswith("logic-")]


def test_evidence_and_simple_cells_load_no_parser():
    script = """
import sys, decisis.engine.logic.evidence
assert "decisis.engine.logic.space" not in sys.modules
from decisis.ontology.logic import read_logic
read_logic({"style": "table", "rows": [{"when": {"x": "<= 1", "y": True}, "then": "a"}]})
assert "lark" not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
