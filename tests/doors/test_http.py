import shlex
import socket

import jsonschema
import pytest

from support import installed, names, rule, serving

# A request, and the command that must give the same JSON.
SAME = {
    "/entities/decision.payments/refund-route": "show refund-route",
    "/entities/ADR-3": "show 3",
    "/by-aspect?aspect=outcome/reject&not=status/retired&limit=2": "by-aspect outcome/reject --not status/retired --limit 2",
    "/suggest-placement?aspect=domain/payments&aspect=outcome/refer": "suggest-placement domain/payments outcome/refer",
    "/aspect-anomalies": "aspect-anomalies",
    "/query?q=$x|mandates&param=x=gdpr&explain=true": "query $x|mandates --param x=gdpr --explain",
    "/query?q=risks&as_of=0": "query risks --as-of 0",
    "/impact/authority.eu/gdpr": "impact gdpr",
    "/why/return-window?all=true&limit=1": "why return-window --all",
    "/path?a=gdpr&b=eraser": "path gdpr eraser",
    "/trace/order/total": "trace order/total",
    "/governs?file=services/checkout/a.py&budget=300": "governs services/checkout/a.py --budget 300",
    "/check": "check --db .decisis/store.db",
    "/invariants": "invariants",
    "/history?id=gdpr": "history gdpr",
    "/diff?before=0&after=1&limit=3": "diff 0 1 --limit 3",
    "/search?q=refund&aspect=status/active": "search refund --aspect status/active",
    "/coverage?on=2025-03-01": "coverage --on 2025-03-01",
    "/conflicts/scan?decision=3": "conflicts scan --decision 3",
    "/verify": "verify",
    "/export": "export",
    "/schema": "schema",
}  # fmt: skip


@pytest.fixture
def client():
    with serving() as client:
        yield client


def test_reads_give_the_commands_json_in_the_shape_that_openapi_says(example, client, cli):
    openapi = client.get("/openapi.json").json()
    reads = {
        path.partition("/{")[0]: op["get"] for path, op in openapi["paths"].items() if "get" in op
    }
    for url, line in SAME.items():
        answer = client.get(f"/v1{url}").json()
        assert answer == cli(*shlex.split(line), "--json").json, url
        route = max((path for path in reads if f"/v1{url}".startswith(path)), key=len)
        schema = reads[route]["responses"]["200"]["content"]
        jsonschema.validate(answer, {**schema["application/json"]["schema"], **openapi})
    body = {"q": "risks where severity = $s", "params": {"s": "high"}, "limit": 1}
    assert client.post("/v1/query", json=body).json() == example.query(
        body["q"], body["params"], limit=1
    )


def test_json_that_is_sent_as_a_form_gets_advice(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    problem = client.post("/v1/query", content='{"q": "risks"}', headers=form).json()
    assert "Content-Type: application/json" in problem["hint"]


def test_writes_go_through_the_same_gate(client, base):
    assert client.get("/v1/query?q=entities").json()["total"] == 0
    document = {"decisions": [rule("a"), rule("b"), rule("c")], "authorities": [{"id": "a.t/law"}]}
    assert client.post("/v1/entities?dry_run=true", json=document).status_code == 200
    assert not base.exists()
    assert client.post("/v1/entities?message=First.", json=document).status_code == 201
    steps = [
        ("activate/a", None),
        ("activate/b", {"on": "2025-01-01"}),
        ("reject/c", {"reason": "No."}),
        ("link", {"a": "b", "link": "mandated_by", "b": "law"}),
        ("unlink", {"a": "b", "link": "mandated_by", "b": "law"}),
        ("tag/a", {"aspects": ["x/y"]}),
        ("untag/a", {"aspects": ["x/y"]}),
        ("supersede/decision.t/a", {"by": "b", "reason": "Better."}),
        ("retire/b", {"reason": "Done."}),
        ("revoke/law", {"reason": "Gone."}),
    ]
    assert [client.post(f"/v1/{url}", json=body).json()["tx"] for url, body in steps] == [
        *range(2, 12)
    ]
    assert client.delete("/v1/entities/c").json()["ids"] == ["decision.t/c"]
    refused = client.post("/v1/entities", content="decisions: [{id: decision.t/d}]")
    assert (refused.status_code, refused.json()["findings"][0]["invariant"]) == (
        422,
        "decision-outcomes-closed",
    )
    assert client.post("/v1/activate/a").status_code == 409

    assert names(client.get("/v1/by-aspect?aspect=form/rule").json()) == ["a", "b"]
    base.add({"decisions": [rule("from-elsewhere")]})
    assert names(client.get("/v1/by-aspect?aspect=form/rule").json())[-1] == "from-elsewhere"


def test_every_error_is_a_problem_document(example, client):
    def chunks():
        yield from [b" " * 2**20] * 17

    responses = [
        (client.get("/v1/entities/nothing"), 404, "unknown-id"),
        (client.get("/v1/entities/a%00b"), 400, "bad-value"),
        (client.get("/v1/query?q=decisions where"), 400, "query-syntax"),
        (client.get("/v1/query"), 400, "usage"),
        (client.post("/v1/tag/gdpr?dry-run=true", json={"aspects": ["a/b"]}), 400, "usage"),
        (client.get("/v1/check?as_of=never"), 400, "bad-value"),
        (client.get("/v1/nowhere"), 404, "not-found"),
        (client.put("/v1/check"), 405, "method-not-allowed"),
        (client.post("/v1/entities", content=b'{"risks": [{"idd": 1}]}'), 400, "missing-key"),
        (client.post("/v1/entities", content=b"/etc/hostname"), 400, "bad-document"),
        (client.post("/v1/entities", content=chunks()), 413, "too-large"),
        (client.get("/healthz", headers={"Host": "shop.example"}), 403, "foreign-origin"),
        (
            client.post("/v1/activate/a", headers={"Origin": "https://shop.example"}),
            403,
            "foreign-origin",
        ),
    ]
    for response, status, code in responses:
        assert response.headers["content-type"] == "application/problem+json"
        assert (response.status_code, response.json()["status"], response.json()["code"]) == (
            status,
            status,
            code,
        )


def test_files_can_be_served_and_are_read_only(example):
    with serving("--from", "docs/adr") as client:
        assert client.get("/v1/query?q=decisions").json()["total"] == 3
        assert client.post("/v1/tag/1", json={"aspects": ["x/y"]}).json()["code"] == "needs-store"


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = installed("serve", "--port", taken.getsockname()[1], timeout=60)
    assert (ran.code, "--port" in ran.err) == (2, True)
