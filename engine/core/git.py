"""What decisis asks of git: a repository's name, its files at a revision, and what changed."""

import os
import re
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ...ontology.errors import InputError, error_at, quote
from .filesystem import EntryKind
from .project import git_root

_ORIGIN_URL = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(.+)$', re.MULTILINE)
_KINDS: dict[str, EntryKind] = {"120000": "link", "160000": "other"}


def git_folder(root: Path) -> Path:
    """Where a repository keeps its config, also for a worktree or submodule."""
    folder = root / ".git"
    with suppress(OSError, ValueError):
        folder = root / folder.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        folder /= (folder / "commondir").read_text(encoding="utf-8").strip()
    return folder


def repository_name(root: Path) -> str:
    """The name that its `origin` has, which every clone shares; else its folder's."""
    with suppress(OSError):
        config = (git_folder(root) / "config").read_text(encoding="utf-8", errors="replace")
        if url := _ORIGIN_URL.search(config):
            path = url[1].strip().strip('"').removesuffix("/").removesuffix(".git").rstrip("/\\")
            return re.split(r"[/:\\]", path)[-1] or root.name
    return root.name


def changed_files(start: Path, ref: str) -> list[Path]:
    """What differs from the point where this branch left `ref`, uncommitted work included."""
    root = _repository(start)
    listed = _git(root, "diff", "--name-only", "--no-renames", "-z", _fork(root, ref), "--")
    listed += _git(root, "ls-files", "--others", "--exclude-standard", "-z")
    names = {name.decode(errors="replace") for name in listed.split(b"\0") if name}
    return [root / name for name in sorted(names)]


class Revision:
    """The Tree that each repository had where this branch left `ref`, under today's paths."""

    def __init__(self, ref: str) -> None:
        self._ref = ref
        self._readers: dict[Path, subprocess.Popen[bytes]] = {}
        self._folders: dict[Path, dict[str, EntryKind]] = defaultdict(dict)
        self._blobs: dict[Path, tuple[Path, str, int]] = {}

    def include(self, path: Path) -> None:
        """Lists the repository that holds `path`."""
        root = _repository(path)
        if root in self._readers:
            return
        listing = _git(root, "ls-tree", "-r", "-l", "-z", _fork(root, self._ref))
        for line in filter(None, listing.split(b"\0")):
            details, _, name = os.fsdecode(line).partition("\t")
            mode, _, blob, size = details.split()
            entry, kind = root / name, _KINDS.get(mode, "file")
            if kind == "file":
                self._blobs[entry] = (root, blob, int(size))
            while entry != root and entry.name not in self._folders[entry.parent]:
                self._folders[entry.parent][entry.name] = kind
                entry, kind = entry.parent, "folder"
        command = ["git", "-C", str(root), "cat-file", "--batch"]
        self._readers[root] = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def close(self) -> None:
        for reader in self._readers.values():
            reader.communicate()

    def kind(self, path: Path) -> EntryKind | None:
        return "folder" if path in self._folders else "file" if path in self._blobs else None

    def entries(self, folder: Path, name: str) -> dict[str, EntryKind]:
        return self._folders.get(folder, {})

    def read(self, file: Path, name: str, limit: int) -> bytes:
        root, blob, size = self._blobs[file]
        if size > limit:
            raise error_at(name, None, "too-large", f"was too large at {self._ref}.", "")
        reader = self._readers[root]
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{blob}\n".encode())
        reader.stdin.flush()
        if reader.stdout.readline().endswith(b"missing\n"):
            raise error_at(name, None, "git-failed", f"is missing from {self._ref}.", "Fetch it.")
        return reader.stdout.read(size + 1)[:-1]

    def head(self, file: Path, size: int) -> bytes:
        return self.read(file, file.name, self._blobs[file][2])[:size]

    def stamp(self, file: Path) -> list[int] | None:
        return None


def _repository(path: Path) -> Path:
    if root := git_root(path):
        return root
    message = f"{path} is not in a git repository."
    raise InputError("no-repository", message, "--since and --changed work inside one.")


def _fork(root: Path, ref: str) -> str:
    """Where this branch left `ref`; `ref` itself if a shallow clone does not reach that far."""
    commit = _commit(root, ref)
    with suppress(InputError):
        return _git(root, "merge-base", commit, "HEAD").decode().strip()
    return commit


def _commit(root: Path, ref: str) -> str:
    try:
        found = _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except InputError as error:
        if "single revision" not in error.message:
            raise
        message = f"The repository {root.name} has no commit {quote(ref)}."
        hint = "Check the name. In CI, fetch it first: a shallow clone lacks other branches."
        raise InputError("unknown-ref", message, hint) from None
    return found.decode().strip()


def _git(root: Path, *arguments: str) -> bytes:
    command, environment = ["git", "-C", str(root), *arguments], os.environ | {"LC_ALL": "C"}
    try:
        done = subprocess.run(command, capture_output=True, env=environment, check=False)
    except (OSError, ValueError) as error:
        raise InputError("git-failed", f"git cannot be run: {error}.", "Install git.") from None
    if done.returncode:
        message = f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}"
        raise InputError("git-failed", message, "Check the repository with `git status`.")
    return done.stdout
