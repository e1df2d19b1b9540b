import datetime

import pytest

from decisis.engine import InputError
from decisis.formats.adr import draft_record, link_records

TODAY = datetime.date(2030, 4, 5)
PARTS = "\n\n## Context\n\nSlow.\n\n### Only here\n\n## Decision\n\nCache.\n"
FRAME = "\n\n## Context\n\n## Decision\n"

FOLDERS = {
    "sections": (
        "0009-a.md",
        "# 9. A\n\nDate: 2020-01-01\n\n## Status\n\nAccepted\n\nAmends [x](0001-x.md)" + PARTS,
        "0010-use-queues.md",
        "# 10. Use queues\n\nDate: 2030-04-05\n\n## Status\n\nProposed" + FRAME,
    ),
    "front matter": (
        "ADR-007_a_b.md",
        "---\nid: ADR-007\nstatus: accepted\ngoverns: pay/**\n---\n# ADR-007: A" + PARTS,
        "ADR-008_use_queues.md",
        "---\nid: ADR-008\nstatus: proposed\ndate: 2030-04-05\n---\n# ADR-008: Use queues" + FRAME,
    ),
    "dated": (
        "20200101-a.md",
        "# A\n\n- Status: accepted\n- Tags: web" + PARTS,
        "20300405-use-queues.md",
        "# Use queues\n\n- Status: proposed\n- Date: 2030-04-05\n- Tags:" + FRAME,
    ),
    "table in a folder of its own": (
        "003-a/README.md",
        "# A\n\n| | |\n|-|-|\n| Date | 1 May 2020 |\n| Status | Done |\n| Scope | All |" + PARTS,
        "004-use-queues/README.md",
        "# Use queues\n\n| | |\n|-|-|\n| Date | 2030-04-05 |\n| Status | Proposed |\n| Scope |  |"
        + FRAME,
    ),
    "German": (
        "01-a.md",
        "# A\n\n## Status\n\nAkzeptiert\n\n## Entscheidung\n\nJa.\n",
        "02-use-queues.md",
        "# Use queues\n\nDatum: 2030-04-05\n\n## Status\n\nVorgeschlagen\n\n## Entscheidung\n",
    ),
    "reStructuredText": (
        "0001-a.rst",
        "1. A\n####\n\nStatus\n******\n\n**Accepted**\n",
        "0002-use-queues.rst",
        "2. Use queues\n#############\n\nDate: 2030-04-05\n\nStatus\n******\n\n**Proposed**\n",
    ),
    "AsciiDoc": (
        "ADR001-a.adoc",
        "= ADR001: A\n:status: accepted\n\n* Status: {status}\n* Date: 1.2.2020\n",
        "ADR002-use-queues.adoc",
        "= ADR002: Use queues\n:status: proposed\n\n* Status: {status}\n* Date: 2030-04-05\n",
    ),
}


@pytest.mark.parametrize(("path", "text", "name", "draft"), FOLDERS.values(), ids=FOLDERS)
def test_the_next_record_follows_the_latest(read, vocabulary, path, text, name, draft):
    assert draft_record("Use queues", TODAY, [read(text, path)], None, vocabulary) == (name, draft)


@pytest.mark.parametrize("folder", FOLDERS.values(), ids=FOLDERS)
@pytest.mark.parametrize(
    "title", ["請求の保存先", 'A "b" & <i>c</i> | *d*: `e` #', "3. Try", "Status"]
)
def test_any_title_reads_back(read, vocabulary, folder, title):
    name, text = draft_record(title, TODAY, [read(folder[1], folder[0])], None, vocabulary)
    record = read(text, name)
    assert (record.fields["title"], record.origin.faults) == (title, ())


def test_an_empty_folder(vocabulary):
    assert draft_record("Use queues", TODAY, [], None, vocabulary) == (
        "0001-use-queues.md",
        "# 1. Use queues\n\nDate: 2030-04-05\n\n## Status\n\nProposed"
        + FRAME
        + "\n## Consequences\n",
    )


@pytest.mark.parametrize(
    "head",
    [
        "# NUMBER. TITLE\n\nDate: DATE\n\n## Status\n\nSTATUS",
        "# Title\n\n**Status**: (Proposed|Accepted)\n\n**Author**: [name](@handle)",
        "---\nstatus: {draft | superseded by [5](0005-example.md)}\ndate: {day}\n---\n# {title}",
        "# ADR-NNNN: [name]\n\n## Status\n\n- [ ] Proposed\n- [ ] Accepted",
    ],
)
def test_a_template_is_filled_in(read, vocabulary, head):
    template = head + "\n\n## Context\n\nSay what hurts.\n\n- Amends [ADR-2](0002-x.md)\n"
    name, text = draft_record("Use queues", TODAY, [], ("template.md", template), vocabulary)
    [record] = link_records([read(text, name)], lambda path: False)
    found = [record.fields[field] for field in ("title", "status", "date", "number")]
    assert found == ["Use queues", "proposed", "2030-04-05", 1]
    assert "Say what hurts." in text
    assert "](" not in text


def test_the_number_follows_the_highest_of_the_usual_series(read, vocabulary):
    records = [read("# A", name) for name in ("0012-a.md", "0003-b.md", "OPS-0090-c.md")]
    assert draft_record("Use queues", TODAY, records, None, vocabulary)[0] == "0013-use-queues.md"


def test_a_name_that_is_taken_is_not_used_again(read, vocabulary):
    records = [read("# A\n\nStatus: done", "20300405-a.md")]
    assert draft_record("A", TODAY, records, None, vocabulary)[0] == "20300405-a-2.md"


@pytest.mark.parametrize("title", ["", " \n", "???"])
def test_a_title_without_words_is_refused(vocabulary, title):
    with pytest.raises(InputError, match="cannot be the title"):
        draft_record(title, TODAY, [], None, vocabulary)
