"""The files of git repositories at an earlier commit, read under today's paths."""

import os
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from ...ontology.errors import InputError, error_at
from ...ontology.limits import FILE_BYTES
from . import git
from .filesystem import Disk, EntryKind, Tree
from .project import git_root

_KINDS: dict[bytes, EntryKind] = {b"40000": "folder", b"120000": "link", b"160000": "other"}
_SUBMODULE = b"160000"


class _Entry(NamedTuple):
    kind: EntryKind
    root: Path
    """The repository that has the object."""
    object: str


class _Object(NamedTuple):
    id: str
    size: int
    data: bytes
    """As much of it as was asked for."""


class Revision:
    """A Tree that asks git only for the folders and files that are looked at.

    A submodule that is checked out is read at the commit that its parent pinned.
    """

    def __init__(self, label: str, commits: dict[Path, str]) -> None:
        """`commits` gives one for each repository's root. `label` is what messages call them."""
        self._label = label
        self._commits = dict(commits)
        self._readers: dict[Path, subprocess.Popen[bytes]] = {}
        self._listings: dict[Path, dict[str, _Entry]] = {}

    @classmethod
    def of(cls, ref: str, paths: Iterable[Path], find: Callable[[Path, str], str]) -> Self:
        """Opens the repositories of `paths`, each at the commit that `find` gives for `ref`."""
        roots = dict.fromkeys(_outer_repository(path) for path in paths)
        return cls(ref, {root: find(root, ref) for root in roots})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for reader in self._readers.values():
            reader.communicate()

    def move_to(self, root: Path, ref: str) -> bool:
        """Shows another commit of one repository from now on. False if it has no such commit."""
        commit = self._ask(root, f"{ref}^{{commit}}", 0)
        if commit:
            self._commits[root], self._label = commit.id, ref
            self._listings.clear()
        return commit is not None

    def commit(self, root: Path) -> str | None:
        self.kind(root)  # finds the pinned commit of a submodule
        return self._commits.get(root)

    def kind(self, path: Path) -> EntryKind | None:
        entry = self._entry(path)
        return entry.kind if entry and entry.kind in ("file", "folder") else None

    def entries(self, folder: Path, name: str) -> dict[str, EntryKind]:
        kinds: dict[str, EntryKind] = {n: e.kind for n, e in self._listing(folder).items()}
        if folder in self._commits:
            kinds[".git"] = "other"
        return kinds

    def read(self, file: Path, name: str, limit: int) -> bytes:
        entry = self._entry(file)
        assert entry
        _, size, data = self._object(entry, name, limit)
        if size > limit:
            message = f"had {size:,} bytes at {self._label}, and the limit is {limit:,}."
            raise error_at(name, None, "too-large", message, "Leave it out with `exclude`.")
        return data

    def head(self, file: Path, size: int) -> bytes:
        entry = self._entry(file)
        return self._object(entry, file.name, size).data if entry else b""

    def stamp(self, file: str | os.PathLike[str]) -> list[int] | None:
        return None

    def _entry(self, path: Path) -> _Entry | None:
        if path in self._commits:
            return _Entry("folder", path, f"{self._commits[path]}^{{tree}}")
        return None if path.parent == path else self._listing(path.parent).get(path.name)

    def _listing(self, folder: Path) -> dict[str, _Entry]:
        if folder not in self._listings:
            entry = self._entry(folder)
            is_folder = entry is not None and entry.kind == "folder"
            self._listings[folder] = dict(self._list(folder, entry)) if entry and is_folder else {}
        return self._listings[folder]

    def _list(self, folder: Path, tree: _Entry) -> Iterator[tuple[str, _Entry]]:
        data = self._object(tree, folder.name, FILE_BYTES).data
        id_bytes = len(self._commits[tree.root]) // 2
        for mode, raw_name, id in re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % id_bytes, data):
            name = os.fsdecode(raw_name)
            if mode == _SUBMODULE and git_root(folder / name) == folder / name:
                self._commits.setdefault(folder / name, id.hex())
                yield name, _Entry("folder", folder / name, f"{id.hex()}^{{tree}}")
            else:
                yield name, _Entry(_KINDS.get(mode, "file"), tree.root, id.hex())

    def _object(self, entry: _Entry, name: str, limit: int) -> _Object:
        if found := self._ask(entry.root, entry.object, limit):
            return found
        message = f"This clone of {entry.root.name} lacks {name} as it was at {self._label}."
        hint = f"Fetch its history: git -C {entry.root} fetch --unshallow"
        raise InputError(git.FAILED, message, hint)

    def _ask(self, root: Path, name: str, limit: int) -> _Object | None:
        if root not in self._readers:
            self._readers[root] = git.object_reader(root)
        reader = self._readers[root]
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{name}\n".encode())
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        if len(header) != 3:
            # It may have died of a fetch that failed.
            self._readers.pop(root).communicate()
            return None
        size = int(header[2])
        data = reader.stdout.read(min(size, limit))
        left = size + 1 - len(data)
        while left and (chunk := reader.stdout.read(min(left, 1 << 20))):
            left -= len(chunk)
        return _Object(header[0].decode(), size, data)


@contextmanager
def tree_at(ref: str | None, paths: Iterable[Path]) -> Iterator[Tree]:
    """Yields the files at a git ref or on a date; with neither, the disk."""
    if ref is None:
        yield Disk()
    else:
        with Revision.of(ref, paths, git.commit_at) as revision:
            yield revision


def _outer_repository(path: Path) -> Path:
    """Finds the repository whose refs are meant: for a submodule, its parent."""
    root = git.repository_of(path)
    while not Path.cwd().is_relative_to(root) and (parent := git.superproject(root)):
        root = parent
    return root
