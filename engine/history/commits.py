"""The commits that touched each file of a folder, followed through renames."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...formats import adr
from ..core import git

_HEADER = "--format=%x01%H%x00%aI%x00%aN%x00%s"
# Each of these undoes a setting of the user's that would change what is printed.
_PLAIN = ("--no-follow", "--no-show-signature", "--no-relative", "--root", "--encoding=UTF-8")
_PAGES = (*adr.SUFFIXES, ".txt")
# git tries every path that it is given on every changed file, so many give way to their folders.
_MOST_PATHS = 20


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
    return _recent_histories(root, head, folders_around(files))


def folders_around(files: Iterable[str]) -> tuple[str, ...]:
    folders = {adr.record_folder(file) or file.partition("/")[0] for file in files}
    outermost = [folder for folder in folders if not _is_inside(folder, folders)]
    return tuple(sorted(outermost))


def read_histories(root: Path, head: str, paths: tuple[str, ...]) -> Histories:
    histories = _log(root, head, paths)
    # A file that came from another folder looks new, until that folder's log is read too.
    pending = [versions for path, versions in histories.items() if path.lower().endswith(_PAGES)]
    while pending := _mark_moves(root, pending):
        old_paths = {versions[-1].old_path for versions in pending}
        if len(old_paths) > _MOST_PATHS:
            old_paths = {posixpath.dirname(path) or "." for path in old_paths}
        before_leaving = {
            (version.commit.id, version.old_path): versions[position:]
            for versions in _log(root, head, old_paths).values()
            for position, version in enumerate(versions, 1)
            if version.action in "RD"
        }
        for versions in pending:
            versions += before_leaving.get((versions[-1].commit.id, versions[-1].old_path), ())
    return histories


_recent_histories = lru_cache(maxsize=16)(read_histories)


def _log(root: Path, head: str, paths: Iterable[str]) -> Histories:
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
    return histories


def _mark_moves(root: Path, histories: Iterable[list[Version]]) -> list[list[Version]]:
    """The histories whose oldest commit did not add the file, but moved it. That is corrected."""
    added = {
        (each[-1].commit.id, each[-1].path): each for each in histories if each[-1].action == "A"
    }
    if not added:
        return []
    commits = "".join(dict.fromkeys(f"{commit}\n" for commit, _ in added))
    options = ("--stdin", "-r", "--diff-filter=R", *_diff_options(root))
    patterns = (f":(icase)*{suffix}" for suffix in _PAGES)
    moved = []
    for version in _parse(
        git.run(root, "diff-tree", *options, "--", *patterns, input=commits.encode())
    ):
        if versions := added.get((version.commit.id, version.path)):
            versions[-1] = version
            moved.append(versions)
    return moved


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
