"""Dates, committers, `history` and `diff` that come from git."""

from pathlib import Path

import pytest

from decisis.engine import KnowledgeBase
from support import git, names, write

TEXT = "# {}\n\n## Status\n\n{}\n\n## Decision\n\n" + "We keep to this for a long time.\n" * 12
QUEUE = "docs/adr/0001-queue.md"


def commit_as(author, day, message, cwd=None):
    git("add", "-A", cwd=cwd)
    git(
        "commit",
        "-m",
        message,
        f"--author={author} <a@example.org>",
        f"--date={day}T12:00:00Z",
        cwd=cwd,
    )


@pytest.fixture
def past():
    """One record is renamed, accepted, and moved with its folder. Another is removed."""
    git("init")
    write("notes/0001-bus.md", TEXT.format("Queue", "Proposed"))
    write("notes/0002-cache.md", "# Cache\n\n## Status\n\nAccepted\n\n## Decision\n\nNone.\n")
    commit_as("Zoë", "2021-01-05", "Propose a queue")
    Path("notes/0001-bus.md").rename("notes/0001-queue.md")
    commit_as("Ben", "2021-02-01", "Rename it")
    Path("docs").mkdir()
    Path("notes").rename("docs/adr")
    commit_as("Ben", "2022-03-01", "Move the records")
    git("tag", "v1")
    write(QUEUE, TEXT.format("Queue", "Accepted"))
    commit_as("Cleo", "2023-04-01", "Accept the queue")
    Path("docs/adr/0002-cache.md").unlink()
    write(QUEUE, TEXT.format("Queue", "Accepted") + "And longer.\n")
    commit_as("Zoë", "2024-05-01", "Tidy")


def dates(entity):
    return [entity.get(key) for key in ("date", "first_committed", "last_changed", "committers")]


@pytest.mark.usefixtures("past")
class TestDates:
    def test_they_follow_renames_and_moves_and_leave_the_date_alone(self):
        shown = KnowledgeBase.from_files("docs/adr").show("1")
        assert dates(shown) == [None, "2021-01-05", "2024-05-01", ["Zoë", "Ben", "Cleo"]]

    def test_they_stop_at_the_revision_that_is_read(self):
        assert KnowledgeBase.from_files(".", at="v1").show("1")["last_changed"] == "2022-03-01"

    def test_the_users_git_settings_change_nothing(self):
        for name, value in {
            "log.follow": "true",
            "log.showRoot": "false",
            "diff.renames": "copies",
            "color.ui": "always",
        }.items():
            git("config", name, value)
        git("commit", "--allow-empty", "-m", "A head that nothing has cached")
        assert KnowledgeBase.from_files(".").show("1")["first_committed"] == "2021-01-05"

    def test_a_new_file_at_an_old_path_has_a_history_of_its_own(self):
        Path(QUEUE).rename("docs/adr/0003-queue.md")
        commit_as("Ben", "2025-01-01", "Renumber")
        write(QUEUE, "# Other\n\nStatus: Accepted\n")
        commit_as("Dev", "2025-02-01", "Add another")
        base = KnowledgeBase.from_files("docs/adr")
        assert dates(base.show("1")) == [None, "2025-02-01", "2025-02-01", ["Dev"]]
        assert base.show("3")["first_committed"] == "2021-01-05"

    def test_a_store_follows_a_commit_without_calling_it_an_edit(self, base):
        write("docs/adr/0004-new.md", TEXT.format("New", "Accepted"))
        base.import_files("docs/adr")
        assert dates(base.show("4")) == [None] * 4
        commit_as("Dev", "2025-02-01", "Add it")
        assert base.import_files("docs/adr")["changed"] == 0
        assert base.show("4")["committers"] == ["Dev"]
        assert base.history("4")["total"] == 1

    def test_in_force_on_falls_back_to_the_first_commit(self, cli):
        before, after = (
            cli("query", f"decisions where in force on {day}", "--from", ".", "--json").json
            for day in ("2021-01-04", "2021-01-05")
        )
        assert (names(before), names(after)) == ([], ["0001-queue"])

    def test_a_shallow_clone_gives_none_and_says_why(self, cli, project, tmp_path):
        git("clone", "--depth", "1", project.as_uri(), tmp_path / "clone")
        assert dates(KnowledgeBase.from_files(tmp_path / "clone").show("1")) == [None] * 4
        assert "shallow clone" in cli("check", tmp_path / "clone").err
        assert "shallow clone" in cli("history", "--from", tmp_path / "clone").err

    def test_a_partial_clone_fetches_nothing(self, project, tmp_path):
        git("config", "uploadpack.allowFilter", "true")
        git("clone", "--filter=blob:none", project.as_uri(), clone := tmp_path / "clone")
        objects = git("count-objects", "-v", cwd=clone)
        assert KnowledgeBase.from_files(clone).show("1")["first_committed"] == "2021-01-05"
        assert git("count-objects", "-v", cwd=clone) == objects

    def test_without_git_the_records_are_read_and_a_note_says_what_is_missing(
        self, cli, monkeypatch
    ):
        monkeypatch.setenv("PATH", "")
        ran = cli("check", ".")
        assert (ran.code, "git cannot be run" in ran.err) == (0, True)


@pytest.mark.usefixtures("past")
class TestHistory:
    def test_it_shows_in_whose_commit_the_status_changed(self):
        items = KnowledgeBase.from_files("docs/adr").history("1")["items"]
        assert [(item["actor"], item["change"], *item["fields"])[:3] for item in items] == [
            ("Zoë", "changed", "statement"),
            ("Cleo", "changed", "status"),
            ("Ben", "changed", "path"),
            ("Ben", "changed", "path"),
            ("Zoë", "added", "title"),
        ]
        assert items[1]["fields"]["status"] == {"before": "proposed", "after": "active"}
        assert items[1]["commit"] == git("rev-parse", "HEAD~1").strip()

    def test_the_whole_of_it_has_removed_records_and_uncommitted_work(self):
        write(QUEUE, TEXT.format("Queue", "Deprecated"))
        page = KnowledgeBase.from_files("docs/adr").history(limit=3)
        assert [(item["action"], item["change"]) for item in page["items"]] == [
            ("uncommitted", "changed"),
            ("commit", "changed"),
            ("commit", "removed"),
        ]

    def test_an_entity_among_many_in_a_file_has_only_its_own_commits(self):
        write("risks.yaml", "risks: [{id: risk.t/a}, {id: risk.t/b}]")
        commit_as("Ben", "2025-01-01", "List risks")
        write("risks.yaml", "risks: [{id: risk.t/a}, {id: risk.t/b, severity: high}]")
        commit_as("Cleo", "2025-01-02", "Grade one")
        base = KnowledgeBase.from_files("risks.yaml")
        assert [base.history(id)["total"] for id in "ab"] == [1, 2]

    def test_a_diff_names_the_commit_that_changed_a_status(self, cli):
        ran = cli("diff", "v1", "HEAD", "--from", "docs/adr")
        assert "status: proposed > active\n      in " in ran.out
        assert "2023-04-01 Cleo: Accept the queue" in ran.out
        assert "- 0002-cache" in ran.out

    def test_a_diff_takes_a_moved_record_for_the_same(self):
        page = KnowledgeBase.from_files(".").diff("v1~1", "v1")
        assert [(item["change"], list(item["fields"])) for item in page["items"]] == [
            ("changed", ["id"])
        ] * 2


def test_files_outside_git_have_no_history(cli):
    write(QUEUE, TEXT.format("Queue", "Accepted"))
    ran = cli("history", "--from", ".")
    assert (ran.code, "no commit in a git repository" in ran.err) == (2, True)
