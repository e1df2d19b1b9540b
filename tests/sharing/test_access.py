"""A server that a team shares: tokens, roles, and writes that are safe to race and repeat."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import installed, rule, serving
from support.gate import entry, eventually, hold
from support.stand_in import Reply, stand_in

ROLES = ("reader", "author", "reviewer")
DOCUMENT = {"decisions": [rule("new")]}
EXCEPTION = {"kind": "accepted", "reason": "r", "owner": "o", "expires": "2099-01-01"}
# Every route that can change something: the least role for it, and a request that would.
WRITES = {
    ("post", "/v1/entities"): ("author", DOCUMENT),
    ("delete", "/v1/entities/{id}"): ("author", None),
    ("post", "/v1/activate/{id}"): ("author", None),
    ("post", "/v1/reject/{id}"): ("author", {"reason": "r"}),
    ("post", "/v1/retire/{id}"): ("author", {"reason": "r"}),
    ("post", "/v1/supersede/{id}"): ("author", {"reason": "r", "by": "x"}),
    ("post", "/v1/revoke/{id}"): ("author", {"reason": "r"}),
    ("post", "/v1/except/{id}"): ("reviewer", EXCEPTION),
    ("post", "/v1/unexcept/{id}"): ("author", None),
    ("post", "/v1/link"): ("author", {"a": "x", "link": "amends", "b": "x"}),
    ("post", "/v1/unlink"): ("author", {"a": "x", "link": "amends", "b": "x"}),
    ("post", "/v1/tag/{id}"): ("author", {"aspects": ["a/b"]}),
    ("post", "/v1/untag/{id}"): ("author", {"aspects": ["a/b"]}),
    ("post", "/v1/record"): ("author", entry("Use tea", rationale="r")),
    ("post", "/v1/conflicts/scan"): ("author", None),
    ("post", "/v1/conflicts/judge"): ("author", None),
    ("post", "/v1/conflicts/reply"): ("reviewer", {"text": "hold x"}),
    ("post", "/v1/conflicts/settle/{id}"): ("reviewer", {"action": "hold"}),
}
POSTED_READS = {"/v1/query", "/v1/check-conflicts", "/v1/eval/{id}", "/sparql"}
PAGES = "/ /search /query /complete /entity/x /impact/x /findings /matrix /matrix.csv /conflicts"
PAGES += " /conflicts/x /maps /maps/x /docs /openapi.json /nowhere"


@pytest.fixture
def bearer(base):
    tokens = {role: base.create_token(f"the {role}", role)["token"] for role in ROLES}
    return {role: {"Authorization": f"Bearer {token}"} for role, token in tokens.items()}


@pytest.fixture
def client():
    with serving() as client:
        yield client


def csrf_of(response):
    return re.search(r'name="csrf" value="([^"]+)"', response.text)[1]


def test_every_route_with_every_role_and_with_none(bearer):
    with (
        stand_in(lambda _: Reply()) as judge,
        serving("--llm-url", judge.url, "--llm-model", "m") as client,
    ):
        paths = client.get("/openapi.json", headers=bearer["reader"]).json()["paths"]
        routes = [(method, path) for path, methods in paths.items() for method in methods]
        assert {r for r in routes if r[0] != "get" and r[1] not in POSTED_READS} == set(WRITES)
        routes += [("get", page) for page in PAGES.split()] + [("post", "/mcp")]
        for method, path in routes:
            least, body = WRITES.get((method, path), ("reader", None))

            def status(headers, method=method, path=path, body=body):
                url = re.sub(r"\{\w+\}", "x", path)
                return client.request(method, url, json=body, headers=headers).status_code

            if path == "/healthz":
                assert status({}) == 200
                continue
            assert status({}) == status({"Authorization": "Bearer dcs_0_0"}) == 401, path
            for role in ROLES:
                code, allowed = status(bearer[role]), ROLES.index(role) >= ROLES.index(least)
                assert code not in (401, 403, 500) if allowed else code == 403, (path, role, code)
        assert (
            client.get("/static/style.css").status_code == client.get("/sign-in").status_code == 200
        )


def test_a_token_counts_at_once_and_its_revocation_does_not_open_the_server(client, cli):
    assert client.get("/v1/invariants").status_code == 200
    made = cli("token", "create", "billing-bot", "--role", "author", "--json").json
    headers = {"Authorization": f"Bearer {made['token']}", "Host": "decisions.example"}
    assert client.get("/v1/invariants").status_code == 401
    assert client.post("/v1/entities", json=DOCUMENT, headers=headers).status_code == 201
    assert cli("history", "--json").json["items"][0]["actor"] == "billing-bot"
    assert cli("token", "revoke", "billing-bot").code == 0
    assert client.get("/v1/invariants", headers=headers).status_code == 401
    assert client.get("/v1/invariants").status_code == 401

    eventually(lambda: any("billing-bot POST /v1/entities 201" in line for line in client.log))
    secret = made["token"].rpartition("_")[2]
    assert secret not in cli("token", "list").out + cli("token", "list", "--json").out + "".join(
        client.log
    )
    assert not any(secret.encode() in file.read_bytes() for file in Path(".decisis").iterdir())


def test_tokens_and_invariants_come_in_pages(bearer, cli):
    for listing in (("token", "list"), ("invariants",)):
        first = cli(*listing, "--limit", "2", "--json").json
        rest = cli(*listing, "--cursor", first["next_cursor"], "--json").json
        assert first["items"] + rest["items"] == cli(*listing, "--all", "--json").json["items"]


def test_another_address_is_refused_until_a_token_exists(base):
    ran = installed("serve", "--host", "0.0.0.0", timeout=60)
    assert (ran.code, "decisis token create" in ran.err) == (2, True)


def test_served_files_are_kept_by_the_stores_tokens(example, bearer):
    with serving("--from", "docs/adr") as client:
        assert client.get("/v1/check").status_code == 401
        assert client.get("/v1/check", headers=bearer["reader"]).json()["checked"] == 3


def test_only_a_reviewer_closes_a_blocking_conflict_by_any_means(base, bearer, client):
    first, held, conflict = hold(base)
    for url, body in (
        (f"/v1/reject/{held}", {"reason": "r"}),
        (f"/v1/retire/{first}", {"reason": "r"}),
        ("/v1/record", entry("Use tea", rationale="r", supersedes=first, domain="other")),
    ):
        assert client.post(url, json=body, headers=bearer["author"]).status_code == 403, url
    reply = {"text": f"proceed {conflict}", "by": "someone else"}
    answer = client.post("/v1/conflicts/reply", json=reply, headers=bearer["reviewer"]).json()
    assert (answer["resolved_by"], answer["released"]) == ("the reviewer", [held])


def test_forms_need_their_own_pages_token_and_cookies_never_write_to_the_api(base, bearer, client):
    _, held, conflict = hold(base)
    token = bearer["reviewer"]["Authorization"].split()[1]
    assert (
        client.get("/matrix", headers={"Accept": "text/html"}).headers["location"]
        == "/sign-in?next=%2Fmatrix"
    )
    csrf = csrf_of(client.get("/sign-in"))
    assert client.post("/sign-in", data={"token": token}).status_code == 403
    assert client.post("/sign-in", data={"token": "wrong", "csrf": csrf}).status_code == 401
    signed_in = client.post(
        "/sign-in", data={"token": token, "csrf": csrf, "next": "//shop.example"}
    )
    assert signed_in.headers["location"] == "/"
    assert "HttpOnly" in signed_in.headers["set-cookie"]

    url, form = f"/conflicts/{conflict}", {"action": "proceed", "csrf": csrf}
    assert client.post(url, data=form | {"csrf": "guess"}).status_code == 403
    assert (
        client.post(url, data=form, headers={"Origin": "https://shop.example"}).status_code == 403
    )
    assert client.post("/v1/entities", json=DOCUMENT).status_code == 401
    assert base.show(held)["status"] == "proposed"
    assert client.post(url, data=form).status_code == 303
    assert base.show(held)["status"] == "active"


def test_of_writers_who_read_one_version_one_wins(client):
    client.post("/v1/entities", json=DOCUMENT)
    tag = client.get("/v1/entities/new").headers["etag"]
    assert client.get("/v1/entities/new", headers={"If-None-Match": tag}).status_code == 304

    def replace(n):
        document = {"decisions": [rule("new", title=f"Mine {n}")]}
        return client.post("/v1/entities", json=document, headers={"If-Match": tag}).status_code

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(replace, range(4))) == [201, 412, 412, 412]
    assert client.delete("/v1/entities/new", headers={"If-Match": tag}).status_code == 412
    fresh = client.get("/v1/entities/new").headers["etag"]
    assert client.delete("/v1/entities/new", headers={"If-Match": fresh}).status_code == 200


def test_a_repeated_request_gives_its_first_answer_also_after_a_restart(base):
    base.add(DOCUMENT)
    key, answers = {"Idempotency-Key": "once"}, []
    for _ in range(2):
        with serving() as client:
            answers.append(client.post("/v1/activate/new", headers=key).json())
            assert (
                client.post("/v1/tag/new", json={"aspects": ["a/b"]}, headers=key).status_code
                == 422
            )
    assert answers[0] == answers[1]
    assert answers[0]["tx"] == base.history()["items"][0]["tx"] == 2


def test_a_query_past_the_time_limit_is_stopped(example):
    with serving("--query-timeout", "1e-9") as client:
        answer = client.get("/v1/query", params={"q": "decisions | depends_on+"})
    assert (answer.status_code, answer.json()["code"]) == (503, "time-limit")


@pytest.mark.parametrize("had_token", [True, False])
def test_an_event_stream_ends_with_its_right_to_read(base, client, had_token):
    base.add(DOCUMENT)
    secret = base.create_token("bot")["token"] if had_token else None
    headers = {"Authorization": f"Bearer {secret}"}
    with client.stream("GET", "/v1/events?follow=true", headers=headers) as stream:
        lines = filter(None, stream.iter_lines())
        assert next(lines) == ": waiting"
        (base.revoke_token if had_token else base.create_token)("bot")
        hold(base)
        assert next(lines, None) is None


def test_a_proved_contradiction_is_stored_from_the_inbox_by_whoever_may_write(
    example, bearer, client
):
    assert "Store them" not in client.get("/conflicts", headers=bearer["reader"]).text
    inbox = client.get("/conflicts", headers=bearer["author"])
    form = {"csrf": csrf_of(inbox)}
    assert "Store them" in inbox.text
    assert "</span> decision.payments/refund-route</a>" in inbox.text
    assert client.post("/conflicts", data=form, headers=bearer["reader"]).status_code == 403
    assert client.post("/conflicts", data=form, headers=bearer["author"]).status_code == 303
    assert [conflict["evidence"][0]["kind"] for conflict in example.conflicts()["items"]] == [
        "logic"
    ]
