"""Writers that are killed, at random moments and in their commits. `make soak` runs it long."""

import random
import signal
import time
from collections import Counter
from itertools import cycle

from support import ids, writers
from support.stores import wait_for_the_lock

# A fresh store keeps `verify` quick, and lets kills fall on its creation too.
KILLS_FOR_EACH_STORE = 10


def kill_a_writer(first_step, rng, aim_at):
    """Kills one in the commit of a kind of step, or with None anywhere. Gives its last step."""
    aim = ()
    if aim_at:
        steps = [writers.kind_of(first_step + n) for n in range(len(writers.KINDS) + 1)]
        # Not the first commit, which is timed to learn how long one takes.
        aim = (steps.index(aim_at, 1) + 1, rng.uniform(0, 1.5))
    with writers.start("steps", first_step, aim) as writer:
        assert writer.stdout.readline() == "ready\n"
        writer.stdin.close()
        said = []
        if not aim:
            # After some writes, so that a slow machine does not always die at the same point.
            said += (writer.stdout.readline() for _ in range(rng.randrange(4)))
            time.sleep(rng.uniform(0, 0.2))
            writer.kill()
        said += writer.stdout.readlines()
    assert writer.returncode == -(signal.SIGALRM if aim else signal.SIGKILL)
    if aim:
        assert said.pop() == f"{writers.AIMED}\n"
    assert [int(line) for line in said] == list(range(first_step, first_step + len(said)))
    return first_step + len(said) - 1


def last_step(base):
    """Which step the store has reached, having checked that it holds just that state."""
    if not base.exists():
        return 0
    verified = base.verify()
    assert verified["problems"] == []
    last, titles, recorded, changes = verified["transactions"], {}, {}, []
    for step in range(1, last + 1):
        match writers.kind_of(step):
            case "add" | "import":
                for entities in writers.step_document(step).values():
                    titles |= {entity["id"]: entity["title"] for entity in entities}
            case "record":
                recorded[f"decision.round-{step}/use-new"] = "proposed"
                changes.append("OPEN")
            case "reply":
                recorded[f"decision.round-{step - 1}/use-new"] = "active"
                changes.append("RESOLVED")
    stored = {e["id"]: e for e in base.query("entities", limit=None)["items"]}
    conflicts = [stored.pop(id)["status"] for id in ids(base.conflicts(limit=None))]
    assert sorted(conflicts) == sorted(
        "open" if status == "proposed" else "resolved" for status in recorded.values()
    )
    assert {id: stored.pop(id)["status"] for id in recorded} == recorded
    assert {id: entity["title"] for id, entity in stored.items()} == titles
    assert [event["data"]["new_status"] for event in base.events(limit=None)["items"]] == changes
    marked = {id for id, title in titles.items() if title == f"Step {last}"}
    assert set(ids(base.by_aspect(f"step/s{last}", limit=None))) == marked
    return last


def test_a_killed_writer_leaves_the_state_before_or_after(
    request, database, open_base, monkeypatch, tmp_path
):
    rng, seen, last = random.Random(9), Counter(), 0
    aims = cycle([None, *writers.KINDS, None, None])
    for kill in range(request.config.getoption("--kills")):
        if kill % KILLS_FOR_EACH_STORE == 0:
            (folder := tmp_path / str(kill)).mkdir()
            monkeypatch.chdir(folder)
            if database == "postgresql":
                monkeypatch.setenv("DECISIS_DB", request.getfixturevalue("postgres").new_store())
            last = 0
        acknowledged = kill_a_writer(last + 1, rng, aim_at := next(aims))
        seen["acknowledged writes"] += acknowledged - last
        wait_for_the_lock()
        with open_base() as base:
            last = last_step(base)
        assert last in (acknowledged, acknowledged + 1)
        where = "in the commit" if aim_at else "at random"
        outcome = "undone" if last == acknowledged else "kept but not acknowledged"
        seen[f"{writers.kind_of(acknowledged + 1)}, {where}: {outcome}"] += 1
    print("", database, *(f"{n:5} {what}" for what, n in sorted(seen.items())), sep="\n")
    assert seen["acknowledged writes"]
