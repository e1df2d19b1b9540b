"""Where conflicts, logic and planning meet."""

from support import broken
from support.gate import kinds


def test_two_rules_that_disagree_are_a_proved_conflict_with_its_input(example):
    assert broken(example.check(), "decisions-agree") == ["goodwill-refund"]
    (conflict,) = (c for c in example.scan_conflicts(save=True)["items"] if "logic" in kinds(c))
    witness = conflict["evidence"][0]["witness"]
    answers = [example.evaluate(conflict[side], witness)["outcome"] for side in "ab"]
    assert (conflict["severity"], answers[0] != answers[1]) == ("HIGH", True)
    example.reply(f"proceed {conflict['conflict_id']} Gold customers are special.")
    assert broken(example.check(), "decisions-agree") == []


def test_activating_into_a_conflict_waits_for_a_person(base, cli):
    choice = {"form": "choice", "claims": {"orders.db": "a"}}
    other = choice | {"id": "decision.t/b", "claims": {"orders.db": "b"}}
    base.add({"decisions": [choice | {"id": "decision.t/a", "status": "active"}, other]})
    assert cli("activate", "b").code == 3
    assert base.show("b")["status"] == "proposed"
