import pytest


@pytest.mark.parametrize(
    "written",
    [
        *("2025-03-14", "2025/3/14", "2025.03.14", "20250314", "2025-03-14T23:30:00-08:00"),
        *("14.3.2025", "14.03.25", "14-03-2025", "14/03/2025", "3/14/2025"),
        *("14-March-2025", "14 Mar 2025", "March 14, 2025", "Mar. 14th, 2025", "2025-Mar-14"),
        *("Friday, the 14th of March 2025", "14. März 2025", "14 mars 2025", "14 maart 2025"),
        *("14 de marzo de 2025", "14 de março de 2025", "2025年3月14日", "２０２５年３月１４日"),
    ],
)
def test_spellings(read, faults, written):
    record = read(f"# T\n\nDate: {written}\n")
    assert (record.fields.get("date"), faults(record)) == ("2025-03-14", [])


@pytest.mark.parametrize(
    "text",
    [
        "---\ndate: 2025-03-01\n---\n# T",
        "---\ndate: '2025-03-01'\n---\n# T",
        "---\nlast_update: 2025-03-01\n---\n# T",
        "+++\ndate = 2025-03-01T23:00:00-08:00\n+++\n# T",
        "# T\n\n- **Date:** 2025-03-01\n- Updated: 2025-09-09",
        "# T\n\n| Date | 1 March 2025 |\n|-|-|\n",
        "# T\n\n## 日付\n\n2025-03-01",
        "# T\n\n_1er mars 2025_",
        "# T\n\n## Status\n\n**Accepted** 2025-03-01",
        "# T\n\n## Status\n\n- Proposed 2025-01-09\n- Accepted 2025-03-01",
        "# T\n\n## Changelog\n\n- 2025/5/30: Reworded\n- 01.03.2025: First draft",
    ],
)
def test_places(read, text):
    assert read(text).fields["date"] == "2025-03-01"


def test_a_stated_date_wins_over_the_file_name(read):
    assert read("# T", "adr/2025-03-01-cache.md").fields["date"] == "2025-03-01"
    assert read("# T\n\nDate: 2025-04-02", "adr/20250301-cache.md").fields["date"] == "2025-04-02"


@pytest.mark.parametrize(
    "written", ["", "n/a", "insert date", "dd.mm.yyyy", "January , 2026", "2026-01", "0000-00-00"]
)
def test_no_full_date_is_no_date(read, faults, written):
    record = read(f"# T\n\nDate: {written}\n\n## Context\n\nOn 2020-02-02 it broke.")
    assert ("date" in record.fields, faults(record)) == (False, [])


@pytest.mark.parametrize("written", ["01/02/2024", "01-02-2024", "2024-02-30", "31 June 2024"])
def test_ambiguous_and_impossible_dates_are_faults(read, written):
    record = read(f"# T\n\nDate: {written}\n")
    [fault] = record.origin.faults
    assert "date" not in record.fields
    assert (fault.invariant, fault.line) == ("record-date-ambiguous", 3)
    assert written in fault.message


def test_the_setting_or_the_file_name_settles_the_order(read):
    text = "# T\n\nDate: 01/02/2024\n"
    assert read(text, extra={"date_order": "day-first"}).fields["date"] == "2024-02-01"
    assert read(text, extra={"date_order": "month-first"}).fields["date"] == "2024-01-02"
    assert read(text, "adr/20240201-x.md").fields["date"] == "2024-02-01"


def test_the_date_of_a_dead_status_is_the_end(read):
    fields = read("# T\n\n## Status\n\nAccepted 2022-05-06\n\nDeprecated on 2024-03-01").fields
    assert (fields["date"], fields["ended"]) == ("2022-05-06", "2024-03-01")
    assert "ended" not in read("# T\n\nStatus: Superseded by ADR 2024-03-01").fields
