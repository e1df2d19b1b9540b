"""The files of a git repository, in the working tree or at a commit, as the finders see them."""

import os
import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ...ontology.errors import InputError
from ...queries.globs import Globs
from ..core import git
from ..core.project import relative
from ..sources.reader import Linking
from .code import is_code_path

_LINGUIST = re.compile(r"^(\S+)\s.*?(-?)linguist-(?:generated|vendored)(=false)?", re.MULTILINE)
_ATTRIBUTES_BYTES = 100_000
_SAMPLE = 4_000
_MAX_UNTRACKED_READ = 200
_MAX_PATHSPECS = 100


class Repository:
    """Paths here start from the repository's root. Listing it raises InputError if git fails."""

    def __init__(self, root: Path, linking: Linking, exclude: Sequence[str]) -> None:
        self.root = root
        self.name = git.repository_name(root)
        url = re.split(r"[/:]", (git.origin_url(root) or "").rstrip("/"))
        self.owner = url[-2] if len(url) > 2 else ""
        """The user or organisation in its origin's address."""
        self.tree = linking.tree
        self.commit = linking.tree.commit(root)
        """None for the working tree."""
        self._linking = linking
        self._prefix = relative(root, linking.base)
        project = linking.context.project
        self._excluded = Globs([*project.settings.exclude, *exclude])
        self.untracked: list[str] = []
        self.not_checked_out: set[str] = set()
        self.from_index: set[str] = set()
        """The files that git is told not to look at, or that are being merged."""
        self.files: list[str] = []
        """Sorted. It may hold a tracked file that has been deleted, so ask `is_file`."""

    def list_files(self) -> None:
        if self.commit:
            self.files = split_paths(self.git("ls-tree", "-r", "--name-only", "-z", self.commit))
        else:
            listing = self.git("ls-files", "-v", "--cached", "--others", "--exclude-standard", "-z")
            tagged = split_paths(listing)
            self.files = [entry[2:] for entry in tagged]
            for entry in (entry for entry in tagged if entry[0] != "H"):
                if entry[0] == "?":
                    self.untracked.append(entry[2:])
                    continue
                self.from_index.add(entry[2:])
                if entry[0] in "Ss" and not self.tree.kind(self.root / entry[2:]):
                    self.not_checked_out.add(entry[2:])
        self.files.sort()

    def git(self, *arguments: str, input: bytes = b"", accept: Sequence[int] = (0,)) -> bytes:
        return git.run(self.root, *arguments, input=input, accept=accept)

    @property
    def greps_untracked(self) -> bool:
        """Whether there are too many untracked files to read them all."""
        return len(self.untracked) > _MAX_UNTRACKED_READ

    def search(self, pattern: str, among: Collection[str]) -> set[str]:
        """Returns those of some listed files that may hold a pattern."""
        untracked = set(self.untracked).intersection(among)
        paths = among if len(among) <= _MAX_PATHSPECS else ()
        found = self.grep(pattern, paths) if len(untracked) < len(among) else set[str]()
        if untracked and self.greps_untracked:
            # It passes over tracked files that are ignored, so it cannot replace the first search.
            untracked &= self.grep(pattern, paths, "--untracked")
        return (found | untracked).intersection(among)

    def grep(self, pattern: str, paths: Iterable[str], *options: str) -> set[str]:
        """Returns the tracked text files, of `paths` or of all, with a pattern in any case."""
        arguments = ["grep", "-l", "-z", "-I", "-i", "--no-color", "--no-recurse-submodules"]
        arguments += options
        where = [self.commit, "--"] if self.commit else ["--"]
        where += (f":(literal){path}" for path in paths)
        try:
            output = self.git(*arguments, "-P", "-e", pattern, *where, accept=(0, 1))
        except InputError as error:
            if "Perl" not in error.message:
                raise
            # Some builds of git lack PCRE. The pattern means the same here, only slower.
            output = self.git(*arguments, "-E", "-e", pattern, *where, accept=(0, 1))
        return {path.removeprefix(f"{self.commit}:") for path in split_paths(output)}

    def outer(self, path: str) -> str:
        """Returns a path as origins give it."""
        joined = posixpath.normpath(f"{self._prefix}/{path}")
        return relative(self.root / path, self._linking.base) if joined[:2] == ".." else joined

    def inner(self, origin_path: str) -> str:
        return relative(os.path.normpath(self._linking.base / origin_path), self.root)

    def is_listed(self, path: str) -> bool:
        index = bisect_left(self.files, path)
        return self.files[index : index + 1] == [path]

    def is_file(self, path: str) -> bool:
        if not self.is_listed(path):
            return False
        return path in self.not_checked_out or self.tree.kind(self.root / path) == "file"

    def is_beyond(self, path: str) -> bool:
        """Whether a path lies in a submodule, a nested repository or a linked folder."""
        while path := path.rpartition("/")[0]:
            if self.is_listed(path) or self.is_listed(f"{path}/"):
                return True
        return False

    def under(self, folder: str) -> list[str]:
        # "0" is the character after "/".
        start, end = (bisect_left(self.files, folder + last) for last in "/0")
        return self.files[start:end]

    def is_code(self, path: str) -> bool:
        """Whether a path may be code, and is not left out by the settings or by .gitattributes."""
        if not is_code_path(path) or self.is_excluded(path):
            return False
        return self.outer(path) not in self._linking.files

    def is_excluded(self, path: str) -> bool:
        if self._excluded.globs:
            from_project = relative(self.root / path, self._linking.context.project.root)
            if not from_project.startswith("../") and self._excluded.matches(from_project):
                return True
        return bool(self._linguist.globs) and self._linguist.matches(path)

    def has_code(self, paths: Iterable[str]) -> bool:
        return any(self.is_code(path) and self.is_file(path) for path in paths)

    def holds_most_code(self, folder: str) -> bool:
        inside = sum(path.startswith(f"{folder}/") for path in self._code_sample)
        return 2 * inside > len(self._code_sample)

    def named(self, stem: str) -> list[str]:
        """Returns the listed files whose name, less its last suffix, is `stem`."""
        return self._by_stem.get(stem, [])

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for path in self.files:
            name = path[path.rfind("/") + 1 :]
            by_stem[name.rpartition(".")[0] or name].append(path)
        return by_stem

    @cached_property
    def _code_sample(self) -> list[str]:
        return list(filter(is_code_path, self.files[:: len(self.files) // _SAMPLE + 1]))

    @cached_property
    def _linguist(self) -> Globs:
        """The files that .gitattributes marks as generated or vendored."""
        file = self.root / ".gitattributes"
        data = self.tree.head(file, _ATTRIBUTES_BYTES) if self.tree.kind(file) == "file" else b""
        marks = _LINGUIST.findall(data.decode(errors="replace"))
        return Globs(f"!{path}" if unset or false else path for path, unset, false in marks)


def split_paths(output: bytes) -> list[str]:
    """Splits what git prints with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]
