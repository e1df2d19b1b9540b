"""Finds the drift that only the repository can show. Each case is kept as a fault of a document."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...ontology.documents import Fault
from ...ontology.errors import quote
from ...queries.globs import Globs, normalise_pattern
from .citations import NUMBER, Citation
from .cited import Record
from .prose import sentence_around
from .removals import Removal, find_removals, with_parents
from .repository import Repository, split_paths

CITATION_RESOLVES = "code-citation-resolves"
PATH_EXISTS = "record-path-exists"
PATTERN_MATCHES = "pattern-matches-files"

_SAYS_IT_IS_GONE = re.compile(
    r"\b(?:removed?|deleted?|renamed?|formerly|previously|used to|no longer|moved (?:from|to)"
    r"|raderas|raderad|borttag\w+|tas bort|omdöpt|entfernt|gelöscht|umbenannt|supprimé"
    r"|eliminad[oa])\b|削除|廃止",
    re.IGNORECASE,
)
_DATA_SUFFIXES = (".yaml", ".yml", ".json", ".toml")
_WILDCARDS = re.compile(r"[*?\\]|\[[^\]]*\]")


class Absent(NamedTuple):
    """A path that a record names, and that is not in the repository."""

    record: str
    line: int
    text: str
    paths: list[str]
    """What the name can mean, the likeliest first."""


def broken_citation(citation: Citation, meant: Record | None) -> Fault:
    if citation.form == NUMBER:
        marker, _, digits = citation.target.rpartition("/")
        written = f"{marker.upper()} {digits}"
        message = f"It cites {written}, but no record has that number."
        hint = "Correct the number. If it is another project's record, add `decisis: ignore`."
        return Fault(CITATION_RESOLVES, message, hint, citation.line, written, "info")
    message = f"It cites {quote(citation.target)}, which leads to no record."
    hint = f"Point it at {meant.path}." if meant else "Point it at a record that exists."
    return Fault(CITATION_RESOLVES, message, hint, citation.line, citation.target)


def says_it_is_gone(line: str, written: str) -> bool:
    """Whether a line tells of a removal or rename, and so names the old path on purpose."""
    start = max(line.find(written), 0)
    before, after = sentence_around(line, start, start + len(written))
    return bool(_SAYS_IT_IS_GONE.search(f"{before[-60:]} {after[:60]}"))


def gone_paths(
    repository: Repository, absent: Sequence[Absent], memory: dict[str, Any] | None
) -> Iterator[tuple[str, Fault]]:
    """Yields a fault, with its record, for each absent path that the history has had."""
    removals = find_removals(repository, {path for each in absent for path in each.paths}, memory)
    # A file that git ignores now is made by a build, or kept by each developer.
    ignored = _ignored(repository, removals)
    reported = set()
    for record, line, text, paths in absent:
        for path in [path for path in paths if path in removals][:1]:
            removal = removals[path]
            tells_of_it = bool(removal.new_path and _names(text, removal.new_path))
            is_drift = removal.is_code and not tells_of_it and path not in ignored
            if is_drift and (record, path) not in reported:
                reported.add((record, path))
                yield record, _gone(path, removal, line)


def _names(text: str, path: str) -> bool:
    return path in text and bool(re.search(rf"(?<![\w/.-]){re.escape(path)}(?![\w-])", text))


def _gone(path: str, removal: Removal, line: int) -> Fault:
    when = f"in {removal.commit[:8]}" if removal.commit else "in a change that is not committed yet"
    if removal.new_path:
        message = f"It names {path}, which was renamed {when} and is now {removal.new_path}."
        hint = (
            "Update the path. If the record means the old one, add `decisis: ignore` to the line."
        )
    else:
        message = f"It names {path}, which was removed {when}."
        hint = "Check that the decision still holds. Then update the line, or supersede the record."
    return Fault(PATH_EXISTS, message, hint, line, path, None, removal.new_path)


def _ignored(repository: Repository, removals: dict[str, Removal]) -> set[str]:
    if not removals:
        return set()
    # git is about to read these, so they are among what a remembered reading depends on.
    for folder in {"", *(parent for path in removals for parent in with_parents(path))}:
        repository.tree.stamp(repository.root / folder / ".gitignore")
    paths = (f"{path}/" if removal.is_folder else path for path, removal in removals.items())
    request = os.fsencode("".join(f"./{path}\0" for path in paths))
    # It ends with 128 at a path that lies in a submodule now.
    output = repository.git(
        "check-ignore", "--no-index", "--stdin", "-z", input=request, accept=(0, 1, 128)
    )
    return {posixpath.normpath(path) for path in split_paths(output)}


def matches_nothing(repository: Repository, start: str, pattern: str) -> bool:
    """Whether a pattern, which starts from the folder `start`, should match a file and does not."""
    if pattern.startswith("!"):
        return False
    prefix, pattern = f"{start}/" if start else "", normalise_pattern(pattern)
    files, globs = repository.under(start) if start else repository.files, Globs([pattern])
    literal = max(_WILDCARDS.split(pattern), key=len).strip("/ ")
    fitting = (file for file in files if literal in file and globs.matches(file[len(prefix) :]))
    if any(map(repository.is_file, fitting)):
        return False
    fixed = _WILDCARDS.split(prefix + pattern.lstrip("/"))[0].rstrip("/")
    return _is_at_hand(repository, fixed, files)


def _is_at_hand(repository: Repository, fixed: str, files: list[str]) -> bool:
    """Whether this is the repository that a pattern is about, which starts with `fixed`."""
    is_folder = repository.tree.kind(repository.root / fixed) == "folder"
    if repository.is_beyond(f"{fixed}/" if is_folder else fixed):
        return False
    # A repository of nothing but decisions has patterns for the code of another.
    sources = (
        file for file in files if "/." not in f"/{file}" and not file.endswith(_DATA_SUFFIXES)
    )
    if repository.has_code(sources):
        return True
    is_path = bool(fixed) and fixed.isprintable() and posixpath.normpath(fixed) == fixed
    return is_path and not fixed.startswith("..") and bool(find_removals(repository, [fixed]))


def unmatched_pattern(field: str, pattern: str, line: int) -> Fault:
    message = f"The pattern {quote(pattern)} in `{field}` matches no file."
    hint = "Correct the pattern. If the code is gone, check that the decision still holds."
    return Fault(PATTERN_MATCHES, message, hint, line, pattern)
