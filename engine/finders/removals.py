"""Asks git's history what became of paths that are no longer there."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from ...ontology.errors import InputError
from ..core import git
from .repository import Repository, split_paths

# A merge counts as one change to the main line, which spares walking every side branch.
_LOG = ("log", "--stdin", "--first-parent", "-m", "-z", "--name-status", "--format=%x01%H")
_PLAIN = ("--no-show-signature", "--no-follow", "--no-color", "--root")
_MAX_RENAMES = 4


class Removal(NamedTuple):
    commit: str | None
    """None if the change is not committed yet."""
    new_path: str | None = None
    """Where it is now, if it was renamed."""
    files: tuple[str, ...] = ()
    """The files that went: the path itself, or those in it."""


def find_removals(repository: Repository, paths: Collection[str]) -> dict[str, Removal]:
    """Returns the last removal of each of these absent paths that the history has had."""
    removals = _last_removals(repository, paths)
    moves = {path: (path, removal) for path, removal in removals.items()}
    # What was renamed may have been renamed again, or removed.
    for _ in range(_MAX_RENAMES):
        renames = _renames(repository, {removal.commit for _, removal in moves.values()})
        absent = {}
        for path, (last, removal) in moves.items():
            new = _new_path(last, removal, renames[removal.commit])
            if new and (repository.is_file(new) or repository.under(new)):
                removals[path] = removals[path]._replace(new_path=new)
            elif new:
                absent[path] = new
        later = _last_removals(repository, set(absent.values()))
        moves = {path: (new, later[new]) for path, new in absent.items() if new in later}
    return removals


def _last_removals(repository: Repository, paths: Collection[str]) -> dict[str, Removal]:
    if not paths or not (head := repository.commit or git.find_commit(repository.root, "HEAD")):
        return {}
    request = "\n".join([head, "--", *(f":(literal){path}" for path in paths), ""])
    output = repository.git(*_LOG, *_PLAIN, "--no-renames", input=os.fsencode(request))
    removals: dict[str, Removal] = {}
    seen: set[str] = set()
    for commit, status, file, _ in _changes(output):
        if file in seen:
            continue
        seen.add(file)
        # A file that is absent, but whose newest change is no deletion, went just now.
        removed_in = commit if status == "D" else None
        for path in filter(paths.__contains__, _with_parents(file)):
            known = removals.get(path)
            if known is None or (known.commit and not removed_in):
                removals[path] = Removal(removed_in, files=(file,))
            elif known.commit == removed_in:
                removals[path] = known._replace(files=(*known.files, file))
    return removals


def _renames(repository: Repository, commits: set[str | None]) -> dict[str | None, dict[str, str]]:
    """Returns the new name of each file that these commits renamed."""
    renames: dict[str | None, dict[str, str]] = defaultdict(dict)
    # Without the old contents, as in a partial clone, only an unchanged file can be followed.
    find = ("-M100%" if git.is_partial(repository.root) else "-M", "--diff-filter=R")
    with suppress(InputError):
        if request := "".join(f"{commit}\n" for commit in commits if commit):
            output = repository.git(*_LOG, *_PLAIN, "--no-walk", *find, input=request.encode())
            for commit, _, old, new in _changes(output):
                renames[commit][old] = new
        if None in commits:
            output = repository.git("diff-index", "--cached", "-z", "--name-status", *find, "HEAD")
            renames[None] = {old: new for _, _, old, new in _changes(output)}
    return renames


def _new_path(path: str, removal: Removal, renames: dict[str, str]) -> str | None:
    """For a folder, the one that most of its files went to under the same names."""
    if removal.files == (path,):
        return renames.get(path)
    folders = Counter(
        new.removesuffix(old[len(path) :])
        for old in removal.files
        if (new := renames.get(old, "")).endswith(old[len(path) :])
    )
    return next((new for new, n in folders.most_common(1) if 2 * n >= len(removal.files)), None)


def _changes(output: bytes) -> Iterator[tuple[str, str, str, str]]:
    """Parses `--name-status -z` into the commit, the status, the path, and a rename's new path."""
    words, commit = iter(split_paths(output)), ""
    for word in words:
        word = word.lstrip("\n")
        if word.startswith("\x01"):
            commit = word[1:]
        elif word:
            path = next(words)
            yield commit, word[0], path, next(words) if word[0] == "R" else ""


def _with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
