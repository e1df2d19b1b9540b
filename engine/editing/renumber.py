"""`decisis renumber`: gives a record another number, and updates the references to it."""

import os
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from ...formats import adr
from ...formats.adr.editing.index_pages import markers
from ...formats.adr.editing.numbers import Renumbering
from ...formats.adr.editing.source import parse
from ...formats.adr.names import file_name, has_own_folder
from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.errors import InputError, RefusedError
from ...queries.graph import document_of
from ...queries.names import resolve_id
from ..core import git
from ..core.context import Context
from ..core.file_edits import Edits, locked, shown
from ..core.project import absolute, git_root
from ..sources.reader import Tools
from ..sources.readers import is_record_file
from .reading_back import Expected, ReadBack, folder_of, says
from .results import Renumbered
from .write import current_files, import_edited, require_present

_MOST_NAMED = 10


def renumber(context: Context, name: str, to: int | None, dry_run: bool) -> Renumbered:
    require_present(context)
    with nullcontext() if dry_run else locked(context.project.root):
        files = current_files(context)
        with files.reading() as graph:
            record = document_of(graph, resolve_id(graph, name, files.locate))
            assert record
            move = _Move(files, ReadBack(files, graph), _numbered(record), to)
        move.prepare()
        if not dry_run:
            move.edits.commit()
            import_edited(context, "renumber")
    return move.result(dry_run)


def _numbered(record: Document) -> Document:
    if (
        not (record.origin and is_record_file(record))
        or file_name(record.origin.path).number is None
    ):
        message = f"{record.id} is no record with a number in its file name."
        raise InputError("bad-value", message, "Name such a record, by its file if need be.")
    return record


class _Move:
    def __init__(
        self, files: Context, read_back: ReadBack, record: Document, to: int | None
    ) -> None:
        assert record.origin
        self._files, self._read_back, self._record = files, read_back, record
        self._file = read_back.file_of(record)
        self._name = file_name(record.origin.path)
        self._is_folder = has_own_folder(record.origin.path)
        self._old = self._file.parent if self._is_folder else self._file
        self._number = self._free_number(to)
        self._renumbering = Renumbering(self._name, self._number, self._is_folder)
        self._new = self._old.with_name(
            self._renumbering.stem + self._old.name.removeprefix(self._name.stem)
        )
        self._unclear: list[str] = []
        self._notes: list[str] = []
        self.edits = Edits(files.project.root, leaves_trace=True)

    def prepare(self) -> None:
        others = [r for r in self._read_back.records if r.id != self._record.id and r.origin]
        names = [(folder_of(r), file_name(r.origin.path)) for r in others if r.origin]
        sharing = [folder for folder, name in names if name.number == self._name.number]
        is_shared = folder_of(self._record) in sharing
        has_namesake = any(name.stem == self._name.stem for _, name in names)
        cited = {
            absolute(self._files.base / e["path"])
            for e in self._record.found
            if e["how"] == "cited"
        }
        for file in sorted({*self._candidates(), *cited} - {self._file}):
            if file.is_symlink():
                continue
            is_near = file.is_relative_to(self._old.parent)
            with suppress(InputError):  # what is no text holds no reference
                # Elsewhere, `ADR 7` or even the name may mean a record of another folder.
                by_number = not is_shared and (is_near or file in cited or not sharing)
                by_number = by_number and not any(
                    file.is_relative_to(absolute(self._files.base / folder)) for folder in sharing
                )
                self._update(file, self.edits.text(file), is_near or not has_namesake, by_number)
        self._update(self._file, self._own_text(), True, not is_shared)
        self.edits.rename(self._old, self._new)

    def result(self, dry_run: bool) -> Renumbered:
        moved = self._after_move(self._file)
        changed = [shown(self._after_move(f)) for f in self.edits.changed() if f != self._file]
        result: Renumbered = {
            "number": self._number,
            "old_path": shown(self._file),
            "path": shown(moved),
            "files": [shown(moved), *changed],
            "unclear": self._unclear,
        }
        if dry_run:
            result["dry_run"], result["diff"] = True, self.edits.diff()
        if self._unclear:
            places = ", ".join(self._unclear[:_MOST_NAMED])
            more = " --json lists them all." if len(self._unclear) > _MOST_NAMED else ""
            self._notes.append(f"These lines may mean this record or another: {places}.{more}")
        if self._notes:
            result["notes"] = self._notes
        return result

    def _update(self, file: Path, text: str, by_name: bool, by_number: bool) -> None:
        if by_name:
            text = self._renumbering.references(text, by_number)
            self.edits.write(file, text)
        name = shown(self._after_move(file))
        if markers(text) and file in self.edits.changed():
            self._notes.append(f"Run `decisis index` to put {name} in order.")
        elif not self._is_other_record(file):
            self._unclear += (f"{name}:{line}" for line in self._renumbering.left_over(text))

    def _after_move(self, file: Path) -> Path:
        """Returns where a file will be once the record, or its folder, is renamed."""
        return self._new / file.relative_to(self._old) if file.is_relative_to(self._old) else file

    def _is_other_record(self, file: Path) -> bool:
        """A record that keeps the number means itself by it."""
        return file != self._file and file_name(file.as_posix()).number == self._name.number

    def _own_text(self) -> str:
        vocabulary = Tools(self._files.project.settings).vocabulary
        text = self.edits.text(self._file)
        renumbered = self._renumbering.own_text(text, parse(text, self._record, vocabulary))
        path = self._after_move(self._file).as_posix()
        before = adr.read_record(text, self._file.as_posix(), "draft", vocabulary)
        after = adr.read_record(renumbered, path, "draft", vocabulary)
        if not _reads_alike(before, after, self._number):
            message = f"{shown(self._file)}: its number cannot be changed so that it reads back."
            hint = f"Rename it to {self._new.name}, and write {self._number} in its title."
            raise RefusedError("cannot-edit", f"{message} Nothing was changed.", hint, findings=[])
        return renumbered

    def _free_number(self, wanted: int | None) -> int:
        folder = self._old.parent
        pages = [f for f in folder.rglob("*") if f.name.lower().endswith(adr.SUFFIXES)]
        names = {f: file_name(f.as_posix()) for f in pages if not adr.is_template_name(f.name)}
        series = {
            f: name.number or 0 for f, name in names.items() if name.series == self._name.series
        }
        if wanted is None:
            # Records that were moved to a subfolder such as `archive` keep their numbers.
            return max(series.values()) + 1
        if wanted < 0:
            raise InputError("bad-value", f"{wanted} is no number for a record.", "Give 0 or more.")
        for file in sorted(series):
            if names[file].number == wanted and Path(adr.record_folder(file.as_posix())) == folder:
                message = f"{shown(file)} has the number {wanted}."
                raise InputError("bad-value", message, "Leave out --to for the next free one.")
        return wanted

    def _candidates(self) -> Iterator[Path]:
        """The files that may refer to the record."""
        folder = self._old.parent
        yield from (f for f in folder.rglob("*") if f.name.lower().endswith(adr.SUFFIXES))
        with self._files.reading() as graph:
            yield from (absolute(self._files.base / path) for path in graph.counts(facts.FILE))
        if root := git_root(folder):
            stem = self._name.stem
            number = rf"adr[-_ ]?#?0*{self._name.number}([^0-9]|$)"
            for pattern in (("-F", "-e", stem), ("-E", "-e", number)):
                listed = git.run(root, "grep", "-Iilz", "--untracked", *pattern, accept=(0, 1))
                yield from (root / os.fsdecode(name) for name in listed.split(b"\0") if name)


def _reads_alike(
    before: Document | adr.NotARecord, after: Document | adr.NotARecord, number: int
) -> bool:
    """Whether the number is all that differs, and the title agrees with it if it did."""
    if isinstance(before, adr.NotARecord) or isinstance(after, adr.NotARecord):
        return False
    return says({"": before}, {"": after}, Expected("", {"number": number}, ["extra"]))
