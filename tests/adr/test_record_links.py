import pytest

from decisis.formats.adr import link_records
from decisis.ontology.vocabulary import LINKS

OLD, NEW, OWN = "adr/0005-old.md", "adr/0009-new.md", "adr/0007-own.md"
NEIGHBOURS = {OLD: "# Old way", NEW: "# New way"}


def links_of(record):
    return {name: targets for name, targets in record.fields.items() if name in LINKS}


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("Superseded by [New](0009-new.md)", {"superseded_by": [NEW]}),
        ("Superseded by [9. New way](./0009-new.md#context).", {"superseded_by": [NEW]}),
        ("⌛️ Superseded [0009](0009-new.md)", {"superseded_by": [NEW]}),
        ("Superseded on 2024-03-01 by ADR9", {"superseded_by": [NEW]}),
        ("superseded by 0009 (2024-03-01)", {"superseded_by": [NEW]}),
        ("Superseded by 9", {"superseded_by": [NEW]}),
        ("Superseded by [[0009-new]]", {"superseded_by": [NEW]}),
        ("Superseded by [[New way|the new one]]", {"superseded_by": [NEW]}),
        ("Superseded by [new][n]\n\n[n]: 0009-new.md", {"superseded_by": [NEW]}),
        ("Superseded by `0009-new.md`", {"superseded_by": [NEW]}),
        ("Superseded by [x](https://example.org/o/r/adr/0009-new.md)", {"superseded_by": [NEW]}),
        ("Superseded by [x](/site/adr/0009-new/)", {"superseded_by": [NEW]}),
        ("[Superseded by ADR-9](0009-new.md)", {"superseded_by": [NEW]}),
        ("Superseded by[^a]\n\n## End\n\n[^a]: [x](0009-new.md)", {"superseded_by": [NEW]}),
        ("Superceded [^1]\n\n## End\n\n[^1]: Superseded by ADR 9", {"superseded_by": [NEW]}),
        ("Deprecated in favour of ADR-9", {"superseded_by": [NEW]}),
        ("Superseded（[ADR-0009](./0009-new.md) により置き換え）", {"superseded_by": [NEW]}),
        ("Accepted, supersedes ADR-0005", {"supersedes": [OLD]}),
        ("Accepted (Supersedes ADR-5 and ADR-9)", {"supersedes": [OLD, NEW]}),
        ("Accepted. Supersedes ADR-0005/0009", {"supersedes": [OLD, NEW]}),
        ("Accepted\n\nSupersedes:\n\n- [a](0005-old.md)\n- ADR 9", {"supersedes": [OLD, NEW]}),
        (
            "Accepted\nSupersedes ADR 5\nAmended by ADR 9",
            {"supersedes": [OLD], "amended_by": [NEW]},
        ),
        ("Accepted, supersedes ADR 5 (see ADR 9)", {"supersedes": [OLD], "relates_to": [NEW]}),
        ("Accepted\n\nAmends [5. Old way](0005-old.md)", {"amends": [OLD]}),
        ("Accepted, supersedes ADR 5 partially", {"amends": [OLD]}),
        ("Partially superseded by ADR 9", {"amended_by": [NEW]}),
        ("Superseded in part by ADR 9", {"amended_by": [NEW]}),
        ("Done. Parts of this ADR were superseded by ADR 9.", {"amended_by": [NEW]}),
        (
            "Partly superseded\n\n## Plan\n\nThe ports are superseded by ADR 9.",
            {"amended_by": [NEW]},
        ),
        ("Superseded. See the notes in ADR 9.", {"relates_to": [NEW]}),
        ("Superseded by 2 later records", {}),
        ("Accepted, supersedes version 5", {}),
        ("Superseded", {}),
    ],
)
def test_links_in_a_status(link, faults, status, expected):
    record = link({**NEIGHBOURS, OWN: f"# Own\n\n## Status\n\n{status}\n"})[OWN]
    assert (links_of(record), faults(record)) == (expected, [])


@pytest.mark.parametrize(
    ("sentence", "relation"),
    [
        ("- Supersedes [old](0005-old.md)", "supersedes"),
        ("This ADR extends and supersedes ADR-5.", "supersedes"),
        ("This replaces the decision made in ADR 5.", "supersedes"),
        ("ADR 5 is superseded by this record.", "supersedes"),
        ("ADR 5 supersedes this decision.", "superseded_by"),
        ("This ADR in part supersedes [0005](0005-old.md).", "amends"),
        ("This supersedes the retry rule of ADR 5.", "amends"),
        ("This supersedes ADR 5's retry rule.", "amends"),
        ("This supersedes ADR 5 §2.", "amends"),
        ("This does not supersede ADR 5.", "relates_to"),
        ("If load grows, this ADR is superseded by ADR 5.", "relates_to"),
        ("A later record may supersede ADR 5.", "relates_to"),
        ("ADR 4 was superseded by ADR 5.", "relates_to"),
        ("ADR 4, which supersedes ADR 5, holds.", "relates_to"),
        ("The cron job was replaced by ADR 5.", "relates_to"),
        ("We use tokens in favour of [keys](0005-old.md).", "relates_to"),
        ("As in [ADR #0005](0005-old.md).", "relates_to"),
        ("Diese Entscheidung ersetzt ADR-5.", "supersedes"),
        ("Wurde durch ADR-5 ersetzt.", "superseded_by"),
        ("Cette décision remplace l'ADR 5.", "supersedes"),
        ("Esta decisión sustituye a ADR-5.", "supersedes"),
        ("Substituída pela ADR-5.", "superseded_by"),
        ("Sostituisce ADR-5.", "supersedes"),
        ("Vervangen door ADR-5.", "superseded_by"),
        ("ADR-0005（旧方式）を supersede する。", "supersedes"),
        ("ADR-0005 の保存期間のみを supersede する。", "amends"),
        ("ADR-0005 — 本 ADR を置き換えた", "superseded_by"),
        ("ADR-0005 を置き換えない。", "relates_to"),
        ("ADR-0004（ADR-0005 により supersede）", "relates_to"),
        ("本决策取代 ADR-0005。", "supersedes"),
        ("已被 ADR-0005 取代。", "superseded_by"),
    ],
)
def test_links_in_prose(link, faults, sentence, relation):
    record = link({**NEIGHBOURS, OWN: f"# Own\n\n## Notes\n\n{sentence}\n"})[OWN]
    assert (links_of(record), faults(record)) == ({relation: [OLD]}, [])
    assert record.origin.lines[relation] == 5


@pytest.mark.parametrize(
    "text",
    [
        "# T\n\n| | |\n|-|-|\n| Supersedes | N/A |\n| Superseded by: | https://example.org/5 |",
        "# T\n\n| | |\n|-|-|\n| Supersedes | Legacy exports (pre-2.5) |",
        "---\nsupersedes: n/a\nsuperseded-by: []\n---\n# T",
        "# T\n\n```\nSupersedes ADR 5\n```\n",
        "# T\n\n- Refined by [ADR-0005](0005-example.md)",
        "# T\n\nSee [ADR 5](https://example.org/other/adr-005.md), ADR 90 and ADR 7.",
        "# T\n\nSee [the guide](../guide.md) and [a plan](../plans/2024-01-01-x.md).",
    ],
)
def test_no_link_and_no_fault(link, faults, text):
    record = link({**NEIGHBOURS, OWN: text})[OWN]
    assert (links_of(record), faults(record)) == ({}, [])


@pytest.mark.parametrize(
    "value", ["[0010]", "10", "ADR-010", "0010-b.md", "0010-b", "'[[0010-b]]'", "[[0010-b]]", "B"]
)
def test_front_matter_links(link, value):
    files = {"0008-a.md": "# A", "0010-b.md": "# B", "0011-c.md": f"---\nsupersedes: {value}\n---"}
    assert links_of(link(files)["0011-c.md"]) == {"supersedes": ["0010-b.md"]}


def test_front_matter_ids_are_kept_beside_resolved_links(link):
    text = "---\nDepends-On: [decision.pay/route, 5]\nmandated_by: authority.law/gdpr\n---\n# T"
    assert links_of(link({**NEIGHBOURS, OWN: text})[OWN]) == {
        "depends_on": ["decision.pay/route", OLD],
        "mandated_by": ["authority.law/gdpr"],
    }


def test_a_banner_names_the_successor(link):
    text = "---\nstatus: accepted\n---\n# T\n\n> **Superseded 2024-03-01 by ADR 9.** We moved on."
    assert links_of(link({**NEIGHBOURS, OWN: text})[OWN]) == {"superseded_by": [NEW]}


def test_a_stronger_link_from_the_other_end_hides_a_mention(link):
    linked = link({OLD: "# Old\n\nSee ADR 9.", NEW: "# New\n\nSupersedes: ADR 5"})
    assert (links_of(linked[OLD]), links_of(linked[NEW])) == ({}, {"supersedes": [OLD]})


def test_numbers_resolve_in_their_own_folder_first(link, faults):
    files = {"pay/adr/0001-a.md": "# A", "ship/adr/0001-b.md": "# B", "pay/adr/0004-d.md": "# D"}
    files["ship/adr/0002-c.md"] = "# C\n\nSupersedes ADR 1\n\nAmends ADR 4"
    files["ship/adr/retired/0003-e.md"] = "# E\n\nStatus: superseded by ADR2"
    linked = link(files)
    assert links_of(linked["ship/adr/0002-c.md"]) == {"supersedes": ["ship/adr/0001-b.md"]}
    assert faults(linked["ship/adr/0002-c.md"]) == ["record-link-resolves"]
    assert links_of(linked["ship/adr/retired/0003-e.md"]) == {
        "superseded_by": ["ship/adr/0002-c.md"]
    }


def test_series_and_dates_as_names(link):
    files = {
        "X-ADR-OPS-0001-a.md": "# A",
        "X-ADR-0001-b.md": "# B",
        "2024-03-01-c.md": "Status: done",
    }
    files["PAY-001-e.md"] = "# E"
    files["PAY-002-d.md"] = "# D\n\nAmends X-ADR-OPS-0001, ADR 2024-03-01 and PAY-001"
    expected = ["X-ADR-OPS-0001-a.md", "2024-03-01-c.md", "PAY-001-e.md"]
    assert links_of(link(files)["PAY-002-d.md"]) == {"amends": expected}


def test_a_number_that_two_files_share_is_ambiguous(link):
    files = {"0021-cache.md": "# A", "0021-queue.md": "# B", "0022-c.md": "# C\n\nSupersedes: 21"}
    record = link(files)["0022-c.md"]
    assert links_of(record) == {}
    assert "0021-cache.md, 0021-queue.md" in record.origin.faults[0].message


def test_a_broken_link_names_the_record_that_is_meant(link):
    text = "# T\n\nOne line,\nthen [five](0005-former-name.md)."
    [fault] = link({**NEIGHBOURS, OWN: text})[OWN].origin.faults
    assert (fault.invariant, fault.line) == ("record-link-resolves", 4)
    assert "0005-old.md" in fault.hint
    assert not link({OWN: text}, others=["adr/0005-former-name.md"])[OWN].origin.faults


def test_linking_again_follows_removals_and_returns(link, faults):
    old, own = link({OLD: "# Old", OWN: "# Own\n\nSupersedes [x](0005-old.md)"}).values()
    [alone] = link_records([own], lambda path: False)
    assert (links_of(alone), faults(alone)) == ({}, ["record-link-resolves"])
    assert link_records([old, alone], lambda path: False) == [old, own]
