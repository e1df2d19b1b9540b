"""Kinds of misreading that were met in real repositories."""

import pytest

OLD = {"adr/0001-old.md": "# Old\n\nStatus: Accepted\n", "adr/0002-older.md": "# Older\n"}
NEW = "adr/0007-new.md"


@pytest.fixture
def links(link):
    """The links of a record, by their targets' numbers."""

    def links(text, path=NEW):
        fields = link(OLD | {path: text})[path].fields
        names = ("supersedes", "superseded_by", "amends", "amended_by", "depends_on", "relates_to")
        return {name: [int(id[4:8]) for id in fields[name]] for name in names if name in fields}

    return links


@pytest.mark.parametrize(
    "text",
    [
        "## Supersede ADR 1 at once\n\nDeclined, for it still holds.",
        "## Ways\n\n### Way 4: supersede ADR 1\n\nCostly.",
        "- Supersede ADR 1: rejected, since most of it holds.",
        "Supersedes ADR 1? We have not agreed.",
        "Write `Supersedes ADR 1` in the header.",
        "A link reads “This supersedes ADR 1”.",
        "For example, this supersedes ADR 1.",
        "## Examples\n\nSupersedes ADR 1.",
        "Dies löst das Problem aus ADR 1.",
        "This replaces cron, as decided in ADR 1.",
        "The limit (updated by ADR 1) stays.",
    ],
)
def test_no_link_from_an_option_a_question_an_example_or_another_sense(links, text):
    assert links(f"# New\n\n## Context\n\nIt came up.\n\n## Decision\n\n{text}\n") == {
        "relates_to": [1]
    }


def test_no_link_from_a_listing_in_asciidoc(links):
    assert links("= New\n\n[listing]\nAmends ADR 1\n\n\tAmends ADR 2\n", "adr/0007-new.adoc") == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dies löst ADR 1 ab.", {"supersedes": [1]}),
        ("Supersedes ADR 1 for mobile clients.", {"amends": [1]}),
        ("Supersedes: ADR 1 Decision C", {"amends": [1]}),
        ("Supersedes: ADR 1, point 3", {"amends": [1]}),
        ("Supersedes: ADR 1 Rule engine", {"supersedes": [1]}),
        ("This amends ADR-0001, 0002.", {"amends": [1, 2]}),
        ("This supersedes ADRs 1 & 2.", {"supersedes": [1, 2]}),
        ("This supersedes ADR 1 and 2 scripts.", {"supersedes": [1]}),
        ("| Requires | 1, 2 |\n|-|-|", {"depends_on": [1, 2]}),
        ("Requires: Postgres 2", {}),
    ],
)
def test_links(links, text, expected):
    assert links(f"# New\n\n{text}\n") == expected


def test_a_partial_successor_stays_partial_when_the_record_ends(links):
    status = "Accepted. Parts of this were superseded by ADR 1.\n\nSuperseded by ADR 2"
    assert links(f"# New\n\n## Status\n\n{status}\n") == {"superseded_by": [2], "amended_by": [1]}


def test_a_link_whose_text_names_another_record(link):
    record = link(OLD | {NEW: "# New\n\nSee [ADR 2](0002-older.md), [ADR 1](0002-older.md)."})[NEW]
    [fault] = record.origin.faults
    assert fault.message == "The link says 'ADR 1', but leads to record 2."


@pytest.mark.parametrize(
    ("text", "status", "date"),
    [
        ("Статус: Принято\nДата: 5 марта 2024", "active", "2024-03-05"),
        ("Status: Föråldrad\nBeslutsdatum: 5 maj 2024", "retired", "2024-05-05"),
        ("Status: Odrzucona\nData: 5 marca 2024", "rejected", "2024-03-05"),
        ("Status: Foreslått\nDato: 5. desember 2024", "proposed", "2024-12-05"),
        ("상태: 폐기됨\n날짜: 2024년 3월 5일", "retired", "2024-03-05"),
        ("Status (current): Accepted / Date (CET): 2024-03-05", "active", "2024-03-05"),
        ("Date: 2024-01-01\nDate ratified: 2024-03-05", "unknown", "2024-03-05"),
        ("Start date: 2024-03-05\nDue date: 2024-01-01", "unknown", "2024-03-05"),
        ("Due date: 2024-03-05", "unknown", None),
        ("Due: 2024-03-05", "unknown", None),
        ("Status: Proposed (decision due 2024-03-05)", "proposed", None),
        ('Status: <StatusChip value="Rejected"/>', "rejected", None),
        ('<adr-badge status="draft"></adr-badge>', "proposed", None),
        ("Status: one of draft, accepted, superseded", "unknown", None),
        ("Status: Draft -> Accepted -> Retired", "retired", None),
    ],
)
def test_status_and_date(read, text, status, date):
    fields = read(f"# New\n\n{text}\n").fields
    assert (fields["status"], fields.get("date")) == (status, date)


def test_a_history_in_front_matter_newest_first(read):
    fields = read("---\nstatus:\n- retired: 2024-05-01\n- approved: 2023-01-02\n---\n# New").fields
    assert (fields["status"], fields["date"], fields["ended"]) == (
        "retired",
        "2023-01-02",
        "2024-05-01",
    )


@pytest.mark.parametrize("month", ["March 2023", "2023-03", "03/2023", "2023年3月"])
def test_a_month_alone_is_no_day(read, month):
    record = read(f"# New\n\nStatus: Accepted {month}\n")
    assert (record.fields.get("date"), record.fields["date_month"]) == (None, "2023-03")
    assert record.origin.faults == ()


def test_a_folder_settles_the_order_of_its_dates(link, faults):
    def second(first):
        return link({"adr/0001-a.md": f"Date: {first}", NEW: "Date: 03/04/2024"})[NEW]

    assert second("12/25/2023").fields["date"] == "2024-03-04"
    assert second("25/12/2023").fields["date"] == "2024-04-03"
    assert faults(second("01/02/2023")) == ["record-date-ambiguous"]


@pytest.mark.parametrize(
    ("sentence", "chosen"),
    [("We go with Files over Redis.", "option/files"), ("We chose to wait for Monday.", None)],
)
def test_a_choice_in_prose(read, sentence, chosen):
    text = f"# New\n\n## Options\n\n- Redis\n- Files\n\n## Decision\n\n{sentence}\n"
    assert read(text).fields.get("chosen") == chosen


def test_a_merge_conflict_in_front_matter_but_not_in_code(read, faults):
    conflict = "<<<<<<< ours\nstatus: accepted\n=======\nstatus: rejected\n>>>>>>> theirs\n"
    record = read(f"---\ntitle: New\n{conflict}---\nText.\n")
    assert (record.fields["status"], faults(record)) == ("unknown", ["record-merge-resolved"])
    assert record.origin.faults[0].line == 3
    assert faults(read(f"# New\n\n```\n{conflict}```\n")) == []


def test_a_number_that_could_be_a_year(read):
    assert read("# New\n\nStatus: accepted\n", "adr/pdr-1999.md").fields["number"] == 1999
