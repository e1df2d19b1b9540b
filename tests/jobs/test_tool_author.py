"""A tool's author generates a client, records a decision, follows its events and asks over MCP."""

import asyncio
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support import CHECKOUT, ids, serving, write

GENERATOR = CHECKOUT / ".venv" / "generator" / "bin" / "openapi-python-client"
pytestmark = pytest.mark.skipif(not GENERATOR.exists(), reason="`make test` installs the generator")


@pytest.fixture
def generated(project, monkeypatch):
    """A running server, and a function that imports a module of the client made from it."""
    with serving() as server:
        write("openapi.json", server.get("/openapi.json").text)
        write("generator.yaml", "post_hooks: []")
        command = [
            GENERATOR,
            "generate",
            "--fail-on-warning",
        ]
        command += ["--path", "openapi.json", "--config", "generator.yaml"]
        command += ["--meta", "none", "--output-path", "made"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        monkeypatch.syspath_prepend(project)
        yield server, lambda name: import_module(f"made.{name}")
    for name in [name for name in sys.modules if name.partition(".")[0] == "made"]:
        del sys.modules[name]


async def over_mcp(server, tool, *calls):
    async with httpx2.AsyncClient(trust_env=False) as http:
        transport = streamable_http_client(f"{server.base_url}/mcp", http_client=http)
        async with Client(transport) as agent:
            return [(await agent.call_tool(tool, call)).structured_content for call in calls]


def test_from_a_generated_client_to_an_agents_question(generated):
    server, made = generated
    models = made("models")
    client = made("client").Client(str(server.base_url), httpx_args={"trust_env": False})

    def call(operation, *arguments, **options):
        return made(f"api.{operation}").sync(*arguments, client=client, **options)

    def record(store):
        entry = models.ReasonedEntry(
            type_=models.ReasonedEntryType.TECH_STACK_CHOICE,
            domain="baskets",
            layer=models.ReasonedEntryLayer.ARCHITECTURE,
            summary=f"Keep baskets in {store}",
            rationale="It is quick.",
        )
        return call("conflicts.record", body=entry)

    first, second = record("Redis"), record("Valkey")
    assert (first.status, first.held, second.held) == ("active", False, True)
    (conflict,) = second.conflicts
    assert (conflict.b, conflict.evidence[-1].kind) == (first.id, "scope")

    with server.stream("GET", "/v1/events?follow=true") as stream:
        data = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        opened = models.Event.from_dict(next(data))
        answer = call("conflicts.reply", body=models.Reply(f"proceed {opened.data.conflict_id}"))
        closed = models.Event.from_dict(next(data))
    assert (answer.released, closed.data.new_status) == ([second.id], "RESOLVED")
    assert call("conflicts.events", after=opened.seq).items == [closed]

    service = models.NativeRealization(
        "service.shop/basket", paths=["basket/**"], realizes=[second.id]
    )
    assert call("write.add", body=models.NativeDocument(realizations=[service])).ids == [service.id]
    shown = call("read.show", second.id)
    assert (shown.status, shown.realized_by) == ("active", [service.id])
    assert second.id in call("read.export", format_="yaml")
    assert call("read.show", "nothing").code == "unknown-id"

    (governing,) = asyncio.run(over_mcp(server, "governs", {"files": ["basket/app.py"]}))
    assert ids(governing) == [second.id] and "Valkey" in governing["brief"]
    (free,) = asyncio.run(over_mcp(server, "governs", {"files": ["README.md"]}))
    assert free["brief"].startswith("No decision is tied to these files. One may still")
    (page,) = asyncio.run(over_mcp(server, "search", {"text": "baskets", "limit": 1}))
    following = {"text": "baskets", "limit": 1, "cursor": page["next_cursor"]}
    assert ids(page) + ids(*asyncio.run(over_mcp(server, "search", following))) == [
        first.id,
        second.id,
    ]

    operations = Path("made/api").glob("*/[a-z]*.py")
    untyped = {module.stem for module in operations if "Response[Any" in module.read_text()}
    # `show` has no body when it is unchanged, and SPARQL has the standard's own formats.
    assert untyped == {"show", "sparql", "post_sparql"}
