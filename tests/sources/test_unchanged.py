import json
from pathlib import Path

import pytest

from decisis.engine.core.filesystem import Disk, pending_name
from decisis.engine.sources import importer
from support import write

RISKS = "risks:\n  - id: risk.t/fire\n  - id: risk.t/flood\n"
NOTES = "annotations:\n  - target: risk.t/fire\n    aspects: [data/personal]\n"


@pytest.fixture
def imported(base, monkeypatch):
    def stamp(self, file):
        return [*file.stat()[1:7], file.stat().st_ctime_ns] if file.exists() else None

    # These files are only microseconds old, which would otherwise make them suspect.
    monkeypatch.setattr(Disk, "stamp", stamp)
    write("k/risks.yaml", RISKS)
    write("k/notes.yaml", NOTES)
    write("k/README.md", "# Knowledge\n")
    base.import_files("k")
    return base


def in_full(base, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(importer, "find_unchanged", lambda *_: None)
        return base.import_files("k", dry_run=True)


def test_unchanged_native_files_are_not_compared_with_the_store(imported, monkeypatch):
    expected = in_full(imported, monkeypatch)
    monkeypatch.delattr(importer, "Importer")
    assert imported.import_files("k", dry_run=True) == expected
    assert imported.import_files("k") | {"dry_run": True} == expected
    assert expected["unchanged"] == 2


CHANGES = {
    "edit": lambda base: write("k/risks.yaml", RISKS.replace("flood", "storm")),
    "new file": lambda base: write("k/sub/more.yaml", "risks:\n  - id: risk.t/theft\n"),
    "new skipped file": lambda base: write("k/other.yaml", "colour: red\n"),
    "removed file": lambda base: Path("k/notes.yaml").unlink(),
    "broken file": lambda base: write("k/notes.yaml", NOTES + "  - [\n"),
    "interrupted edit": lambda base: write(f"k/{pending_name('risks.yaml')}", RISKS),
    "write": lambda base: base.tag("risk.t/flood", "data/public"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen_as_a_full_import_sees_it(imported, monkeypatch, change):
    CHANGES[change](imported)
    for _ in range(2):
        expected = in_full(imported, monkeypatch)
        assert imported.import_files("k", dry_run=True) == expected
        imported.import_files("k")


def test_patterns_are_matched_again_although_their_file_is_unchanged(imported, monkeypatch):
    write("k/code.yaml", "realizations:\n  - id: service.t/api\n    paths: [src/**]\n")
    imported.import_files("k")
    monkeypatch.delattr(importer, "Importer")
    with pytest.raises(NameError):
        imported.import_files("k")


def test_an_import_of_many_batches_is_whole(base):
    risks = [{"id": f"risk.t/r{n}", "aspects": [f"topic/t{n % 7}"]} for n in range(4_200)]
    write("k/risks.json", json.dumps({"risks": risks}))
    base.import_files("k")
    write("k/risks.json", json.dumps({"risks": [r | {"title": "New"} for r in risks[1_000:]]}))
    expected = base.import_files("k", dry_run=True)
    result = base.import_files("k")
    assert (result["changed"], result["removed"]) == (3_200, 1_000)
    assert result["findings"] == expected["findings"] != []
    assert base.verify()["ok"]
