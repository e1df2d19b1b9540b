"""Finding the files to read under the paths that a user gives.

A folder holds records if its name or the settings say so, if it lies inside such a folder, or if
some of its documents plainly are records and most are named like them. Elsewhere a file has to
be plainly a record itself. Maps, bundles and dossiers are known wherever they lie.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...formats import adr
from ...formats.decoding import decode
from ...ontology.errors import InputError
from ..core.filesystem import Tree
from ..core.project import Project, absolute, relative
from ..planning.readers import DOSSIER, planning_files
from .cache import FileMemory
from .reader import Reader, Skip, Source, Tools
from .readers import READERS, RECORD
from .walking import Folder, child_name, is_excluded, walk

_HEAD_BYTES = 256_000
_SAMPLE = 8


class Found(NamedTuple):
    source: Source
    reader: Reader | Skip
    group: Path | None
    """The folder on whose behalf it is listed if skipped; None if it need not be."""


class Discovery:
    def __init__(
        self, tree: Tree, base: Path, project: Project, tools: Tools, memory: FileMemory
    ) -> None:
        self._tree = tree
        self._base = base
        self._project = project
        self._tools = tools
        self._memory = memory
        self._configured = {absolute(project.root / c.path) for c in project.settings.collections}

    def file(self, file: Path) -> Found:
        source = Source(file, relative(file, self._base), named=True, expected=True)
        if is_excluded(file, self._project):
            return Found(source, Skip("excluded in decisis.toml"), file)
        planned = self._planning(file.parent, [file.name])
        return Found(source, planned.get(file.name) or self._reader(source), file)

    def folder(self, top: Path) -> list[Found]:
        folders = list(walk(self._tree, top, self._base, self._project))
        found = list(self._search(folders, top, set()))
        if all(isinstance(entry.reader, Skip) for entry in found) and not folders[0].is_root:
            # The user says that records are here, however little they look it.
            return list(self._search(folders[:1], top, {top}))
        return found

    def _search(self, folders: list[Folder], top: Path, trusted: set[Path]) -> Iterator[Found]:
        groups: dict[Path, Path] = {}
        in_dossiers: set[Path] = set()
        for folder in folders:
            group = groups.get(folder.path.parent)
            planned = self._planning(folder.path, folder.files)
            if folder.path.parent in in_dossiers or _is_dossiers_own(folder, planned):
                in_dossiers.add(folder.path)
                planned = dict.fromkeys(folder.files, Skip("kept with a dossier")) | planned
            others = folder._replace(files=[name for name in folder.files if name not in planned])
            among_records = bool(group) or folder.path in trusted
            among_records = among_records or self._holds_records(others, folder.path == top)
            group = group or (None if folder.is_root and not among_records else folder.path)
            if group and among_records and not folder.is_root:
                groups[folder.path] = group
            expected = among_records or (folder.path == top and not folder.is_root)
            for name in folder.files:
                source = _source(folder, name, among_records, expected)
                yield Found(source, planned.get(name) or self._reader(source), group)
            for name, reason in folder.passed_over.items():
                yield Found(_source(folder, name), Skip(reason), group)

    def _planning(self, folder: Path, names: list[str]) -> dict[str, Reader | Skip]:
        def holds(file: Path, reader: Reader) -> bool:
            if self._tree.kind(file) != "file":
                return False
            text = _lenient_text(self._tree.head(file, _HEAD_BYTES))
            return reader.recognises(text, Source(file, file.name), self._tools)

        return dict(planning_files(folder, names, holds))

    def _holds_records(self, folder: Folder, is_given: bool) -> bool:
        if folder.path in self._configured or adr.is_decision_folder_name(folder.path.name):
            return True
        documents = [name for name in folder.files if _may_be_record(name)]
        sample = documents[:: max(1, len(documents) // _SAMPLE)]
        plain = [name for name in sample if self._reader(_source(folder, name)) is RECORD]
        likely = [name for name in sample if name in plain or adr.is_numbered_or_dated(name)]
        enough = is_given or 4 * len(plain) >= len(sample)
        return bool(plain) and enough and 2 * len(likely) >= len(sample)

    def _reader(self, source: Source) -> Reader | Skip:
        name = source.file.name.lower()
        readers = {reader.name: reader for reader in READERS if name.endswith(reader.suffixes)}
        if not readers:
            return Skip("not a kind of file that decisis reads")
        if list(readers) == [RECORD.name] and (source.named or source.among_records):
            return RECORD

        def recognise() -> str | None:
            text = _lenient_text(self._tree.head(source.file, _HEAD_BYTES))
            fitting = (r.name for r in readers.values() if r.recognises(text, source, self._tools))
            return next(fitting, None)

        question = f"reader {source.named:d}{source.among_records:d}{source.expected:d}"
        chosen = self._memory.answer(source, question, recognise)
        return readers[chosen] if chosen else Skip([*readers.values()][-1].otherwise)


def _source(
    folder: Folder, name: str, among_records: bool = False, expected: bool = False
) -> Source:
    return Source(folder.path / name, child_name(folder.name, name), False, among_records, expected)


def _is_dossiers_own(folder: Folder, planned: dict[str, Reader | Skip]) -> bool:
    return DOSSIER in planned.values() and adr.is_numbered_or_dated(folder.path.name)


def _may_be_record(name: str) -> bool:
    lowered = name.lower()
    is_furniture = lowered.startswith(("readme.", "index.", "license.")) or adr.is_template_name(
        name
    )
    return lowered.endswith(RECORD.suffixes) and not is_furniture


def _lenient_text(data: bytes) -> str:
    """Enough of a text to recognise it by. Its reader will object to what is wrong with it."""
    try:
        return decode(data, "")
    except InputError:
        return data.decode(errors="replace").replace("\0", "").replace("\r\n", "\n")
