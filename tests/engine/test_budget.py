"""The server's budget: deadlines, bounded answers, and no kind of request starving another."""

import asyncio
import json
import socket
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from decisis.api.http import budget, create_app
from decisis.engine import private_api
from decisis.engine.store.store import Store
from decisis.ontology import deadline
from support import serving, write
from support.gate import entry, eventually, hold, record
from support.postgres import Line
from support.stores import location


def send(stack, client, method, path, body=None):
    """Sends a request without waiting, and returns the stream that its answer will come on."""
    line = stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port), 60))
    text = json.dumps(body) if body else ""
    headers = f"Host: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(text)}"
    line.sendall(f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{text}".encode())
    return stack.enter_context(line.makefile("rb"))


def risk(name):
    return {"risks": [{"id": f"risk.t/{name}"}]}


def test_reads_go_on_while_writes_wait_for_the_lock(base):
    base.add(risk("a"))
    with serving() as client, ExitStack() as stack, closing(Store(location())) as store:
        with store.writing():
            writes = [send(stack, client, "POST", "/v1/entities", risk(n)) for n in range(60)]
            for _ in range(20):
                assert client.get("/v1/entities/a", timeout=20).status_code == 200
            tried = client.post("/v1/entities?dry_run=true", json=risk("b"), timeout=20)
            assert tried.status_code == 200
        assert {answer.readline().split()[1] for answer in writes} == {b"201"}
    assert base.query("risks")["total"] == 61


def test_a_write_that_cannot_get_the_lock_in_time_is_refused_and_never_made(base):
    base.add(risk("a"))
    with serving("--query-timeout", "1") as client, closing(Store(location())) as store:
        with store.writing(), ExitStack() as stack:
            writes = [send(stack, client, "POST", "/v1/entities", risk(n)) for n in range(8)]
            assert {answer.readline().split()[1] for answer in writes} == {b"503"}
        assert client.get("/v1/query?q=risks").json()["total"] == 1
    assert base.query("risks")["total"] == 1


@pytest.mark.only_on("postgresql")
def test_a_database_that_hangs_stops_neither_health_checks_nor_answers(base, postgres):
    base.add(risk("a"))
    with closing(Line(postgres)) as line, ExitStack() as stack:
        stack.callback(line.flowing.set)
        with serving("--query-timeout", "1", "--db", line.to(location())) as client:
            # The address is printed before the server has read its tokens.
            assert client.get("/v1/entities/a").status_code == 200
            line.flowing.clear()
            stuck = [send(stack, client, "GET", "/v1/entities/a") for _ in range(10)]
            assert client.get("/healthz", timeout=20).status_code == 200
            assert {answer.readline().split()[1] for answer in stuck} == {b"503"}
            line.flowing.set()
            eventually(lambda: client.get("/v1/entities/a").status_code == 200)


def call(app, method, url, **options):
    async def run():
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.request(method, url, **options)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("method", "url"),
    [
        ("GET", "/v1/check"),
        ("GET", "/v1/impact/gdpr"),
        ("GET", "/v1/conflicts/scan"),
        ("GET", "/v1/export"),
        ("GET", "/findings"),
        ("POST", "/v1/entities?dry_run=true"),
        ("POST", "/v1/entities"),
    ],
)
@pytest.mark.only_on("sqlite")
def test_every_kind_of_request_has_the_deadline(example, method, url):
    app = create_app(example, query_timeout=1e-9)
    answer = call(app, method, url, json=risk("late") if method == "POST" else None)
    assert (answer.status_code, answer.json()["code"]) == (503, "time-limit")
    assert example.history()["items"][0]["tx"] == 1


def test_an_answer_is_bounded_unless_it_is_the_export(example, monkeypatch):
    monkeypatch.setattr(budget, "HTTP_ANSWER_BYTES", 2_000)
    app = create_app(example)
    assert call(app, "GET", "/v1/query?q=entities").json()["code"] == "answer-too-large"
    assert call(app, "GET", "/v1/query?q=entities | count").status_code == 200
    assert len(call(app, "GET", "/v1/export").content) > 2_000


def test_a_read_says_how_many_files_the_store_is_behind(example):
    write("knowledge/new.yaml", "risks: [{id: risk.t/new}]")
    answer = call(create_app(example), "GET", "/v1/entities/gdpr")
    assert answer.headers["Decisis-Unimported-Files"] == "1"


@pytest.mark.only_on("sqlite")
def test_streams_and_waits_share_one_watcher_and_hold_no_threads(base):
    _, _, conflict = hold(base)
    waiting = entry("Use MongoDB", rationale="It fits.")
    with serving() as client, ExitStack() as stack:
        streams = [send(stack, client, "GET", "/v1/events?follow=true") for _ in range(100)]
        waits = [send(stack, client, "POST", "/v1/record?wait=60", waiting) for _ in range(30)]
        for stream in streams:
            assert b"id: 1\n" in iter(stream.readline, b"")
        client.post("/v1/record", json=waiting)  # behind the waits in their lane
        if Path("/proc").is_dir():
            assert len([*Path(f"/proc/{client.pid}/task").iterdir()]) < 25
        base.reply(f"proceed {conflict}")
        assert {answer.readline().split()[1] for answer in waits} == {b"200"}
        for stream in streams:
            assert b"id: 2\n" in iter(stream.readline, b"")


def test_the_store_is_polled_once_for_any_number_of_listeners(base, monkeypatch):
    record(base, "Use tea")
    polls, position = [], private_api.log_position
    monkeypatch.setattr(private_api, "log_position", lambda base: polls.append(1) or position(base))
    feed = create_app(base).state.feed

    async def first_state():
        return (await anext(feed.states(60))).tx

    async def listen():
        return await asyncio.gather(*(first_state() for _ in range(200)))

    assert asyncio.run(listen()) == [1] * 200
    assert len(polls) == 1


def test_an_old_request_gives_way_to_a_new_one_but_is_not_starved(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(deadline.Deadline, "_newest", None)
    old, pauses = deadline.Deadline(60), []

    def pause(seconds):
        pauses.append(seconds)
        now[0] += seconds

    now[0] = 1.0
    for _ in range(1_000):
        new = deadline.Deadline(60)
        new._answered.wait = pause
        with new.going_first():
            new.check()
            old.check()
        old.check()
        now[0] += 0.01
    assert 0.45 < sum(pauses) / now[0] < 0.55
