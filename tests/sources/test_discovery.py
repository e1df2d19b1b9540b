import os
from pathlib import Path

import pytest

from decisis.engine import InputError, KnowledgeBase
from decisis.engine.sources import parallel
from support import git, ids, installed, record, write

RISK = "risks:\n  - id: risk.t/loss\n"


def read(*paths, **options):
    return ids(KnowledgeBase.from_files(*paths, **options).query("entities", limit=None))


@pytest.fixture
def repository():
    git("init")
    git("remote", "add", "origin", "git@example.org:team/Shop.git")
    write("README.md", "# Shop\n\n## Status\n\nActive\n")
    write("CHANGELOG.md", "# Changelog\n\n## 2025-01-01\n\n- A decision was made.\n")
    write("docs/install.md", "# Install\n\nStatus: draft\n\n## Steps\n\nRun it.\n")
    write("docs/blog/2025-01-01-launch.md", "---\nstatus: draft\ndate: 2025-01-01\n---\n# Launch\n")
    write("docs/adr/0001-queue.md", record("Queue"))
    write("docs/adr/README.md", "# Records\n")
    write("docs/adr/img/queue.png", "")
    write("pay/design/0001-ledger.md", record("Ledger"))
    write("governance/risks.yaml", RISK)
    write(
        "deploy/app.yaml",
        "annotations:\n  target: a/b\n  broken: {{ .Values }\n".replace("target", "x"),
    )
    write("package.json", '{"name": "shop", "questions": [{"id": 1}]}')
    write("src/decisions/engine.py", "")
    write("node_modules/x/docs/adr/0001-theirs.md", record("Theirs"))
    write(".gitignore", "build/\n*.draft.md\n")
    write("build/adr/0001-copy.md", record("Copy"))
    write("docs/adr/0002-next.draft.md", record("Next"))


def test_a_repository_root_gives_its_decisions_and_nothing_else(repository):
    files = KnowledgeBase.from_files(".")
    assert ids(files.query("entities")) == [
        "adr.shop.docs.adr/0001-queue",
        "risk.t/loss",
        "adr.shop.pay.design/0001-ledger",
    ]
    assert {skip["path"]: skip["reason"] for skip in files.check()["skipped"]} == {
        "docs/adr/README.md": "README",
        "docs/adr/0002-next.draft.md": "ignored by git",
        "docs/adr/img/queue.png": "not a kind of file that decisis reads",
    }


def test_ids_do_not_depend_on_where_one_stands_or_points(repository, monkeypatch):
    expected = ["adr.shop.docs.adr/0001-queue"]
    assert read("docs") == read("docs/adr", "docs") == read("docs/adr/0001-queue.md") == expected
    monkeypatch.chdir("docs/adr")
    assert read(".") == expected


def test_an_ignored_folder_is_read_when_asked_for(repository):
    assert read("build/adr") == ["adr.shop.build.adr/0001-copy"]


def test_a_nested_gitignore_can_take_a_file_back(repository):
    write("docs/adr/.gitignore", "!0002-*\n")
    assert len(read("docs")) == 2


def test_settings_exclude_files_and_name_collections(repository):
    write("decisis.toml", 'exclude = ["pay/"]\n[[collections]]\npath = "docs/adr"\nname = "Core"')
    write("docs/adr/web/0001-theme.md", record("Theme"))
    assert read(".") == ["adr.core/0001-queue", "adr.core.web/0001-theme", "risk.t/loss"]
    assert read("docs/adr/web", collection="given") == ["adr.given/0001-theme"]


def test_one_record_among_ordinary_docs_does_not_make_them_records():
    write("docs/0001-queue.md", record("Queue"))
    for name in ("install", "deploy", "faq"):
        write(f"docs/{name}.md", f"# {name}\n\nStatus: draft\n\nText.\n")
    files = KnowledgeBase.from_files("docs")
    assert (ids(files.query("entities")), len(files.check()["skipped"])) == (
        ["adr.docs/0001-queue"],
        3,
    )


def test_a_given_folder_of_terse_records_is_taken_at_its_word():
    write("notes/cache.md", "# Cache\n\nStatus: accepted\n\nWe cache.\n")
    assert read("notes") == ["adr.notes/cache"]


def test_namesake_folders_are_told_apart_by_their_parents():
    for team in ("pay", "ship"):
        write(f"{team}/adr/0001-a.md", record("A"))
    assert read("pay/adr") == ["adr.adr/0001-a"]
    assert read("pay/adr", "ship/adr") == ["adr.pay.adr/0001-a", "adr.ship.adr/0001-a"]


def test_two_files_cannot_state_one_id():
    write("k/a.yaml", RISK)
    write("k/b.yaml", RISK)
    [finding] = KnowledgeBase.from_files("k").unreadable_files()
    assert finding["origin"] == {"path": "k/b.yaml", "line": 2}
    assert "duplicate id risk.t/loss; it is already stated at k/a.yaml:2" in finding["message"]


@pytest.mark.parametrize(
    "text", ["decisons:\n  - id: decision.t/a\n", "decisions:\n  - id: no keyword\n"]
)
def test_a_typo_cannot_hide_a_native_file_in_a_given_folder(text):
    write("k/good.yaml", RISK)
    write("k/bad.yaml", text)
    [finding] = KnowledgeBase.from_files("k").unreadable_files()
    assert finding["origin"]["path"] == "k/bad.yaml"


@pytest.mark.parametrize(
    "text",
    [
        "questions: [{id: onboarding/name, prompt: hi}]",
        "annotations: [{target: apps/v1, foo: bar}]",
        "decisions:\n  - id: plain\n",
    ],
)
def test_other_programs_yaml_at_a_root_is_listed_and_left_alone(repository, text):
    write("cfg/other.yaml", text)
    assert "cfg/other.yaml" in [
        skip["path"] for skip in KnowledgeBase.from_files(".").check()["skipped"]
    ]


def test_a_typo_cannot_hide_a_native_file_at_a_root(repository, base):
    write("kb/mine.yaml", "realizations: [{id: service.t/a}]")
    base.import_files(".")
    write("kb/mine.yaml", "realisations: [{id: service.t/a}]")
    assert "unknown section 'realisations'" in base.import_files(".")["unreadable"][0]["message"]
    write("kb/mine.yaml", "decisons: [{id: decision.t/a}]")
    [finding] = KnowledgeBase.from_files(".").unreadable_files()
    assert "unknown section 'decisons'" in finding["message"]


def test_odd_entries_are_listed_and_never_followed(tmp_path):
    write("adr/0001-a.md", record("A"))
    Path("adr/0002-outside.md").symlink_to(write(tmp_path / "secret.md", record("Secret")))
    Path("adr/loop").symlink_to(".")
    os.mkfifo("adr/0003-pipe.md")
    Path(os.fsdecode(b"adr/0004-\xff.md")).write_text(record("Bytes"))
    report = KnowledgeBase.from_files("adr").check()
    assert (report["checked"], len(report["skipped"])) == (1, 4)


def test_many_files_are_read_alike_on_several_cores_and_on_one():
    for number in range(1, 251):
        write(
            f"adr/{number:04}-r.md",
            record(f"R{number}", f"Accepted. Amends ADR {number - 1 or 2}."),
        )
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})}
    command = ("query", "decisions", "--from", "adr", "--all", "--json")
    assert installed(*command).json == installed(*command, **one_core).json
    write("adr/0249-r.md", record("R", front="status: [oops"))
    ran = installed(*command)
    assert (ran.code, ran.json["total"]) == (0, 249)
    assert "adr/0249-r.md cannot be read" in ran.err


def test_a_share_that_fails_in_another_process_is_done_again(monkeypatch):
    monkeypatch.setattr(parallel, "_workers", lambda *_: 3)
    parent = os.getpid()

    def double(n):
        return 2 * n if n != 18 or os.getpid() == parent else 1 / 0

    assert list(parallel.spread(double, range(20))) == list(range(0, 40, 2))


def test_an_assumed_status_fills_only_silence():
    write("adr/0001-a.md", "# A\n\n## Context\n\nText.\n\n## Decision\n\nText.\n")
    write("adr/0002-b.md", record("B", "Pondering"))
    write("adr/0003-c.md", record("C", "Rejected"))
    found = KnowledgeBase.from_files("adr", assume_status="accepted").query("decisions")
    assert [entity["status"] for entity in found["items"]] == ["active", "unknown", "rejected"]


def test_settings_extend_the_vocabulary():
    write("adr/0001-a.md", record("A", "Blessed"))
    write("decisis.toml", '[vocabulary.status]\nactive = ["blessed"]')
    assert KnowledgeBase.from_files("adr").show("1")["status"] == "active"
    write("decisis.toml", '[vocabulary.status]\nactiv = ["blessed"]')
    with pytest.raises(InputError, match=r"decisis\.toml:1: .*activ"):
        read("adr")
