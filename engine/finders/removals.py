"""Asks git's history what became of paths that are no longer there."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...ontology.errors import InputError
from ..core import git
from .code import is_code_path
from .repository import Repository, split_paths

# A merge counts as one change to the main line, which spares walking every side branch.
_LOG = ("log", "--stdin", "--first-parent", "-m", "-z", "--name-status", "--format=%x01%H")
_PLAIN = ("--no-show-signature", "--no-follow", "--no-color", "--root")
_MAX_RENAMES = 4
# git tries each pathspec on each entry of each tree, so with many it is quicker with none.
_MAX_PATHSPECS = 24


class Removal(NamedTuple):
    """How a file or folder went. It is remembered as a list."""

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

    With `memory`, a path that the last import looked up is looked for only in newer commits.
    """
    if not paths or not (head := repository.commit or git.find_commit(repository.root, "HEAD")):
        return {}
    history, key = _History(repository, head), f"removals {repository.outer('.')}"
    earlier = (memory or {}).get(key)
    known = history.still_true(earlier, paths) if earlier and not repository.commit else {}
    known |= history.removals([path for path in paths if path not in known])
    if memory is not None and not (repository.commit or git.is_shallow(repository.root)):
        lasting = {p: each and list(each) for p, each in known.items() if not each or each.commit}
        memory[key] = {"commit": head, "paths": lasting}
    return {path: removal for path, removal in known.items() if removal}


class _History:
    def __init__(self, repository: Repository, head: str) -> None:
        self._repository = repository
        self._head = head

    def still_true(self, earlier: Any, paths: Collection[str]) -> dict[str, Removal | None]:
        """Returns the remembered answers that no change since has touched."""
        repository, commit = self._repository, earlier["commit"]
        base = repository.git("merge-base", commit, self._head, accept=(0, 1, 128))
        if base.decode().strip() != commit:
            return {}
        remembered = {p: each and Removal(*each) for p, each in earlier["paths"].items()}
        touched = self._deletions([path for path in paths if path in remembered], since=commit)
        return {
            path: removal
            for path, removal in remembered.items()
            if path in paths and path not in touched
            if not (removal and removal.new_path) or self._exists(removal.new_path)
        }

    def removals(self, paths: list[str]) -> dict[str, Removal | None]:
        deletions = self._deletions(paths)
        new_paths = self._follow(deletions)
        return dict.fromkeys(paths) | {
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

    def _deletions(self, paths: Iterable[str], since: str | None = None) -> dict[str, _Deletion]:
        """Returns the newest deletion of each path, or of files in it."""
        if not (wanted := set(paths)):
            return {}
        repository, pathspecs = self._repository, _pathspecs(wanted)
        deleted: list[tuple[str | None, str]] = []
        if not repository.commit:
            # What the last commit still has at an absent path went just now.
            arguments = ("ls-tree", "-r", "-z", "--name-only", self._head, "--", *pathspecs)
            deleted += ((None, file) for file in split_paths(repository.git(*arguments)))
        commits = [self._head, f"^{since}"] if since else [self._head]
        request = os.fsencode("\n".join([*commits, "--", *pathspecs, ""]))
        output = repository.git(*_LOG, *_PLAIN, "--no-renames", "--diff-filter=D", input=request)
        deleted += ((commit, file) for commit, file, _ in _changes(output))
        deletions: dict[str, _Deletion] = {}
        for commit, file in deleted:
            for path in filter(wanted.__contains__, _with_parents(file)):
                if deletions.setdefault(path, _Deletion(commit, [])).commit == commit:
                    deletions[path].files.append(file)
        return deletions

    def _renames(self, commits: set[str | None]) -> dict[str | None, dict[str, str]]:
        """Returns the new name of each file that these commits renamed."""
        repository = self._repository
        renames: dict[str | None, dict[str, str]] = defaultdict(dict)
        # Without the old contents, as in a partial clone, only an unchanged file can be followed.
        find = ("-M100%" if git.is_partial(repository.root) else "-M", "--diff-filter=R")
        with suppress(InputError):
            if request := "".join(f"{commit}\n" for commit in commits if commit):
                output = repository.git(*_LOG, *_PLAIN, "--no-walk", *find, input=request.encode())
                for commit, old, new in _changes(output):
                    renames[commit][old] = new
            if None in commits:
                staged = ("diff-index", "--cached", "-z", "--name-status", *find, self._head)
                renames[None] = {old: new for _, old, new in _changes(repository.git(*staged))}
        return renames

    def _exists(self, path: str) -> bool:
        return self._repository.is_file(path) or bool(self._repository.under(path))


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


def _with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
