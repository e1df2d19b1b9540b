from pathlib import Path

import pytest

from decisis.engine import InputError, KnowledgeBase, NotFoundError, RefusedError
from decisis.ontology import Decision
from support import broken, ids, names, record, rule, write

A, B, LAW = "decision.t/a", "decision.t/b", "authority.t/law"


def add(base, *decisions, **sections):
    return base.add({"decisions": list(decisions), **sections})


def in_force(base):
    return names(base.query("decisions where in force"))


def test_a_refused_first_write_leaves_no_store(base):
    with pytest.raises(RefusedError) as refusal:
        add(base, rule("good"), rule("a", outcomes="outcome/yes"))
    assert [f["invariant"] for f in refusal.value.findings] == ["decision-outcomes-closed"]
    assert not Path(".decisis").exists()


def test_a_dry_run_gives_the_result_and_creates_nothing(base):
    result = base.add({"decisions": [rule("a", status="active")]}, dry_run=True)
    assert (result["tx"], result["ids"]) == (None, [A])
    assert broken(result, "decision-active-has-realization") == ["a"]
    assert not Path(".decisis").exists()


def test_a_refusal_points_into_the_added_file(base):
    file = write("new.yaml", "decisions:\n  - {id: decision.t/a, outcomes: outcome/yes}\n")
    with pytest.raises(RefusedError) as refusal:
        base.add(file)
    assert refusal.value.findings[0]["origin"] == {"path": "new.yaml", "line": 2}


def test_adding_again_replaces_and_adding_the_same_writes_nothing(base):
    assert add(base, rule("a", title="One", aspects="x/y"))["tx"] == 1
    assert add(base, rule("a", title="Two"))["tx"] == 2
    assert add(base, rule("a", title="Two"))["tx"] is None
    assert "aspects" not in base.show("a")


def test_models_can_be_added(base):
    add(base, Decision(id="Decision.T--A", form="choice"))
    assert base.show(A)["status"] == "proposed"


def test_invariants_judge_the_final_state_of_the_whole_write(base):
    add(base, rule("a", depends_on=B), rule("b"))
    with pytest.raises(RefusedError, match="dependency-acyclic"):
        add(base, rule("b", depends_on=A))
    assert add(base, rule("b", depends_on=A), rule("a"))["tx"] == 2


def test_an_old_error_does_not_block_other_edits(base):
    add(base, rule("a", status="active", mandated_by=LAW), authorities=[{"id": LAW}])
    revoked = base.revoke(LAW, "Repealed.")
    assert broken(revoked, "decision-authority-in-force") == ["a"]
    assert base.tag("a", "needs/review")["tx"] == 3


def test_a_link_cannot_pass_the_gate_by_being_stated_at_the_other_end(base):
    revoked = {"id": LAW, "status": "revoked", "revocation_reason": "Repealed."}
    add(base, rule("a", status="active"), authorities=[revoked])
    for attempt in (
        lambda: base.link("a", "mandated_by", LAW),
        lambda: base.link(LAW, "mandates", "a"),
        lambda: base.add({"authorities": [revoked | {"mandates": A}]}),
        lambda: base.add({"annotations": [{"target": LAW, "mandates": A}]}),
    ):
        with pytest.raises(RefusedError, match="decision-authority-in-force"):
            attempt()


def test_a_link_cannot_be_dropped_past_the_gate_at_the_other_end(open_base):
    write(
        "decisis.toml",
        '[[invariants]]\nname = "lawful"\nforbid = "decisions where not has mandated_by"',
    )
    base = open_base()
    add(base, rule("a"), authorities=[{"id": LAW, "mandates": A}])
    with pytest.raises(RefusedError, match="lawful"):
        base.unlink(LAW, "mandates", "a")


def test_nothing_ends_before_it_began(base):
    add(base, rule("a", status="active", date="2025-01-01"))
    with pytest.raises(InputError, match="cannot end on 2020-01-01"):
        base.retire("a", "Old.", on="2020-01-01")


def test_a_teams_error_gates_writes(open_base):
    write("decisis.toml", '[[invariants]]\nname = "dated"\nforbid = "decisions where not has date"')
    base = open_base()
    with pytest.raises(RefusedError, match="dated"):
        add(base, rule("a"))
    assert add(base, rule("a", date="2025-01-01"))["tx"] == 1


def test_lifecycle_commands_set_status_reason_and_dates(base, clock):
    add(base, rule("a"), rule("b"))
    base.activate("a")
    clock.advance(days=3)
    base.retire("a", "Not needed.")
    base.reject("b", "Too dear.")
    a, b = base.show("a"), base.show("b")
    assert (a["status"], a["date"], a["ended"]) == ("retired", "2026-03-01", "2026-03-04")
    assert (b["status"], b["retirement_reason"], "ended" in b) == ("rejected", "Too dear.", False)


@pytest.mark.parametrize(
    ("status", "step"),
    [
        ("rejected", ("activate",)),
        ("active", ("reject", "Why.")),
        ("proposed", ("retire", "Why.")),
        ("proposed", ("supersede", "b", "Why.")),
    ],
)
def test_a_step_outside_the_lifecycle_is_refused(base, status, step):
    add(base, rule("a", status=status), rule("b", status="active"))
    with pytest.raises(RefusedError, match=f"is {status}, so it cannot be"):
        getattr(base, step[0])("a", *step[1:])


def test_a_blank_reason_is_no_reason(base):
    add(base, rule("a", status="active"))
    with pytest.raises(RefusedError, match="decision-terminal-requires-reason"):
        base.retire("a", " ")


def test_a_proposed_successor_retires_nothing_until_it_is_active(base, clock):
    add(base, rule("a", status="active", date="2025-01-01"), rule("b"))
    base.supersede("a", "b", "Cheaper.")
    assert (base.show("a")["superseded_by"], in_force(base)) == ([B], ["a"])
    assert "retirement_reason" not in base.show("a")
    clock.advance(days=9)
    assert base.activate("b")["ids"] == [B, A]
    old = base.show("a")
    assert (old["status"], old["retirement_reason"], old["ended"]) == (
        "superseded",
        "Cheaper.",
        "2026-03-10",
    )
    assert "pending_reason" not in old
    assert names(base.query("decisions where in force on 2026-03-09")) == ["a"]
    assert names(base.query("decisions where in force on 2026-03-10")) == ["b"]


def test_superseding_back_is_a_cycle(base):
    add(base, rule("a", status="active"), rule("b", status="active"))
    base.supersede("a", "b", "Better.")
    with pytest.raises(RefusedError, match="supersession-acyclic"):
        base.supersede("b", "a", "Worse.")


def test_a_link_is_one_edge_whichever_end_states_it(base):
    add(base, rule("a", mandated_by=LAW), authorities=[{"id": LAW, "mandates": A}])
    assert base.show(LAW)["mandates"] == [A]
    assert base.link("a", "mandated-by", "law")["tx"] is None
    base.unlink(LAW, "mandates", "a")
    assert "mandates" not in base.show(LAW)
    with pytest.raises(NotFoundError, match="no link"):
        base.unlink(LAW, "mandates", "a")


def test_a_link_to_something_absent_is_kept_and_warned_about(base):
    add(base, rule("a"))
    assert broken(base.link("a", "mandated_by", LAW), "decision-refs-resolve") == ["a"]
    assert names(base.query(f"decisions where mandated_by {LAW}")) == ["a"]
    base.add({"authorities": [{"id": LAW}]})
    assert base.check()["findings"] == []


def test_a_link_between_the_wrong_types_is_bad_input(base):
    add(base, rule("a"), rule("b"))
    with pytest.raises(InputError, match="does not fit `mitigates`"):
        base.link("a", "mitigates", "b")


def test_tags_come_and_go_but_cannot_change_a_status(base):
    add(base, rule("a"))
    base.tag("a", ":Data/Personal", "tier--1")
    base.untag("a", "tier/1")
    assert base.show("a")["aspects"] == ["data/personal"]
    with pytest.raises(InputError, match="no tag"):
        base.tag("a", "status/active")


def test_an_outcome_exists_while_a_decision_uses_it(base):
    add(base, rule("a"), rule("b", outcomes=["outcome/yes", "outcome/ask"]))
    assert names(base.query("outcomes")) == ["yes", "no", "ask"]
    base.add({"outcomes": [{"id": "outcome/no"}]})
    base.remove("a")
    assert names(base.query("outcomes")) == ["yes", "no", "ask"]
    base.remove("outcome/no")
    assert names(base.query("outcomes")) == ["yes", "ask"]


def test_removal_leaves_links_as_warnings_and_keeps_the_history(base):
    add(base, rule("a", depends_on=B), rule("b"))
    assert broken(base.remove("b"), "decision-refs-resolve") == ["a"]
    assert [change["change"] for change in base.history(B)["items"]] == ["removed", "added"]


class TestWhatFilesOwn:
    @pytest.fixture(autouse=True)
    def imported(self, base):
        write("adr/0001-old.md", record("Old", front="domain: orders"))
        write("k.yaml", f"authorities:\n  - id: {LAW}\n    mandates: adr.adr/0001-old\n")
        base.import_files("adr", "k.yaml")

    @pytest.mark.parametrize(
        ("step", "place"),
        [
            (("retire", "1", "Why."), "adr/0001-old.md:10"),
            (("remove", "1"), "adr/0001-old.md:4"),
            (("revoke", "law", "Why."), "k.yaml:2"),
            (("unlink", "1", "mandated_by", "law"), "k.yaml:3"),
            (("add", {"authorities": [{"id": LAW, "title": "New"}]}), "k.yaml:3"),
            (("add", {"annotations": [{"target": "adr.adr/0001-old", "domain": "x"}]}), "md:2"),
        ],
    )
    def test_cannot_be_changed_in_the_store(self, base, step, place):
        with pytest.raises(RefusedError, match=place):
            getattr(base, step[0])(*step[1:])
        assert base.history()["items"][0]["tx"] == 1

    def test_a_dry_run_ignores_ownership_with_or_without_a_store(self, base):
        for graph in (base, KnowledgeBase.from_files("adr", "k.yaml")):
            result = graph.revoke("law", "What if?", dry_run=True)
            assert [item["id"] for item in result["impact"]] == ["adr.adr/0001-old"]
            assert graph.show("law")["status"] == "active"

    def test_superseding_writes_only_the_link(self, base):
        add(base, rule("new", status="active"))
        base.supersede("1", "new", "Better.")
        assert (base.show("1")["status"], in_force(base)) == ("active", ["new"])

    def test_files_alone_cannot_be_written_to(self):
        with pytest.raises(InputError, match="needs a store"):
            KnowledgeBase.from_files("adr").tag("1", "a/b")

    def test_results_can_be_changed_without_harm(self):
        files = KnowledgeBase.from_files("k.yaml")
        files.show("law")["mandates"].clear()
        assert ids(files.query("authorities where has mandates")) == [LAW]
        assert files.show("law")["mandates"]
