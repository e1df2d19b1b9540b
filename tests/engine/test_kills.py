"""kill -9 at random moments. `make soak` runs it at length."""

import random
import signal
import time
from collections import Counter
from contextlib import closing, suppress

from decisis.engine.store.store import Store
from support import ids, writers
from support.stores import location

# A fresh store keeps `verify` quick, and lets kills fall on its creation too.
KILLS_FOR_EACH_STORE = 10


def kill_a_writer(first_step, rng):
    """The last step that it acknowledged."""
    with writers.start("steps", first_step) as writer:
        assert writer.stdout.readline() == "ready\n"
        writer.stdin.close()
        # After some writes, so that a slow machine does not always die at the same point.
        said = [writer.stdout.readline() for _ in range(rng.randrange(3))]
        time.sleep(rng.uniform(0, 0.2))
        writer.kill()
        said += writer.stdout.readlines()
    assert writer.returncode == -signal.SIGKILL
    assert [int(line) for line in said] == list(range(first_step, first_step + len(said)))
    return first_step + len(said) - 1


def wait_for_the_lock():
    """A server may still be committing for a client that is dead."""
    with closing(Store(location())) as store, suppress(InterruptedError), store.database.writing():
        raise InterruptedError


def last_step(base):
    """Which step the store has reached, having checked that it holds just that state."""
    if not base.exists():
        return 0
    verified = base.verify()
    assert verified["problems"] == []
    last, expected = verified["transactions"], {}
    for step in range(1, last + 1):
        (written,) = writers.step_document(step).values()
        expected |= {entity["id"]: entity["title"] for entity in written}
    assert {e["id"]: e["title"] for e in base.query("entities", limit=None)["items"]} == expected
    marked = {id for id, title in expected.items() if title == f"Step {last}"}
    assert set(ids(base.by_aspect(f"step/s{last}", limit=None))) == marked
    return last


def test_a_killed_writer_leaves_the_state_before_or_after(
    request, database, open_base, monkeypatch
):
    rng, seen, last = random.Random(9), Counter(), 0
    for kill in range(request.config.getoption("--kills")):
        if kill % KILLS_FOR_EACH_STORE == 0:
            on_server = database == "postgresql"
            store = request.getfixturevalue("postgres").new_store() if on_server else f"{kill}.db"
            monkeypatch.setenv("DECISIS_DB", store)
            last = 0
        acknowledged = kill_a_writer(last + 1, rng)
        seen["acknowledged writes"] += acknowledged - last
        wait_for_the_lock()
        with open_base() as base:
            last = last_step(base)
        assert last in (acknowledged, acknowledged + 1)
        during = "an import" if acknowledged % 2 else "an add"
        seen[f"kills in {during}, {'before' if last == acknowledged else 'after'} its commit"] += 1
    print(f"\n{database}: {dict(sorted(seen.items()))}")
    assert seen["acknowledged writes"]
