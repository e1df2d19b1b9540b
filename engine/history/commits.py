"""The commits that touched each file of a folder, followed through renames."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...formats import adr
from ..core import git

_HEADER = "--format=%x01%H%x00%aI%x00%aN%x00%s"
# Each of these undoes a setting of the user's that would change what is printed.
_PLAIN = ("--no-follow", "--no-show-signature", "--no-relative", "--root", "--encoding=UTF-8")


class Commit(NamedTuple):
    id: str
    time: str
    """When it was written, with the author's own offset from UTC."""
    author: str
    subject: str


class Version(NamedTuple):
    """What one commit did to a file."""

    commit: Commit
    path: str
    """Where the file then was, from its repository's root."""
    action: str
    """git's letter: A for added, M for modified, R for renamed, D for deleted."""
    old_path: str
    """Where it was before, which differs only for a rename."""


Histories = dict[str, list[Version]]
"""The versions of each file, newest first, under the last path that it had."""


def histories_around(root: Path, head: str, files: Iterable[str]) -> Histories:
    """The history up to `head` of everything in the folders of some records."""
    folders = {adr.record_folder(file) or file.partition("/")[0] for file in files}
    outermost = [folder for folder in folders if not _is_inside(folder, folders)]
    return _histories(root, head, tuple(sorted(outermost)))


@lru_cache(maxsize=16)
def _histories(root: Path, head: str, paths: tuple[str, ...]) -> Histories:
    lines = [head, "--", *(f":(literal){path}" for path in paths)]
    options = ("--stdin", "--topo-order", *_PLAIN, *_diff_options(root))
    log = git.run(root, "log", *options, input=os.fsencode("\n".join([*lines, ""])))
    histories: Histories = {}
    # Going back in time, which file each path belongs to. None once that file has been told.
    owners: dict[str, str | None] = {}
    for version in _parse(log):
        owner = owners.setdefault(version.path, version.path)
        if owner is not None:
            histories.setdefault(owner, []).append(version)
        if version.action == "R":
            owners[version.path], owners[version.old_path] = None, owner
    _follow_moves(root, histories)
    return histories


def _follow_moves(root: Path, histories: Histories) -> None:
    """Adds the earlier history of files that came from another folder, and so looked new."""
    added = {
        (versions[-1].commit.id, versions[-1].path): versions
        for path, versions in histories.items()
        if versions[-1].action == "A" and path.lower().endswith(tuple(adr.SUFFIXES))
    }
    if not added:
        return
    commits = "".join(dict.fromkeys(f"{commit}\n" for commit, _ in added))
    options = ("--stdin", "-r", "--diff-filter=R", *_diff_options(root))
    patterns = (f":(icase)*{suffix}" for suffix in adr.SUFFIXES)
    renames = git.run(root, "diff-tree", *options, "--", *patterns, input=commits.encode())
    moved: dict[str, dict[str, list[Version]]] = defaultdict(dict)
    for version in _parse(renames):
        if versions := added.get((version.commit.id, version.path)):
            versions[-1] = version
            moved[version.commit.id][version.old_path] = versions
    for commit, by_old_path in moved.items():
        earlier = _histories(root, f"{commit}^", tuple(sorted(by_old_path)))
        for old_path, versions in by_old_path.items():
            versions += earlier.get(old_path, ())


def _diff_options(root: Path) -> Sequence[str]:
    # A partial clone lacks the old texts by which a file that was also edited is recognised.
    return ("-z", _HEADER, "--name-status", "-M100%" if git.is_partial(root) else "-M")


def _parse(output: bytes) -> Iterator[Version]:
    fields = iter(output.split(b"\0"))
    commit = None
    for field in fields:
        field = field.lstrip(b"\n")
        if field.startswith(b"\x01"):
            time, author, subject = (next(fields).decode(errors="replace") for _ in range(3))
            commit = Commit(field[1:].decode(), time, author, subject)
        elif field and commit:
            action = chr(field[0])
            old_path = os.fsdecode(next(fields))
            path = os.fsdecode(next(fields)) if action == "R" else old_path
            yield Version(commit, path, action, old_path)


def _is_inside(path: str, folders: set[str]) -> bool:
    while path := posixpath.dirname(path):
        if path in folders:
            return True
    return False
