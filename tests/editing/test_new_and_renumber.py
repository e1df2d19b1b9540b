"""`new --supersedes`, the keys of a template, and `renumber`."""

import shutil
from pathlib import Path

import pytest

from support import SHARED, commit, git
from support.records import nygard, snapshot

REAL_FOLDERS = sorted(f for f in (SHARED / "data" / "adr").glob("*") if f.is_dir())
TEMPLATE = """---
status: {proposed | accepted}
deciders: {who decides}
tags: [adr, storage]
authors:
  - someone
review:
  every: year # at least
sidebar_position: 999
supersedes: 0000-example.md
---
# {title}

## Decision
"""


def text(path):
    return Path(path).read_text(encoding="utf-8")


def test_a_new_record_keeps_the_keys_of_its_template(files, cli):
    files({"adr/template.md": TEMPLATE, "adr/0001-a.md": nygard(1, "A")})
    made = cli("new", "Bigger", "--supersedes", "1", "--json").json
    assert made["files"] == ["adr/0002-bigger.md"]
    assert made["text"].split("\n")[1:10] == [
        "status: proposed",
        "deciders: # {who decides}",
        "tags: [adr, storage]",
        "authors:",
        "#   - someone",
        "review:",
        "  every: year # at least",
        "sidebar_position: 2",
        "supersedes: [0001-a.md] # 0000-example.md",
    ]
    assert text("adr/0001-a.md") == nygard(1, "A")
    assert cli("check", "--strict").code == 0


def test_nothing_is_written_for_what_cannot_be_superseded(files, cli):
    files({"adr/0001-a.md": nygard(1, "A", "Rejected")})
    before = snapshot()
    assert [cli("new", "B", "--supersedes", name).code for name in "17"] == [1, 2]
    assert snapshot() == before


def test_a_successor_goes_in_the_folder_of_its_predecessor(files, cli):
    files({"a/adr/0001-a.md": nygard(1, "A"), "b/adr/0001-b.md": nygard(1, "B")})
    assert cli("new", "C", "--supersedes", "0001-b", "--json").json["path"] == "b/adr/0002-c.md"
    assert (
        "(0001-a.md)"
        in cli("new", "D", "--supersedes", "1", "--in", "a/adr", "--json").json["text"]
    )


@pytest.mark.parametrize("folder", REAL_FOLDERS, ids=lambda folder: folder.name)
def test_a_real_folder_takes_a_supersession(folder, cli):
    shutil.copytree(folder, "adr", copy_function=shutil.copyfile)

    def warnings():
        findings = cli("check", "adr", "--json").json["findings"]
        return {(f["invariant"], f["entity"]) for f in findings if f["severity"] != "info"}

    records = cli(
        "query",
        "decisions where status = active or status = proposed",
        "--all",
        "--from",
        "adr",
        "--json",
    ).json["items"]
    old, known, before = records[0], warnings(), snapshot()
    path = cli("new", "Another way", "--supersedes", old["id"], "--from", "adr", "--json").json[
        "path"
    ]
    assert (
        cli("activate", path, "--edit", "--from", "adr").code
        == cli("index", "--from", "adr").code
        == 0
    )
    new = cli("show", path, "--from", "adr", "--json").json
    assert (new["status"], new["supersedes"]) == ("active", [old["id"]])
    assert cli("show", old["id"], "--from", "adr", "--json").json["status"] == "superseded"
    assert warnings() <= known
    was, now = (state[old["origin"]["path"]].splitlines() for state in (before, snapshot()))
    assert len(set(was) ^ set(now)) <= 4


def test_a_clash_is_mended_with_its_references(files, cli):
    git("init")
    files({
        "adr/0001-a.md": nygard(1, "A", "Superseded by [2. Mine](0002-mine.md)", "Unlike [ADR-2](0002-theirs.md)."),
        "adr/0002-theirs.md": nygard(2, "Theirs"),
        "adr/0002-mine.md": "---\nnav_order: 2\nid: ADR-0002\n---\n" + nygard(2, "Mine 2", decision="![](0002-mine.png)"),
        "adr/README.md": "| No. | Title |\n|--|--|\n| 0002 | [Mine 2](0002-mine.md) |\n",
        "src/a.py": "# adr/0002-mine.md\n# ADR-2\n# https://e.org/blob/1a2b/0002-mine.md\n",
        "risks.yaml": "risks:\n  - {id: risk.a/b, mitigated_by: adr.project.adr/0002-mine}\n",
    })  # fmt: skip
    commit()
    assert "decisis renumber" in cli("check").out
    before = snapshot()
    assert "+# 3. Mine 2" in cli("renumber", "adr/0002-mine.md", "--dry-run").out
    assert (cli("renumber", "adr/0002-mine.md", "--to", "1").code, snapshot()) == (2, before)

    result = cli("renumber", "adr/0002-mine.md", "--json").json
    assert (result["path"], result["unclear"]) == ("adr/0003-mine.md", ["src/a.py:2", "src/a.py:3"])
    assert text("adr/0003-mine.md") == before["adr/0002-mine.md"].decode().replace(
        "2\nid: ADR-0002", "3\nid: ADR-0003"
    ).replace("# 2.", "# 3.")
    assert text("adr/0001-a.md") == nygard(
        1, "A", "Superseded by [3. Mine](0003-mine.md)", "Unlike [ADR-2](0002-theirs.md)."
    )
    assert text("adr/README.md").endswith("| 0003 | [Mine 2](0003-mine.md) |\n")
    assert text("src/a.py").startswith(
        "# adr/0003-mine.md\n# ADR-2\n# https://e.org/blob/1a2b/0002-"
    )
    assert "adr/0003-mine}" in text("risks.yaml")
    assert cli("check", "--strict").code == 0


def test_a_number_that_only_one_record_has_is_followed_everywhere(files, cli):
    git("init")
    files({
        "adr/0009-a/README.rst": "9. Plan\n=======\n\n:Status: Accepted\n",
        "adr/0001-b/README.md": nygard(1, "B", decision="See ADR 9 and [it](../0009-a/), not ADR 90."),
        "src/a.py": "# ADR-0009\n",
    })  # fmt: skip
    cli("import", "adr")
    cli("tag", "9", "data/personal")
    assert cli("renumber", "9", "--json").json["unclear"] == []
    assert text("adr/0010-a/README.rst").startswith("10. Plan\n========\n")
    assert "See ADR 10 and [it](../0010-a/), not ADR 90." in text("adr/0001-b/README.md")
    assert text("src/a.py") == "# ADR-0010\n"
    assert "data/personal" in cli("show", "10", "--json").json["aspects"]


def test_the_files_of_a_renumbered_folder_are_reported_where_they_now_are(files, cli):
    own = nygard(2, "B") + "\nSee https://example.com/0002-b for the discussion.\n"
    files(
        {
            "adr/0001-a/README.md": nygard(1, "A"),
            "adr/0002-b/README.md": own,
            "adr/0002-b/notes.md": "Notes on [the record](../0002-b/README.md).\n",
        }
    )
    result = cli("renumber", "2", "--to", "5", "--from", "adr", "--json").json
    assert result["files"] == ["adr/0005-b/README.md", "adr/0005-b/notes.md"]
    assert [place.partition(":")[0] for place in result["unclear"]] == ["adr/0005-b/README.md"]
