"""Finds the files under the paths that a user gives, and decides what kind each one is.

A folder holds records if its name or the settings say so, if it lies inside such a folder, or if
some of its documents plainly are records and most are named like them. Elsewhere a file has to
be plainly a record itself. What a reader claims by its name is known wherever it lies.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...formats import adr
from ...formats.decoding import decode
from ...ontology.errors import InputError
from ..core.extension import members
from ..core.project import absolute, relative
from ..core.settings import TableFile
from .cache import FileCache
from .parallel import map_files
from .reader import ClaimedFiles, Linking, Reader, Skip, Source
from .readers import HEADER, NATIVE, RECORD
from .walking import Folder, child_name, is_excluded, walk

_HEAD_BYTES = 256_000
_SAMPLE = 8
_OTHER_KIND = Skip("not a kind of file that decisis reads")


class Found(NamedTuple):
    source: Source
    reader: Reader | Skip
    group: Path | None
    """The folder on whose behalf it is listed if skipped; None if it need not be."""


class _Question(NamedTuple):
    """Stands for a file's reader until the file has been opened."""

    source: Source
    readers: dict[str, Reader]

    @property
    def key(self) -> str:
        source = self.source
        return f"reader {source.named:d}{source.among_records:d}{source.expected:d}"


_Entry = tuple[Source, Reader | Skip | _Question, Path | None]


class Discovery:
    def __init__(
        self, linking: Linking, cache: FileCache, was_imported: Callable[[str], bool]
    ) -> None:
        self._tree = linking.tree
        self._base = linking.base
        self._project = project = linking.context.project
        self._tools = linking.tools
        self._given_table = linking.options.table
        self._cache = cache
        self._was_imported = was_imported
        # The core's readers take any file that is named to them, so they are asked last.
        self._readers: list[Reader] = [
            *members(linking.context.extensions, "readers"),
            NATIVE,
            RECORD,
        ]
        self._unclaiming = [reader for reader in self._readers if not reader.claim]
        self._suffixes = tuple(end for reader in self._unclaiming for end in reader.suffixes)
        self._configured = {absolute(project.root / c.path) for c in project.settings.collections}
        self._listed = set(project.paths)
        self._tables = {absolute(project.root / t.path): t for t in project.settings.tables}

    def file(self, file: Path) -> Found:
        source = Source(file, relative(file, self._base), named=True, expected=True)
        if is_excluded(file, self._project):
            return Found(source, Skip("excluded in decisis.toml"), file)
        source = self._completed(source, is_wanted=True)
        if source.table:
            return Found(source, self._reader(source), file)
        if header := self._header_for(source):
            return Found(header, HEADER, file)
        claimed = self._claim(file.parent, [file.name]).files
        return Found(source, claimed.get(file.name) or self._reader(source), file)

    def folder(self, top: Path) -> list[Found]:
        folders = list(walk(self._tree, top, self._base, self._project))
        found = self._with_readers(self._search(folders, top, set()))
        if all(isinstance(entry.reader, Skip) for entry in found) and not folders[0].is_root:
            # The user says that records are here, however little they look it.
            return self._with_readers(self._search(folders[:1], top, {top}))
        return self._with_referred(found)

    def _with_readers(self, entries: Iterable[_Entry]) -> list[Found]:
        """Opens the files whose names do not say what they are, several at a time."""
        entries = list(entries)
        questions = [
            each
            for _, each, _ in entries
            if isinstance(each, _Question) and each.key not in self._cache.answers(each.source)
        ]
        answers = map_files(self._tree, self._recognise, questions)
        for question, answer in zip(questions, answers, strict=True):
            self._cache.answers(question.source)[question.key] = answer
        return [Found(source, self._settled(each), group) for source, each, group in entries]

    def _completed(self, source: Source, is_wanted: bool) -> Source:
        """Adds what the caller, the settings and earlier imports say about a file."""
        imported = self._was_imported(source.path)
        wanted = is_wanted or bool(self._listed and source.file in self._listed)
        return source._replace(imported=imported, wanted=wanted, table=self._table(source))

    def _table(self, source: Source) -> TableFile | None:
        """Says how to read a table.

        What is given now wins over the settings, and those over what was given before.
        """
        given = self._given_table if source.named else None
        configured = self._tables.get(source.file) if self._tables else None
        if not given and configured:
            return configured._replace(path="", line=0)
        known = self._cache.table(source.path)
        if configured:
            known = configured._asdict() | {"columns": dict(configured.columns)}
        if given and given.get("as_", known.get("as_")) != known.get("as_"):
            known = {}
        table = {**known, **(given or {}), "path": "", "line": 0}
        if "as_" not in table:
            return None
        table["columns"] = {**known.get("columns", {}), **(given or {}).get("columns", {})}
        self._cache.keep_table(source, table)
        return TableFile(**table)

    def _with_referred(self, found: list[Found]) -> list[Found]:
        """Makes the files wanted that another one names, as a Backstage Location does."""
        referring = {n: e for n, e in enumerate(found) if getattr(e.reader, "refers_to", None)}
        pending = list(referring.values())
        for source, reader, _ in pending:
            assert isinstance(reader, Reader) and reader.refers_to
            text = _lenient_text(self._tree.head(source.file, _HEAD_BYTES))
            try:
                patterns = reader.refers_to(text, source)
            except InputError:
                continue  # Its reader will say what is wrong.
            for number, entry in referring.items() if patterns else ():
                is_named = any(fnmatchcase(entry.source.path, each) for each in patterns)
                if is_named and not found[number].source.wanted:
                    found[number] = entry._replace(source=entry.source._replace(wanted=True))
                    pending.append(found[number])
        return found

    def confirm(self, reader: Reader, text: str) -> Reader | Skip:
        """Returns the reader of a file, now that its whole text is known.

        A file among records is taken for one unread, which saves reading each of them twice.
        """
        for other in self._readers if reader is RECORD else ():
            if verdict := other.claim_record and other.claim_record(text):
                return verdict if isinstance(verdict, Skip) else other
        return reader

    def _search(self, folders: list[Folder], top: Path, trusted: set[Path]) -> Iterator[_Entry]:
        groups: dict[Path, Path] = {}
        asked: set[Path] = set()
        skipped_below: dict[Path, Skip] = {}
        for folder in folders:
            group = groups.get(folder.path.parent)
            claim = self._claim(folder.path, folder.files)
            claimed = claim.files
            if skip := claim.others or skipped_below.get(folder.path.parent):
                skipped_below[folder.path] = skip
                claimed = {**dict.fromkeys(folder.files, skip), **claimed}
            others = folder._replace(files=[name for name in folder.files if name not in claimed])
            among_records = bool(group) or folder.path in trusted
            among_records = among_records or self._holds_records(others, folder.path == top)
            group = group or (None if folder.is_root and not among_records else folder.path)
            if group and among_records and not folder.is_root:
                groups[folder.path] = group
            expected = among_records or (folder.path == top and not folder.is_root)
            is_given = folder.path == top or folder.path in self._listed
            if (is_given or folder.path.parent in asked) and not folder.is_root:
                asked.add(folder.path)
            is_asked = folder.path in asked and not among_records
            headers = self._headers(others, among_records)
            yield from (Found(header, HEADER, group) for header in headers)
            taken = {name for header in headers for name in (header.file.name, header.companion)}
            for name in (name for name in folder.files if name not in taken):
                source = self._completed(_source(folder, name, among_records, expected), is_asked)
                yield source, claimed.get(name) or self._by_name(source), group
            for name, reason in folder.passed_over.items():
                yield Found(_source(folder, name), Skip(reason), group)

    def _headers(self, folder: Folder, among_records: bool) -> list[Source]:
        """Lists the files such as `kep.yaml`, each with the name of the file with its text."""
        headers = []
        for name in folder.files:
            if not adr.may_be_header_file(child_name(folder.name, name)):
                continue
            source = _source(folder, name, among_records)
            recognise = partial(self._recognised, [HEADER], source)
            if self._cache.answer(source, f"header {among_records:d}", recognise):
                headers.append(
                    source._replace(companion=adr.text_beside(source.path, folder.files))
                )
        return headers

    def _header_for(self, source: Source) -> Source | None:
        """Returns the header file that belongs to a text.

        A record in two files is read whole, whichever of them is named.
        """
        if not (adr.is_numbered_or_dated(source.path) and self._tree.kind(source.file) == "file"):
            return None
        name, parent = source.file.name, source.file.parent
        stem = source.file.stem
        if adr.record_folder(source.path) == posixpath.dirname(source.path):
            names = [
                stem + end for end in (*HEADER.suffixes, *RECORD.suffixes[:1], ".rst", ".adoc")
            ]
            names = [name for name in names if self._tree.kind(parent / name) == "file"]
        else:
            names = list(self._tree.entries(parent, posixpath.dirname(source.path)))
        folder = Folder(parent, posixpath.dirname(source.path) or ".", names, {}, False)
        is_among_records = adr.is_decision_folder_name(Path(adr.record_folder(source.path)).name)
        headers = self._headers(folder, is_among_records)
        return next((h for h in headers if name in (h.file.name, h.companion)), None)

    def _recognised(self, readers: Iterable[Reader], source: Source) -> str | None:
        """Returns the name of the first reader that knows a file."""
        text = _lenient_text(self._tree.head(source.file, _HEAD_BYTES))
        return next((r.name for r in readers if r.recognises(text, source, self._tools)), None)

    def _claim(self, folder: Path, names: list[str]) -> ClaimedFiles:
        def holds(file: Path, reader: Reader) -> bool:
            if self._tree.kind(file) != "file":
                return False
            text = _lenient_text(self._tree.head(file, _HEAD_BYTES))
            return reader.recognises(text, Source(file, file.name), self._tools)

        claims = [reader.claim(folder, names, holds) for reader in self._readers if reader.claim]
        files = {name: reader for claim in claims for name, reader in claim.files.items()}
        return ClaimedFiles(files, next((claim.others for claim in claims if claim.others), None))

    def _holds_records(self, folder: Folder, is_given: bool) -> bool:
        if folder.path in self._configured or adr.is_decision_folder_name(folder.path.name):
            return True
        documents = [name for name in folder.files if _may_be_record(name)]
        if adr.series_of_folder(folder.path.as_posix()):
            numbered = sum(map(adr.is_marked, documents))
            if numbered and 2 * numbered >= len(documents):
                return True
        sample = documents[:: max(1, len(documents) // _SAMPLE)]
        plain = [name for name in sample if self._is_one_record(_source(folder, name))]
        likely = [name for name in sample if name in plain or adr.is_numbered_or_dated(name)]
        enough = is_given or 4 * len(plain) >= len(sample)
        return bool(plain) and enough and 2 * len(likely) >= len(sample)

    def _is_one_record(self, source: Source) -> bool:
        """Whether a file is one record. A log says nothing about the other files in its folder."""

        def is_log() -> bool:
            text = _lenient_text(self._tree.head(source.file, _HEAD_BYTES))
            return adr.is_log(text, source.path, self._tools.vocabulary)

        if self._reader(source) is not RECORD:
            return False
        return not self._cache.answer(source, "log", is_log)

    def _reader(self, source: Source) -> Reader | Skip:
        return self._settled(self._by_name(source))

    def _by_name(self, source: Source) -> Reader | Skip | _Question:
        if source.table:
            return next(reader for reader in self._readers if reader.read_rows)
        name = source.file.name.lower()
        if not name.endswith(self._suffixes):
            return _OTHER_KIND
        readers = {
            reader.name: reader for reader in self._unclaiming if name.endswith(reader.suffixes)
        }
        if list(readers) == [RECORD.name] and (source.named or source.among_records):
            return RECORD
        return _Question(source, readers)

    def _settled(self, each: Reader | Skip | _Question) -> Reader | Skip:
        if not isinstance(each, _Question):
            return each
        chosen = self._cache.answer(each.source, each.key, partial(self._recognise, each))
        return each.readers[chosen] if chosen else Skip([*each.readers.values()][-1].otherwise)

    def _recognise(self, question: _Question) -> str | None:
        return self._recognised(question.readers.values(), question.source)


def _source(
    folder: Folder, name: str, among_records: bool = False, expected: bool = False
) -> Source:
    return Source(folder.path / name, child_name(folder.name, name), False, among_records, expected)


def _may_be_record(name: str) -> bool:
    lowered = name.lower()
    if not lowered.endswith(RECORD.suffixes):
        return False
    return not (lowered.startswith(("readme.", "index.", "license.")) or adr.is_template_name(name))


def _lenient_text(data: bytes) -> str:
    """Returns enough of a text to recognise it by.

    Its reader will object to what is wrong with it.
    """
    try:
        return decode(data, "")
    except InputError:
        return data.decode(errors="replace").replace("\0", "").replace("\r\n", "\n")
