import os
import shutil
from pathlib import Path

import pytest

from decisis.engine import InputError, NotFoundError
from decisis.engine.core.filesystem import Disk
from support import broken, ids, names, record, rule, write

LAW = "authority.t/law"


def counts(result):
    return tuple(result[key] for key in ("added", "changed", "removed", "unchanged"))


@pytest.fixture
def imported(base, monkeypatch):
    # These files are only microseconds old, which would otherwise make them suspect.
    monkeypatch.setattr(
        Disk, "stamp", lambda self, file: [*file.stat()[1:7], file.stat().st_ctime_ns]
    )
    write("adr/0001-queue.md", record("Queue"))
    write("adr/0002-cache.md", record("Cache", "Accepted. Amends ADR 1."))
    write("adr/README.md", "# Records\n")
    write("k.yaml", f"authorities:\n  - id: {LAW}\n    mandates: adr.adr/0001-queue\n")
    assert counts(base.import_files("adr", "k.yaml")) == (3, 0, 0, 0)
    return base


def test_a_second_import_reads_and_changes_nothing(imported):
    again = imported.import_files("adr", "k.yaml")
    assert (counts(again), again["tx"], again["files_read"]) == ((0, 0, 0, 3), None, 0)
    assert again["skipped"] == [{"path": "adr/README.md", "reason": "README"}]


def test_an_edit_is_followed_and_annotations_stay(imported):
    imported.tag("1", "data/personal")
    imported.link("1", "depends_on", "2")
    write("adr/0001-queue.md", record("Queue", "Rejected"))
    result = imported.import_files("adr")
    assert (counts(result), result["files_read"]) == ((0, 1, 0, 1), 1)
    entity = imported.show("1")
    assert (entity["status"], entity["aspects"]) == ("rejected", ["data/personal"])
    assert (entity["depends_on"], entity["mandated_by"]) == (["adr.adr/0002-cache"], [LAW])


def test_an_edit_that_keeps_size_and_time_is_seen(base):
    file = write("adr/0001-a.md", record("A", "Accepted"))
    base.import_files("adr")
    before = file.stat()
    file.write_text(record("A", "Rejected"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert counts(base.import_files("adr")) == (0, 1, 0, 0)


def test_a_moved_line_is_no_change_but_the_place_follows(imported):
    write("k.yaml", "# A comment.\n" + Path("k.yaml").read_text())
    assert counts(imported.import_files("k.yaml")) == (0, 0, 0, 1)
    assert (imported.show(LAW)["origin"]["line"], imported.history(LAW)["total"]) == (3, 1)


@pytest.mark.parametrize("path", ["adr", "adr/0001-events.md"])
def test_a_renamed_record_is_the_same_entity(imported, path):
    imported.tag("1", "data/personal")
    imported.add({"decisions": [rule("a", depends_on="adr.adr/0001-queue")]})
    Path("adr/0001-queue.md").rename("adr/0001-events.md")
    result = imported.import_files(path)
    assert (result["added"], result["removed"]) == (0, 0)
    entity = imported.show("adr.adr/0001-queue")
    assert (entity["id"], entity["aspects"]) == ("adr.adr/0001-events", ["data/personal"])
    assert (entity["required_by"], entity["mandated_by"]) == (["decision.t/a"], [LAW])
    assert entity["amended_by"] == ["adr.adr/0002-cache"]
    assert imported.history("1")["items"][-1]["tx"] == 1
    assert broken(imported.check(), "decision-refs-resolve") == []
    assert imported.import_files("adr", "k.yaml")["tx"] is None


def test_renames_chain_and_can_be_undone(imported):
    write("notes.yaml", "annotations:\n  - {target: adr.adr/0001-queue, aspects: x/y}\n")
    imported.import_files("notes.yaml")
    for old, new in (("queue", "events"), ("events", "bus"), ("bus", "queue")):
        Path(f"adr/0001-{old}.md").rename(f"adr/0001-{new}.md")
        imported.import_files("adr", "notes.yaml")
        assert imported.import_files("adr", "k.yaml", "notes.yaml")["tx"] is None
        assert names(imported.by_aspect("x/y")) == [f"0001-{new}"]
        assert imported.show("adr.adr/0001-events")["mandated_by"] == [LAW]


def test_a_removed_file_goes_and_its_annotations_wait_for_it(imported):
    imported.tag("2", "data/personal")
    text = Path("adr/0002-cache.md").read_text()
    Path("adr/0002-cache.md").unlink()
    assert counts(imported.import_files("adr")) == (0, 0, 1, 1)
    assert broken(imported.check(), "decision-refs-resolve") == ["0002-cache"]
    with pytest.raises(NotFoundError):
        imported.show("2")
    write("adr/0002-cache.md", text)
    imported.import_files("adr")
    assert imported.show("2")["aspects"] == ["data/personal"]


def test_a_path_that_is_gone_is_followed_once_and_a_typo_never(imported):
    shutil.rmtree("adr")
    assert counts(imported.import_files("adr")) == (0, 0, 2, 0)
    with pytest.raises(InputError, match="no such file"):
        imported.import_files("adr")
    assert ids(imported.query("entities")) == [LAW]


def test_a_new_record_mends_a_link_in_one_that_was_not_read_again(imported):
    write("adr/0003-old.md", record("Old", "Superseded by [New](0004-new.md)"))
    assert broken(imported.import_files("adr"), "record-link-resolves") == ["0003-old"]
    imported.import_files(write("adr/0004-new.md", record("New")))
    assert imported.show("4")["supersedes"] == ["adr.adr/0003-old"]
    assert broken(imported.check(), "record-link-resolves") == []


def test_a_namesake_folder_imported_later_leaves_the_first_ones_ids(imported):
    write("ship/adr/0001-queue.md", record("Queue"))
    imported.import_files("ship/adr")
    assert imported.import_files("adr", "ship")["tx"] is None
    assert ids(imported.query("decisions where number = 1")) == [
        "adr.adr/0001-queue",
        "adr.ship.adr/0001-queue",
    ]


def test_options_are_remembered_and_a_new_collection_name_is_a_rename(imported):
    write("adr/0003-silent.md", "# Silent\n\n## Context\n\nText.\n\n## Decision\n\nText.\n")
    imported.import_files("adr", collection="core", assume_status="active")
    assert imported.import_files("adr")["tx"] is None
    assert imported.show("3")["status"] == "active"
    assert imported.show(LAW)["mandates"] == ["adr.core/0001-queue"]


def test_an_entity_can_move_to_another_file_but_not_be_in_two(imported):
    shutil.copy("k.yaml", "other.yaml")
    with pytest.raises(InputError, match=r"other\.yaml:2: duplicate id .* k\.yaml:2"):
        imported.import_files("other.yaml")
    Path("k.yaml").unlink()
    assert counts(imported.import_files("other.yaml")) == (0, 0, 0, 1)


def test_a_file_takes_over_from_the_store_only_what_it_says_alike(base):
    base.add({"risks": [{"id": "risk.t/a", "title": "Loss"}]})
    with pytest.raises(InputError, match="differently in the store"):
        base.import_files(write("k.yaml", "risks: [{id: risk.t/a}]"))
    base.import_files(write("k.yaml", base.export()))
    assert base.show("a")["origin"]["path"] == "k.yaml"


def test_violations_are_imported_and_reported(base):
    result = base.import_files(write("k.yaml", "decisions: [{id: decision.t/a}]"))
    assert (result["tx"], broken(result, "decision-outcomes-closed")) == (1, ["a"])


def test_a_successor_accepted_in_its_file_ends_what_the_store_owns(imported):
    imported.add({"decisions": [rule("old", status="active")]})
    imported.import_files(write("adr/0003-new.md", record("New", "Proposed")))
    imported.supersede("old", "3", "Simpler.")
    imported.import_files(write("adr/0003-new.md", record("New", "Accepted")))
    assert imported.show("old")["retirement_reason"] == "Simpler."
