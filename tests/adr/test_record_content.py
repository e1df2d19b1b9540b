"""Options, the choice, people, tags and front matter."""

import pytest

from decisis.engine import InputError
from decisis.formats.adr import read_record
from decisis.formats.decoding import decode

OPTIONS = "# T\n\n## Considered Options <!-- optional -->\n\n* Redis 6\n* Redis 7\n* Local files\n"


def test_a_whole_record(read):
    body = f'{OPTIONS}\n## Decision Outcome\n\nChosen option: "Redis 7", because we run it.\n'
    record = read(f"---\nstatus: accepted\ndecision-makers: platform-board\n---\n{body}")
    assert record.fields == {
        "form": "choice",
        "title": "T",
        "number": 7,
        "status": "active",
        "status_text": "accepted",
        "deciders": ["platform-board"],
        "options": ["Redis 6", "Redis 7", "Local files"],
        "outcomes": ["option/redis-6", "option/redis-7", "option/local-files"],
        "chosen": "option/redis-7",
        "statement": 'Chosen option: "Redis 7", because we run it.',
        "rationale": "we run it.",
        "body": body,
    }
    assert (record.origin.line, record.origin.lines["chosen"]) == (5, 15)


@pytest.mark.parametrize(
    ("written", "chosen"),
    [
        ("'local files'", "option/local-files"),
        ("**Local files** because they are simple", "option/local-files"),
        ("“Use local files only”.", "option/local-files"),
        ('"Locall files"', "option/local-files"),
        ("Option 2, since it is newer", "option/redis-7"),
        ('"Redis"', "Redis"),
        ('"Redis 8"', "Redis 8"),
        ('"No local files"', "No local files"),
        ('"[option 1]", because [justification]', None),
        ('"{title of option 1}"', None),
    ],
)
def test_the_choice_is_matched_loosely(read, written, chosen):
    fields = read(f"{OPTIONS}\n## Decision\n\nChosen option: {written}\n").fields
    assert fields.get("chosen") == chosen


@pytest.mark.parametrize(
    "listing",
    [
        "1. Redis\n   - fast\n2. Files",
        "- **Redis**: fast\n- **Files** — simple",
        "### Redis\n\n- fast\n\n#### Pros\n\n### Files\n\n### Summary",
        "| Option | Cost |\n|-|-|\n| Redis | 3 |\n| Files | 0 |",
        "**Redis**\n\nFast.\n\n**Files**\n\nSimple.",
        "- Redis (chosen)\n- Files\n- [option 3]\n- …",
    ],
)
def test_ways_to_list_options(read, listing):
    assert read(f"# T\n\n## Alternatives\n\n{listing}\n").fields["options"] == ["Redis", "Files"]


def test_marked_options_and_distinct_outcomes(read):
    fields = read("# T\n\n## 検討した選択肢\n\n1. **行テーブル**（採択）\n2. A/B\n3. A B\n").fields
    assert fields["outcomes"] == ["option/行テーブル", "option/a-b", "option/a-b-2"]
    assert fields["chosen"] == "option/行テーブル"


def test_a_y_statement(read):
    text = (
        "# T\n\nIn the context of checkout, facing slow pages, we decided for a read cache "
        "and neglected sharding, to achieve speed."
    )
    fields = read(text, "cache.md").fields
    assert (fields["chosen"], fields["rationale"]) == ("a read cache", "to achieve speed.")


def test_the_statement_is_plain_and_bounded(read):
    fields = read("# T\n\n## Proposal\n\n" + "We *will* [cache](x.png) `it`. " * 500).fields
    assert fields["statement"].startswith("We will cache it. We")
    assert len(fields["statement"]) <= 600
    assert "options" not in fields
    assert read("# T\n\nWe cache prices.").fields["statement"] == "We cache prices."


def test_lines_that_serve_as_headings(read):
    fields = read("# T\n\n**Options**\n\n- A\n- B\n\nDecision:\nWe take B.\n").fields
    assert (fields["options"], fields["statement"]) == (["A", "B"], "We take B.")


@pytest.mark.parametrize(
    "text",
    [
        "---\ndeciders: Ana, Bo\nauthor: Cy\n---\n# T",
        "---\nauthors:\n  - name: Ana\n  - Bo\n---\n# T",
        "# T\n\n* Deciders:\n  * Ana\n  * Bo\n* Date: 2024-03-01",
        "# T\n\n| | |\n|-|-|\n| Authors | [Ana](@ana) and Bo |",
        "# T\n\n## Contributeurs\n\nAna, Bo",
    ],
)
def test_deciders(read, text):
    assert read(text).fields["deciders"] == ["Ana", "Bo"]


def test_tags_never_contradict(read, faults):
    record = read("---\ntags: ['Web UI,domain/pay', status/retired, atlas/risk-failure-mode]\n---")
    aspects = ["tag/web-ui", "domain/pay", "tag/status-retired", "tag/atlas-risk-failure-mode"]
    assert (record.fields["aspects"], record.fields["status"]) == (aspects, "unknown")
    assert read("# T\n\n- Tags: web #db").fields["aspects"] == ["tag/web", "tag/db"]
    record = read("---\nstatus: accepted\naspects: [status/retired, a/b]\n---\n")
    assert (record.fields["aspects"], faults(record)) == (["a/b"], ["record-field-readable"])


def test_native_fields_and_extra(read):
    record = read(
        "---\nGoverns: pay/**\nreview-by: 2030-01-01\nclaims: {db: 3.10}\nnav_order: 2\n"
        "inputs: a list of prices\ndeciders: {everyone involved}\n---\n"
    )
    fields = record.fields
    assert (fields["governs"], fields["review_by"]) == (["pay/**"], "2030-01-01")
    assert fields["claims"] == {"db": "3.10"}
    assert fields["extra"] == {"nav_order": 2, "inputs": "a list of prices"}
    assert fields["body"] and "deciders" not in fields
    assert [(f.invariant, f.line) for f in record.origin.faults] == [("record-field-readable", 6)]


@pytest.mark.parametrize(
    "front",
    ["---\nstatus: [a\n---\n", "---\nstatus: a\n", "---\na: 1\na: 2\n---\n", "+++\na =\n+++\n"],
)
def test_broken_front_matter_names_the_file(vocabulary, front):
    with pytest.raises(InputError, match=r"adr/0007-x\.md:\d"):
        read_record(front + "# T\n", "adr/0007-x.md", "shop", vocabulary)


def test_a_rule_at_the_top_is_no_front_matter(read):
    assert read("---\n\n# Cache\n\nSome words.\n\n---\n").fields["title"] == "Cache"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(read, encoding):
    text = "---\nstatus: rejected\n---\n# Größe ändern\n"
    assert read(decode(text.replace("\n", "\r\n").encode(encoding), "x")) == read(text)


@pytest.mark.parametrize("suffix", [".md", ".rst", ".adoc"])
@pytest.mark.parametrize(
    "unit", ["> ", "- ", "[", "*a ", "`", "<a ", "|", "supersedes ADR 1 (", "\t"]
)
def test_deep_and_unbalanced_markup(read, suffix, unit):
    text = "Status: Accepted\n\n" + unit * 5000 + "x"
    if (suffix, unit) == (".rst", "- "):
        with pytest.raises(InputError, match=r"0007-x\.rst: is nested deeper"):
            read(text, "0007-x.rst")
    else:
        assert read(text, "0007-x" + suffix).fields["status"] == "active"
