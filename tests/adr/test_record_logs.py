"""Files that hold many decisions."""

import pytest

from decisis.formats.adr import NotARecord, is_log, link_records, read_records, repeating_logs

HEADER = "# Ferry decisions\n\nStatus values: Proposed | Accepted\n\n"
FIRST = """\
## D-01 — Sail hourly

**Status:** Superseded by [D-03](#d-03-sail-twice-an-hour)
**Decided:** 2024-01-10

**Decision.** One boat leaves
on the hour.

---

"""
SECOND = "## D-02: Carry bicycles (rejected)\n\nThe deck is too small, as D-01 says.\n\n"
THIRD = "## D-03 Sail twice an hour\n\n- Status: accepted\n- Date: 2024-06-01\n\nA second boat.\n"


@pytest.fixture
def entries(vocabulary):
    def entries(text, path="DECISIONS.md"):
        records = read_records(text, path, "ferry", vocabulary)
        assert not isinstance(records, NotARecord), records
        return link_records(records, lambda path: False)

    return entries


def shown(records, *names):
    return [tuple(record.fields.get(name) for name in names) for record in records]


def test_each_entry_has_its_own_fields_lines_and_links(entries):
    first, second, _ = records = entries(HEADER + FIRST + SECOND + THIRD)
    assert shown(records, "number", "title", "status", "date") == [
        (1, "Sail hourly", "superseded", "2024-01-10"),
        (2, "Carry bicycles", "rejected", None),
        (3, "Sail twice an hour", "active", "2024-06-01"),
    ]
    assert first.fields["superseded_by"] == ["adr.ferry/decisions-d-3"]
    assert first.fields["statement"] == "One boat leaves on the hour."
    assert first.fields["body"] == FIRST.removesuffix("\n---\n\n")
    assert (first.origin.line, first.origin.lines["status"], second.origin.line) == (5, 7, 15)
    assert second.fields["relates_to"] == [first.id]
    assert not any(record.origin.faults for record in records)


@pytest.mark.parametrize(
    "parts",
    [
        [FIRST, SECOND, THIRD],
        [f"## 9.{n} {title}\n\nStatus: accepted\n\n" for n, title in enumerate(["Ab", "Cd", "Ef"])],
        [f"## 2024-01-01: {title}\n\nWe do.\n\n" for title in ("Ab", "Cd", "Ef")],
    ],
)
def test_ids_outlast_adding_and_reordering(entries, parts):
    def ids(parts):
        return {r.fields["title"]: r.id for r in entries("# Decisions\n\n" + "\n".join(parts))}

    whole = ids(parts)
    assert len(set(whole.values())) == 3
    assert ids([part.replace("9.0", "9.7") for part in reversed(parts)]) == whole
    assert ids(parts[:1]).items() <= whole.items()


def test_an_arc42_chapter_in_asciidoc(entries):
    entry = "=== {}\n\n==== Status\n\n{}\n\n==== Entscheidung\n\nSo ist es.\n\n"
    text = "== Architekturentscheidungen\n\n" + entry.format("Kasse", "Veraltet")
    records = entries(
        text + entry.format("Lager", "Angenommen"), "09_architekturentscheidungen.adoc"
    )
    assert shown(records, "title", "status", "number") == [
        ("Kasse", "retired", None),
        ("Lager", "active", None),
    ]


def test_entries_under_topics_and_days(entries):
    text = (
        "# Log\n\n## Boats\n\n### 2024-02-03\n\n#### Paint them\n\nRed.\n\n#### Name them\n\nYes."
    )
    assert shown(entries(text, "decision-log.md"), "title", "date") == [
        ("Paint them", "2024-02-03"),
        ("Name them", "2024-02-03"),
    ]


def test_a_table(entries):
    text = """\
Decision register
=================

====== ======= ========= ==================
ID     Topic   Decision  Status
====== ======= ========= ==================
DEC-1  Fuel    Diesel    Replaced by DEC-2
DEC-2  Fuel    Batteries Approved 2024-05-06
====== ======= ========= ==================
"""
    first, second = records = entries(text, "docs/register.rst")
    assert shown(records, "title", "status", "date") == [
        ("Fuel: Diesel", "superseded", None),
        ("Fuel: Batteries", "active", "2024-05-06"),
    ]
    assert (first.fields["superseded_by"], second.origin.lines["status"]) == ([second.id], 8)


def test_a_list(entries):
    text = (
        "# Decisions\n\n- 2024-01-02: Sell tickets on board. It is quick.\n- 2024-03-04: No cash\n"
    )
    assert shown(entries(text), "title", "date") == [
        ("Sell tickets on board", "2024-01-02"),
        ("No cash", "2024-03-04"),
    ]


def test_a_summary_table_lends_its_status_and_a_sample_is_left_out(entries):
    text = (
        "# Decisions\n\n| ID | Title | Status |\n|-|-|-|\n| ADR-1 | Hourly | Retired |\n\n"
        "## ADR-1: Hourly\n\nWe do.\n\n## ADR-XXX: Title\n\nStatus: Proposed\n"
    )
    [record] = entries(text)
    assert (record.fields["status"], record.origin.lines["status"]) == ("retired", 5)


def test_a_link_from_another_file_leads_to_the_entry_that_it_names(entries, read):
    log = entries(HEADER + FIRST + SECOND + THIRD)
    text = "# Night\n\nAmends: [the timetable](../DECISIONS.md#d-03-sail)\n\nSee [all](../DECISIONS.md)."
    *_, record = link_records([*log, read(text, "adr/0001-night.md")], lambda path: False)
    assert (record.fields["amends"], record.fields.get("relates_to")) == ([log[2].id], None)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("adr/0004-decisions.md", "# Many\n\n" + FIRST + SECOND),
        ("adr/cache.md", "# Cache decisions\n\nStatus: accepted\n\n## Decision 1: A\n\nA.\n\n## Decision 2: B\n\nB."),
        ("feature/adr.md", "# ADR-12: Cache\n\n## Status\n\nAccepted\n\n## Decision\n\nYes."),
    ],
)  # fmt: skip
def test_one_record_with_several_parts_stays_one(entries, path, text):
    [record] = entries(text, path)
    assert "log" not in record.origin.memo


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("DECISIONS.md", "| ADR | Title | Status |\n|-|-|-|\n| [1](adr/0001-a.md) | Ab | Accepted |\n"),
        ("DECISIONS.md", "# Decisions\n\n## On boats\n\nMusings.\n\n## On piers\n\nMore."),
        ("making-decisions.md", "# Making decisions\n\n## 1. Ask\n\nAsk.\n\n## 2. Vote\n\nVote."),
    ],
)  # fmt: skip
def test_what_only_looks_like_a_log(vocabulary, path, text):
    assert isinstance(read_records(text, path, "ferry", vocabulary), NotARecord)


def test_a_table_in_an_ordinary_document_is_no_log(vocabulary):
    text = "# Design\n\n## Key points\n\n| Decision | Status |\n|-|-|\n| Ab | Done |\n"
    assert not is_log(text, "design.md", vocabulary)
    assert is_log(text, "design-decisions.md", vocabulary)


def test_a_log_that_only_sums_up_other_files(entries, read):
    files = {"DECISIONS.md": entries(HEADER + FIRST + THIRD)}
    files["adr/0001-x.md"] = [read("# Paint the pier", "adr/0001-x.md")]
    assert repeating_logs(files) == []
    files["adr/0001-x.md"] = [read("# Sail hourly", "adr/0001-x.md")]
    assert repeating_logs(files) == ["DECISIONS.md"]
