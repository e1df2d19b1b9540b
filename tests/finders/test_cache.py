"""The user's cache spares work and never changes an answer."""

import os
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from decisis.engine.core import git as engine_git
from decisis.engine.finders import citations
from decisis.engine.history import commits
from decisis.engine.sources import cache_folder, view_cache
from decisis.engine.sources.loader import Loader
from support import CHECKOUT, commit, git, installed, record, write

SOURCES = ["lib/one.py", "lib/two.py", "lib/three.py", "app/new.py", "build/made.py"]


def settle():
    """Nothing is remembered of a file that was written within the clock's last tick."""
    time.sleep(0.025)


def answers(repo, *paths, **options):
    base = repo.read(*paths, **options)
    graph = base._context.source.graph
    return list(graph.by_node.values()), base.check(), base.governs("lib/one.py")


def uncached(repo, *paths, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DECISIS_NO_CACHE", "1")
        return answers(repo, *paths, **options)


@pytest.fixture
def folder():
    return Path(os.environ["DECISIS_CACHE_DIR"])


@pytest.fixture
def calls(monkeypatch):
    """The work that is done: a load, each record or source file read, and each git log."""
    seen = []

    def spy(owner, name, describe):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: (seen.append(describe(*a)), real(*a))[1])

    spy(Loader, "load", lambda *_: "load")
    spy(Loader, "_read", lambda _, job: job[0].path)
    spy(citations, "_read", lambda *given: given[2])
    spy(commits, "_log", lambda *_: "log")
    return seen


@pytest.fixture
def shop(repo):
    repo.say("It is in `lib/two.py`, `lib/three.py`, `app/new.py` and `build/made.py`.")
    for path in ("lib/one.py", "lib/five.py", "build/made.py"):
        write(path, f"# {path} follows ADR-0002\n")
    commit()
    settle()
    return repo


def attempt(*arguments):
    """Runs git where the state may not allow it."""
    identity = ("-c", "user.name=other", "-c", "user.email=other@example.org")
    subprocess.run(["git", *identity, *arguments], capture_output=True, check=False)


def toggle(path, text):
    if Path(path).exists():
        Path(path).unlink()
    else:
        write(path, text)


def edit_keeping_size_and_time(path, old, new):
    if (file := Path(path)).exists():
        status, text = file.stat(), file.read_text()
        file.write_text(text.replace(old, new) if old in text else text.replace(new, old))
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def edits(rng):
    source, other = rng.sample(SOURCES, 2)
    number = rng.randint(1, 6)
    second = "docs/adr/0002-publish-order-events.md"
    return [
        lambda: write(source, f"# {source} follows ADR-000{number}\n"),
        lambda: Path(source).unlink(missing_ok=True),
        lambda: edit_keeping_size_and_time("lib/five.py", "0002", "0001"),
        lambda: edit_keeping_size_and_time(second, "Accepted", "Rejected"),
        lambda: toggle("docs/adr/0005-more.md", record("Use Redis", more=f"See `{source}`.")),
        lambda: toggle("notes/0001-aside.md", record("An aside", number=1)),
        lambda: toggle("risks.yaml", "risks: [{id: risk.t/a}]"),
        lambda: toggle(".gitignore", "build/\nnotes/\n"),
        lambda: toggle("build/.gitignore", "*\n"),
        lambda: toggle(".git/info/exclude", "app/\n0005-*\n"),
        lambda: toggle(".gitattributes", "lib/* -diff\n"),
        lambda: toggle(".git/info/attributes", "five.py binary\n"),
        lambda: toggle(".mailmap", "Renamed <test@example.org>\n"),
        lambda: toggle("CODEOWNERS", "* @acme/core\n"),
        lambda: toggle("decisis.toml", 'exclude = ["lib/five.py"]\n[find]\nwording = false\n'),
        lambda: git("remote", "set-url", "origin", f"https://example.org/acme/shop{number}.git"),
        lambda: attempt("mv", source, other),
        lambda: attempt("rm", "-f", source),
        lambda: attempt("update-index", "--assume-unchanged", source),
        lambda: attempt("add", "-A"),
        lambda: attempt("commit", "-a", "--amend", "--reset-author", "-m", "again"),
        lambda: attempt("reset", "--soft", "HEAD~"),
        lambda: attempt("replace", "--graft", "HEAD"),
        commit,
        commit,
    ]


@pytest.mark.parametrize("seed", range(3))
def test_cached_answers_are_the_uncached_ones_after_any_edits(shop, seed):
    rng = random.Random(seed)
    paths = ["docs/adr"] if seed == 2 else ["."]
    answers(shop, *paths)
    order = list(range(len(edits(rng))))
    rng.shuffle(order)
    for step in order:
        edits(rng)[step]()
        # Sometimes the reading follows within the same tick of the clock.
        if rng.random() < 0.8:
            settle()
        assert answers(shop, *paths) == uncached(shop, *paths), step


def test_unchanged_files_are_not_read_and_changed_ones_are_read_alone(shop, calls):
    first = answers(shop)
    assert {"load", "log", "lib/one.py", "docs/adr/0004-say-so.md"} <= set(calls)
    calls.clear()
    assert answers(shop) == first
    assert calls == []
    write("lib/one.py", "# ADR-0003\n")
    shop.say("Nothing more.")
    assert answers(shop) != first
    assert calls == ["load", "docs/adr/0004-say-so.md", "lib/one.py"]


def test_a_renamed_path_is_followed_again_when_its_new_file_comes_back(shop):
    git("mv", "lib/two.py", "lib/moved.py")
    commit()
    for _ in range(3):
        toggle("lib/moved.py", "# back\n")
        settle()
        assert answers(shop) == uncached(shop)


def test_an_unreadable_file_is_reported_each_time_until_it_is_mended(shop):
    for text in ("decisions: [{id: decision.t/a", "risks: [{id: risk.t/a}]"):
        write("docs/adr/more.yaml", text)
        settle()
        assert answers(shop) == answers(shop) == uncached(shop)


def test_the_example_company_comes_back_whole(repo, project, calls):
    shutil.copytree(CHECKOUT / "data" / "larkspur", project, dirs_exist_ok=True)
    settle()
    expected = uncached(repo)
    assert answers(repo) == expected
    calls.clear()
    assert (answers(repo), calls) == (expected, [])


def test_options_and_the_working_folder_have_entries_of_their_own(shop, project, monkeypatch):
    answers(shop, project)
    assert answers(shop, project, collection="ours") == uncached(shop, project, collection="ours")
    monkeypatch.chdir("docs")
    assert answers(shop, project) == uncached(shop, project)


def test_a_new_release_reads_everything_again(shop, calls, monkeypatch):
    answers(shop)
    before = calls.copy()
    monkeypatch.setattr(view_cache, "code_digest", lambda: 1)
    answers(shop)
    assert calls == before * 2


def test_a_reading_that_asks_the_time_is_linked_again(shop, calls, monkeypatch):
    link = Loader.link

    def link_by_the_clock(loader, *arguments, **options):
        loader.notes.append(str(loader._linking.context.clock()))
        return link(loader, *arguments, **options)

    monkeypatch.setattr(Loader, "link", link_by_the_clock)
    answers(shop)
    shop._clock.advance(days=1)
    assert answers(shop) == uncached(shop)


def test_a_passing_failure_of_git_is_not_remembered(shop, monkeypatch):
    run = engine_git.run

    def failing(root, command, *arguments, **options):
        return run(root, command, *(["--wrong"] if command == "grep" else arguments), **options)

    with monkeypatch.context() as patch:
        patch.setattr(engine_git, "run", failing)
        assert "not searched in full" in answers(shop)[1]["notes"][0]
    assert answers(shop) == uncached(shop)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-40], lambda data: data.replace(b"active", b"activo")],
)
def test_a_damaged_entry_is_passed_over(shop, folder, damage):
    expected = answers(shop)
    files = list(folder.iterdir())
    assert len(files) == 2
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert answers(shop) == expected


def test_an_entry_of_another_user_is_passed_over(folder, monkeypatch):
    cache_folder.write_entry(folder, "a" * 32, ["text"])
    assert cache_folder.read_entry(folder, "a" * 32) == ["text"]
    assert [file.stat().st_mode & 0o777 for file in folder.iterdir()] == [0o600]
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert cache_folder.read_entry(folder, "a" * 32) == []


def test_a_folder_that_cannot_be_made_is_done_without(shop, folder, monkeypatch):
    monkeypatch.setenv("DECISIS_CACHE_DIR", str(write(folder / "file", "") / "below"))
    assert answers(shop) == uncached(shop)


def test_nothing_is_written_in_the_project_or_when_switched_off(shop, folder, monkeypatch):
    uncached(shop)
    assert list(folder.iterdir()) == []
    monkeypatch.setenv("DECISIS_CACHE_DIR", "inside")
    answers(shop, "docs")
    assert not Path("inside").exists()


def test_the_folder_is_the_users_own_by_default(folder, monkeypatch):
    monkeypatch.delenv("DECISIS_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    assert cache_folder.find_cache_folder() == folder / "decisis"


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 250), ("MOST_ENTRIES", 2)])
def test_the_least_used_entries_make_room(folder, monkeypatch, limit, value):
    monkeypatch.setattr(cache_folder, limit, value)
    write(folder / "notes.txt", "Not ours.")
    for key in "abc":
        cache_folder.read_entry(folder, "a" * 32)
        settle()
        cache_folder.write_entry(folder, key * 32, ["x" * 100])
        settle()
    assert sorted(file.name[0] for file in folder.iterdir()) == ["a", "c", "n"]


def test_processes_share_the_cache_at_once_and_then_load_no_reader(shop):
    expected = installed("check", ".", "--json", env={"DECISIS_NO_CACHE": "1"})
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: installed("check", ".", "--json"), range(3))) == {expected}
    again = installed("check", ".", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert again.out == expected.out
    assert "view_cache" in again.err
    assert "sources.loader" not in again.err and "chardet" not in again.err
