"""Below the limits, time grows in step with the input."""

import pytest
from fuzz.stretching import Stretch, runs_away
from fuzz.targets import TARGETS

from support.planning import MAP

RECORD = "# 7. Cache\n\nStatus: accepted\n\n"
TICKET = "# Tax\n\nType: research\nStatus: resolved\n"
DOSSIER = "---\nstatus: accepted\nsources_used: [web]\n---\n# DECISION D-002: A\n\n"
RULE = "decisions:\n- id: decision.t/a\n  outcomes: [outcome/yes, outcome/no]\n  logic: "
DMN = '<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="t">'
TABLE = f'{DMN}<decision name="a"><decisionTable>', "</decisionTable></decision></definitions>"
MAP_START, MAP_END = MAP.format(notes="", decided="|", fog="").split("|")

CASES = [
    (
        "markdown",
        RECORD + "## Options\n\n",
        "- Option ¤\n",
        '\n## Decision\n\nChosen option: "Option 3"',
    ),
    ("markdown", RECORD + "## Options\n\n", "- " + "long " * 45 + "¤\n", ""),
    ("markdown", RECORD + "## Options\n\n", "### Option ¤: a\n\n", ""),
    ("markdown", RECORD + "## Status\n\n", "Superseded by ADR ¤\n\n", ""),
    ("markdown", RECORD + "## Status\n\n", "Accepted 2025-01-01\n", ""),
    ("markdown", RECORD + "## Status\n\nSupersedes ", "[a](¤-a.md), ", ""),
    ("markdown", RECORD, "supersedes ADR ¤ ", ""),
    ("markdown", RECORD, "**Date**: [a](¤.md)\n", ""),
    ("markdown", RECORD, "**Date**: [a](¤.md) | ", ""),
    ("markdown", RECORD + "|a|b|\n|-|-|\n", "|Status|[a](¤.md)|\n", ""),
    ("markdown", RECORD + "<table><tr>", "<td><a href='¤.md'>a</a></td>", ""),
    ("markdown", RECORD, "## Decision\n\n", ""),
    ("markdown", RECORD, "a[^¤]\n\n[^¤]: [a](¤.md)\n\n", ""),
    ("markdown", "---\na: b\n", "key¤: a\n", "---\n" + RECORD),
    ("restructured", "Cache\n=====\n\n", "` ", ""),
    ("restructured", "Cache\n=====\n\n", "`a¤`_\n\n.. _a¤: ¤.rst\n\n", ""),
    ("restructured", "Cache\n=====\n\n", "- a\n  b\n", ""),
    ("restructured", "Cache\n=====\n\n- a\n", "  b\n", ""),
    ("asciidoc", "= Cache\n\n", ":a¤: {a¤}\n", ""),
    ("asciidoc", "= Cache\n\n|===\n", "|a\n", ""),
    ("asciidoc", "= Cache\n\n* a\n", "b\n", ""),
    ("map", MAP_START, "- [a](¤-a.md)\n", MAP_END),
    ("ticket", TICKET + "\n## Answer\n\n", "Answered by: ¤\n\n", ""),
    ("ticket", TICKET + "Blocked by: ", "¤, ", ""),
    ("dossier", DOSSIER + "## Question\n\nFrom", " ", "a"),
    (
        "dossier",
        DOSSIER + "## Options Considered\n\n",
        "### Option A: ¤\n\n",
        "## Decision\n\nDecision: Option B",
    ),
    ("dossier", DOSSIER + "## Implications\n\n", "- supersedes D-¤\n", ""),
    ("dossier", DOSSIER + "## Implications\n\n- supersedes ", "D-¤, ", ""),
    ("dossier", DOSSIER + "## Evidence Gathered\n\n", "### a¤\n\n", "## Rationale\n\nIt is."),
    (
        "bundle",
        '{"decisions": [{"id": "a", "question": "b", "status": "resolved", "resolution": "a',
        " ",
        'b"}]}',
    ),
    (
        "bundle",
        '{"decisions": [',
        '{"id": "a¤", "question": "b"},',
        '{"id": "a", "question": "b"}]}',
    ),
    ("predicate", "{all: [", "{key: a¤, op: present},", "]}"),
    ("predicate", "{any: [", "{key: a, op: <, value: ¤},", "]}"),
    ("yaml", RULE + "{style: table, rows: [{then: a, when: {", "a¤: 1, ", "}}]}"),
    ("yaml", RULE + "{style: table, rows: [", "{then: a¤, when: {a: ¤}}, ", "]}"),
    ("yaml", RULE + "{style: table, rows: [{then: a, when: {a: ['", ".", "x']}}]}"),
    (
        "dmn",
        TABLE[0],
        "<input><inputExpression><text>a¤</text></inputExpression></input>",
        "<output/>" + TABLE[1],
    ),
    ("dmn", TABLE[0], '<output name="a¤"/>', TABLE[1]),
    (
        "dmn",
        TABLE[0] + "<output/>",
        '<rule><outputEntry><text>"a¤"</text></outputEntry></rule>',
        TABLE[1],
    ),
    (
        "dmn",
        TABLE[0] + "<output><outputValues><text>",
        '"value number ¤", ',
        "null</text></outputValues></output>" + TABLE[1],
    ),
    (
        "dmn",
        DMN,
        '<itemDefinition name="a¤"/><decision name="b¤"><decisionTable><output/></decisionTable></decision>',
        "</definitions>",
    ),
    ("batch", "a", ",b¤", "\n1\n"),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}:{case[2][:30]}")
def test_many_of_one_thing(case):
    name, *parts = case
    assert not runs_away(TARGETS[name], Stretch(*parts), 20_000)


LINES = {
    "markdown": (RECORD + "## Status\n\nAccepted ", ""),
    "restructured": ("Cache\n=====\n\nStatus\n------\n\nAccepted ", ""),
    "asciidoc": ("= Cache\n\n== Status\n\nAccepted ", ""),
    "map": (MAP_START + "- ", MAP_END),
    "ticket": (TICKET + "Blocked by: ", ""),
    "dossier": (DOSSIER + "## Implications\n\n- ", ""),
    "cell": ("", ""),
}


@pytest.mark.parametrize("name", LINES)
def test_long_lines_of_markup(name):
    before, after = LINES[name]
    pieces = [*"[(<{*_`|1 ", "[a](", "*a ", "` ", "1."]
    assert [p for p in pieces if runs_away(TARGETS[name], Stretch(before, p, after))] == []


def test_quadratic_time_is_noticed():
    slow = TARGETS["cell"]._replace(parse=lambda text: [text.count("a") for _ in text])
    assert runs_away(slow, Stretch("", "a"))
