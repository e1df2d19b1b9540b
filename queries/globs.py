"""Path patterns in .gitignore's syntax, matched without backtracking.

Patterns come from users' files and requests. As one regular expression, `*a*a*a*a*b` takes
exponential time. Here `fnmatch`, which is safe from that, matches one name at a time, and each
run of names between two `**` is placed at the first position where it fits.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fnmatch import translate
from functools import lru_cache
from typing import NamedTuple

from pyroaring import BitMap

_TOKEN = re.compile(r"\\.|\[[!^]?\]?[^\]\[]*\]|.", re.DOTALL)


class _Name(NamedTuple):
    """The pattern for one file or folder name."""

    matches: Callable[[str], object]
    literal: str
    """The longest text that every matching name contains."""
    is_literal: bool


class Glob(NamedTuple):
    """One pattern. It matches a path, or a folder that the path lies in."""

    pattern: str
    is_negated: bool
    only_folders: bool
    runs: tuple[tuple[_Name, ...], ...]
    """The names before, between and after each `**`."""

    def matches_itself(self, names: Sequence[str], is_folder: bool) -> bool:
        if self.only_folders and not is_folder:
            return False
        start = len(names) - len(self.runs[-1])
        return start in self._starts_of_last_run(names) and _fits(self.runs[-1], names, start)

    def matches_parent(self, names: Sequence[str]) -> bool:
        parents = names[:-1]
        return any(_fits(self.runs[-1], parents, at) for at in self._starts_of_last_run(parents))

    def _starts_of_last_run(self, names: Sequence[str]) -> range:
        if len(self.runs) == 1:
            return range(1)
        first, *middle, _ = self.runs
        if not _fits(first, names, 0):
            return range(0)
        position = len(first)
        for run in middle:
            start = next((at for at in range(position, len(names)) if _fits(run, names, at)), None)
            if start is None:
                return range(0)
            position = start + len(run)
        return range(position, len(names))


class Globs:
    """A list of patterns, in which a later one overrules an earlier one, and `!` excludes."""

    def __init__(self, patterns: Iterable[str]) -> None:
        """Blank lines, comments and malformed patterns are passed over, as git does."""
        self.globs = [glob for pattern in patterns if (glob := parse_glob(pattern))]
        self._last_names = [glob.runs[-1][-1] for glob in self.globs]
        self._by_name: dict[str, list[int]] = {}

    def last_match(self, path: str) -> Glob | None:
        """The pattern that decides about a path. A folder's path ends in a slash."""
        names, is_folder = path.strip("/").split("/"), path.endswith("/")
        through_parent = None
        for glob in (self.globs[position] for position in reversed(self.likely(names))):
            if glob.matches_itself(names, is_folder):
                # As in git, `!folder/` does not undo a pattern that names the file itself.
                return glob
            if through_parent is None and glob.matches_parent(names):
                if not glob.is_negated:
                    return glob
                through_parent = glob
        return through_parent

    def likely(self, names: Iterable[str]) -> list[int]:
        """Returns, in order, the positions of the patterns that may match a path's names."""
        return sorted({position for name in names for position in self._ending_in(name)})

    def _ending_in(self, name: str) -> list[int]:
        """The patterns whose last name fits this one. Of a long .gitignore, those are few."""
        if name not in self._by_name:
            self._by_name[name] = [
                position
                for position, (matches, literal, _) in enumerate(self._last_names)
                if literal in name and matches(name)
            ]
        return self._by_name[name]

    def matches(self, path: str) -> bool:
        glob = self.last_match(path)
        return glob is not None and not glob.is_negated


class PathIndex:
    """Many paths, indexed by their names so that a pattern is tried only on likely ones."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = list(paths)
        self._by_name: dict[str, BitMap] = defaultdict(BitMap)
        for number, path in enumerate(self._paths):
            for name in path.strip("/").split("/"):
                self._by_name[name].add(number)

    def matching(self, globs: Globs) -> dict[str, str]:
        """Each path that the patterns include, in order, with the pattern that includes it."""
        including = (glob for glob in globs.globs if not glob.is_negated)
        found = {}
        for number in BitMap().union(*map(self._candidates, including)):
            glob = globs.last_match(self._paths[number])
            if glob and not glob.is_negated:
                found[self._paths[number]] = glob.pattern
        return found

    def _candidates(self, glob: Glob) -> BitMap:
        candidates = BitMap(range(len(self._paths)))
        wanted = [name for run in glob.runs for name in run if name.literal]
        for name in sorted(wanted, key=lambda name: not name.is_literal):
            if name.is_literal:
                candidates &= self._by_name.get(name.literal, BitMap())
            elif len(candidates) * 20 > len(self._by_name):
                holders = (paths for known, paths in self._by_name.items() if name.literal in known)
                candidates &= BitMap().union(*holders)
        return candidates


def normalise_pattern(pattern: str) -> str:
    """Forgives Windows separators and a leading `./` in a pattern of `governs` or `paths`."""
    # A backslash before a bracket still escapes it, as in the route app/\[id].
    pattern = re.sub(r"\\(?!\[)", "/", pattern)
    return pattern[1:] if pattern.startswith("./") else pattern


@lru_cache(maxsize=4_096)
def parse_glob(pattern: str) -> Glob | None:
    """Parses one pattern; None if it can match nothing."""
    text = pattern.rstrip()
    if text.endswith("\\") and text != pattern:
        text += " "
    if text.startswith("#") or (len(text) - len(text.rstrip("\\"))) % 2:
        return None
    is_negated = text.startswith("!")
    text = text.removeprefix("!")
    parts = [part for part in text.split("/") if part]
    if not parts:
        return None
    if "/" not in text.rstrip("/"):
        parts.insert(0, "**")
    if parts[-1] == "**":
        parts.append("*")
    runs: list[list[_Name]] = [[]]
    for part in parts:
        if part != "**":
            runs[-1].append(_parse_name(part))
        elif runs[-1] or len(runs) == 1:
            runs.append([])
    return Glob(pattern, is_negated, text.endswith("/"), tuple(map(tuple, runs)))


def _parse_name(part: str) -> _Name:
    """Rewrites git's escapes and `[^a]` into the forms that `fnmatch` knows."""
    rewritten, literals = [], [""]
    for token in _TOKEN.findall(part):
        if token in ("*", "?") or (token[0] == "[" and len(token) > 2):
            rewritten.append(token.replace("[^", "[!", 1))
            literals.append("")
        else:
            character = token[-1] if token[0] == "\\" else token
            rewritten.append(re.sub(r"[*?\[]", r"[\g<0>]", character))
            literals[-1] += character
    if len(literals) == 1:
        return _Name(literals[0].__eq__, literals[0], is_literal=True)
    matches = re.compile(translate("".join(rewritten))).match
    return _Name(matches, max(literals, key=len), is_literal=False)


def _fits(run: Sequence[_Name], names: Sequence[str], start: int) -> bool:
    if start + len(run) > len(names):
        return False
    for at, name in enumerate(run, start):  # noqa: SIM110 (a loop is twice as quick as `all`)
        if not name.matches(names[at]):
            return False
    return True
