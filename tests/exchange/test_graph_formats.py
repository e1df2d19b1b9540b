import csv
import io
import json
import random
import re
from html import unescape

import networkx
import pytest

from decisis.engine import InputError, KnowledgeBase
from decisis.formats.exports import WRITERS
from decisis.formats.spreadsheet import csv_cell
from support import ids, random_graphs, rule

MARKUP = [
    'Use "quoted" R&D | <b>ops</b>',
    '=SUM(A1), "x"',
    '"]; evil -> x; \\N &lt; \\',
    "]]> <!-- `a` **b** $$c$$ #35; %%",
    "請求の保存先",
]


@pytest.fixture
def marked_up(base):
    base.add(
        {"decisions": [rule(f"m{n}", title=t, body=f"{t}\n\n{t}") for n, t in enumerate(MARKUP)]}
    )
    return base


@pytest.fixture
def linked(base):
    base.add(
        {
            "decisions": [
                rule("a", title="A", mandated_by="authority.t/law", relates_to="decision.t/b"),
                rule("b", relates_to="decision.t/a", depends_on="decision.t/a", mitigates="risk.t/gone"),
                rule("alone"),
                rule("c", supersedes="decision.t/d"),
                rule("d"),
            ],
            "authorities": [{"id": "authority.t/law", "mandates": ["decision.t/a", "decision.t/b"]}],
            "annotations": [{"target": "decision.t/a", "aspects": "data/personal"}],
        }
    )  # fmt: skip
    return base


def test_networkx_has_each_link_once_and_forwards(linked):
    graph = linked.to_networkx()
    assert sorted(edge for edge in graph.edges(keys=True) if edge[2] != "outcomes") == [
        ("decision.t/a", "authority.t/law", "mandated_by"),
        ("decision.t/a", "decision.t/b", "relates_to"),
        ("decision.t/b", "authority.t/law", "mandated_by"),
        ("decision.t/b", "decision.t/a", "depends_on"),
        ("decision.t/b", "risk.t/gone", "mitigates"),
        ("decision.t/c", "decision.t/d", "supersedes"),
    ]
    assert graph.in_degree("outcome/yes") == 5
    assert graph.nodes["risk.t/gone"]["type"] == "absent"
    assert graph.nodes["decision.t/a"]["aspects"] == ["data/personal"]


def test_the_networkx_graph_is_a_copy():
    base = KnowledgeBase.from_files(random_graphs.save({"decisions": [rule("a")]}))
    base.to_networkx().nodes["decision.t/a"]["outcomes"].clear()
    assert len(base.show("a")["outcomes"]) == 2


def test_graphml_is_that_graph(example):
    graph, read = example.to_networkx(), networkx.parse_graphml(example.export("graphml"))
    assert list(read) == list(graph)
    assert sorted(read.edges(data="link")) == sorted(graph.edges(keys=True))
    id = "decision.payments/refund-route"
    assert json.loads(read.nodes[id]["logic"]) == example.show(id)["logic"]


def test_diagrams_draw_each_link_and_no_outcome(linked):
    dot, mermaid = linked.export("dot"), linked.export("mermaid")
    assert '"decision.t/b" -> "authority.t/law" [label="mandated_by"];' in dot
    assert "n1 ---|relates_to| n2" in mermaid
    assert dot.count(" -> ") == len(re.findall(r"--[->]\|", mermaid)) == 6
    assert "outcome/" not in dot + mermaid


def test_csv_has_links_from_both_ends(linked):
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(linked.export("csv")))}
    assert list(rows) == ids(linked.query("entities"))
    assert rows["decision.t/a"]["required_by"] == "decision.t/b"
    assert rows["decision.t/a"]["outcomes"] == "outcome/yes; outcome/no"


def test_markup_stays_text_in_graphml_and_csv(marked_up):
    nodes = networkx.parse_graphml(marked_up.export("graphml")).nodes
    rows = list(csv.DictReader(io.StringIO(marked_up.export("csv"))))
    for n, title in enumerate(MARKUP):
        expected = [title, f"{title}\n\n{title}"]
        assert [nodes[f"decision.t/m{n}"][key] for key in ("title", "body")] == expected
        assert [rows[n]["title"], rows[n]["body"]] == [
            "'" * (title[0] == "=") + t for t in expected
        ]


def test_markup_stays_text_in_dot(marked_up):
    node = r'^  "\S+" \[label="((?:[^"\\]|\\["\\])*)\\ndecision\S+", shape=box, [^\]]*\];$'
    labels = re.findall(node, marked_up.export("dot"), re.MULTILINE)
    assert [unescape(re.sub(r"\\(.)", r"\1", label)) for label in labels] == MARKUP


def test_markup_stays_text_in_mermaid(marked_up):
    labels = re.findall(r'\["((?:[\w ,/-]|#\d+;)*)<br>decision', marked_up.export("mermaid"))
    assert [re.sub(r"#(\d+);", lambda m: chr(int(m[1])), label) for label in labels] == MARKUP


@pytest.mark.parametrize("format", ["turtle", "jsonld", "graphml", "dot", "mermaid", "csv"])
def test_no_export_holds_a_control_character_or_fails_on_nothing(base, format):
    nasty = "a\x1b]0;title\x07\x9b31m\u202eb\rc"
    base.add({"risks": [{"id": "risk.t/r", "title": nasty, "status": nasty, "extra": {nasty: 1}}]})
    assert not set("\x1b\x07\x9b\u202e\r") & set(base.export(format))
    assert "risk.t/r" in base.export(format)
    assert WRITERS[format]([]).strip()


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((text, f"'{text}") for text in ("=1", "+1", "-1", "@a", "\tx", " \n=1", "＝1")),
        (["=1", "b"], "'=1; b"),
        ("a=1", "a=1"),
        (-1.5, "-1.5"),
        (None, ""),
    ],
)
def test_a_cell_is_never_a_formula(value, cell):
    assert csv_cell(value) == cell


def test_stats(linked, cli):
    stats = linked.stats()
    assert stats["types"] == {"decision": 5, "authority": 1, "outcome": 2}
    assert stats["links"] == {"mandated_by": 2, "depends_on": 1, "supersedes": 1, "relates_to": 1}
    assert ids(stats["orphans"]) == ["decision.t/alone"]
    assert [ids(island) for island in stats["islands"]["items"]] == [
        ["decision.t/c", "decision.t/d"]
    ]
    assert [(item["id"], item["impact"]) for item in stats["load_bearing"]] == [("decision.t/a", 1)]
    assert linked.stats(limit=0)["orphans"] == {"total": 1, "items": []}
    assert linked.as_of(0).stats()["entities"] == 0
    assert "1 orphan, linked to nothing" in cli("stats").out
    with pytest.raises(InputError, match="negative"):
        linked.stats(limit=-1)


@pytest.mark.parametrize("seed", range(10))
def test_what_rests_on_a_decision_is_what_impact_finds(seed):
    base = KnowledgeBase.from_files(
        random_graphs.save(random_graphs.knowledge(random.Random(seed)))
    )
    totals = [(id, base.impact(id)["total"]) for id in ids(base.query("decisions"))]
    expected = sorted((pair for pair in totals if pair[1]), key=lambda pair: -pair[1])
    assert [(d["id"], d["impact"]) for d in base.stats(limit=99)["load_bearing"]] == expected
