"""Reading files as git had them: `--at`, and `--since` in clones that lack something."""

import shutil
from pathlib import Path

import pytest

from support import commit, git, names, record, write

FROM_DISK = ("-c", "protocol.file.allow=always")


@pytest.fixture
def two_states(monkeypatch):
    git("init")
    write("adr/0001-queue.md", record("Queue", "Proposed"))
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-03-01T23:30:00Z")
    commit()
    git("tag", "v1")
    write("adr/0001-queue.md", record("Queue"))
    write("adr/0002-cache.md", record("Cache"))
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-06-01T10:00:00Z")
    commit()
    write("adr/0003-draft.md", record("Draft"))


@pytest.mark.usefixtures("two_states")
class TestAt:
    @pytest.mark.parametrize("moment", ["v1", "HEAD~1", "2024-03-01", "2024-05-31"])
    def test_a_ref_or_a_date_gives_the_files_of_then(self, cli, moment):
        page = cli("query", "decisions", "--from", "adr", "--at", moment, "--json").json
        assert [(item["title"], item["status"]) for item in page["items"]] == [
            ("Queue", "proposed")
        ]

    def test_with_no_path_it_reads_the_project_without_what_is_uncommitted(self, cli):
        page = cli("query", "decisions", "--at", "2999-01-01", "--json").json
        assert names(page) == ["0001-queue", "0002-cache"]
        assert cli("check", "--at", "v1", "--json").json["checked"] == 1

    def test_a_folder_that_is_gone_can_be_read(self, cli):
        shutil.rmtree("adr")
        assert cli("check", "adr", "--at", "HEAD", "--json").json["checked"] == 2

    @pytest.mark.parametrize(
        ("arguments", "said"),
        [
            (["--at", "2024-02-29"], "no commit from 2024-02-29 or earlier"),
            (["--at", "1901-01-01"], "no commit from 1901-01-01 or earlier"),
            (["--at", "2024-02-30"], "is no date"),
            (["--at", "v2"], "has no commit"),
            (["--at", ""], "is empty"),
            (["--at", "v1", "--from", "adr/0002-cache.md"], "no such file or folder at v1"),
            (["--at", "v1", "--db", "a.db"], "--as-of"),
        ],
    )
    def test_what_cannot_be_read_says_why(self, cli, arguments, said):
        ran = cli("query", "decisions", *arguments)
        assert (ran.code, said in ran.err) == (2, True), ran.err


def test_a_submodule_is_compared_at_its_pinned_commit(cli, tmp_path):
    library = tmp_path / "library"
    write(library / "adr/0001-a.md", record("A"))
    write(library / "adr/0001-b.md", record("B"))
    git("init", cwd=library)
    commit(library)
    git("init")
    write("docs/adr/0001-own.md", record("Own"))
    git(*FROM_DISK, "submodule", "add", library, "shared")
    commit()

    def errors(*paths):
        findings = cli("check", *paths, "--since", "main", "--json").json["findings"]
        return [finding["message"] for finding in findings if finding["severity"] == "error"]

    assert errors(".") == []
    write(library / "adr/0002-c.md", record("C"))
    write(library / "adr/0002-d.md", record("D"))
    commit(library)
    git("checkout", "-b", "bump")
    git(*FROM_DISK, "pull", cwd="shared")
    commit()
    new = ["0002-c.md and 0002-d.md share the number 2."]
    assert errors(".") == errors("docs/adr", "shared/adr") == new


def test_a_shallow_clone_says_that_it_has_no_merge_base(cli, tmp_path):
    origin = tmp_path / "origin"
    write(origin / "adr/0001-a.md", record("A"))
    git("init", cwd=origin)
    commit(origin)
    git("branch", "work", cwd=origin)
    for branch in ("work", "main"):
        git("checkout", branch, cwd=origin)
        write(origin / branch, "text")
        commit(origin)
    git("clone", "-b", "work", "--depth", "1", "--no-single-branch", origin.as_uri(), ".")
    assert "no merge base" in cli("check", "adr", "--since", "origin/main").err
    assert "no merge base" in cli("governs", "--changed", "origin/main", "--from", "adr").err


def test_since_needs_no_object_outside_the_records(cli):
    git("init")
    write("adr/0001-a.md", record("A"))
    write("assets/film.mp4", "old")
    commit()
    lost = git("rev-parse", "HEAD:assets/film.mp4").strip()
    write("assets/film.mp4", "new")
    commit()
    Path(".git/objects", lost[:2], lost[2:]).unlink()
    assert cli("check", "adr", "--since", "HEAD~1").code == 0
