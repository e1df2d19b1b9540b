import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from decisis.engine import DecisisError, InputError
from support import DECISIS, broken, ids, names, rule, write
from support.gate import choice, entry, hold, record, record_line, status, transitions


def test_one_conflict_from_record_to_release(base):
    old, new, conflict = hold(base)
    assert (new, status(base, old), status(base, new)) == (
        "decision.orders/use-mongodb",
        "active",
        "proposed",
    )
    assert broken(base.check(), "conflict-open") == [conflict]
    kept = base.reply(f"HOLD {conflict[:5]}", "U1")
    assert (kept["status"], kept["held"], kept["tx"]) == ("OPEN", True, None)
    done = base.reply(f"Proceed conflict/{conflict}  Both,\nfor now. ", "U1")
    assert (done["a"], done["b"], done["released"]) == (new, old, [new])
    assert (status(base, new), base.show(new)["date"]) == ("active", "2026-03-01")
    assert base.check()["ok"]
    nobody = {"resolved_by": None, "resolved_at": None, "resolution_note": None}
    opened = {"conflict_id": conflict, "old_status": None, "new_status": "OPEN", **nobody}
    resolved = opened | {"old_status": "OPEN", "new_status": "RESOLVED", "resolved_by": "U1"}
    resolved |= {"resolved_at": "2026-03-01T12:00:00.000000Z", "resolution_note": "Both,\nfor now."}
    type = "onex.evt.omniclaude.decision-conflict-status-changed.v1"
    assert base.events()["items"] == [
        {"seq": 1, "type": type, "data": opened},
        {"seq": 2, "type": type, "data": resolved},
    ]
    assert [base.as_of(tx).events()["total"] for tx in (1, 2, 3)] == [0, 1, 2]
    assert base.events(1)["items"][0]["seq"] == base.events(cursor="n1")["items"][0]["seq"] == 2


def test_only_high_conflicts_hold_and_each_needs_its_reply(base):
    mild = {"type": "API_CONTRACT", "layer": "design"}
    record(base, "One", **mild)
    second = record(base, "Two", **mild)
    assert (second["status"], second["conflicts"][0]["severity"]) == ("active", "MEDIUM")
    third = record(base, "Three")
    first, last = (conflict["id"] for conflict in third["conflicts"])
    proceeded = base.reply(f"proceed {first}")
    assert (proceeded["held"], proceeded["resolution_note"]) == (True, "proceed (no note provided)")
    dismissed = base.reply(f"dismiss {last} because")
    assert (dismissed["resolved_by"], dismissed["resolution_note"]) == ("tester", None)
    assert status(base, third["id"]) == "active"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "bad-reply"),
        ("approve {id}", "bad-reply"),
        ("proceed", "bad-reply"),
        ("proceed zzz", "unknown-conflict"),
        ("proceed conflict/", "unknown-conflict"),
        ("proceed use-mongodb", "unknown-conflict"),
        ("proceed {id} \x00", "bad-value"),
    ],
)
def test_a_bad_reply_changes_nothing(base, text, code):
    *_, conflict = hold(base)
    with pytest.raises(DecisisError) as raised:
        base.reply(text.format(id=conflict))
    assert (raised.value.code, transitions(base)) == (code, [(None, "OPEN")])


def test_a_prefix_must_be_unique(base):
    base.add({"decisions": [choice(f"d{n}", domain="orders") for n in range(17)]})
    firsts = [conflict["conflict_id"][0] for conflict in record(base, "New")["conflicts"]]
    with pytest.raises(InputError, match=r"fits \d+ conflicts"):
        base.reply(f"dismiss {max(firsts, key=firsts.count)}")


@pytest.mark.parametrize(
    "fault",
    [
        {"type": "GUESS"},
        {"layer": "basement"},
        {"summary": " "},
        {"domain": ""},
        {"rationale": ""},
        {"claims": {"k": ""}},
        {"services": ["a\x00"]},
        {"supersedes": "nothing"},
        {"timeout": 1},
        {"wait": True, "timeout": -1},
    ],
)
def test_bad_input_leaves_no_store(base, fault):
    with pytest.raises(InputError):
        base.record(**entry("Fine", rationale="Fine.") | fault)
    assert not base.exists()


def test_looking_ahead_writes_nothing_and_agrees_with_record(base):
    record(base, "Use PostgreSQL")
    checked = base.check_conflicts(**entry("Use MongoDB"))
    rehearsed = record(base, "Use MongoDB", dry_run=True)
    assert (base.history()["total"], base.events()["total"]) == (1, 0)
    recorded = record(base, "Use MongoDB")
    assert checked["held"] is rehearsed["held"] is True
    assert rehearsed["conflicts"] == recorded["conflicts"]
    assert ids(checked) == [conflict["id"] for conflict in recorded["conflicts"]]


def test_recording_again_returns_the_same_decision(base):
    old, new, _ = hold(base)
    again = [record(base, summary) for summary in (" use  POSTGRESQL", "Use MongoDB")]
    assert [(r["id"], r["held"], r["tx"]) for r in again] == [(old, False, None), (new, True, None)]
    assert record(base, "Use MongoDB", services="a")["id"] == f"{new}-2"


@pytest.mark.parametrize(("action", "held_again"), [("dismiss", False), ("proceed", True)])
def test_only_a_dismissal_outlives_recording_again(base, action, held_again):
    _, new, conflict = hold(base)
    base.reply(f"{action} {conflict}")
    base.retire(new, "Too soon.")
    again = record(base, "use mongodb")
    assert (again["id"], again["held"]) == (f"{new}-2", held_again)
    assert len(again["conflicts"]) == held_again
    assert record(base, "Use MongoDB", claims={"k": "v"})["held"]


def test_rejecting_closes_its_conflicts_and_frees_what_it_held(base):
    old, new, _ = hold(base)
    third = record(base, "Use Redis")
    (with_old,) = [c["id"] for c in third["conflicts"] if c["b"] == old]
    base.reply(f"proceed {with_old}")
    assert base.reject(new, "No.")["released"] == [third["id"]]
    assert status(base, new) == "rejected"
    notes = [c["resolution_note"] for c in base.conflicts(decision=new)["items"]]
    assert notes == [f"{new} was rejected: No."] * 2


def test_ending_the_other_side_releases_it(base):
    old, new, _ = hold(base)
    base.retire(old, "Done with.")
    assert (status(base, new), transitions(base)[-1]) == ("active", ("OPEN", "RESOLVED"))
    assert base.conflicts()["items"][0]["resolution_note"] == f"{old} was retired: Done with."


def test_a_successor_is_not_held_by_what_it_supersedes_and_ends_it_on_release(base):
    old = record(base, "Use PostgreSQL")["id"]
    second = record(base, "Use MySQL", supersedes="use-postgresql")
    assert (second["conflicts"], status(base, old)) == ([], "superseded")
    assert record(base, "Use MySQL", supersedes="use-postgresql")["id"] == second["id"]
    base.add({"decisions": [choice("bystander", domain="orders")]})
    third = record(base, "Use SQLite", supersedes=second["id"])
    assert status(base, second["id"]) == "active"
    base.reply(f"proceed {third['conflicts'][0]['id']}")
    assert (status(base, second["id"]), status(base, third["id"])) == ("superseded", "active")


def test_activate_goes_through_the_gate_even_for_a_saved_conflict(base):
    claimants = [choice("b", claims={"k": "y"}, status="proposed"), choice("a", claims={"k": "x"})]
    base.add({"decisions": claimants})
    assert not base.scan_conflicts(save=True)["items"][0]["blocking"]
    assert base.activate("b")["held"]
    again = base.activate("b")
    assert (again["held"], again["tx"], status(base, "b")) == (True, None, "proposed")
    base.reply(f"proceed {again['conflicts'][0]['id']}")
    assert (status(base, "b"), len(transitions(base))) == ("active", 2)


def test_a_reply_is_kept_when_activating_would_break_an_invariant(base):
    _, new, conflict = hold(base)
    base.add({"authorities": [{"id": "law.t/old", "mandates": new}]})
    base.revoke("law.t/old", "Repealed.")
    result = base.reply(f"proceed {conflict}")
    assert (result["status"], result["released"], status(base, new)) == ("RESOLVED", [], "proposed")
    assert "decision-authority-in-force" in result["notes"][0]
    base.unlink("law.t/old", "mandates", new)
    base.activate(new)
    assert (status(base, new), len(transitions(base))) == ("active", 2)


def test_list_filters_counts_conflicts_and_keeps_its_place(base):
    old, new, conflict = hold(base)
    base.add({"decisions": [rule(f"r{n}", services="api", layer="design") for n in range(3)]})
    first = base.decisions(limit=2)
    base.add({"decisions": [rule("later")]})
    rest = base.decisions(cursor=first["next_cursor"])
    assert names(first) + names(rest) == ["r2", "r1", "r0", "use-mongodb", "use-postgresql"]
    assert [(d["held"], d["conflicts"]["open"]) for d in rest["items"]] == [
        (False, 0),
        (True, 1),
        (False, 1),
    ]
    assert ids(base.decisions(status="held")) == [new]
    assert ids(base.decisions(status="open", type="tech-stack-choice")) == [new, old]
    assert ids(base.decisions(status="accepted", domain="Orders")) == [old]
    assert base.decisions(service="api", layer="design")["total"] == 3
    base.reply(f"dismiss {conflict}")
    assert [base.decisions(status=s)["total"] for s in ("open", "dismissed")] == [0, 2]
    for fault in ({"status": "opne"}, {"type": "x"}, {"layer": "x"}, {"cursor": "p1"}):
        with pytest.raises(InputError):
            base.decisions(**fault)


def test_settings_name_the_event_and_hold_no_endpoint(open_base):
    write("decisis.toml", '[conflicts]\nevent_prefix = "com.example"')
    base = open_base()
    hold(base)
    assert base.events()["items"][0]["type"] == "com.example.decision-conflict-status-changed.v1"
    for line in ('policy = "all"', 'event_prefix = "a b"', 'llm_url = "x"'):
        write("decisis.toml", f"[conflicts]\n{line}")
        with pytest.raises(InputError, match=r"decisis\.toml:2"):
            open_base()


def at_once(*lines):
    started = [subprocess.Popen([DECISIS, *x, "--json"], stdout=subprocess.PIPE) for x in lines]
    answers = [json.loads(process.communicate()[0]) for process in started]
    return sorted(process.returncode for process in started), answers


def test_two_processes_make_one_conflict_and_two_replies_one_event(base):
    codes, _ = at_once(record_line("Use PostgreSQL"), record_line("Use MongoDB"))
    (conflict,) = ids(base.conflicts())
    assert codes == [0, 3]
    codes, answers = at_once(*(["conflicts", "reply", a, conflict] for a in ("proceed", "dismiss")))
    assert (codes, len(transitions(base))) == ([0, 1], 2)
    assert [a["error"]["code"] for a in answers if "error" in a] == ["conflict-closed"]


def test_many_writers_meet_each_other_once_and_number_events_without_gaps(open_base):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda n: record(open_base(), f"Option {n}"), range(6)))
    assert sorted(len(result["conflicts"]) for result in results) == [0, 1, 2, 3, 4, 5]
    assert [event["seq"] for event in open_base().events()["items"]] == list(range(1, 16))
