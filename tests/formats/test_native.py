import codecs
import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from decisis.engine import InputError, KnowledgeBase
from decisis.ontology.models import json_schema
from support import CHECKOUT, rule, write

CLEAN = """decisions:
  - id: decision.t/größe
    title: Größe “ändern”
    form: choice
    date: 2025-03-01
    governs: src/**
"""


def read(text, name="k.yaml"):
    return KnowledgeBase.from_files(write(name, text)).query("entities")["items"][0]


def test_values_stay_as_written():
    entity = read("""
        decisions:
          - id: :Decision.T--A
            title: no
            Review-By: "2025/3/1"
            services: on
            claims: {python: 3.10, zip: 0010, tls: true}
            extra: {day: 2025-03-01, ratio: 0.5, count: 3, none: ~}
            logic_style: llm
            logic_body: Ask.
    """)
    assert (entity["id"], entity["title"], entity["services"]) == ("decision.t/a", "no", ["on"])
    assert entity["review_by"] == "2025-03-01"
    assert entity["claims"] == {"python": "3.10", "zip": "0010", "tls": "true"}
    assert entity["extra"] == {"day": "2025-03-01", "ratio": 0.5, "count": 3, "none": None}
    assert entity["logic"] == {"style": "llm", "instruction": "Ask."}


def test_anchors_merges_and_several_documents():
    text = "risks:\n- &r {id: r/a, severity: low}\n- {<<: *r, id: r/b}\n---\nrisks: {id: r/c}\n"
    found = KnowledgeBase.from_files(write("k.yaml", text)).query("risks | select id, severity")
    assert [tuple(row.values()) for row in found["items"]] == [
        ("r/a", "low"),
        ("r/b", "low"),
        ("r/c", None),
    ]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "  \n").encode(),
        CLEAN.replace("form: choice", "FORM:  Choice").replace("decisions", "Decisions").encode(),
        CLEAN.replace("2025-03-01", "2025-03-01T23:30:00-08:00").encode(),
    ],
    ids=range(9),
)
def test_files_as_people_save_them(data):
    clean = read(CLEAN, "folder/k.yaml")
    Path("folder/k.yaml").write_bytes(data)
    assert KnowledgeBase.from_files(".").query("entities")["items"] == [clean]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
BAD = [
    ("k.yaml", "decisions:\n  - id: a/b\n   title: x\n", 3, "bad-yaml", "indentation"),
    ("k.yaml", "decisions:\n  - id: a/b\n    outcoms: [a/b]\n", 3, "unknown-key", "mean outcomes"),
    ("k.yaml", "decisions:\n  - id: a/b\n    zzz:\n", 3, "unknown-key", "under `extra`"),
    ("k.yaml", "risks:\n  - id: a/b\n    mandated_by: a/c\n", 3, "unknown-key", "mandated_by"),
    ("k.yaml", "decisons: []\n", 1, "unknown-key", "mean decisions"),
    ("k.yaml", "risks:\n  - id: a/b\n  - id: A/B\n", 3, "duplicate-id", "at line 2"),
    ("k.yaml", "risks:\n  - id: a/b\n    title: x\n    title: y\n", 4, "duplicate-key", "line 3"),
    ("k.yaml", "risks:\n  - {id: a/b, title: x, Title: y}\n", 2, "bad-value", "twice"),
    ("k.yaml", "risks:\n  - id: a/b\n    aspects: [two words]\n", 3, "bad-keyword", "'two words'"),
    ("k.yaml", "risks:\n  - title: x\n", 2, "missing-key", "no id"),
    ("k.yaml", "risks:\n  - a/b\n", 1, "bad-value", "must be a mapping"),
    ("k.yaml", "- id: a/b\n", 1, "bad-document", "sections"),
    ("k.yaml", "decisions:\n  - id: a/b\n    status: actve\n", 3, "bad-value", "mean active"),
    ("k.yaml", "decisions:\n  - id: a/b\n    date: 01/02/2024\n", 3, "bad-value", "YYYY-MM-DD"),
    (
        "k.yaml",
        "decisions:\n  - {id: a/b, status: active, aspects: status/retired}\n",
        2,
        "bad-value",
        "contradicts",
    ),
    (
        "k.yaml",
        "annotations:\n  - {target: a/b, aspects: status/active}\n",
        2,
        "bad-value",
        "cannot change",
    ),
    ("k.yaml", 'risks:\n  - id: a/b\n    title: "a\\0b"\n', 3, "bad-value", "U+0000"),
    ("k.yaml", "risks:\n  - id: a/b\n    title: a\x1bb\n", 3, "bad-yaml", "U+001B"),
    ("k.yaml", "risks: !!python/object/apply:os.getcwd []\n", 1, "bad-yaml", "tag"),
    ("k.yaml", "risks: &loop [*loop]\n", 1, "bad-yaml", "anchor"),
    ("k.yaml", "risks: " + "[" * 100_000, 1, "too-deep", "64"),
    ("k.yaml", BOMB, 6, "too-large", "aliases"),
    ("k.json", '{"risks": [\n{"id": "a/b",}]}', 2, "bad-json", "broken JSON"),
    (
        "k.json",
        '{"risks": [\n{"title": "}{\\"",\n"idd": "a/b"}]}',
        2,
        "missing-key",
        "k.json:3: unknown key",
    ),
    ("k.json", '{"risks": [],\n"risks": []}', 2, "duplicate-key", "line 1"),
    ("k.json", '{"risks": [{"id": "a/b", "title": "\\ud800"}]}', 1, "bad-value", "U+D800"),
    ("k.json", "[" * 100_000, 1, "too-deep", "64"),
]


@pytest.mark.parametrize(("name", "text", "line", "code", "said"), BAD, ids=range(len(BAD)))
def test_bad_input_names_its_place_and_leaves_the_store(base, cli, name, text, line, code, said):
    base.add({"decisions": [rule("a")]})
    for command in ("add", "import", "check"):
        ran = cli(command, write(name, text), "--json")
        error = ran.json["error"]
        assert (ran.code, error["code"]) == (2, code)
        assert error["message"].startswith(f"{name}:{line}: ")
        assert said in f"{error['message']} {error['hint']}"
    assert base.history()["total"] == 1


@pytest.mark.parametrize(("name", "megabytes"), [("k.yaml", 256), ("0001-a.md", 5)])
def test_a_file_past_its_limit_is_refused_unread(name, megabytes):
    with Path(name).open("wb") as file:
        file.truncate(megabytes * 2**20 + 1)
    with pytest.raises(InputError, match=f"{name}: .* limit of {megabytes} MB"):
        KnowledgeBase.from_files(name)


def test_a_file_that_ends_inside_a_character_is_named():
    Path("k.yaml").write_bytes("risks:\n- {id: a/b, title: Größe}\n# ä".encode()[:-1])
    with pytest.raises(InputError, match=r"k\.yaml:3: .*encoding"):
        KnowledgeBase.from_files("k.yaml")


def test_the_schema_accepts_the_example_and_its_export_and_refuses_a_typo(example):
    validator = jsonschema.Draft202012Validator(json_schema())
    validator.check_schema(json_schema())
    validator.validate(json.loads(example.export("json")))
    for file in (CHECKOUT / "data/larkspur/knowledge").iterdir():
        validator.validate(json.loads(json.dumps(yaml.safe_load(file.read_text()), default=str)))
    assert not validator.is_valid({"decisions": [{"id": "a/b", "outcoms": []}]})
    assert not validator.is_valid({"decisions": [{"id": "a/b", "status": "actve"}]})
