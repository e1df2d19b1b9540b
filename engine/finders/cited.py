"""The `cited` finder: the record that each citation in a source file means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ...formats import adr
from ...formats.adr.names import FileName, file_name, series_of
from ...ontology.documents import Document
from ..core.settings import SETTINGS_FILE
from .addresses import parse_address
from .citations import NUMBER, Citation, Search
from .code import is_test_path
from .repository import Repository

_DOCUMENT_FOLDER = re.compile(r"[._\d-]*(?:docs?|documentation|architecture|design|github|wiki)")
_PROPOSAL_FOLDER = re.compile(r"(?:^|/)(rfc|rfd|kep|pep)s?(?:/|\Z)", re.IGNORECASE)
_MARKER = re.compile(r"[a-z]{2,12}")
_FOLDER_HINT = re.compile(r"adr|deci|entsch|besl|決定|决策", re.IGNORECASE)
# A file that cites this many records, and most of them, is a table of contents.
_INDEX_SIZE = 10


class Record(NamedTuple):
    """What a citation can know a record by."""

    id: str
    root: Path | None
    """Its repository, if it lies in one."""
    projects: frozenset[str]
    """The names of its repository and its collection."""
    path: str
    """From the repository's root."""
    number: int | None
    series: str

    @classmethod
    def of(cls, document: Document, root: Path | None, path: str, name: str) -> "Record":
        assert document.origin
        projects = {name.lower(), (document.origin.collection or "").lower()} - {""}
        number, series = document.fields.get("number"), document.origin.series or ""
        return cls(document.id, root, frozenset(projects), path, number, series)

    @property
    def folder(self) -> str:
        return adr.record_folder(self.path)

    @property
    def marker(self) -> str:
        """The word that people write before its number."""
        if "adr" in file_name(self.path).prefix.lower():
            return "adr"
        if _MARKER.fullmatch(self.series) and self.series in file_name(self.path).prefix.lower():
            return self.series
        proposals = _PROPOSAL_FOLDER.search(self.folder)
        return proposals[1].lower() if proposals else "adr"

    @property
    def is_boilerplate(self) -> bool:
        """Whether many repositories have a record of this name."""
        subject = file_name(self.path).subject.lower()
        return len(subject) < 4 or "decision" in subject

    @property
    def is_first(self) -> bool:
        """Whether it is the usual first record, which says that decisions are recorded."""
        return self.number in (0, 1) and "decision" in file_name(self.path).subject.lower()


class Outcome(NamedTuple):
    """What one citation comes to. With neither part, it is about something else."""

    record: Record | None = None
    is_broken: bool = False
    """It is meant for a record here, and does not lead to one."""


def search_for(records: Iterable[Record]) -> Search:
    markers, folders = {"adr"}, set()
    for record in records:
        markers.add(record.marker)
        names = record.folder.split("/")
        folders.add(next(filter(adr.is_decision_folder_name, names), names[0] or "adr"))
    return Search(tuple(sorted(markers)), tuple(sorted(name for name in folders if name != "..")))


def home_of(folder: str) -> str:
    """Returns the folder of the project that some records are about: for a/docs/adr, `a`."""
    names = folder.split("/")
    for depth, name in enumerate(names):
        is_records = adr.is_decision_folder_name(name) or _PROPOSAL_FOLDER.match(name)
        if is_records or _DOCUMENT_FOLDER.fullmatch(name.lower()):
            return "/".join(names[:depth])
    return "/".join(names[:-1])


class CitationResolver:
    """Resolves the citations in one repository among all the records that are known."""

    def __init__(self, repository: Repository, records: Sequence[Record]) -> None:
        self._repository = repository
        self._own = [record for record in records if record.root == repository.root]
        self._by_stem = _group(records, lambda record: file_name(record.path).stem.lower())
        self._by_number = _group(records, lambda record: record.number)
        self._projects = {name for record in records for name in record.projects}
        self._homes = {folder: home_of(folder) for folder in {r.folder for r in self._own}}
        self._series = {(r.marker, "" if r.series == r.marker else r.series) for r in self._own}
        self._foreign: set[str] = set()
        self._folders_for = cache(self._find_folders)

    def resolve(
        self, citations: Mapping[str, list[Citation]]
    ) -> Iterator[tuple[str, Citation, Outcome]]:
        """Yields each citation that leads to a record or is broken, with its file."""
        # One file that shows a word to be another repository's name shows it for all.
        self._foreign = {c.qualifier for rows in citations.values() for c in rows if c.is_foreign}
        self._foreign = {name for name in self._foreign if "-" in name}
        for path, rows in sorted(citations.items()):
            outcomes = [
                self._by_its_number(row, path) if row.form == NUMBER else self._by_path(row, path)
                for row in rows
            ]
            by_path = {
                o.record for o, row in zip(outcomes, rows, strict=True) if row.form != NUMBER
            }
            if len(by_path) >= _INDEX_SIZE and 2 * len(by_path) > len(self._own) > 0:
                continue
            for citation, outcome in zip(rows, outcomes, strict=True):
                if outcome.is_broken and is_test_path(path):
                    outcome = Outcome(outcome.record)
                # A tool's tests make up the very record that every repository starts with.
                is_sample = outcome.record and outcome.record.is_first and citation.form != NUMBER
                if is_sample and is_test_path(path):
                    continue
                if outcome != Outcome():
                    yield path, citation, outcome

    def _by_its_number(self, citation: Citation, file: str) -> Outcome:
        written, _, digits = citation.target.rpartition("/")
        words = written.split("-")
        marker = "adr" if "adr" in words else words[-1]
        series = series_of(written) if marker == "adr" else ""
        numbered = [r for r in self._by_number.get(int(digits), ()) if _fits(r, marker, series)]
        project = citation.qualifier
        is_own = project == self._repository.name.lower()
        if project in self._projects and not is_own:
            return Outcome(_only([record for record in numbered if project in record.projects]))
        if not is_own and (citation.is_foreign or project in self._foreign):
            return Outcome()
        # RFC 2119 is the IETF's, whatever the project's own RFCs are numbered.
        if marker == "rfc" and "ietf" in citation.quote.lower():
            return Outcome()
        own = [record for record in numbered if record.root == self._repository.root]
        if series and not own:
            # A prefix such as ODH-ADR names the records well enough to cite them from elsewhere.
            return Outcome(_only(numbered), not numbered and (marker, series) in self._series)
        folders = self._folders_for(file)
        for home in dict.fromkeys(self._homes[folder] for folder in folders):
            if near := [record for record in own if self._homes[record.folder] == home]:
                return Outcome(_only(near) or _only([r for r in near if not r.series]))
        is_ours = bool(folders) and marker == "adr" and (marker, "") in self._series
        return Outcome(None, is_ours and not self._has_file_numbered(folders, int(digits)))

    def _by_path(self, citation: Citation, file: str) -> Outcome:
        token = citation.target.rstrip("/").removesuffix(".html")
        if "://" in token:
            return self._by_address(token)
        repository, name = self._repository, file_name(token)
        written = re.sub(r"^(?:.*:|\$\w+/)?(?:\.{0,2}/)*", "", adr.record_folder(token) + "/")[:-1]
        namesakes = self._by_stem.get(name.stem.lower(), [])
        placed = [r for r in namesakes if written and self._is_at(r, written)]
        if placed:
            return Outcome(self._nearest(placed, file))
        nearby = posixpath.normpath(posixpath.join(posixpath.dirname(file), token))
        if not name.identified or repository.is_listed(token) or repository.is_listed(nearby):
            return Outcome()
        folders = [folder for folder in self._homes if written and _ends_with(folder, written)]
        folders = [folder for folder in folders if folder in self._folders_for(file)] or folders
        own = [record for record in namesakes if record.root == repository.root]
        is_page = token.lower().endswith(adr.SUFFIXES)
        if own and not (written and own[0].is_boilerplate):
            # The name is right, so only a folder of records that has moved makes it broken.
            has_moved = is_page and adr.is_decision_folder_name(posixpath.basename(written))
            return Outcome(self._nearest(own, file), has_moved)
        if namesakes and not written and not namesakes[0].is_boilerplate:
            return Outcome(_only(namesakes))
        return self._by_folder(token, name, folders)

    def _by_folder(self, token: str, name: FileName, folders: list[str]) -> Outcome:
        """Resolves `docs/adr/0011` and `docs/adr/0011-*`. Any other name there is broken."""
        if not folders or adr.is_template_name(name.stem):
            return Outcome()
        subject = name.subject.partition("*")[0].rstrip("-_.").lower()
        fitting = [
            record
            for record in self._by_number.get(name.number, ())
            if record.root == self._repository.root
            and record.folder in folders
            and name.number is not None
            and file_name(record.path).subject.lower().startswith(subject)
        ]
        is_whole_name = token.lower().endswith(adr.SUFFIXES) and "*" not in token
        if fitting and not is_whole_name:
            return Outcome(_only(fitting))
        is_unread = not is_whole_name and self._has_file_numbered(folders, name.number)
        is_listed = any(
            self._repository.is_listed(f"{folder}/{posixpath.basename(token)}")
            for folder in folders
        )
        return Outcome(None, not is_unread and not is_listed)

    def _by_address(self, url: str) -> Outcome:
        repository, address = self._repository, parse_address(url)
        name = file_name(address.path if address else url)
        namesakes = self._by_stem.get(name.stem.lower(), [])
        distinctive = [
            record for record in namesakes if name.identified and not record.is_boilerplate
        ]
        if address is None:
            return Outcome(_only(distinctive))  # a page of a documentation site
        if address.repository not in self._projects:
            # The repository may have been renamed, or be cloned under another name.
            is_ours = address.owner == repository.owner.lower() or not repository.owner
            at_path = [
                r for r in distinctive if r.root == repository.root and r.path == address.path
            ]
            return Outcome(_only(at_path) if is_ours else None)
        there = [record for record in namesakes if address.repository in record.projects]
        if exact := [record for record in there if address.path in (record.path, _parent(record))]:
            return Outcome(_only(exact))
        is_broken = (
            address.repository == repository.name.lower()
            and not address.is_pinned
            and name.identified
            and (bool(there) or adr.record_folder(address.path) in self._homes)
            and not repository.is_listed(address.path)
        )
        return Outcome(_only(there), is_broken)

    def _is_at(self, record: Record, written: str) -> bool:
        """Whether a folder, as a citation writes it, is the record's."""
        if record.root == self._repository.root and _ends_with(record.folder, written):
            return True
        return any(written.lower() == f"{name}/{record.folder}".lower() for name in record.projects)

    def _nearest(self, records: list[Record], file: str) -> Record | None:
        for folder in self._folders_for(file) if len(records) > 1 else ():
            if near := [record for record in records if record.folder == folder]:
                return _only(near)
        return _only(records)

    def _find_folders(self, file: str) -> list[str]:
        """Returns the folders whose records a bare number in a file can mean, nearest first."""
        around = [f for f, home in self._homes.items() if _is_inside(file, home)]
        around.sort(key=lambda folder: -len(self._homes[folder]))
        depth = len(self._homes[around[0]]) if around else -1
        if any(_is_inside(file, home) and len(home) > depth for home in self._unread_homes):
            return []
        if around or len(homes := set(self._homes.values())) != 1:
            return around
        # The repository's only records speak for all of it, unless they are a sample or a project.
        home = homes.pop()
        is_apart = is_test_path(f"{home}/") or self._repository.is_listed(f"{home}/{SETTINGS_FILE}")
        has_rivals = any(not is_test_path(f"{other}/") for other in self._unread_homes)
        return [] if is_apart or has_rivals else list(self._homes)

    @cached_property
    def _unread_homes(self) -> set[str]:
        """The projects in the repository that have records of their own, which were not read."""
        repository = self._repository
        folders = {path[: path.rfind("/") + 1] for path in repository.files}
        return {
            home_of(folder[:-1])
            for folder in folders
            if _FOLDER_HINT.search(folder)
            and adr.is_decision_folder_name(posixpath.basename(folder[:-1]))
            and any(_is_record_name(path) for path in repository.under(folder[:-1])[:50])
        } - set(self._homes.values())

    def _has_file_numbered(self, folders: Iterable[str], number: int | None) -> bool:
        """Whether a record of this number is there, though it was not read."""
        files = (path for folder in folders for path in self._repository.under(folder))
        return any(file_name(path).number == number for path in files if _is_record_name(path))


def _fits(record: Record, marker: str, series: str) -> bool:
    if series:
        return set(series.split("-")) <= set(record.series.split("-"))
    return record.marker == marker


def _is_record_name(path: str) -> bool:
    return path.lower().endswith(adr.SUFFIXES) and adr.is_numbered_or_dated(path)


def _is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def _ends_with(folder: str, end: str) -> bool:
    return f"/{folder}".endswith(f"/{end}")


def _parent(record: Record) -> str:
    return posixpath.dirname(record.path)


def _only(records: Sequence[Record]) -> Record | None:
    return records[0] if len(records) == 1 else None


def _group(
    records: Iterable[Record], key: Callable[[Record], object]
) -> dict[object, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return groups
