import base64
import hmac
import json
import subprocess

import jsonschema
import pytest

from decisis.connectors.webhooks import Webhook
from decisis.engine import InputError, ServiceError
from decisis.engine.conflicts import events
from support import DECISIS, serving
from support.gate import entry, eventually, hold, record, record_line
from support.stand_in import Reply, stand_in


def test_exit_codes(base, cli):
    assert cli(*record_line("Use PostgreSQL")).code == 0
    assert cli(*record_line("Use MongoDB", "--dry-run")).code == 3
    held = cli(*record_line("Use MongoDB", "--wait", "--timeout", "0", "--json"))
    assert (held.code, held.json["status"], cli("check").code) == (3, "proposed", 1)
    assert cli(*record_line("X", "--claim", "k=1", "--claim", "k=2")).code == 2
    assert cli(*record_line("X", "--claim", "k")).code == 2
    id = held.json["conflicts"][0]["id"]
    replies = [f"maybe {id}", f"hold {id}", f"proceed {id}", f"proceed {id}"]
    assert [cli("conflicts", "reply", text, "--by", "ops").code for text in replies] == [2, 0, 0, 1]
    assert cli("check").code == 0


def test_a_wait_ends_when_another_door_turns_the_decision_down(base):
    record(base, "Use PostgreSQL")
    line = [DECISIS, *record_line("Use MongoDB", "--wait", "--json")]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as waiting:
        assert b"waits for a reply" in waiting.stderr.readline()
        base.reject("use-mongodb", "No.")
        result = json.loads(waiting.communicate(timeout=60)[0])
    assert (waiting.returncode, result["status"], result["held"]) == (1, "rejected", False)


def test_control_characters_never_reach_the_terminal(base, cli):
    nasty = "a\x1b]0;title\x07\x9b31m\u202eb"
    record(base, f"One {nasty}", claims={nasty: nasty})
    ran = [cli(*record_line(f"Two {nasty}", "--claim", f"{nasty}=x"))]
    id = base.conflicts()["items"][0]["id"]
    ran += [cli("check"), cli("conflicts", "reply", f"proceed {id} {nasty}", "--by", nasty)]
    ran += [cli(*line.split()) for line in ("list", "events", f"conflicts show {id}")]
    assert [each.code for each in ran] == [3, 1, 0, 0, 0, 0]
    assert not set("\x1b\x07\x9b\u202e") & set("".join(each.out + each.err for each in ran))


def test_events_can_be_followed(base):
    *_, conflict = hold(base)
    line = [DECISIS, "events", "--follow", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as follower:
        try:
            seen = [json.loads(follower.stdout.readline())]
            base.reply(f"dismiss {conflict}")
            seen.append(json.loads(follower.stdout.readline()))
        finally:
            follower.terminate()
    assert seen == base.events()["items"]


def test_http_gives_the_same_answers_in_the_shapes_that_openapi_says(base):
    with serving() as client:
        openapi = client.get("/openapi.json").json()

        def call(method, route, url=None, code=200, **options):
            response = client.request(method, f"/v1{url or route}", **options)
            assert response.status_code == code, response.text
            described = openapi["paths"][f"/v1{route}"][method]["responses"][str(code)]
            schema = described["content"]["application/json"]["schema"]
            jsonschema.validate(response.json(), {**schema, **openapi})
            return response.json()

        assert call("get", "/events")["total"] == 0
        for summary in ("Use PostgreSQL", "Use MongoDB"):
            result = call("post", "/record", code=201, json=entry(summary, rationale="Fits."))
        id = result["conflicts"][0]["id"]
        assert call("post", "/record", json=entry("Use MongoDB", rationale="Fits."))["held"]
        new = entry("Use Redis")
        assert call("post", "/check-conflicts", json=new) == base.check_conflicts(**new)
        assert call("get", "/decisions", params={"limit": 1}) == base.decisions(limit=1)
        assert call("get", "/conflicts") == base.conflicts()
        assert call("get", "/conflicts/scan") == base.scan_conflicts()
        assert call("post", "/conflicts/scan")["saved"] == 0
        assert call("get", "/conflicts/{id}", f"/conflicts/{id}") == base.show_conflict(id)
        assert client.delete(f"/v1/entities/{id}").json()["code"] == "conflict-gate"
        assert client.post("/v1/conflicts/judge").json()["code"] == "no-judge"

        resuming = {"Accept": "text/event-stream", "Last-Event-ID": "1"}
        with client.stream("GET", "/v1/events", headers=resuming) as stream:
            body = {"text": f"proceed {id}", "by": "ops"}
            assert call("post", "/conflicts/reply", json=body)["released"] == [result["id"]]
            lines = (line for line in stream.iter_lines() if line and not line.startswith(":"))
            assert next(lines) == "id: 2"
            assert [json.loads(next(lines).removeprefix("data: "))] == base.events(1)["items"]
        assert client.post("/v1/conflicts/reply", json=body).status_code == 409
        assert call("get", "/events") == base.events()


def test_webhooks_come_in_order_and_back_off_until_they_are_taken(base, clock):
    base.reply(f"dismiss {hold(base)[2]}")
    codes = iter([200, 500, 302, 204])
    with stand_in(lambda request: Reply(b"", next(codes))) as receiver:
        webhook = Webhook(receiver.url, b"key")
        for pause in (1, 2):
            with pytest.raises(ServiceError):
                events.deliver(base._context, webhook)
            clock.advance(seconds=pause - 0.5)
            assert events.deliver(base._context, webhook) == 0
            clock.advance(seconds=1)
        assert [events.deliver(base._context, webhook) for _ in range(2)] == [1, 0]
    sent = [request.json for request in receiver.requests]
    assert [int(event["sequence"]) for event in sent] == [1, 2, 2, 2]
    assert len({event["id"] for event in sent}) == 2


def test_the_server_sends_signed_cloud_events(base):
    hold(base)
    with stand_in(lambda request: Reply({})) as receiver:
        secret = "whsec_" + base64.b64encode(b"key").decode()
        with serving(env={"DECISIS_WEBHOOK_URL": receiver.url, "DECISIS_WEBHOOK_SECRET": secret}):
            (request,) = eventually(lambda: receiver.requests)
    headers, (event,) = request.headers, base.events()["items"]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + request.body
    signature = base64.b64encode(hmac.digest(b"key", signed, "sha256")).decode()
    assert headers["webhook-signature"] == f"v1,{signature}"
    assert [request.json[key] for key in ("specversion", "type", "data")] == [
        "1.0",
        event["type"],
        event["data"],
    ]


def test_a_webhook_needs_a_secret(base, monkeypatch):
    with stand_in(lambda request: Reply({})) as receiver:
        monkeypatch.setenv("DECISIS_WEBHOOK_URL", receiver.url)
        with pytest.raises(InputError, match="no secret"), base.attending():
            pass
