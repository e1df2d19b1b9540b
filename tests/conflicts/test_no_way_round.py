import json
from pathlib import Path

import pytest

from decisis.engine import RefusedError
from support import broken, write
from support import record as adr
from support.gate import choice, hold, record, status, transitions

OLD, NEW = "decision.orders/use-postgresql", "decision.orders/use-mongodb"


def again(base, id, /, **changes):
    """Adds an entity again as it stands, but for `changes`."""
    exported = json.loads(base.export("json"))
    (found,) = [(name, e) for name, all_ in exported.items() for e in all_ if e.get("id") == id]
    return base.add({found[0]: [found[1] | changes]})


def decoy(id, **fields):
    return {"decisions": [choice("decoy", former_ids=[id], **fields)], "risks": [{"id": id}]}


WAYS_ROUND = {
    "add it as active": lambda base, c: again(base, NEW, status="active"),
    "add it as unknown": lambda base, c: again(base, NEW, status="unknown"),
    "add it as retired": lambda base, c: again(base, NEW, status="retired", retirement_reason="x"),
    "change what it says": lambda base, c: again(base, NEW, claims={"k": "v"}),
    "annotate it": lambda base, c: base.add({"annotations": [{"target": NEW, "services": "a"}]}),
    "make it a risk": lambda base, c: base.add({"risks": [{"id": NEW}]}),
    "copy it under another id": lambda base, c: again(
        base, NEW, id="decision.t/x", status="active"
    ),
    "pass its conflict to a decoy": lambda base, c: base.add(decoy(NEW, status="proposed")),
    "swap the other for a decoy": lambda base, c: base.add(decoy(OLD)),
    "remove it": lambda base, c: base.remove(NEW),
    "remove the other": lambda base, c: base.remove(OLD),
    "remove the conflict": lambda base, c: base.remove(c),
    "make the conflict a risk": lambda base, c: base.add({"risks": [{"id": c}]}),
    "close the conflict": lambda base, c: again(base, c, status="dismissed"),
    "unblock the conflict": lambda base, c: again(base, c, blocking=False),
    "aim the conflict elsewhere": lambda base, c: again(base, c, a="decision.t/other"),
    "forge a dismissal": lambda base, c: again(base, c, id="conflict/x", status="dismissed"),
    "forge a hold": lambda base, c: again(base, c, id="conflict/x"),
}


@pytest.mark.parametrize("way", WAYS_ROUND)
def test_it_is_refused(base, way):
    *_, conflict = hold(base)
    before = base.export()
    with pytest.raises(RefusedError) as raised:
        WAYS_ROUND[way](base, f"conflict/{conflict}")
    assert (raised.value.code, base.export()) == ("conflict-gate", before)


def test_harmless_writes_pass_and_leave_it_held(base):
    *_, conflict = hold(base)
    base.tag(conflict, "team/data")
    again(base, NEW, rationale="A better reason.")
    base.link(NEW, "supersedes", OLD)
    base.supersede(OLD, NEW, "Replaced.")
    assert base.activate(NEW)["held"]
    assert (status(base, OLD), status(base, NEW)) == ("active", "proposed")
    with pytest.raises(RefusedError, match="cannot change"):
        base.unlink(NEW, "supersedes", OLD)
    base.reply(f"proceed {conflict}")
    assert (status(base, OLD), status(base, NEW)) == ("superseded", "active")


def test_a_rejected_decision_does_not_come_back_past_the_gate(base):
    *_, conflict = hold(base)
    base.reject(NEW, "No.")
    for state in ("active", "retired"):
        with pytest.raises(RefusedError):
            again(base, NEW, status=state)
    base.remove(NEW)
    with pytest.raises(RefusedError):
        base.remove(conflict)
    with pytest.raises(RefusedError):
        base.add({"decisions": [choice("x", id=NEW)]})
    base.add({"decisions": [choice("x", id=NEW, status="proposed")]})
    assert base.activate(NEW)["held"]
    assert transitions(base)[-1] == ("RESOLVED", "OPEN")


def test_undoing_a_supersession_opens_the_conflict_again(base):
    *_, conflict = hold(base)
    base.add({"decisions": [choice("heir", supersedes=OLD)]})
    assert status(base, NEW) == "active"
    base.unlink("heir", "supersedes", OLD)
    assert broken(base.check(), "conflict-open") == [conflict]


def test_a_dismissal_cannot_be_brought_in_for_decisions_that_are_there(base, open_base):
    other = open_base("other.db")
    other.reply(f"dismiss {hold(other)[2]}")
    record(base, "Use PostgreSQL")
    with pytest.raises(RefusedError):
        base.add(json.loads(other.export("json").replace("decision.orders/", "decision.copy/")))
    assert record(base, "Use MongoDB")["held"]


@pytest.mark.parametrize("way", ["import_files", "add"])
def test_an_export_restores_holds_and_dismissals_in_a_fresh_store(base, open_base, way):
    base.reply(f"dismiss {hold(base)[2]}")
    base.retire(NEW, "Too soon.")
    held = record(base, "Use Redis")
    fresh = open_base("fresh.db")
    getattr(fresh, way)(write("all.yaml", base.export()))
    assert fresh.export() == base.export()
    assert fresh.conflicts() == base.conflicts()
    assert [c["b"] for c in record(fresh, "Use MongoDB", dry_run=True)["conflicts"]] == [held["id"]]
    assert fresh.reply(f"proceed {held['conflicts'][0]['id']}")["status"] == "RESOLVED"


def test_editing_an_imported_file_does_not_open_the_gate(base, open_base):
    *_, conflict = hold(base)
    exported, fresh = base.export(), open_base("fresh.db")
    active = exported.replace("status: proposed", "status: active")
    fresh.import_files(write("all.yaml", exported))
    for text in (
        exported.replace("status: open", "status: resolved"),
        exported.split("conflicts:")[0],
    ):
        assert "the store" in fresh.import_files(write("all.yaml", text))["notes"][0].lower()
        assert fresh.decisions(status="held")["total"] == 1
    with pytest.raises(RefusedError, match="is held"):
        fresh.import_files(write("all.yaml", active))
    assert "owns its status" in fresh.reply(f"proceed {conflict}")["notes"][0]
    fresh.import_files(write("all.yaml", active.split("conflicts:")[0]))
    assert status(fresh, NEW) == "active"


def test_a_conflict_follows_a_record_that_is_renamed_and_then_retired(base):
    text = adr("Use PostgreSQL", number=1, front="domain: orders")
    first = write("adr/0001-old.md", text)
    write("adr/0002-other.md", adr("Other", number=2))
    base.import_files("adr", collection="t")
    assert record(base, "Use MongoDB")["held"]
    first.unlink()
    with pytest.raises(RefusedError, match="cannot be removed"):
        base.import_files("adr")
    assert base.check(with_files=True)["checked"]
    write("adr/0001-new.md", text)
    base.import_files("adr")
    assert [(c["b"], c["status"]) for c in base.conflicts()["items"]] == [
        ("adr.t/0001-new", "OPEN")
    ]
    Path("adr/0001-new.md").write_text(text.replace("Accepted", "Deprecated"))
    base.import_files("adr")
    assert status(base, NEW) == "active"


def test_a_conflict_written_by_hand_may_say_little(base, cli):
    hold(base)
    base.add({"conflicts": [{"id": "conflict/bare", "evidence": [1, {"kind": "hunch", "x": []}]}]})
    for line in ("conflicts list", "conflicts show bare", "list", "conflicts reply dismiss bare"):
        assert cli(*line.split()).code == 0, line


def test_an_author_neither_forges_nor_removes_a_reviewers_answer(base):
    author = base.acting_as("eve", role="author")
    pair = [choice("x", claims={"k": "1"}), choice("y", claims={"k": "2"})]
    forged = {"id": "conflict/x", "a": pair[0]["id"], "b": pair[1]["id"], "status": "resolved"}
    document = {"decisions": pair, "conflicts": [forged | {"resolved_by": "the reviewer"}]}
    with pytest.raises(RefusedError, match="needs the role reviewer"):
        author.add(document)
    *_, conflict = hold(base)
    assert author.reply(f"dismiss {conflict}", dry_run=True)["released"] == [NEW]
    base.reply(f"dismiss {conflict}")
    for write_ in (lambda: author.add(document), lambda: author.remove(f"conflict/{conflict}")):
        with pytest.raises(RefusedError, match="needs the role reviewer"):
            write_()
    assert base.add(document)["tx"]


def test_a_reply_can_be_bound_to_the_conflict_as_it_was_read(base):
    *_, conflict = hold(base)
    seen = base.etag(base.show(f"conflict/{conflict}"))
    with pytest.raises(RefusedError, match="has changed"):
        base.acting_as(None, if_match=["older"]).reply(f"proceed {conflict}")
    assert base.acting_as(None, if_match=[seen]).reply(f"proceed {conflict}")["released"] == [NEW]
