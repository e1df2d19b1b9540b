import itertools
import json
import random

import pytest

from decisis.engine import KnowledgeBase
from support import broken, names, rule, write
from support import record as adr
from support.gate import choice, entry, kinds, record, transitions


def answer(name, chosen, **fields):
    return choice(name, outcomes=["db/one", "db/two"], chosen=f"db/{chosen}", **fields)


def pairs(page):
    return {frozenset(c[side].partition("/")[2] for side in "ab") for c in page["items"]}


@pytest.mark.parametrize(
    ("first", "second", "proof"),
    [
        (choice("a", claims={"k": "x"}), choice("b", claims={"K": "y"}), "claim"),
        (choice("a", claims={"k": "x"}), choice("b", claims={"k": "X"}), None),
        (choice("a", claims={"k": "x" * 300}), choice("b", claims={"k": "x" * 301}), "claim"),
        (choice("a", claims={"k": "x"}, services="s"), choice("b", claims={"k": "y"}), "claim"),
        (choice("a", claims={"k": "x"}, services="s"), choice("b", claims={"k": "y"}, services="S"), "claim"),
        (choice("a", claims={"k": "x"}, services="s"), choice("b", claims={"k": "y"}, services="t"), None),
        (choice("a", claims={"k": "x"}), choice("b", claims={"k": "y"}, supersedes="decision.t/a"), None),
        (choice("a", claims={"k": "x"}), choice("b", claims={"k": "y"}, status="rejected"), None),
        (answer("a", "one", question="Which  database?"), answer("b", "two", question="which data-base"), "answer"),
        (answer("a", "one", question="Which?"), answer("b", "one", question="Which?"), None),
        (answer("a", "one", question="Is x > 1.5?"), answer("b", "two", question="Is x > 15?"), None),
        (answer("a", "one", title="Database"), answer("b", "two", title="Database"), None),
        (answer("a", "one", answers="q.t/db"), answer("b", "two", answers="q.t/db"), "answer"),
        (choice("a", services="s", conflicts_with="decision.t/b"), choice("b", services="t"), "declared"),
    ],
)  # fmt: skip
def test_what_is_a_proof_in_files_and_in_a_store(base, first, second, proof):
    document = {"decisions": [first, second]}
    written = base.add(document)
    files = KnowledgeBase.from_files(write("k.json", json.dumps(document)))
    expected = ["b"] * bool(proof)
    assert broken(written, "decisions-agree") == expected
    for source in (base, files):
        found = source.scan_conflicts(similar=0)["items"]
        assert [(kinds(c), c["severity"]) for c in found] == [([proof], "HIGH")] * bool(proof)
        assert broken(source.check(), "decisions-agree") == expected
    assert base.conflicts()["total"] == 0


def test_the_indexes_find_what_comparing_all_pairs_finds(base):
    rng = random.Random(5)
    decisions = [
        choice(
            f"d{n}",
            claims={f"k{rng.randrange(30)}": rng.choice("xxy") for _ in range(2)},
            services=rng.sample("stu", rng.randrange(3)),
            status=rng.choice(["active", "proposed", "rejected"]),
        )
        for n in range(90)
    ]
    base.add({"decisions": decisions})
    expected = {
        frozenset(d["id"].partition("/")[2] for d in (a, b))
        for a, b in itertools.combinations(decisions, 2)
        if "rejected" not in (a["status"], b["status"])
        and any(b["claims"].get(key, value) != value for key, value in a["claims"].items())
        and (not (a["services"] and b["services"]) or {*a["services"]} & {*b["services"]})
    }
    assert len(expected) > 20
    assert pairs(base.scan_conflicts(similar=0, limit=None)) == expected


def test_a_proof_crosses_domains_blocks_and_is_for_no_model(base):
    mild = {"type": "API_CONTRACT", "layer": "planning"}
    record(base, "Euros", domain="billing", claims={"currency": "EUR", "unit": "cent"}, **mild)
    result = record(base, "Dollars", claims={"currency": "USD", "unit": "dollar"}, **mild)
    (conflict,) = result["conflicts"]
    assert (result["held"], conflict["confidence"], conflict["severity"]) == (True, 0.0, "HIGH")
    more = [{"key": "unit", "a": "dollar", "b": "cent"}]
    claim = {"kind": "claim", "key": "currency", "a": "USD", "b": "EUR", "more": more}
    assert conflict["evidence"] == [claim]
    assert "judgement" not in conflict


def test_rules_are_compared_only_if_they_ask_one_question(base):
    def asking(name, question, value):
        logic = {"style": "predicate", "key": "x/y", "op": "equals", "value": value}
        return rule(name, question=question, inputs="x/y", logic=logic, status="active")

    base.add({"decisions": [asking("a", "Go?", 1), asking("b", "go", 2), asking("c", "Stop?", 3)]})
    (finding,) = [f for f in base.check()["findings"] if f["invariant"] == "decisions-agree"]
    assert 'different outcomes for {"x/y":' in finding["message"]
    assert pairs(base.scan_conflicts(similar=0)) == {frozenset("ab")}


def test_the_evidence_policy_keeps_proofs_and_close_similar_pairs(open_base):
    write("decisis.toml", '[conflicts]\npolicy = "evidence"')
    base = open_base()
    record(base, "Keep orders in PostgreSQL")
    assert record(base, "Deploy on Fridays", claims={"day": "fri"})["conflicts"] == []
    assert record(base, "Keep orders in files", layer="design")["conflicts"] == []
    result = record(base, "Keep orders in MongoDB", claims={"day": "mon"})
    assert list(map(kinds, result["conflicts"])) == [
        ["claim", "scope"],
        ["rival", "similar", "scope"],
    ]


def test_many_scope_only_conflicts_are_folded(base, cli):
    base.add({"decisions": [choice(f"d{n}", domain="orders") for n in range(8)]})
    ran = cli("check-conflicts", *(f"--{k}={v}" for k, v in entry("New").items()))
    assert (ran.code, ran.out.count("scope:")) == (0, 5)
    assert "And 3 more on scope alone, 3 blocking" in ran.out
    assert 'policy = "evidence"' in ran.err


def test_a_scan_of_records_suggests_similar_titles_but_not_a_succession(cli):
    titles = ["Cache sessions in Redis", "Deploy on Fridays", "Cache sessions in Memcached"]
    for number, title in enumerate(titles, 1):
        write(f"adr/000{number}-r.md", adr(title, number=number))
    write("adr/0004-r.md", adr("Deploy on Mondays", "Proposed\n\nSupersedes [2](0002-r.md)", 4))
    found = cli("conflicts", "scan", "--from", "adr", "--json").json
    assert pairs(found) == {frozenset(["0001-r", "0003-r"])}
    assert kinds(found["items"][0]) == ["similar"]
    assert cli("conflicts", "scan", "--from", "adr", "--save", "--json").code == 2


def test_a_disagreement_fails_check_until_it_is_settled_and_again_if_it_changes(base):
    base.add({"decisions": [choice("a", claims={"k": "x"}), choice("b", claims={"k": "y"})]})
    assert not base.check()["ok"]
    saved = base.scan_conflicts(save=True)
    assert (saved["saved"], base.scan_conflicts(save=True)["saved"]) == (1, 0)
    assert not base.check()["ok"]
    assert names(base.query("conflicts where severity = high")) == names(saved)
    base.reply(f"proceed {saved['items'][0]['id']}")
    assert base.check()["ok"]
    assert base.scan_conflicts()["total"] == 0
    base.add({"decisions": [choice("b", claims={"k": "z"})]})
    assert not base.check()["ok"]
    base.reply(f"dismiss {base.scan_conflicts(save=True)['items'][0]['id']}")
    base.add({"decisions": [choice("b", claims={"k": "w"})]})
    assert base.check()["ok"]
    assert [new for _, new in transitions(base)] == ["OPEN", "RESOLVED", "OPEN", "DISMISSED"]


def test_with_files_alone_a_disagreement_has_a_line_and_can_be_waived(cli):
    write("k.yaml", """
        decisions:
          - {id: d.t/a, form: choice, status: active, claims: {k: x}}
          - id: d.t/b
            form: choice
            status: active
            claims: {k: y}
    """)  # fmt: skip
    ran = cli("check", "k.yaml", "--json")
    finding = ran.json["findings"][0]
    assert (ran.code, finding["origin"]["line"]) == (1, 6)
    assert finding["message"] == "It contradicts d.t/a: k is y against x."
    waiver = 'invariant = "decisions-agree"\nentity = "a"\nreason = "Moving."\nowner = "ops"'
    write("decisis.toml", f"[[waivers]]\n{waiver}\nexpires = 2999-01-01")
    assert cli("check", "k.yaml").code == 0


def test_traversal_names_who_is_at_odds_and_what_is_caught_between(base, cli):
    decisions = [
        choice("a", claims={"k": "x"}, mandated_by="law.t/keep", realized_by="svc.t/both"),
        choice("b", claims={"k": "y"}, mandated_by="law.t/erase", mitigates="risk.t/fine"),
        choice("via", depends_on="decision.t/b", realized_by="svc.t/both"),
        choice("heir", depends_on=["decision.t/a", "decision.t/via"]),
        choice("dead", depends_on=["decision.t/a", "decision.t/b"], status="rejected"),
    ]
    others = {
        "authorities": [{"id": "law.t/keep"}, {"id": "law.t/erase"}],
        "realizations": [{"id": "svc.t/both"}],
        "risks": [{"id": "risk.t/fine"}],
    }
    base.add({"decisions": decisions, **others})
    assert not base.show_conflict("b", "a")["stored"]
    id = base.scan_conflicts(save=True)["items"][0]["conflict_id"]
    shown = base.show_conflict(id[:6])
    assert shown == base.show_conflict("a", "b")
    assert shown["at_odds"] == [{"a": "law.t/erase", "b": "law.t/keep"}]
    (heir,) = shown["inherited"]
    assert heir["paths"] == {
        "a": ["decision.t/b", "decision.t/via", "decision.t/heir"],
        "b": ["decision.t/a", "decision.t/heir"],
    }
    assert [item["id"] for item in shown["shared_realizations"]] == ["svc.t/both"]
    assert [(r["side"], r["path"]) for r in shown["risks"]] == [
        ("a", ["decision.t/b", "risk.t/fine"])
    ]
    assert "law.t/erase (a) against law.t/keep (b)" in cli("conflicts", "show", id).out
