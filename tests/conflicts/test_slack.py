import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest
import yaml

from decisis.connectors.slack import Slack, SlackError
from decisis.engine import InputError
from decisis.engine.conflicts import slack as threads
from support import CHECKOUT, DECISIS, serving
from support.gate import choice, entry, eventually, hold, record, record_line, status, transitions
from support.slack import RATE_LIMITED, refusal, slack_stand_in
from support.stand_in import Reply


@pytest.fixture
def slack(monkeypatch):
    with slack_stand_in() as workspace:
        for name, value in workspace.env.items():
            monkeypatch.setenv(name, value)
        yield workspace


@pytest.fixture
def tend(open_base, clock):
    """One round, by a process that has just started. Its pauses only move the clock."""

    def round():
        client = Slack.configured()
        client.sleep = lambda seconds: clock.advance(seconds=seconds)
        threads.sync_threads(open_base()._context, client)

    return round


def test_the_whole_sequence(base, slack, tend):
    _, new, conflict = hold(base)
    tend()
    tend()
    (opening,) = slack.posts
    assert all(part in opening for part in ("HIGH_RISK", new, conflict, "proceed ID [note]"))

    slack.say("Looks fine to me", user="U9")
    slack.say(f"proceed {conflict}", user="U9")
    slack.say(f"proceed {conflict}", bot_id="B7")
    slack.say("ship it")
    slack.say("proceed 0000")
    slack.say(f"hold {conflict}")
    tend()
    tend()
    answers = "\n".join(slack.posts[1:])
    assert len(slack.posts) == 5
    for said in ("U9 is no approver", "'ship' is no action", "no conflict '0000'", "stays open"):
        assert answers.count(said) == 1
    assert any(given.get("cursor") == "4" for _, given in slack.calls)
    assert transitions(base) == [(None, "OPEN")]

    slack.say(f"proceed {conflict[:8]} R&amp;D: see <http://wiki.example|the wiki> &lt;3", "U2")
    slack.say(f"dismiss {conflict}")
    tend()
    (stored,) = base.conflicts()["items"]
    assert (stored["resolved_by"], stored["resolution_note"]) == (
        "U2",
        "R&D: see the wiki (http://wiki.example) <3",
    )
    assert (status(base, new), base.history(new)["items"][0]["actor"]) == ("active", "U2")
    confirmed, too_late, last = slack.posts[5:]
    assert "is RESOLVED" in confirmed
    assert "already resolved by U2" in too_late
    assert last.endswith("It is active.")
    calls = len(slack.calls)
    tend()
    assert (len(slack.calls), len(slack.threads)) == (calls, 1)


def test_a_rate_limit_is_waited_out_by_every_process_and_loses_nothing(base, slack, tend, clock):
    _, new, conflict = hold(base)
    tend()
    for text in (f"hold {conflict}", f"hold {conflict}", f"proceed {conflict}"):
        slack.say(text)
    slack.faults["conversations.replies"] = [None, RATE_LIMITED]
    with pytest.raises(SlackError, match="ratelimited"):
        tend()
    calls = len(slack.calls)
    clock.advance(seconds=6)
    tend()
    assert (len(slack.calls), status(base, new)) == (calls, "proposed")
    clock.advance(seconds=2)
    slack.faults["chat.postMessage"] = [None, None, RATE_LIMITED]
    with pytest.raises(SlackError):
        tend()
    assert status(base, new) == "active"
    clock.advance(seconds=8)
    tend()
    assert ["stays open" in post for post in slack.posts[1:]] == [True, True, False, False]


@pytest.mark.parametrize(
    "fault",
    [refusal("not_in_channel"), Reply(b"<html>", 503), Reply(b"[", 200), Reply({"ok": True})],
)
def test_while_slack_fails_the_decision_stays_held_and_the_post_is_retried(
    base, slack, tend, fault
):
    _, new, _ = hold(base)
    slack.faults["chat.postMessage"] = [fault]
    with pytest.raises(SlackError):
        tend()
    assert (status(base, new), slack.posts) == ("proposed", [])
    tend()
    assert len(slack.posts) == 1


@pytest.mark.only_on("sqlite", "postgresql")
def test_many_held_decisions_stay_within_the_limits_and_all_are_heard(base, slack, tend, clock):
    record(base, "Use PostgreSQL")
    held = [record(base, f"Use store {n}") for n in range(11)]
    slack.clock = clock
    for _ in range(9):
        tend()
    posts, reads = (slack.times[method] for method in slack.faults)
    assert min(b - a for a, b in pairwise(posts)) >= timedelta(seconds=1)
    assert len(reads) > 50
    assert all(b - a > timedelta(minutes=1) for a, b in zip(reads, reads[50:], strict=False))
    polls = Counter(given["ts"] for method, given in slack.calls if "ts" in given)
    assert (len(polls), min(polls.values()) >= 4) == (len(held), True)


def test_the_manifest_can_give_both_tokens():
    manual = (CHECKOUT / "docs/slack.md").read_text(encoding="utf-8")
    scopes = yaml.safe_load(manual.split("```yaml")[1].split("```")[0])["oauth_config"]["scopes"]
    assert set(scopes["user"]) == {"channels:history", "groups:history"} < set(scopes["bot"])


def test_a_deleted_thread_is_started_anew(base, slack, tend):
    *_, conflict = hold(base)
    tend()
    slack.messages.clear()
    with pytest.raises(SlackError, match="thread_not_found"):
        tend()
    tend()
    assert conflict in slack.threads[0]["text"]


def test_a_thread_settles_only_its_own_conflicts_and_hears_of_other_doors(base, slack, tend):
    _, new, conflict = hold(base)
    record(base, "Use Redis")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: tend(), range(3)))
    assert len(slack.threads) == 2
    slack.say(f"proceed {conflict}", thread=1)
    tend()
    assert status(base, new) == "proposed"
    base.reject(new, "No.")
    tend()
    assert slack.posts[-1] == f"Nothing holds {new} now. It is rejected."


def test_text_stays_text_and_long_news_is_split(base, slack, tend):
    base.add({"decisions": [choice(f"d{n}", domain="orders", title="&" * 400) for n in range(6)]})
    held = record(base, "<!channel> *now* <http://a.example|b>")
    tend()
    text = "\n".join(slack.posts)
    assert "&lt;!channel&gt;" in text
    assert "<" not in text
    assert all(conflict["conflict_id"] in text for conflict in held["conflicts"])
    assert (len(slack.threads), len(slack.posts) > 1) == (1, True)
    assert max(map(len, slack.posts)) < 4_000
    assert all(g["mrkdwn"] is False for method, g in slack.calls if method == "chat.postMessage")


def test_a_half_set_up_is_refused_before_anything_is_written(base, slack, monkeypatch):
    monkeypatch.delenv("DECISIS_SLACK_APPROVERS")
    with pytest.raises(InputError, match="DECISIS_SLACK_APPROVERS"):
        record(base, "Use PostgreSQL", wait=True)
    assert not base.exists()


def test_a_wait_that_ends_in_mid_gate_is_taken_up_by_the_next(base, slack, cli):
    record(base, "Use PostgreSQL")
    line = record_line("Use MongoDB", "--wait", "--json")
    timed_out = cli(*line, "--timeout", 0)
    assert (timed_out.code, len(slack.threads)) == (3, 1)
    with subprocess.Popen([DECISIS, *line], stdout=subprocess.PIPE) as waiting:
        slack.say(f"proceed {timed_out.json['conflicts'][0]['conflict_id']}")
        result = json.loads(waiting.communicate(timeout=60)[0])
    assert (waiting.returncode, result["status"], result["held"]) == (0, "active", False)
    assert (len(slack.threads), slack.posts[-1].endswith("It is active.")) == (1, True)


def test_a_server_that_is_restarted_in_mid_gate_goes_on_in_the_same_thread(base, slack):
    _, new, conflict = hold(base)
    with serving():
        eventually(lambda: slack.threads)
        slack.say("what?")
        eventually(lambda: len(slack.posts) == 2)
    slack.say(f"dismiss {conflict}")
    with serving():
        eventually(lambda: slack.posts[-1].endswith("It is active."))
    assert (status(base, new), len(slack.threads), len(slack.posts)) == ("active", 1, 4)


def test_the_turn_of_a_killed_process_runs_out(base, slack, tend, clock):
    hold(base)
    assert threads.Lease(base._context, "slack")._take()
    tend()
    assert slack.calls == []
    clock.advance(seconds=31)
    tend()
    assert len(slack.threads) == 1


def test_an_authors_wait_over_http_ends_with_an_approvers_reply(base, slack):
    record(base, "Use PostgreSQL")
    token = base.create_token("pipeline", "author")["token"]
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": "once"}
    body = entry("Use MongoDB", rationale="It fits.")
    with serving() as client, ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.post, "/v1/record?wait=50", json=body, headers=headers)
        eventually(lambda: slack.posts)
        slack.say(f"proceed {base.conflicts()['items'][0]['conflict_id']}")
        answer = waiting.result().json()
    assert (answer["status"], answer["held"]) == ("active", False)


def test_an_approver_is_heard_whoever_waits(base, slack):
    _, new, conflict = hold(base)
    waiter = base.acting_as("pipeline", role="author")._context
    threads.sync_threads(waiter, Slack.configured())
    slack.say(f"proceed {conflict}")
    threads.sync_threads(waiter, Slack.configured())
    assert status(base, new) == "active"
