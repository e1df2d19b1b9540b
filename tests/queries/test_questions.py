import random

import pytest

from decisis.engine import InputError, KnowledgeBase, NotFoundError
from support import commit, git, ids, names, record, rule, write


def test_declared_and_derived_aspects_mean_the_same(base):
    first = rule("a", domain="Order Desk", layer="Design", services="Checkout", status="active")
    second = rule("b", aspects=["domain/order-desk", "status/accepted", "atlas/decision"])
    base.add({"decisions": [first, second]})
    both = ("domain--order-desk", ":status/active", "form/rule", "type/decision", "outcome/yes")
    assert names(base.by_aspect(*both)) == ["a", "b"]
    assert names(base.by_aspect("domain/*", without=["layer/design", "service/checkout"])) == ["b"]
    assert (base.show("b")["status"], base.show("b")["domain"]) == ("active", "order-desk")


def test_an_outcome_named_like_a_status_changes_no_status(base):
    base.add({"decisions": [rule("a", outcomes=["status/active", "status/rejected"])]})
    assert base.query("decisions where in force or status = active")["total"] == 0


def test_placement_ranks_by_overlap_then_by_fewest_other_aspects(base):
    def choice(name, aspects, **more):
        return {"id": f"decision.t/{name}", "form": "choice", "aspects": aspects.split(), **more}

    decisions = [
        choice("broad", "a/1 a/2 b/1 b/2"),
        choice("narrow", "a/1 a/2"),
        choice("dead", "a/1 a/2 a/3", status="rejected"),
        choice("little", "a/3"),
        choice("apart", "b/1"),
    ]
    base.add({"decisions": decisions})
    found = base.suggest_placement("a/1", "a/2", "a/3", "status/active")["items"]
    assert [
        (i["id"][11:], i["overlap"], i["possible_duplicate"], i["precedent"]) for i in found
    ] == [
        ("dead", 1, False, True),
        ("narrow", 2 / 3, True, False),
        ("broad", 2 / 3, True, False),
        ("little", 1 / 3, False, False),
    ]
    assert (found[1]["shared"], found[1]["missing"]) == (["a/1", "a/2"], ["a/3"])
    assert not base.suggest_placement("a/1")["items"][0]["possible_duplicate"]
    with pytest.raises(InputError, match="no aspect"):
        base.suggest_placement("type/decision", "status/active")


def test_placement_agrees_with_counting_by_hand(base):
    rng, pool = random.Random(1), [f"a/{n}" for n in range(12)]
    held = {f"decision.t/d{n}": rng.sample(pool, rng.randint(0, 9)) for n in range(60)}
    base.add({"decisions": [{"id": id, "form": "choice", "aspects": a} for id, a in held.items()]})
    for size in range(1, 12):
        probe = set(rng.sample(pool, size))
        ranked = sorted(held, key=lambda id: (-len(probe & {*held[id]}), len(held[id])))
        assert ids(base.suggest_placement(*probe)) == ranked[:10]


@pytest.mark.parametrize(
    ("a", "b", "alike"),
    [
        ("outcome/reject", "verdict/rejected", True),
        ("outcome/deny", "outcome/denied", True),
        ("outcome/approval", "outcome/approve", True),
        ("domain/payment", "domain/payments", True),
        ("domain/payments", "domain/paymnets", True),
        ("domain/payments", "domian/payments", True),
        ("outcome/fall-back", "outcome/fallback", True),
        ("outcome/approve", "outcome/reject", False),
        ("outcome/eligible", "outcome/ineligible", False),
        ("action/decrypt", "action/encrypt", False),
        ("mode/async", "mode/sync", False),
        ("tier/1", "tier/2", False),
        ("level/1", "tier/1", False),
        ("region/eu-east", "region/eu-west", False),
        ("plan/gold-a", "plan/gold-b", False),
        ("store/mssql", "store/mysql", False),
        ("scheme/http", "scheme/https", False),
        ("priority/high", "risk/high", False),
        ("domain/checkout", "service/checkout", False),
    ],
)
def test_near_duplicates_are_not_opposites_or_siblings(base, a, b, alike):
    base.add({"risks": [{"id": "risk.t/a", "aspects": [a, b]}, {"id": "risk.t/b", "aspects": a}]})
    found = base.aspect_anomalies()
    assert [{pair["a"], pair["b"]} for pair in found["similar"]] == [{a, b}] * alike
    assert found["rare"] == [b]


def test_options_in_prose_are_no_shared_vocabulary():
    write("adr/0001-a.md", record("A", more="\n## Considered Options\n\n* Queue\n* Queues\n"))
    files = KnowledgeBase.from_files("adr")
    assert files.show("1")["outcomes"] == ["option/queue", "option/queues"]
    assert files.aspect_anomalies() == {"similar": [], "rare": []}
    assert files.query("outcomes")["total"] == 0


def test_impact_gives_shortest_paths_and_newly_unguarded_risks(example):
    result = example.impact("refund-policy")
    assert {item["id"].partition("/")[2]: item["distance"] for item in result["items"]} == {
        "refund-route": 1,
        "return-window": 2,
        "instant-refund": 2,
        "refund-worker": 2,
        "refund-fraud": 2,
        "returns-desk": 3,
    }
    assert [id.partition("/")[2] for id in result["items"][-1]["path"]] == [
        "refund-policy",
        "refund-route",
        "return-window",
        "returns-desk",
    ]
    assert result["unmitigated"] == ["risk.payments/refund-fraud"]
    example.link("card-challenge", "mitigates", "refund-fraud")
    assert example.impact("refund-policy")["unmitigated"] == []
    assert example.impact("reserve-stock")["unmitigated"] == []


def test_why_leads_to_authorities_risks_and_predecessors(example):
    assert names(example.why("token-format")) == ["session-standard", "session-cookie"]
    assert "refund-policy" in names(example.why("return-window"))


def test_path_is_a_shortest_chain_in_any_direction(example):
    chain = example.path("spring-offer", "psd2")
    assert chain["items"][-1]["links"] == ["mandates", "realized_by", "realizes", "mandated_by"]
    apart = example.path("spring-offer", "gdpr")
    assert (apart["path"], len(apart["notes"])) == ([], 1)


def test_trace_names_producers_then_consumers(example):
    uses = [(use["role"], use["id"]) for use in example.trace("score")["items"]]
    assert uses == [
        ("produces", "function.payments/fraud-score"),
        ("consumes", "decision.payments/card-challenge"),
    ]
    with pytest.raises(NotFoundError) as error:
        example.trace("fraud/scor")
    assert "fraud/score" in error.value.hint


@pytest.mark.parametrize(
    "name",
    [
        "3",
        "ADR-0003",
        "adr 3",
        "keep orders in postgresql",
        "docs/adr/0003-keep-orders-in-postgresql.md",
    ],
)
def test_short_forms(example, name):
    assert example.show(name)["id"] == "adr.larkspur/0003-keep-orders-in-postgresql"


def test_an_ambiguous_name_lists_the_candidates_and_an_unknown_one_the_nearest(base):
    base.add({"risks": [{"id": "risk.a/fraud"}, {"id": "risk.b/fraud"}]})
    with pytest.raises(InputError, match=r"risk\.a/fraud, risk\.b/fraud"):
        base.show("fraud")
    with pytest.raises(NotFoundError) as error:
        base.show("risk.b/frad")
    assert error.value.hint == "Did you mean risk.b/fraud?"


class TestGoverns:
    def test_goes_through_globs_and_realizations(self, example, monkeypatch, project):
        expected = {"0003-keep-orders-in-postgresql", "card-challenge", "free-delivery"}
        assert set(names(example.governs("services/checkout/a/cart.py"))) == expected
        assert set(names(example.governs(project / "services/checkout/cart.py"))) == expected
        assert example.governs("other/services/checkout/cart.py")["total"] == 0
        monkeypatch.chdir(write("services/checkout/cart.py", "").parent)
        assert set(names(example.governs("cart.py"))) == expected

    def test_a_malformed_glob_matches_nothing_and_spoils_no_other(self, base):
        base.add(
            {"decisions": [rule("a", status="active", governs=["!", "#x", "[", "./src/*.py"])]}
        )
        (match,) = base.governs("src/a.py", "b.py")["items"][0]["matched"]
        assert match == {"file": "src/a.py", "pattern": "./src/*.py"}

    def test_globs_are_relative_to_their_own_repository(self):
        for name in ("pay", "ship"):
            write(f"{name}/adr/0001-{name}.md", record(name, front="governs: src/**"))
            git("init", name)
        assert names(KnowledgeBase.from_files(".").governs("ship/src/a.py")) == ["0001-ship"]

    def test_changed_takes_this_branchs_work_committed_or_not(self, example):
        write(".gitignore", ".decisis\n")
        git("init")
        commit()
        git("switch", "-c", "work")
        write("services/dispatch/a.py", "")
        commit()
        git("switch", "main")
        write("services/sign-in/elsewhere.py", "")
        commit()
        git("switch", "work")
        write("services/refunds/new.py", "")
        assert set(names(example.governs(changed="main"))) == {"refund-route", "transport-mode"}

    def test_a_brief_keeps_its_budget_and_hides_nothing_silently(self, example):
        files = ("services/checkout/cart.py", "services/refunds/a.py")
        for budget in range(20, 900, 7):
            result = example.governs(*files, budget=budget)
            brief = result["brief"]
            assert len(brief) <= budget
            assert all(id in brief for id in ids(result)) or "not shown" in brief
        assert "orders.datastore = postgresql" in brief
