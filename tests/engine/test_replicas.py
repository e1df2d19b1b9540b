"""Several servers and commands on one store."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import combinations

from decisis.engine.conflicts import leases
from support import ids, serving, writers
from support.gate import eventually, hold
from support.stand_in import Reply, completion, stand_in


def test_eight_writers_and_two_replicas_lose_nothing_and_keep_events_in_order(base):
    with stand_in(lambda request: Reply({})) as receiver, ExitStack() as running:
        hook = {"DECISIS_WEBHOOK_URL": receiver.url, "DECISIS_WEBHOOK_SECRET": "a secret"}
        processes = [running.enter_context(writers.start("rivals", f"w{n}")) for n in range(8)]
        replicas = [running.enter_context(serving(env=hook)) for _ in range(2)]
        assert [process.stdout.readline() for process in processes] == ["ready\n"] * 8

        def through(n):
            written, followed = [], []
            for round in range(3):
                done = replicas[n].post("/v1/record", json=writers.rival(f"replica{n}", round))
                written.append(done.json()["id"])
                asked = {"aspect": f"domain/round-{round}"}
                assert written[-1] in ids(replicas[1 - n].get("/v1/by-aspect", params=asked).json())
                after = {"after": len(followed), "limit": 1000}
                followed += replicas[1 - n].get("/v1/events", params=after).json()["items"]
            return written, followed

        for process in processes:
            process.stdin.close()
        with ThreadPoolExecutor(2) as threads:
            served = list(threads.map(through, (0, 1)))
        acknowledged = [process.stdout.read().split() for process in processes]
        assert [process.wait() for process in processes] == [0] * 8
        acknowledged += [written for written, _ in served]

        events = base.events(limit=None)["items"]
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        for replica, (_, followed) in zip(replicas, served, strict=True):
            held = replica.get("/v1/query", params={"q": "decisions"}).json()
            assert sorted(ids(held)) == sorted(id for written in acknowledged for id in written)
            assert followed == events[: len(followed)]
        # Each of two rivals would have missed the other, had they not taken turns.
        rounds = zip(*acknowledged, strict=True)
        pairs = [sorted(pair) for round in rounds for pair in combinations(round, 2)]
        conflicts = base.conflicts(limit=None)["items"]
        assert sorted(sorted((c["a"], c["b"])) for c in conflicts) == sorted(pairs)
        assert len(events) == len(pairs)
        eventually(lambda: len(receiver.requests) >= len(events))
    assert [int(r.json["sequence"]) for r in receiver.requests] == [e["seq"] for e in events]
    assert base.verify()["ok"]


def test_one_replica_at_a_time_asks_the_model(base, open_base, monkeypatch):
    hold(base)
    turns, refused, take = [], threading.Event(), leases.Lease._take

    def watched(lease):
        turns.append(take(lease))
        if not turns[-1]:
            refused.set()
        return turns[-1]

    def slow(request):
        eventually(lambda: refused.is_set() or len(model.requests) > 1)
        return completion('{"severity_shift": 0, "explanation": "They clash."}')

    monkeypatch.setattr(leases.Lease, "_take", watched)
    with stand_in(slow) as model:
        judge = {"llm_url": model.url, "llm_model": "r1"}
        with base.attending(None, **judge), open_base().attending(None, **judge):
            eventually(lambda: base.conflicts()["items"][0]["judgement"] != "pending")
    assert len(model.requests) == 1


def test_a_lease_outlasts_a_long_call_but_not_its_holder(base, clock, monkeypatch):
    hold(base)
    monkeypatch.setattr(leases, "_SECONDS", 0.1)
    ours, theirs = (leases.Lease(base._context, "job") for _ in range(2))
    with ours.kept() as is_ours:
        clock.advance(hours=1)
        eventually(lambda: theirs.read_memos("lease")["job"]["until"] > clock().timestamp())
        with theirs.taken() as is_theirs:
            assert (is_ours, is_theirs) == (True, False)
    with ours.taken():
        clock.advance(hours=1)
        with theirs.taken() as is_theirs:
            assert is_theirs
