"""The pre-commit hook, as a real git runs it."""

import subprocess
from pathlib import Path

import pytest
import yaml

from support import CHECKOUT, DECISIS, git, record, write


@pytest.fixture
def commit():
    """Commits under the shipped hook, with the arguments that the manual gives it."""
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    git("init")
    line = hook["entry"].replace("decisis", f"'{DECISIS}'", 1)
    write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {line} --since HEAD\n").chmod(0o755)

    def commit(*arguments):
        author = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        command = ["git", *author, "commit", "-qm", "Work", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    return commit


def test_only_what_is_committed_can_block_a_commit(commit):
    git("add", write("docs/adr/0001-a.md", record("A")))
    assert commit().returncode == 0

    draft = write("docs/adr/0001-b.md", record("B"))
    git("add", write("main.py", "pass"))
    assert commit().returncode == 0

    git("add", draft)
    Path(draft).unlink()
    assert "record-number-unique" in commit().stderr
    # With a path, git shows the hook an index of its own.
    write("main.py", "print()")
    assert commit("main.py").returncode == 0


def test_a_repository_without_decisions_can_commit(commit):
    git("add", write("main.py", "pass"))
    assert commit().returncode == 0


def test_an_old_git_is_named(cli, monkeypatch):
    git("init")
    write("docs/adr/0001-a.md", record("A"))
    script = 'case "$*" in *" version") echo "git version 2.25.1";; *) exit 129;; esac'
    write("bin/git", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").resolve()))
    assert "needs git 2.30 or later" in cli("check", "docs/adr", "--since", "main").err
