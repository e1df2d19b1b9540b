"""Numbers, titles, and what is a record at all."""

import pytest

from decisis.formats.adr import (
    NotARecord,
    is_decision_folder_name,
    is_template_name,
    read_record,
    record_folder,
    record_signs,
)

PARTS = "\n\n## Status\n\nAccepted\n\n## Context\n\nSlow.\n\n## Decision\n\nCache.\n"


@pytest.mark.parametrize(
    ("name", "number", "series"),
    [
        ("007-cache.md", 7, ""),
        ("7_cache.MD", 7, ""),
        ("0000-use-records.md", 0, ""),
        ("adr-014-c++ and more.md", 14, ""),
        ("ADR021-two_words.md", 21, ""),
        ("ACME-ADR-Billing-0007-x.md", 7, "acme-billing"),
        ("ACME-ADR-OPS-001.md", 1, "acme-ops"),
        ("PAY-112-x.md", 112, "pay"),
        ("0007a-x.md", 7, "a"),
        ("2024-003-x.md", 3, "2024"),
        ("0007-cache/README.md", 7, ""),
        ("20250203-cache.md", None, ""),
        ("2025-02-03.cache.md", None, ""),
        ("adr-draft-cache.md", None, ""),
        ("ADRx-cache.md", None, ""),
        ("use-http-2.md", None, ""),
        ("3d-maps.md", None, ""),
    ],
)
def test_file_names(read, name, number, series):
    record = read("# Cache" + PARTS, f"adr/{name}")
    assert (record.fields.get("number"), record.origin.series) == (number, series)


def test_ids(read):
    assert read("# T", "../x/ADR-007 Größe.md").id == "adr.shop/adr-007-größe"
    assert read("# T", "adr/0007-x/index.md").id == "adr.shop/0007-x"
    assert read("---\nid: Decision.Pay/Cache\n---\n# T").id == "decision.pay/cache"
    assert read("---\nid: ADR-007\n---\n# T").id == "adr.shop/0007-cache"


def test_record_folder():
    assert record_folder("docs/adr/0007-x/README.md") == "docs/adr"
    assert record_folder("docs/adr/0007-x.md") == "docs/adr"
    assert record_folder("docs/09-decisions/README.md") == "docs/09-decisions"


@pytest.mark.parametrize(
    "head",
    [
        *("# Cache it", "# 7. Cache it", "# 0007 Cache it", "# 0007 - Cache it", "# 7: Cache it"),
        *("# ADR 7: Cache it", "# ADR-0007 — Cache it", "# [ADR-7] Cache it", "# ADR007 Cache it"),
        *(
            "# ADR: Cache it",
            "# ADR - Cache it",
            "# ADR 2023-04-14: Cache it",
            "## ADR #7: Cache it",
        ),
        *("# **ADR 7: Cache it**", "# Acme - ACME-ADR-0007 - Cache it", "# 📦 ADR-7：Cache it"),
        *("# Decision: Cache it", "# Architecture Decision Record 7: Cache it"),
        "#   Cache   it <!-- short --> {#cache}",
        "# Title\n\nCache it",
        "# ADR-0007\n\n## Cache it",
        "# Architecture Decision Record (ADR)\n\n## Title\n\nCache it",
        "---\ntitle: 'ADR007: Cache it'\n---",
        "---\nnav_order: 3\n---\n# Cache it",
        '<h1 align="center">Cache it</h1>',
        "# {short title}",
        "",
    ],
)
def test_title_forms(read, faults, head):
    record = read(head + PARTS, "adr/0007-cache-it.md")
    assert (record.fields["title"], faults(record)) == ("Cache it", [])


@pytest.mark.parametrize(
    "title",
    [
        *("請求の保存先", "Größe ändern", 'Use "quoted" R&D | <b>ops</b>', "Drop `old_client`"),
        *("12 factor apps", "Java 17: the plan", "2-step login", "Acme - Cache it", "Tags"),
        *("Index: add one", "3.5 inch disks", "ADR tooling", "2024 roadmap"),
    ],
)
def test_titles_are_kept_exactly(read, faults, title):
    record = read(f"# {title}{PARTS}")
    assert (record.fields["title"], faults(record)) == (title, [])


def test_a_heading_with_another_number(read):
    record = read("\n# 3. Cache it" + PARTS)
    [fault] = record.origin.faults
    assert (record.fields["number"], record.origin.line) == (7, 2)
    assert (fault.invariant, fault.line) == ("record-number-matches-title", 2)


def test_an_unnumbered_file_takes_the_number_it_states(read):
    assert read("# ADR 12: Cache it" + PARTS, "cache.md").fields["number"] == 12
    assert read("---\nnum: 12\n---\n# Cache it" + PARTS, "cache.md").fields["number"] == 12


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("README.md", "# Records" + PARTS, "README"),
        ("index.rst", "Records\n=======\n", "index"),
        ("LICENSE.md", "MIT", "licence"),
        ("adr-template.md", "---\nstatus: {a | [b](c)}\n---\n", "template"),
        ("templates/short.md", "# Short" + PARTS, "template"),
        ("blank.md", "---\nstatus: {a | [b](c)}\n---\n# {title}\n", "template"),
        ("0001-template.md", "# T\n\nStatus: Proposed | Accepted\n", "template"),
        ("0003-x.md", " \n", "empty"),
        ("0003-x.md", "# Old\n\nThis has moved to [a new page](0004-y.md).\n", "moved stub"),
        ("ADR.md", "| Date | Decision |\n|-|-|\n" + "| 2024-01-01 | x |\n" * 4, "log of many"),
        ("all.md", "# All\n" + "## One\n### Status\nAccepted\n" * 3, "log"),
        ("list.md", "# All\n\n" + "- [One](0001-a.md)\n" * 4, "index"),
        ("onboarding.md", "# Onboarding\n\n## Laptop\n\nAsk.\n", "guide"),
    ],
)
def test_what_is_skipped(vocabulary, name, text, reason):
    skipped = read_record(text, f"adr/{name}", "shop", vocabulary)
    assert isinstance(skipped, NotARecord)
    assert skipped.reason.startswith(reason)


@pytest.mark.parametrize(
    "name", ["0012-email-template.md", "0003-adr-template.md", "0004-index.md"]
)
def test_records_about_templates_and_indexes(read, name):
    assert read("# Use one template" + PARTS, name).fields["status"] == "active"


def test_template_names():
    names = ["template.md", "_template.adoc", "yyyy-mm-dd-TEMPLATE.md", "0000-adr-template-de.md"]
    names += ["ACME-ADR-0000-template.md", "NNNN-title.md", "Vorlage.md", "adr-template-bare.md"]
    assert [name for name in names if not is_template_name(name)] == []
    assert not any(map(is_template_name, ["0007-template-engine.md", "0000-use-records.md"]))


def test_folder_names():
    names = [
        "adr",
        "ADRs",
        "decision_records",
        "09-architecture-decisions",
        "DecisionLog",
        "決定記録",
    ]
    assert [name for name in names if not is_decision_folder_name(name)] == []
    assert not any(map(is_decision_folder_name, ["docs", "address", "decision-tree", "2024", ""]))


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("docs/cache.md", "# Cache" + PARTS, True),
        ("docs/0003-x.md", "# X\n\n## Considered Options\n\n- a\n\n## Decision Outcome\n\na", True),
        ("docs/x.md", "# ADR 3: X\n\nStatus: accepted\n", True),
        ("docs/0003-x.md", "---\nstatus: [\n---\n# X" + PARTS, True),
        ("blog/2024-03-01-x.md", "---\nstatus: draft\n---\n# X\n\n## Background\n\nx", False),
        ("docs/001-setup.md", "# 1. Setup\n\n## Options\n\n- a\n", False),
        ("rfcs/0003-x.md", "# X\n\nStatus: draft\n\n## Motivation\n\n## Alternatives\n", True),
        ("CHANGELOG.md", "# Changes\n\n## 1.0\n\n- Accepted\n", False),
        (".github/ISSUE_TEMPLATE/decision.md", "# Ask" + PARTS, False),
        ("notes/monday.md", "# Monday\n\n## Decisions\n\n- Lunch at one\n", False),
    ],
)
def test_signs_of_a_record(vocabulary, path, text, expected):
    assert record_signs(text, path, vocabulary) is expected
