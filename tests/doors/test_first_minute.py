"""What a newcomer sees first: the summary of `check`, tables, and answers that are empty."""

from pathlib import Path

import pytest

from support import commit, git, record, write

SILENT = "# {}\n\n## Context\n\nIt came up.\n\n## Decision\n\nWe do it.\n"


@pytest.fixture
def shop():
    git("init")
    write("docs/adr/0001-mongo.md", record("Keep orders in MongoDB", "Superseded by ADR 2"))
    write("docs/adr/0002-mysql.md", record("Keep orders in MySQL"))
    more = "\nErasure follows the GDPR. The schema is in `src/orders/schema.sql`.\n"
    write(
        "docs/adr/0003-pg.md",
        record("Keep orders in PostgreSQL", "Accepted. Supersedes ADR 2.", more=more),
    )
    write("docs/adr/0004-cache.md", SILENT.format("Cache prices"))
    write("src/orders/schema.sql", "CREATE TABLE orders (id int);\n")
    write(
        "src/orders/store.py", "# One document for each order, see ADR-0001.\n# Prices: ADR-0004\n"
    )
    write("src/mail.py", "print()\n")
    commit()


@pytest.mark.usefixtures("shop")
class TestOnARepository:
    def test_check_opens_with_what_it_found(self, cli):
        first, second, *_ = cli("check", ".").out.splitlines()
        assert first == "Found 4 records: 1 in force, 2 superseded, 1 of unknown status."
        assert second.startswith("Tied to them: 2 files, 1 standard (GDPR), 3 technologies (")

    def test_a_table_has_numbers_dates_and_what_is_in_force(self, cli):
        for line in (["query", "decisions"], ["list"]):
            rows = sorted(
                " ".join(row.split()) for row in cli(*line, "--from", ".").out.splitlines()
            )
            assert rows[1:3] == [
                "2 2025-01-15 superseded Keep orders in MySQL",
                "3 2025-01-15 in force Keep orders in PostgreSQL",
            ]
            assert rows[3].startswith("4 ~") or rows[4].startswith("4 ~")

    def test_governs_gives_the_line_that_ties_each_decision(self, cli):
        (item,) = cli("governs", "src/orders/schema.sql", "--from", ".", "--json").json["items"]
        (reason,) = item["reasons"]
        assert (reason["how"], reason["path"]) == ("named", "docs/adr/0003-pg.md")
        assert "src/orders/schema.sql" in reason["quote"]

    def test_governs_names_dead_and_doubtful_decisions(self, cli):
        asked = ("governs", "src/orders/store.py", "--from", ".")
        page = cli(*asked, "--json").json
        assert (page["items"], page["known"]) == ([], True)
        (ended,), (unsure,) = page["ended"], page["unsure"]
        assert (ended["number"], unsure["number"]) == (1, 4)
        assert [each["title"] for each in ended["successors"]] == ["Keep orders in PostgreSQL"]
        text, brief = cli(*asked).out, cli(*asked, "--budget", "600").out
        assert "src/orders/store.py:1: " in text and "replaced by 0003-pg" in text
        assert "SUPERSEDED: Keep orders in MongoDB" in brief and "Follow instead: Keep" in brief
        assert "STATUS UNKNOWN: Cache prices" in brief

    def test_governs_takes_a_folder_and_notes_a_path_that_is_not_there(self, cli):
        assert cli("governs", "src", "--from", ".", "--json").json["total"] == 1
        assert cli("governs", "src/mail.py", "--from", ".").err == ""
        assert (
            "No such file or folder: src/male.py"
            in cli("governs", "src/male.py", "--from", ".").err
        )


def test_a_stated_pattern_is_a_reason_too(cli):
    write("adr/0001-a.md", record("A", front="status: accepted\ngoverns: [src/**]"))
    (item,) = cli("governs", "src/a.py", "--from", "adr", "--json").json["items"]
    place = {"path": "adr/0001-a.md", "line": 3, "quote": "src/**"}
    assert item["reasons"] == [{"link": "governs", "target": "src/**", "how": "stated", **place}]


class TestWithNothingTied:
    @pytest.fixture(autouse=True)
    def records(self):
        for number in range(1, 8):
            write(f"adr/000{number}-a.md", SILENT.format("A") if number > 1 else record("A"))
            write(f"adr/picture-{number}.png", "")

    def test_check_says_what_limits_the_answers_and_folds_the_rest(self, cli):
        lines = cli("check", ".").out.splitlines()
        assert (
            lines[1] == "6 of 7 records in adr state no status, so they do not count as in force."
        )
        assert "--assume-status" in lines[2] and "No record is tied to any file" in lines[3]
        assert "skipped 7 images" in lines
        assert not any(line.startswith("info record-status-known") for line in lines)
        assert "picture-7.png" in cli("check", ".", "--verbose").out

    def test_init_offers_a_status_and_does_not_choose_it(self, cli):
        assert "6 of 7 records in adr state no status" in cli("init").err
        assert cli("check", "--json").json["summary"]["in_force"] == 1
        write("decisis.toml", Path("decisis.toml").read_text().replace("# assume_s", "assume_s"))
        assert cli("check", "--json").json["summary"]["in_force"] == 7

    @pytest.mark.parametrize("budget", [[], ["--budget", "20"], ["--budget", "500"]])
    def test_governs_cannot_tell(self, cli, budget):
        assert cli("governs", "adr", *budget, "--from", ".").out.startswith("Cannot tell")
        assert cli("governs", "adr", "--from", ".", "--json").json["known"] is False

    @pytest.mark.parametrize(
        ("line", "note"),
        [
            (["query", "authorities"], "There are no authorities at all"),
            (["query", "decisions | mitigates"], "Nothing has the link mitigates"),
            (["query", "decisions where has review_by"], "Nothing has the field review_by"),
            (["impact", "1"], "Cannot tell"),
            (["why", "1"], "Cannot tell"),
        ],
    )
    def test_an_empty_answer_says_that_nothing_could_have_matched(self, cli, line, note):
        assert note in cli(*line, "--from", ".").err

    def test_an_answer_that_could_have_been_full_has_no_such_note(self, cli):
        ran = cli("query", "decisions where date > 2030-01-01", "--from", ".")
        assert (ran.out, ran.err) == ("Nothing matches.\n", "")
