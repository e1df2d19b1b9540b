"""`decisis index`, and the findings on an index that is kept by hand."""

from pathlib import Path

import pytest

from decisis.formats.markup.restructured import parse_document
from support.records import DIALECTS, HOSTILE_TITLE, nygard, rendered, snapshot

README = Path("adr/README.md")
LINKS = ("[A](0001-a.md)", "[B](./0002-b.md)", "[C](0003-c.md)")


@pytest.fixture
def three(files):
    files({
        "adr/0001-a.md": nygard(1, "A", "Superseded by [B](0002-b.md)"),
        "adr/0002-b.md": nygard(2, "B"),
        "adr/0003-c.md": nygard(3, "C"),
    })  # fmt: skip


def warnings(cli):
    findings = cli("check", "adr", "--json").json["findings"]
    return [
        (f["origin"]["path"], f["origin"]["line"], f["message"])
        for f in findings
        if f["severity"] != "info"
    ]


def test_only_what_stands_between_the_markers_is_rewritten(three, files, cli):
    page = "# Ours\r\n\r\n<!-- decisis:index:start -->\r\n{}<!-- decisis:index:end -->\r\nThe end."
    files({README: page.format("stale\r\n")})
    before = snapshot()
    assert (cli("index", "--check").code, snapshot()) == (1, before)
    assert cli("index", "--json").json["files"] == [str(README)]
    rows = [
        "| ADR | Title | Status | Date |",
        "| --- | --- | --- | --- |",
        "| 0001 | [A](0001-a.md) | Superseded → [0002](0002-b.md) | 2024-01-01 |",
        "| 0002 | [B](0002-b.md) | Accepted | 2024-01-02 |",
        "| 0003 | [C](0003-c.md) | Accepted | 2024-01-03 |",
    ]
    assert README.read_bytes() == page.format("\r\n".join(["", *rows, "", ""])).encode()
    assert (cli("index", "--check").code, cli("index", "--json").json["files"]) == (0, [])
    assert cli("check", "adr", "--json").json["checked"] == 3
    cli("retire", "3", "--reason", "Gone.", "--edit")
    assert cli("index", "--check").code == 1


def test_a_lost_marker_is_an_error(three, files, cli):
    files({README: "<!-- decisis:index:start -->\n\nOur own words.\n"})
    before, ran = snapshot(), cli("index")
    assert (ran.code, snapshot()) == (2, before)
    assert "adr/README.md:1" in ran.err


def test_a_page_that_is_a_link_is_not_written_through(three, files, cli):
    files({"README.md": "# The project\n"})
    README.symlink_to("../README.md")
    assert (cli("index").code, README.read_text()) == (2, "# The project\n")


def test_a_subfolder_joins_the_index_above_unless_it_has_its_own(three, files, cli):
    files(
        {
            "adr/old/0001-x y.md": nygard(1, "X"),
            "docs/design.md": nygard(1, "Stray") + "\n## Context\n\nx\n",
        }
    )
    assert cli("index", "--json").json["files"] == [str(README)]
    assert "| old/0001 | [X](old/0001-x%20y.md) |" in README.read_text()
    cli("index", "--from", "adr/old")
    cli("index")
    assert "old/" not in README.read_text()


def test_titles_stay_text_in_markdown(files, cli):
    files({"adr/0001-a.md": f"---\ntitle: '{HOSTILE_TITLE}'\nstatus: accepted\n---\n"})
    cli("index")
    page = rendered(README.read_text())
    assert page.tags <= {"h1", "table", "thead", "tbody", "tr", "th", "td", "a", "code"}
    assert HOSTILE_TITLE in page.text
    assert not any(sign in page.outside_code for sign in ("@octocat", "#12", "://"))


def test_titles_stay_text_in_restructured_text(files, cli):
    files({"adr/0001-a.rst": f"---\ntitle: '{HOSTILE_TITLE}'\nstatus: accepted\n---\n"})
    cli("index")
    document = parse_document(Path("adr/index.rst").read_text())
    (link,) = document.findall(lambda node: node.tagname == "reference")
    assert (link.astext(), link["refuri"]) == (HOSTILE_TITLE, "0001-a.rst")


def test_asciidoc_gets_a_table_of_its_own(files, cli):
    files({"adr/0001-a.adoc": DIALECTS["asciidoc"][1].format(title="A | b]", status="accepted")})
    cli("index")
    assert (
        "| 0001 | xref:0001-a.adoc[A &#124; b&#93;] | Accepted\n|===\n"
        in Path("adr/README.adoc").read_text()
    )


@pytest.mark.parametrize(
    ("page", "line"),
    [
        ("- {} (superseded)\n- {} - Proposed\n- {}: accepted\n", 2),
        (
            "| ADR | Status |\n|--|--|\n| {} | Superseded by 2 |\n| {} | Draft |\n| {} | Accepted |\n",
            4,
        ),
        ("1. ⌛ {}\n1. 🤔 {}\n1. ✅ {}\n\nKey:\n\n- ✅ Accepted\n- 🤔 Proposed\n", 2),
        ("## Superseded\n- {}\n## Proposed\n- {}\n## Accepted\n- {}\n", 4),
    ],
)
def test_a_wrong_status_in_an_index_kept_by_hand(page, line, three, files, cli):
    files({README: page.format(*LINKS)})
    assert warnings(cli) == [
        (str(README), line, "The index gives it as proposed, but the record says 'Accepted'.")
    ]
    assert "the table can replace" in cli("index").err
    assert warnings(cli) == []
    assert "index-has-one-list" in cli("check", "adr").out


def test_an_index_that_lacks_a_record_or_lists_a_lost_one(three, files, cli):
    files({README: "- {}\n- {}\n- [D](0004-d.md)\n".format(*LINKS)})
    assert sorted(message for _, _, message in warnings(cli)) == [
        "The index leaves it out.",
        "The index lists '0004-d.md', which is no file.",
    ]


@pytest.mark.parametrize(
    "page",
    [
        "- {1}: open to all\n- {2} - Draft handling of orders\n",
        "| No. | Title | Status | File |\n|-|-|-|-|\n| 2 | B, after {0} | Accepted | {1} |\n| 3 | C | Accepted | {2} |\n",
        "Start with {1}, which is proposed reading.\n\n- {2}\n",
    ],
)
def test_a_page_that_only_seems_to_disagree(page, three, files, cli):
    files({README: page.format(*LINKS)})
    assert warnings(cli) == []
