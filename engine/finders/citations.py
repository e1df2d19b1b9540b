"""Searches a repository's code for what may be a citation of a record.

`git grep` picks the files, and only those are read. The result does not depend on which records
there are, so it is remembered, and next time only the files that changed are searched.
"""

import re
import string
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from ...formats import adr
from ...formats.adr.fields.references import is_elsewhere
from ...formats.decoding import decode
from ...ontology.errors import InputError
from ..core import git
from ..sources.inputs import code_digest, shortened
from ..sources.parallel import map_files
from .code import MAX_BYTES, is_code_content, is_code_path
from .prose import IGNORE, quote_line
from .repository import Repository
from .spellings import lower

NUMBER, PATH = "number", "path"

_STEM = r"[0-9]{3}[-_][a-z]{2,}([-_][a-z]|\.(md|rst|adoc))"
_SEPARATOR = r"[-_ \xa0‑(:]?(?:#|[Nn][or]\.? )? ?"
# The number may start the next line of a comment.
_WRAP = r"[ \t]*\n[ \t]*(?:/{2,3}|\*|#|--|;+)?[ \t]*(?=0)"
_NUMBER = re.compile(
    rf"([sS]?)({_WRAP}|{_SEPARATOR})([0-9]{{1,6}})(?![A-Za-z0-9]|\.[0-9]|-[0-9][0-9]-[0-9])"
)
_LIST_GAP = r"\s?(?:[/,+&・、–]|,? and|och|und|et|y)\s?"
_MORE_PADDED = re.compile(
    rf"(?:[^\n()]{{0,20}}? /\s|{_LIST_GAP})(0[0-9]+)(?![A-Za-z0-9]|[.:-][0-9])"
)
_MORE_PLAIN = re.compile(rf"{_LIST_GAP}([0-9]{{1,4}})(?![A-Za-z0-9]|[.:-][0-9])")
_ONLY_GAP = re.compile(_LIST_GAP)
_PREFIX = re.compile(r"(?<![A-Za-z0-9])(?:[A-Z]{1,12}-){1,2}\Z")
_INFIX = re.compile(r"-[A-Za-z]{1,12}(?=-[0-9]{3})")
_QUALIFIER = re.compile(r"(?:([A-Za-z]+) )?([A-Za-z][A-Za-z0-9._/-]*)(?:'s)?[ #:] ?\Z")
_TOKEN_CHARACTERS = string.ascii_letters + string.digits + "_./:@%+~$-"
_TOKEN_END = re.compile(r"[\w./%+*-]{0,300}")
_USAGE_EXAMPLE = re.compile(
    r"[\W_]{0,40}(?:e\.g\.|for example|for instance|example)[,:]? to ", re.I
)
"""A line of help text, as in `E.g. to supersede ADR 3, run`. Its numbers are made up."""
_MAX_CITATIONS = 1_000


class Citation(NamedTuple):
    """A place in a source file that may refer to a record. It is stored as a list."""

    line: int
    form: str
    target: str
    """A path, URL or file name. For a number, its marker and digits: `adr/0007`."""
    quote: str
    qualifier: str = ""
    """The word before a number, which may be the name of a project."""
    is_foreign: bool = False
    """Whether the file shows that the number is another project's."""


class Search(NamedTuple):
    """What a citation can look like, given the records."""

    markers: tuple[str, ...]
    """The words that a record's number follows, such as `adr`."""
    folders: tuple[str, ...]
    """The names of the folders that hold records."""

    @property
    def pattern(self) -> str:
        """The pattern for `git grep`. It fits every file that `Scan` finds anything in."""
        markers = "|".join(self.markers)
        numbered = rf"({markers})s?([^a-z0-9]{{0,4}}(n[or]\.? |[a-z]+-)?[0-9]|[[:space:]]*$)"
        return "|".join([numbered, _STEM, *(re.escape(f"{name}/") for name in self.folders)])


class Citations(NamedTuple):
    by_file: dict[str, list[Citation]]
    unread: list[str]
    """The files that may hold some, but are too large or cannot be read."""


class CodeSearch:
    """One search of a repository whose files are listed."""

    def __init__(
        self, repository: Repository, search: Search, memory: dict[str, Any] | None
    ) -> None:
        self._repository, self._search = repository, search
        self._memory = None if repository.commit else memory
        self._key = repository.outer(".")
        self._edition: str | None = None
        self._stamps: dict[str, int | None] = {}
        self._known: dict[str, list[Any]] = {}
        self._changed = set(repository.files)
        if self._memory is None:
            return
        # Taken before the search, so that an edit during it is noticed next time.
        self._edition, self._stamps = self._find_edition(), self._take_stamps()
        self._changed = set(self._stamps)
        earlier = self._memory.get(self._key)
        if self._edition and earlier and earlier["edition"] == self._edition:
            old = earlier["stamps"]
            self._changed -= {p for p, now in self._stamps.items() if now and now == old.get(p)}
            self._known = earlier["citations"]

    def candidates(self) -> set[str]:
        """Returns the files to read. This only runs git, so another thread may call it."""
        return self._repository.search(self._search.pattern, self._changed)

    def citations(self, candidates: set[str]) -> Citations:
        repository = self._repository
        unchanged = (self._known.keys() & self._stamps.keys()) - self._changed
        found = {path: [Citation(*row) for row in self._known[path]] for path in unchanged}
        paths, unread = sorted(filter(is_code_path, candidates)), []
        read = partial(_read, repository, Scan(self._search, repository.owner))
        for path, rows in zip(paths, map_files(repository.tree, read, paths), strict=True):
            if rows is None:
                unread.append(path)
            elif rows:
                found[path] = rows
        citations = Citations(dict(sorted(found.items())), unread)
        if self._memory is not None:
            self._memory[self._key] = {
                "edition": self._edition,
                "stamps": self._stamps | dict.fromkeys(citations.unread),
                "citations": {p: list(map(list, rows)) for p, rows in citations.by_file.items()},
            }
        return citations

    def _take_stamps(self) -> dict[str, int | None]:
        repository, untracked = self._repository, set(self._repository.untracked)
        stamps = {}
        for path in filter(is_code_path, repository.files):
            stamp = repository.tree.stamp(f"{repository.root}/{path}")
            # git searches tracked files only, and some of them as the index has them.
            is_usable = stamp and path not in repository.from_index
            stamps[path] = shortened([*stamp, path in untracked]) if stamp and is_usable else None
        return stamps

    def _find_edition(self) -> str | None:
        """Returns a digest of all else that bears on the result, if that can be told."""
        repository = self._repository
        # These say which files git takes for binary.
        attributes = {
            path: repository.tree.stamp(repository.root / path)
            for path in repository.files
            if path.endswith(".gitattributes")
        }
        if not (all(attributes.values()) and (setup := git.setup_digest(repository.root))):
            return None
        return git.digest(
            (self._search, repository.greps_untracked, attributes, setup, code_digest())
        )


def _read(repository: Repository, scan: "Scan", path: str) -> list[Citation] | None:
    """Returns the citations in a file, or None if it is code that cannot be read."""
    file = repository.root / path
    if file.is_symlink() or repository.tree.kind(file) != "file":
        return []
    try:
        data = repository.tree.read(file, path, MAX_BYTES)
        return scan.citations(decode(data, path)) if is_code_content(data) else []
    except InputError:
        return None if is_code_content(repository.tree.head(file, 8_000)) else []


class Scan:
    """Finds the citations in the text of a source file."""

    def __init__(self, search: Search, owner: str) -> None:
        self._search = search
        self._owner = owner.lower()
        self._stem = re.compile(rf"[-_](?<=[0-9]{{3}}.){_STEM.partition('[-_]')[2]}")

    def citations(self, text: str) -> list[Citation]:
        text += "\n"
        lowered = lower(text)
        found = [*self._paths(text, lowered), *self._numbers(text, lowered)]
        citations, line, counted = [], 1, 0
        written, end, is_ignored = "", -1, False
        for position, citation in sorted(found)[:_MAX_CITATIONS]:
            if position > end:
                start, end = text.rfind("\n", 0, position) + 1, text.find("\n", position)
                line += text.count("\n", counted, start)
                counted, written = start, text[start:end]
                is_ignored = bool(IGNORE.search(written) or _USAGE_EXAMPLE.match(written))
            if not is_ignored:
                quote = quote_line(written, text[position : position + 12])
                citations.append(citation._replace(line=line, quote=quote))
        return citations

    def _paths(self, text: str, lowered: str) -> Iterator[tuple[int, Citation]]:
        places = [match.start() for match in self._stem.finditer(lowered)]
        for name in self._search.folders:
            places += _places(lowered, f"{lower(name)}/", _MAX_CITATIONS)
        end = 0
        for place in sorted(places)[: 10 * _MAX_CITATIONS]:
            if place >= end:
                start, end = _token_around(text, place)
                token = text[start:end].rstrip(".-")
                if token.lower().endswith(adr.SUFFIXES) or adr.is_numbered_or_dated(
                    token.rstrip("/")
                ):
                    yield start, Citation(0, PATH, token, "")

    def _numbers(self, text: str, lowered: str) -> Iterator[tuple[int, Citation]]:
        is_repository = cache(lambda name: self._is_repository(name, lowered))
        for marker in self._search.markers:
            previous, previous_end = None, 0
            for start in _places(lowered, marker, 5 * _MAX_CITATIONS):
                infix = _INFIX.match(text, start + len(marker))
                number = _NUMBER.match(text, infix.end() if infix else start + len(marker))
                if not number or not _is_citation(text, start, marker, number):
                    continue
                prefix = _PREFIX.search(text, max(start - 26, 0), start)
                written = lowered[prefix.start() if prefix else start : number.start()]
                if previous and _ONLY_GAP.fullmatch(text, previous_end, start):
                    citation = previous
                else:
                    citation = _qualified(text, lowered, start, number.end(), is_repository)
                for position, digits in _listed(text, number):
                    previous, previous_end = citation, position + len(digits)
                    yield position, citation._replace(target=f"{written}/{digits}")

    def _is_repository(self, name: str, lowered: str) -> bool:
        """Whether the file has a word as the name of a repository, as in github.com/OWNER/NAME."""
        for place in _places(lowered, f"/{name}", 20):
            end = place + len(name) + 1
            start = _token_around(lowered, place)[0]
            host, _, owner = lowered[start:place].rpartition("/")
            is_whole = not (lowered[end : end + 1].isalnum() or lowered[end : end + 1] == "-")
            # A workflow's `uses` shows it also in a fork, whose origin has another owner.
            is_used = not host and owner != "." and lowered.endswith("uses: ", 0, start)
            is_hosted = is_used or host.endswith(("github.com", "gitlab.com"))
            if is_whole and (is_hosted or owner == self._owner != ""):
                return True
        return False


def _qualified(
    text: str, lowered: str, start: int, end: int, is_repository: Callable[[str], bool]
) -> Citation:
    """Reads the words around a number, which may say whose record it is."""
    is_foreign = is_elsewhere(text[end : end + 100], 0, adr.Vocabulary.load())
    if not (words := _QUALIFIER.search(lowered, max(start - 100, 0), start)):
        return Citation(0, NUMBER, "", "", "", is_foreign)
    name = words[2].rpartition("/")[2]
    for project in (f"{words[1]}-{name}", name):
        if is_repository(project):
            return Citation(0, NUMBER, "", "", project, True)
    return Citation(0, NUMBER, "", "", name, is_foreign or name == "upstream")


def _is_citation(text: str, start: int, marker: str, number: re.Match[str]) -> bool:
    """Tells `ADR 7` from the same letters in a word, a variable, a checksum or a path."""
    written, (_, separator, digits) = text[start : start + len(marker)], number.groups()
    before, is_padded = text[start - 1 : start], digits[0] == "0" and len(digits) > 2
    if before.isascii() and before.isalnum() and not (before.islower() and written.istitle()):
        return False
    if not is_padded and not (separator and (written.isupper() or separator == "-")):
        return False
    token = text[slice(*_token_around(text, start))].rstrip(".").lower()
    is_checksum = not separator and len(token) > 40 and not re.search("[._-]", token)
    return not (is_checksum or "://" in token or token.endswith(adr.SUFFIXES))


def _listed(text: str, first: re.Match[str]) -> Iterator[tuple[int, str]]:
    """Yields the numbers of `ADR 0008/0022` or `ADRs 3, 5 and 8`, each with its position."""
    is_plural, digits, end = first[1], first[3], first.end()
    yield first.start(3), digits
    pattern = _MORE_PADDED if digits[0] == "0" else _MORE_PLAIN if is_plural else None
    while pattern and (more := pattern.match(text, end)):
        if pattern is _MORE_PADDED and len(more[1]) != len(digits):
            return
        yield more.start(1), more[1]
        end = more.end()


def _places(text: str, wanted: str, most: int) -> list[int]:
    places = [text.find(wanted)]
    while places[-1] >= 0 and len(places) <= most:
        places.append(text.find(wanted, places[-1] + 1))
    return places[:-1]


def _token_around(text: str, position: int) -> tuple[int, int]:
    window, end = max(position - 400, 0), _TOKEN_END.match(text, position)
    assert end
    return window + len(text[window:position].rstrip(_TOKEN_CHARACTERS)), end.end()
