import asyncio
import json
import os
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from support import DECISIS, ids, serving, write
from support.gate import entry, hold


def on_stdio(*arguments):
    return Client(
        StdioServerParameters(command=DECISIS, args=["mcp", *arguments], env=dict(os.environ))
    )


@asynccontextmanager
async def over_http(server, token):
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
        transport = streamable_http_client(f"{server.base_url}/mcp", http_client=http)
        async with Client(transport) as client:
            yield client


def talk(connection, *calls):
    """The tools on offer, then the result of each call: its data, or the text of its error."""

    async def run():
        async with connection as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            results = [await client.call_tool(*call) for call in calls]
        return tools, *(r.content[0].text if r.is_error else r.structured_content for r in results)

    return asyncio.run(run())


def test_four_doors_give_the_same_answers(example, cli):
    query, file, amount = (
        "decisions where in force and outcome/reject",
        "services/checkout/a.py",
        {"amount": 120},
    )
    # The tool and its arguments, the method's result, the command, the URL, and what to compare.
    questions = [
        (
            ("query", {"text": query}),
            example.query(query),
            ("query", query),
            f"query?q={query}",
            ids,
        ),
        (
            ("impact", {"id": "gdpr"}),
            example.impact("gdpr"),
            ("impact", "gdpr"),
            "impact/gdpr",
            ids,
        ),
        (
            ("governs", {"files": [file]}),
            example.governs(file),
            ("governs", file),
            f"governs?file={file}",
            ids,
        ),
        (
            ("show", {"id": "erasure"}),
            example.show("erasure"),
            ("show", "erasure"),
            "entities/erasure",
            dict,
        ),
        (
            ("suggest_placement", {"aspects": ["data/personal"]}),
            example.suggest_placement("data/personal"),
            ("suggest-placement", "data/personal"),
            "suggest-placement?aspect=data/personal",
            ids,
        ),
        (
            ("check", {}),
            example.check(),
            ("check",),
            "check",
            lambda r: [f for f in r["findings"] if f["severity"] != "info"],
        ),
    ]
    evaluation = ("eval", {"id": "refund-route", "inputs": amount})
    _, evaluated, *answers = talk(on_stdio(), evaluation, *(question[0] for question in questions))
    with serving() as client:
        for by_mcp, (_, by_python, line, url, part) in zip(answers, questions, strict=True):
            others = (by_mcp, cli(*line, "--json").json, client.get(f"/v1/{url}").json())
            assert part(by_python)
            assert [part(other) for other in others] == [part(by_python)] * 3, line
        assert evaluated == client.post("/v1/eval/refund-route", json={"inputs": amount}).json()
    assert evaluated == example.evaluate("refund-route", amount)
    assert evaluated == cli("eval", "refund-route", "--inputs", json.dumps(amount), "--json").json


def test_it_is_read_only_unless_told_and_its_errors_help(example):
    calls = [
        ("record", entry("Use tea", rationale="r")),
        ("show", {"id": "erasur"}),
        ("search", {"text": "refun"}),
    ]
    tools, refused, unknown, found = talk(on_stdio(), *calls)
    assert all(
        tool.annotations.read_only_hint and tool.description and tool.output_schema
        for tool in tools.values()
    )
    assert "record" in refused
    assert "Did you mean decision.privacy/erasure" in unknown
    assert "decision.payments/refund-route" in ids(found)
    assert example.history()["items"][0]["tx"] == 1


def test_it_leads_with_ask_and_governs_and_says_plainly_what_is_wrong(example):
    question = {"text": "can I keep orders in MongoDB?"}
    calls = [("ask", question), ("ask", {}), ("ask", question | {"limit": "all"}), ("aks", {})]
    tools, answer, *errors, unknown = talk(on_stdio(), *calls, ("show", {"id": "nothing"}))
    assert list(tools)[:2] == ["ask", "governs"]
    assert (ids(answer), answer["confident"]) == (ids(example.ask(**question)), True)
    assert errors[0] == "usage: The argument `text` is missing."
    assert errors[1].startswith("usage: The argument `limit` is 'all'.") and "http" not in errors[1]
    assert errors[2] == "usage: There is no tool 'aks'. Did you mean ask?"
    assert unknown.startswith("unknown-id: Nothing is called")


def test_an_unknown_argument_is_refused_and_nothing_is_written(base):
    rehearsal = ("record", entry("Use tea", rationale="r") | {"dry_run": True})
    _, refused, misspelt = talk(on_stdio("--allow-writes"), rehearsal, ("search", {"txt": "a"}))
    assert "Unknown argument 'dry_run'" in refused and "Did you mean text?" in misspelt
    assert not base.exists()


def test_an_agent_can_record_but_never_clear_the_gate(base):
    first, held, _ = hold(base)
    sidestep = entry("Use tea", rationale="r", domain="other", supersedes=first)
    calls = [("record", entry("Use Redis", rationale="r")), ("record", sidestep), ("conflicts", {})]
    _, recorded, refused, conflicts = talk(on_stdio("--allow-writes"), *calls)
    assert recorded["held"]
    assert "needs the role reviewer" in refused
    assert (conflicts["total"], base.show(held)["status"]) == (3, "proposed")


def test_an_agent_works_a_map_inside_the_project_and_leaves_people_their_questions(base):
    base.new_map("Billing", "Invoices go out.", local="plan")
    ticket = {"map": "plan", "question": "Which?", "type": "research"}
    mine = {"map": "plan", "session": "s"}
    _, *_, hitl, frontier, outside = talk(
        on_stdio("--allow-writes"),
        ("map_add", ticket | {"title": "Measure", "interaction": "afk"}),
        ("map_add", ticket | {"title": "Choose", "interaction": "hitl", "blocked_by": [1]}),
        ("map_claim", mine | {"number": 1}),
        ("map_close", mine | {"number": 1, "answer": "It is small."}),
        ("map_close", mine | {"number": 2, "answer": "Mine."}),
        ("map_frontier", {"map": "plan"}),
        ("map_frontier", {"map": ".."}),
    )
    assert isinstance(hitl, str)
    assert [ticket["title"] for ticket in frontier["frontier"]] == ["Choose"]
    assert "outside the project" in outside


def test_an_agent_fills_a_bundle_and_starts_a_dossier(base):
    write("spec.md", "# Spec\n\n## Storage\n\nWhich ledger?\n")
    base.new_bundle("billing", folder="bundle")
    _, _, asked, started, linted = talk(
        on_stdio("--allow-writes"),
        ("bundle_add", {"bundle": "bundle", "items": [{"question": "Which currency?"}]}),
        ("bundle_packet", {"bundle": "bundle"}),
        ("dossier_new", {"question": "Which ledger?", "origin": "spec.md§Storage"}),
        ("dossier_lint", {}),
    )
    assert asked["packet"]["questions"][0]["question"] == "Which currency?"
    assert started["path"] == "decisions/D-001-ledger/DECISION.md"
    assert linted["findings"]


def test_prompts_carry_their_arguments_as_data():
    async def run():
        async with on_stdio() as client:
            names = [prompt.name for prompt in (await client.list_prompts()).prompts]
            return names, await client.get_prompt("author_decision", {"question": 'a"\nb'})

    names, prompt = asyncio.run(run())
    assert names == ["author_decision", "research_dossier", "work_map"]
    assert prompt.messages[0].content.text.endswith('{"question": "a\\"\\nb"}')


@pytest.mark.parametrize("flags", [(), ("--mcp-writes",)])
def test_over_http_it_goes_by_the_token_and_names_no_paths(base, flags):
    reader, reviewer = (
        base.create_token(f"the {role}", role)["token"] for role in ("reader", "reviewer")
    )
    call = ("record", entry("Use tea", rationale="r"))
    with serving(*flags) as server:
        tools, refused = talk(over_http(server, reader), call)
        _, recorded = talk(over_http(server, reviewer), call)
    assert isinstance(refused, str)
    assert not [name for name in tools if name.startswith(("map_", "bundle_", "dossier_"))]
    assert isinstance(recorded, dict) == bool(flags)
    assert [change["actor"] for change in base.history()["items"]] == ["the reviewer"] * len(flags)


def test_an_agent_graduates_fog_and_gives_a_ticket_back(base):
    base.new_map("Billing", "Invoices go out.", local="plan")
    ticket = {
        "title": "Who files VAT?",
        "question": "Who?",
        "type": "research",
        "interaction": "afk",
    }
    mine = {"map": "plan", "session": "s", "number": 1}
    *_, claimed, released = talk(
        on_stdio("--allow-writes"),
        ("map_fog", {"map": "plan", "patches": ["Tax abroad", "Dunning"]}),
        ("map_add", ticket | {"map": "plan", "from_fog": "tax"}),
        ("map_claim", mine),
        ("map_release", mine),
    )
    assert (claimed["state"], released["state"], released["fog"]) == (
        "WAITING",
        "ACTIVE",
        ["Dunning"],
    )


def test_an_agent_that_may_write_reads_the_files_while_there_is_no_store():
    write("decisis.toml", 'paths = ["risks.yaml"]')
    write("risks.yaml", "risks: [{id: risk.t/fraud}]")
    calls = [("search", {}), ("record", entry("Use tea", rationale="r"))]
    _, found, recorded = talk(on_stdio("--allow-writes"), *calls)
    assert (ids(found), recorded["status"]) == (["risk.t/fraud"], "active")
