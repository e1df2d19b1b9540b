"""Folds many file paths into a few folders, for trees and pictures."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .display import counted


class PathGroup(NamedTuple):
    folder: str
    """The deepest folder that holds them all. It is empty for the root."""
    paths: list[str]

    @property
    def label(self) -> str:
        if len(self.paths) == 1:
            return self.paths[0]
        noun = "path" if any(path.endswith("/") for path in self.paths) else "file"
        return f"{self.folder or '.'}/ ({counted(len(self.paths), noun)})"


def fold_paths(paths: Iterable[str], most: int) -> list[PathGroup]:
    """Groups paths by folder, as finely as `most` groups allow. A folder's path ends in a slash.

    The folders at the top are always told apart, however many they are.

    >>> [group.label for group in fold_paths(["a/b/x.py", "a/b/y.py", "c/z.py"], 2)]
    ['a/b/ (2 files)', 'c/z.py']
    """
    paths = sorted(set(paths))
    if len(paths) <= most:
        return [_group([path]) for path in paths]
    pending, settled = _split(PathGroup("", paths)), []
    while pending:
        pending.sort(key=lambda group: len(group.paths))
        largest = pending.pop()
        parts = _split(largest)
        if len(parts) == 1:
            parts = [_group([path]) for path in largest.paths]
        if len(parts) > 1 and len(pending) + len(settled) + len(parts) <= most:
            pending += parts
        else:
            settled.append(largest)
    return sorted(settled, key=lambda group: group.paths)


def _split(group: PathGroup) -> list[PathGroup]:
    """Returns a group for each folder inside, and one for the files beside those."""
    parts = defaultdict(list)
    for path in group.paths:
        name, slash, _ = path[len(group.folder) :].lstrip("/").partition("/")
        parts[name if slash else ""].append(path)
    return [_group(paths) for paths in parts.values()]


def _group(paths: list[str]) -> PathGroup:
    return PathGroup(posixpath.commonpath([posixpath.dirname(path) for path in paths]), paths)
