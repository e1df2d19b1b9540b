"""Edits, renames, renumberings and overlapping imports, compared with a fresh read."""

import random
from itertools import count
from pathlib import Path

import pytest

from decisis.engine import KnowledgeBase
from decisis.engine.core.filesystem import Disk
from support import ids, names, write


@pytest.fixture(autouse=True)
def trusted_stamps(monkeypatch):
    """These files are only microseconds old, which would otherwise keep them out of the cache."""

    def stamp(self, file):
        return [file.stat().st_size, hash(file.read_bytes())] if file.is_file() else None

    monkeypatch.setattr(Disk, "stamp", stamp)


def adr(number, title, text=None, status="Accepted", name=None):
    text = text or f"We have agreed to {title.lower()} from now on."
    content = f"# {number}. {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{text}\n"
    return write(f"adr/{name or f'{number:04}-' + title.lower().replace(' ', '-')}.md", content)


def import_overtaken(open_base, meanwhile, *paths):
    """Imports, and runs `meanwhile` after the files were found but before the lock is taken."""
    pending = [meanwhile]

    def progress(stage, done, total):
        if stage == "Reading files" and pending:
            pending.pop()()

    open_base(progress=progress).import_files(*paths)
    assert not pending


def test_a_slow_import_does_not_undo_a_quick_one(base, open_base):
    write("kb/a.yaml", "risks: [{id: risk.t/a, title: Old}]")
    base.import_files("kb")

    def edit_and_import():
        write("kb/a.yaml", "risks: [{id: risk.t/a, title: New}]")
        base.import_files("kb")

    import_overtaken(open_base, edit_and_import, "kb", write("big.yaml", "risks: [{id: risk.t/b}]"))
    assert base.show("a")["title"] == "New"
    assert base.import_files("kb", "big.yaml")["tx"] is None


@pytest.mark.parametrize("slugs", [True, False])
@pytest.mark.parametrize("title", ["Encrypt data", "Protect what customers tell us"])
def test_tags_and_links_follow_a_renumbered_record(base, slugs, title):
    text = "All personal data is encrypted at rest, with keys that rotate every month."
    adr(1, "Record decisions", name=None if slugs else "0001")
    old = adr(2, "Encrypt data", text, name=None if slugs else "0002")
    base.import_files("adr")
    base.tag("2", "data/personal")
    base.add({"authorities": [{"id": "authority.eu/gdpr", "mandates": base.show("2")["id"]}]})
    old.unlink()
    adr(3, title, text, name=None if slugs else "0003")
    adr(2, "Use tabs", name=None if slugs else "0002")
    result = base.import_files("adr")
    assert (result["added"], result["removed"]) == (1, 0)
    moved = base.show("3")
    assert ids(base.by_aspect("data/personal")) == base.show("gdpr")["mandates"] == [moved["id"]]
    assert not slugs or base.show("0002-encrypt-data") == moved
    assert base.import_files("adr")["tx"] is None


def test_a_stranger_with_the_number_inherits_nothing_and_a_note_says_so(base):
    adr(1, "Record decisions")
    old = adr(2, "Encrypt data", "All personal data is encrypted at rest.")
    base.import_files("adr")
    base.tag("2", "data/personal")
    old.unlink()
    adr(2, "Use tabs", "Source files are indented with tabs.")
    assert "another title and text" in base.import_files("adr")["notes"][0]
    assert "aspects" not in base.show("2")


def test_a_record_that_takes_a_removed_ones_id_takes_nothing_else(base):
    adr(1, "Use tabs", name="0001")
    second = adr(2, "Encrypt data", name="0002")
    base.import_files("adr")
    base.tag("1", "about/tabs")
    base.tag("2", "about/data")
    second.unlink()
    adr(1, "Encrypt data", name="0001")
    assert "tags wait at adr.adr/0001-removed" in base.import_files("adr")["notes"][0]
    assert base.show("1")["aspects"] == ["about/data"]


def test_a_conflict_stays_with_its_record_when_two_swap_numbers(base):
    def put(postgres, other):
        file = adr(postgres, "Use PostgreSQL", name=f"{postgres:04}")
        file.write_text(f"---\nclaims: {{db: postgresql}}\n---\n{file.read_text()}")
        adr(other, "Use tabs", name=f"{other:04}")
        base.import_files("adr")

    put(1, 2)
    scope = {"type": "TECH_STACK_CHOICE", "domain": "d", "layer": "design"}
    base.record(**scope, summary="Oracle", rationale="r", claims={"db": "oracle"})
    put(2, 1)
    (conflict,) = base.conflicts(status="open")["items"]
    assert base.show(conflict["b"])["title"] == "Use PostgreSQL"


class Folder:
    """Records that are edited at random. Each has a subject that never changes."""

    def __init__(self, rng, slugs):
        self.rng, self.slugs = rng, slugs
        self.records, self.serial = {}, count(1)
        for _ in range(4):
            self.add()
        self.save()

    def add(self):
        subject = next(self.serial)
        self.records[subject] = {"number": self.free(), "title": f"Topic t{subject}", "text": 0}

    def free(self):
        used = {record["number"] for record in self.records.values()}
        return self.rng.choice([n for n in range(1, len(used) + 3) if n not in used])

    def change(self):
        one, other = self.rng.sample(sorted(self.records), 2)
        record, second = self.records[one], self.records[other]
        match self.rng.choice(["edit", "retitle", "renumber", "swap", "displace", "add"]):
            case "edit":
                record["text"] += 1
            case "retitle":
                record["title"] = f"Topic t{next(self.serial)}"
            case "renumber":
                record["number"] = self.free()
            case "swap":
                record["number"], second["number"] = second["number"], record["number"]
            case "displace":
                number, record["number"] = record["number"], self.free()
                self.add()
                self.records[max(self.records)]["number"] = number
            case "add":
                self.add()
        self.save()

    def save(self):
        for file in Path("adr").glob("*.md"):
            file.unlink()
        for subject, record in self.records.items():
            text = " ".join(f"s{subject}w{n}" for n in range(20)) + f" draft{record['text']}."
            name = None if self.slugs else f"{record['number']:04}"
            status = f"Accepted. Amends ADR {subject % 3 + 1}."
            adr(record["number"], record["title"], text, status, name)
        write("k/notes.yaml", f"risks: [{{id: risk.t/r{next(self.serial)}}}]")


def as_files_say(base):
    entities = [base.show(id) for id in ids(base.query("entities | sort id", limit=None))]
    own = ("aspects", "former_ids", "mitigates", "mitigated_by")
    return [
        {key: sorted(v) if isinstance(v, list) else v for key, v in e.items() if key not in own}
        for e in entities
        if "origin" in e
    ]


@pytest.mark.parametrize("seed", range(6))
def test_the_store_equals_the_files_whatever_the_order(seed, base, open_base):
    rng = random.Random(seed)
    folder = Folder(rng, slugs=seed % 2)
    base.import_files("adr", "k")
    marked = sorted(folder.records)
    for subject in marked:
        id = base.show(str(folder.records[subject]["number"]))["id"]
        base.tag(id, f"subject/s{subject}")
        base.add({"risks": [{"id": f"risk.own/s{subject}", "mitigated_by": id}]})

    def change_and_import():
        folder.change()
        base.import_files(*rng.choice([("adr",), ("adr", "k")]))

    for _ in range(8):
        for _ in range(rng.randint(1, 2)):
            folder.change()
        match rng.choice(["import", "overlap", "write"]):
            case "import":
                base.import_files("adr", "k")
            case "overlap":
                import_overtaken(open_base, change_and_import, "adr", "k")
            case "write":
                base.add({"risks": [{"id": "risk.own/spare"}]})
        assert base.unimported_files() == []
        assert as_files_say(base) == as_files_say(KnowledgeBase.from_files("adr", "k"))
        for subject in marked:
            (holder,) = base.by_aspect(f"subject/s{subject}")["items"]
            assert holder["title"] == folder.records[subject]["title"]
            assert holder["mitigates"] == [f"risk.own/s{subject}"]
    assert len(names(base.query("decisions"))) == len(folder.records)
