"""What a reading of files depends on, and the quick look at whether any of that has changed."""

import os
import sys
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..core import git
from ..core.filesystem import Disk, EntryKind
from ..core.project import STORE_FOLDER, StrPath
from ..core.settings import SETTINGS_FILE

_PACKAGES = ("engine", "formats", "ontology", "queries")
_ROOT_MARKS = frozenset((".git", SETTINGS_FILE, STORE_FOLDER))


class ObservedDisk(Disk):
    """The disk, noting the state of each thing before it is first looked at."""

    def __init__(self) -> None:
        self._kinds: dict[str, EntryKind | None] = {}
        self._stamps: dict[str, int | None] = {}
        self._repositories: dict[str, str | None] = {}
        self._git_failures = git.failure_count()
        self.is_repeatable = True
        """Whether the same states would give the same reading again."""
        self.roots: set[str] = set()
        """The listed folders that are the top of a repository or project."""

    def inputs(self) -> dict[str, Any] | None:
        """Returns the states for `are_unchanged`, or None if they cannot vouch for the reading."""
        git_failed = git.failure_count() > self._git_failures or None in self._repositories.values()
        if git_failed or not self.is_repeatable:
            return None
        return {"kinds": self._kinds, "stamps": self._stamps, "repositories": self._repositories}

    def commit(self, root: Path) -> str | None:
        """Linkers ask this before they run git in a repository."""
        if str(root) not in self._repositories:
            self._repositories[str(root)] = git.state_digest(root)
        return None

    def kind(self, path: Path) -> EntryKind | None:
        kind = super().kind(path)
        if self._kinds.setdefault(str(path), kind) != kind:
            self.is_repeatable = False
        return kind

    def entries(self, folder: Path, name: str) -> dict[str, EntryKind]:
        self.stamp(folder)
        entries = super().entries(folder, name)
        if not _ROOT_MARKS.isdisjoint(entries):
            self.roots.add(str(folder))
        if ".git" in entries:
            self.commit(folder)
        return entries

    def read(self, file: Path, name: str, limit: int) -> bytes:
        self.stamp(file)
        return super().read(file, name, limit)

    def head(self, file: Path, size: int) -> bytes:
        self.stamp(file)
        return super().head(file, size)

    def stamp(self, file: StrPath) -> list[int] | None:
        stamp = super().stamp(file)
        short = shortened(stamp)
        is_too_new = stamp is None and os.path.exists(file)  # noqa: PTH110
        if self._stamps.setdefault(os.fspath(file), short) != short or is_too_new:
            self.is_repeatable = False
        return stamp


def are_unchanged(inputs: Mapping[str, Any]) -> bool:
    repositories, now = inputs["repositories"], {}

    def ask_git() -> None:
        for root in repositories:
            now[root] = git.state_digest(Path(root))

    # git looks at the repositories while this thread looks at the files.
    asking = threading.Thread(target=ask_git)
    asking.start()
    is_same = _are_same_files(inputs)
    asking.join()
    return is_same and now == repositories


def _are_same_files(inputs: Mapping[str, Any]) -> bool:
    disk = Disk()
    for file, short in inputs["stamps"].items():
        if short is None and os.path.exists(file):  # noqa: PTH110
            return False
        if shortened(disk.stamp(file)) != short:
            return False
    return all(disk.kind(Path(path)) == kind for path, kind in inputs["kinds"].items())


def shortened(stamp: list[int] | None) -> int | None:
    """Returns a stamp as one number. Python hashes whole numbers alike in every process."""
    return None if stamp is None else hash(tuple(stamp))


@cache
def code_digest() -> int:
    """Returns a digest of the code that reads files.

    A new release may read the same file better, and so may a new Python or library.
    """
    digest = zlib.crc32(sys.version.encode())
    for package in _PACKAGES:
        for folder, below, names in os.walk(Path(__file__).parents[2] / package):
            below[:] = sorted(set(below) - {"__pycache__"})
            for name in sorted(names):
                if name.endswith((".py", ".toml", ".lark")):
                    with open(f"{folder}/{name}", "rb", buffering=0) as stream:  # noqa: PTH123
                        digest = zlib.crc32(stream.readall(), digest)
    libraries = set[str]()
    for folder in sys.path:
        with suppress(OSError):
            libraries.update(n for n in os.listdir(folder) if n.endswith(".dist-info"))  # noqa: PTH208
    return zlib.crc32(os.fsencode("/".join(sorted(libraries))), digest)
