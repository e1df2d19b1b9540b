import pytest

PLACES = {
    "section": "# T\n\n## Status\n\nRejected\n",
    "section without gaps": "# T\n## STATUS  \nrejected\n## Context\nx",
    "heading without a space": "#Title here\n\n##Status\nRejected\n",
    "setext": "T\n===\n\nStatus\n---\n\nRejected\n",
    "numbered heading": "# T\n\n## 1. Status\n\nRejected\n",
    "emoji heading": "# T\n\n## 🚦 Status:\n\n❌ Rejected\n",
    "in the heading": "# T\n\n## Status: Rejected\n\nWe lack the people.\n",
    "as a subheading": "# T\n\n## Status\n\n### Rejected\n",
    "after the decision": "# T\n## Context\na\n## Options\nb\n## Decision\nc\n## Status\nRejected",
    "under metadata": "# T\n\n## Metadata\n\n- Status: rejected\n",
    "front matter": "---\nstatus: rejected\n---\n# T\n",
    "front matter, other case": "\n--- \nStatus: 'REJECTED' # or draft\n---\n# T\n",
    "toml": '+++\nstatus = "rejected"\n+++\n# T\n',
    "item": "# T\n\n* Status: rejected\n",
    "line": "# T\n\nDate: 2024-03-01\nStatus : Rejected\n",
    "above a rule": "# T\n\nDate: 2024-03-01\nStatus: Rejected\n---\n",
    "bold": "# T\n\n**Status**: Rejected\n",
    "bold colon": "# T\n\n**Status:** Rejected\n",
    "bold without colon": "# T\n\n**Status** Rejected\n",
    "bold label alone": "# T\n\n**Status**\n\nRejected\n",
    "definition": "# T\n\nStatus\n: Rejected\n",
    "code": "# T\n\nStatus: `rejected`\n",
    "full-width colon": "# T\n\nStatus：Rejected\n",
    "quote": "# T\n\n> **Status:** Rejected\n",
    "one line of fields": "# T\n\n**Date:** 2024-03-01 | **Status:** Rejected | **By:** Ana\n",
    "sentences": "# T\n\nDate: 2024-03-01. Status: rejected.\n",
    "row": "# T\n\n| | |\n|-|-|\n| **Status** | Rejected |\n",
    "row under a date": "# T\n\n| Date | 2024-03-01 |\n|-|-|\n| Status | Rejected |\n",
    "column": "# T\n\n| Date | Status |\n|-|-|\n| 2024-03-01 | Rejected |\n",
    "html": "# T\n\n<table>\n<tr><th>Status</th>\n<td>Rejected</td></tr>\n</table>\n",
    "badge": "# T\n\n![](https://badges.example/badge/status-rejected-red)\n",
    "banner": "# T\n\n**Rejected**\n\nSome words.\n",
    "foot": "# T\n\n## Context\n\na\n\n## Notes\n\nb\n\n---\n\nStatus: Rejected\n",
    "ticks": "# T\n\n## Status\n\n- [ ] Proposed\n- [ ] Accepted\n- [x] Rejected\n",
    "ticks in a line": "# T\n\nStatus: ☐ Accepted ☑ Rejected\n",
    "struck": "# T\n\nStatus: ~~Accepted~~ Rejected\n",
    "struck in html": "# T\n\nStatus: <del>Accepted</del> Rejected\n",
    "bold among others": "# T\n\nStatus: Proposed | Accepted | **Rejected**\n",
}


@pytest.mark.parametrize("text", PLACES.values(), ids=PLACES)
def test_places(read, faults, text):
    record = read(text)
    assert (record.fields["status"], faults(record)) == ("rejected", [])


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("✅ Accepted", "active"),
        ("**Accepted** *2023-06-09*", "active"),
        ("Implemented in <https://example.org/pull/3>", "active"),
        ("Done [^1]\n\n[^1]: Shipped in spring.", "active"),
        ("Accepted -> no change to the protocol\n\nVariant 2 **Declined** for now.", "active"),
        (
            "Accepted. Reviewed in May.\n\nThe old wiki page is\nsuperseded as a reference.",
            "active",
        ),
        ("Accepted, supersedes ADR-0005", "active"),
        ("Accepted (pending rollout)", "active"),
        ("Accepted; ADR-0005 is deprecated", "active"),
        ("This record was approved by the board.", "active"),
        ("Partly superseded", "active"),
        ("Superseded in part by ADR 9", "active"),
        ("部分Superseded by ADR-0009", "active"),
        ("Proposed → Accepted", "active"),
        ("- 2024-01-05: Proposed\n- 2024-02-01: Accepted", "active"),
        ("- Accepted on 2024-02-01\n- Proposed on 2024-01-05", "active"),
        ("| Date | Status |\n|-|-|\n| 2024-01-05 | Draft |\n| 2024-02-01 | Accepted |", "active"),
        ("Rejected 2023-01-05\n\nAccepted 2024-02-01", "active"),
        ("Pending", "proposed"),
        ("on hold", "proposed"),
        ("Not yet accepted", "proposed"),
        ("**Provisional**\n\nImplemented by: https://example.org/pull/3", "proposed"),
        ("Proposed. To be accepted after the trial.", "proposed"),
        ("Deprecated in favor of [a patch](https://example.org/pull/3)", "retired"),
        ("⌛️ Superseded", "superseded"),
        ("⌛ Superceded", "superseded"),
        ("Implemented. Superseded by [ADR-9](0009-x.md).", "superseded"),
        ("Accepted\n\nSuperseded by [Title](0015-x.md)", "superseded"),
        ("Superseded by ADR 9\n\nAccepted", "superseded"),
        ("Accepted\n\nThis ADR has been superseded by ADR 9.", "superseded"),
        ("Akzeptiert, ersetzt ADR-0005", "active"),
        ("Accepté, remplace ADR-0005", "active"),
        ("Remplacé par ADR-0009", "superseded"),
        ("不採用", "rejected"),
    ],
)
def test_wordings(read, faults, written, status):
    record = read(f"# T\n\n## Status\n\n{written}\n\n## Context\n\nRejected ideas abound.\n")
    assert (record.fields["status"], faults(record)) == (status, [])


@pytest.mark.parametrize(
    "text",
    [
        "# T\n\n```\nstatus: retired\n# restart the worker\n```\n",
        "# T\n\n<!--\nStatus: accepted\n-->\n",
        "# T\n\n## Context\n\nThe order shows\nStatus: rejected\n",
        "# T\n\n## Options\n\n### Redis\n\n#### Status\n\nRejected\n",
        "# T\n\nStatus:\n\nDate: 2024-03-01\n",
        "# T\n\nAccepted practice is to cache whatever is read more than once.\n",
    ],
)
def test_no_status_is_unknown_without_a_fault(read, faults, text):
    record = read(text)
    assert (record.fields["status"], record.fields["title"], faults(record)) == ("unknown", "T", [])


def test_a_later_status_section_about_the_subject_is_ignored(read):
    sections = "".join(f"## Part {name}\n\nx\n\n" for name in "ABC")
    assert (
        read(f"# T\n\nStatus: Accepted\n\n{sections}## Status\n\nOpen\n").fields["status"]
        == "active"
    )


@pytest.mark.parametrize("written", ["TBD", "Simmering", "Not implemented"])
def test_unreadable_status_keeps_its_text(read, faults, written):
    record = read(f"# T\n\nStatus: {written}\n")
    assert (record.fields["status"], record.fields["status_text"]) == ("unknown", written)
    assert faults(record) == ["record-status-known"]


@pytest.mark.parametrize(
    "text",
    [
        "---\nstatus: draft\n---\n# T\n\n## Status\n\nAccepted\n",
        "# T\n\nStatus: Proposed | Accepted\n",
        "# T\n\n## Status\n\nAccepted\n\nRejected\n",
        "# T\n\nStatus: [proposed, accepted, deprecated, superseded]\n",
    ],
)
def test_contradictions_are_not_guessed(read, faults, text):
    record = read(text)
    assert (record.fields["status"], faults(record)) == ("unknown", ["record-status-ambiguous"])


def test_the_rest_of_the_section_is_the_reason(read):
    record = read("# T\n\n## Status\n\nAccepted\n\nDeprecated\n\nThe vendor closed.\n")
    assert record.fields["retirement_reason"] == "The vendor closed."
    assert record.origin.lines["status"] == 7
    assert "retirement_reason" not in read("# T\n\nStatus: Deprecated 2024-03-01\n").fields
