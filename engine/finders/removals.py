"""Asks git's history what became of paths that are no longer there."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...ontology.errors import InputError
from ..core import git
from ..sources.inputs import code_digest
from .code import is_code_path
from .repository import Repository, split_paths

# A merge counts as one change to the main line, which spares walking every side branch.
_LOG = ("log", "--stdin", "--first-parent", "-m", "-z", "--name-status", "--format=%x01%H")
_PLAIN = ("--no-show-signature", "--no-follow", "--no-color", "--root")
_MAX_RENAMES = 4
# git tries each pathspec on each entry of each tree, so with many it is quicker with none.
_MAX_PATHSPECS = 24


class Removal(NamedTuple):
    """How a file or folder went."""

    commit: str | None
    """None if the change is not committed yet."""
    is_folder: bool
    is_code: bool
    new_path: str | None = None
    """Where it is now, if it was renamed."""


class _Deletion(NamedTuple):
    commit: str | None
    files: list[str]
    """The path itself, or the files in it."""


def find_removals(
    repository: Repository, paths: Collection[str], memory: dict[str, Any] | None = None
) -> dict[str, Removal]:
    """Returns the last removal of each of these absent paths that the history has had.

    With `memory`, a path that was looked up before is looked for only in newer commits.
    """
    if not paths or not (head := repository.commit or git.find_commit(repository.root, "HEAD")):
        return {}
    setup = None if memory is None or repository.commit else git.setup_digest(repository.root)
    history = _History(repository, head)
    if memory is None or setup is None:
        return history.removals(paths)
    key, edition = f"removals {repository.outer('.')}", [setup, code_digest()]
    if (earlier := memory.get(key)) and earlier.get("edition") == edition:
        history.recall(earlier)
    removals = history.removals(paths)
    memory[key] = {"edition": edition, **history.learned}
    return removals


class _History:
    def __init__(self, repository: Repository, head: str) -> None:
        self._repository = repository
        self._head = head
        self._earlier: Any = {"commit": head, "deletions": {}, "renames": {}}
        self.learned: Any = {"commit": head, "deletions": {}, "renames": {}}
        """What was asked about commits. Unlike the working tree, they do not change."""

    def recall(self, earlier: Any) -> None:
        """Takes up what was `learned` at the last commit, or at an earlier one of its main line."""
        if earlier["commit"] != self._head:
            arguments = ("--first-parent", "--parents", self._head, f"^{earlier['commit']}", "--")
            newer = self._repository.git("rev-list", *arguments, accept=(0, 128)).decode()
            if not newer or newer.splitlines()[-1].split()[1:2] != [earlier["commit"]]:
                return
        self._earlier = earlier

    def removals(self, paths: Collection[str]) -> dict[str, Removal]:
        deletions = self._deletions(paths)
        new_paths = self._follow(deletions)
        return {
            path: Removal(
                commit, files != [path], any(map(is_code_path, files)), new_paths.get(path)
            )
            for path, (commit, files) in deletions.items()
        }

    def _follow(self, deletions: dict[str, _Deletion]) -> dict[str, str]:
        """Returns where each path is now. What was renamed may have been renamed again."""
        new_paths = {}
        moves = {path: (path, deletion) for path, deletion in deletions.items()}
        for _ in range(_MAX_RENAMES):
            renames = self._renames({deletion.commit for _, deletion in moves.values()})
            absent = {}
            for path, (last, deletion) in moves.items():
                new = _new_path(last, deletion.files, renames[deletion.commit])
                if new and self._exists(new):
                    new_paths[path] = new
                elif new:
                    absent[path] = new
            later = self._deletions(absent.values())
            moves = {path: (new, later[new]) for path, new in absent.items() if new in later}
        return new_paths

    def _deletions(self, paths: Iterable[str]) -> dict[str, _Deletion]:
        """Returns the newest deletion of each path, or of files in it."""
        if not (wanted := set(paths)):
            return {}
        known = self._earlier["deletions"]
        deletions = {p: _Deletion(*known[p]) for p in sorted(wanted) if known.get(p)}
        if self._earlier["commit"] != self._head:
            deletions |= self._committed(wanted & known.keys(), f"^{self._earlier['commit']}")
        deletions |= self._committed(wanted - known.keys())
        for path in wanted:
            self.learned["deletions"][path] = list(deletions[path]) if path in deletions else None
        if not self._repository.commit:
            # What the last commit still has at an absent path went just now.
            arguments = ("ls-tree", "-r", "-z", "--name-only", self._head, "--")
            files = split_paths(self._repository.git(*arguments, *_pathspecs(wanted)))
            deletions |= _newest(wanted, ((None, file) for file in files))
        return deletions

    def _committed(self, wanted: set[str], *limits: str) -> dict[str, _Deletion]:
        if not wanted:
            return {}
        request = os.fsencode("\n".join([self._head, *limits, "--", *_pathspecs(wanted), ""]))
        options = (*_LOG, *_PLAIN, "--no-renames", "--diff-filter=D")
        output = self._repository.git(*options, input=request)
        return _newest(wanted, ((commit, file) for commit, file, _ in _changes(output)))

    def _renames(self, commits: set[str | None]) -> dict[str | None, dict[str, str]]:
        """Returns the new name of each file that these commits renamed."""
        repository, known = self._repository, self._earlier["renames"]
        renames: dict[str | None, dict[str, str]] = defaultdict(dict)
        renames |= {commit: known[commit] for commit in commits if commit in known}
        # Without the old contents, as in a partial clone, only an unchanged file can be followed.
        find = ("-M100%" if git.is_partial(repository.root) else "-M", "--diff-filter=R")
        with suppress(InputError):
            if request := "".join(f"{c}\n" for c in commits if c and c not in known):
                output = repository.git(*_LOG, *_PLAIN, "--no-walk", *find, input=request.encode())
                for commit, old, new in _changes(output):
                    renames[commit][old] = new
            self.learned["renames"] |= {commit: renames[commit] for commit in commits if commit}
            if None in commits:
                staged = ("diff-index", "--cached", "-z", "--name-status", *find, self._head)
                renames[None] = {old: new for _, old, new in _changes(repository.git(*staged))}
        return renames

    def _exists(self, path: str) -> bool:
        return self._repository.is_file(path) or bool(self._repository.under(path))


def _newest(wanted: set[str], deleted: Iterable[tuple[str | None, str]]) -> dict[str, _Deletion]:
    """Picks each wanted path's deletion from the deleted files, which come newest first."""
    deletions: dict[str, _Deletion] = {}
    for commit, file in deleted:
        for path in filter(wanted.__contains__, with_parents(file)):
            if deletions.setdefault(path, _Deletion(commit, [])).commit == commit:
                deletions[path].files.append(file)
    return deletions


def _pathspecs(paths: set[str]) -> list[str]:
    """Returns a few pathspecs that cover the paths, or none for everything."""
    for depth in (None, 3, 2, 1):
        starts = {"/".join(path.split("/")[:depth]) for path in paths}
        if len(starts) <= _MAX_PATHSPECS:
            return [f":(literal){start}" for start in sorted(starts)]
    return []


def _new_path(path: str, files: list[str], renames: dict[str, str]) -> str | None:
    """For a folder, the one that most of its files went to under the same names."""
    if files == [path]:
        return renames.get(path)
    folders = Counter(
        new.removesuffix(old[len(path) :])
        for old in files
        if (new := renames.get(old, "")).endswith(old[len(path) :])
    )
    return next((new for new, count in folders.most_common(1) if 2 * count >= len(files)), None)


def _changes(output: bytes) -> Iterator[tuple[str, str, str]]:
    """Parses `--name-status -z` into the commit, the path, and a rename's new path."""
    words, commit = iter(split_paths(output)), ""
    for word in words:
        word = word.lstrip("\n")
        if word.startswith("\x01"):
            commit = word[1:]
        elif word:
            yield commit, next(words), next(words) if word[0] == "R" else ""


def with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
