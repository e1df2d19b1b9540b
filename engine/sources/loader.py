"""Reading the files under some paths into documents, accounting for every one of them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ...formats import adr
from ...formats.decoding import decode
from ...ontology.documents import Document
from ...ontology.errors import InputError, combine, error_at
from ..core.context import Progress
from ..core.filesystem import Disk, Tree
from ..core.project import Project, git_root, relative
from ..planning.places import Files
from ..planning.readers import is_planning
from ..writes.draft import with_additions
from .cache import FileMemory
from .collections import Named, Options, name_collections
from .discovery import Discovery, Found
from .parallel import spread
from .reader import Reader, Skip, Source, Tools
from .readers import NATIVE
from .walking import is_excluded

Outcome = list[Document] | Skip | InputError


class Earlier(NamedTuple):
    """What a store holds from earlier imports."""

    files: Mapping[str, Any]
    collections: Mapping[str, Any]
    documents: Callable[[str], list[Document]]
    """What a file stated."""


@dataclass
class Loaded:
    files: dict[str, list[Document]] = field(default_factory=dict)
    """What each file states, its records not yet linked."""
    skipped: list[dict[str, str]] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    barren: list[Path] = field(default_factory=list)
    """The given paths that are missing, or are folders with nothing to read."""
    collections: dict[str, Named] = field(default_factory=dict)
    learned: dict[str, Any] = field(default_factory=dict)
    files_read: int = 0


class Loader:
    def __init__(
        self,
        tree: Tree,
        project: Project,
        base: Path,
        options: Options,
        progress: Progress,
        earlier: Earlier | None = None,
        lenient: bool = False,
    ) -> None:
        """If `lenient`, `link` passes over what depends on a malformed file."""
        self.tree = tree
        self.base = base
        self._project = project
        self._options = options
        self._progress = progress
        self._earlier = earlier
        self._tools = Tools(project.settings)
        self._memory = FileMemory(tree, earlier and earlier.files, project.settings.vocabulary)
        self._repository = cache(self._find_repository)
        # Old trouble in a git revision is always passed over.
        self._lenient = lenient or not isinstance(tree, Disk)
        self._loaded_files: set[str] = set()

    def load(self, paths: Sequence[Path]) -> Loaded:
        """A bad file is noted in `errors`, so that all can be reported at once."""
        loaded = Loaded(learned=self._memory.learned)
        found = self._discover(paths)
        collections = self._name_collections(found, paths)
        jobs = [(_placed(s, r, collections), r) for s, r, _ in found if isinstance(r, Reader)]
        outcomes = self._read_all(jobs, loaded)
        if self._options.reports_malformed and any(reader.home for _, reader in jobs):
            from ..planning.maps.malformed import stand_ins

            outcomes |= stand_ins(Files(self.tree, self.base), jobs, outcomes, self._is_wanted)
        skips, fruitful = [], set[Path | None]()
        for source, reader, group in found:
            outcome = reader if isinstance(reader, Skip) else outcomes[source.path]
            if isinstance(outcome, Skip):
                # What came close to being a native file is worth a line wherever it lies.
                group = paths[0] if reader is NATIVE else group
                skips.append((group, {"path": source.path, "reason": outcome.reason}))
                continue
            fruitful |= {group, source.file}
            if isinstance(outcome, InputError):
                loaded.errors.append(outcome)
                continue
            loaded.files[source.path] = outcome
            if isinstance(reader, Reader) and reader.in_collection:
                loaded.collections[_folder_of(source)] = collections[_folder_of(source)]
        listed = {*fruitful, *paths} - {None}
        loaded.skipped = [skip for group, skip in skips if group in listed]
        loaded.barren = [path for path in paths if not self._bears(path, fruitful)]
        self._loaded_files.update(loaded.files)
        return loaded

    def require_sound(self, loaded: Loaded, paths: Sequence[Path]) -> None:
        """Raises unless every file could be read and every path gave something."""
        if loaded.errors:
            raise combine(loaded.errors)
        barren = loaded.barren or ([] if loaded.files else paths)
        if barren:
            raise combine([self._nothing_in(path, loaded) for path in barren])

    def link(self, documents: Iterable[Document]) -> list[Document]:
        """The same documents, with the references between their files resolved."""
        documents = list(documents)
        records = [document for document in documents if is_record_file(document)]
        exists = cache(lambda path: bool(self.tree.kind(Path(os.path.normpath(self.base / path)))))
        linked = iter(adr.link_records(records, exists) if records else ())
        documents = [next(linked) if is_record_file(each) else each for each in documents]
        return self._link_planning(documents) if any(map(is_planning, documents)) else documents

    def _link_planning(self, documents: list[Document]) -> list[Document]:
        from ..planning.links import PlanningLinks

        def linked(document: Document) -> Document:
            if not document.origin or document.origin.path not in self._loaded_files:
                return document
            try:
                return links.linked(document)
            except InputError:
                if not self._lenient:
                    raise
                return document

        files, now = Files(self.tree, self.base), datetime.now(UTC)
        links = PlanningLinks(files, now, self._is_wanted, self._options.reports_malformed)
        return [linked(document) if is_planning(document) else document for document in documents]

    def _is_wanted(self, file: Path) -> bool:
        return not is_excluded(file, self._project)

    def _was_imported(self, source: Source) -> bool:
        """A typo must not make an imported file look unrelated, and so remove what it stated."""
        return bool(self._earlier and self._earlier.documents(source.path))

    def _discover(self, paths: Sequence[Path]) -> list[Found]:
        discovery = Discovery(self.tree, self.base, self._project, self._tools, self._memory)
        found: dict[str, Found] = {}
        for path in paths:
            kind = self.tree.kind(path)
            entries = discovery.folder(path) if kind == "folder" else []
            for entry in [discovery.file(path)] if kind == "file" else entries:
                if entry.reader == Skip(NATIVE.otherwise) and self._was_imported(entry.source):
                    entry = entry._replace(reader=NATIVE)
                seen = found.get(entry.source.path)
                if seen is None or isinstance(seen.reader, Skip):
                    found[entry.source.path] = entry
        return list(found.values())

    def _name_collections(self, found: list[Found], paths: Sequence[Path]) -> dict[str, Named]:
        names = {
            _folder_of(source)
            for source, reader, _ in found
            if isinstance(reader, Reader) and reader.in_collection
        }
        memos = self._earlier.collections if self._earlier else {}
        folders = {name: Path(os.path.normpath(self.base / name)) for name in {*names, *memos}}
        remembered = {folders[name]: memo for name, memo in memos.items()}
        wanted = (folders[name] for name in names)
        named = name_collections(wanted, paths, self._project, self._options, remembered)
        return {name: named[folders[name]] for name in names}

    def _read_all(self, jobs: list[tuple[Source, Reader]], loaded: Loaded) -> dict[str, Outcome]:
        """What each file states: as remembered if it is unchanged, else by reading it."""
        outcomes = {source.path: self._recall(source, reader) for source, reader in jobs}
        unread = [(source, reader) for source, reader in jobs if outcomes[source.path] is None]
        loaded.files_read += len(unread)
        # A revision's files come through one pipe, which processes cannot share.
        read = spread if isinstance(self.tree, Disk) else map
        for done, outcome in enumerate(read(self._read, unread)):
            self._progress("Reading files", done, len(unread))
            source, reader = unread[done]
            outcomes[source.path] = outcome
            if not isinstance(outcome, InputError):
                memo = outcome.reason if isinstance(outcome, Skip) else len(outcome)
                self._memory.answers(source)["read"] = [self._question(source, reader), memo]
        return {path: outcome for path, outcome in outcomes.items() if outcome is not None}

    def _read(self, job: tuple[Source, Reader]) -> Outcome:
        source, reader = job
        try:
            text = decode(self.tree.read(source.file, source.path, reader.limit), source.path)
            stated = reader.read(text, source, self._tools)
            if stated == Skip(NATIVE.otherwise) and self._was_imported(source):
                stated = reader.read(text, source._replace(named=True), self._tools)
        except InputError as error:
            if error.code == "bad-settings":
                raise
            error.hint += "" if source.named else " Or `exclude` the file in decisis.toml."
            return error
        repository = self._repository(source.file.parent)
        if isinstance(stated, Skip) or not repository:
            return stated
        return [each.moved(lambda at: at._replace(repository=repository)) for each in stated]

    def _question(self, source: Source, reader: Reader) -> list[Any]:
        """All that bears on how a file is read, besides its content."""
        return [reader.name, self._repository(source.file.parent), *source[2:]]

    def _recall(self, source: Source, reader: Reader) -> Outcome | None:
        memo = self._memory.answers(source).get("read")
        if not (self._earlier and memo and memo[0] == self._question(source, reader)):
            return None
        if isinstance(memo[1], str):
            return Skip(memo[1])
        documents = self._earlier.documents(source.path)
        return documents if len(documents) == memo[1] else None

    def _find_repository(self, folder: Path) -> str | None:
        root, project = git_root(folder), self._project
        if root is None or project.root.is_relative_to(root):
            root = project.root
        return None if root == project.anchor else relative(root, project.anchor)

    def _bears(self, path: Path, fruitful: set[Path | None]) -> bool:
        if self.tree.kind(path) != "folder":
            return self.tree.kind(path) is not None
        return path in fruitful or any(file and file.is_relative_to(path) for file in fruitful)

    def _nothing_in(self, path: Path, loaded: Loaded) -> InputError:
        name = relative(path, Path.cwd())
        name = str(path) if name.startswith((".", "/")) else name
        if self.tree.kind(path) is None:
            return error_at(
                name, None, "no-such-path", "no such file or folder.", "Check the path."
            )
        inside = [s for s in loaded.skipped if is_under(s["path"], [relative(path, self.base)])]
        reasons = "".join(f"\n  {skip['path']}: {skip['reason']}" for skip in inside[:5])
        reasons += f"\n  and {len(inside) - 5} more" * (len(inside) > 5)
        message = f"No decisions were found in {name}." + (f" Skipped:{reasons}" * bool(inside))
        hint = "Give a folder of decision records, a repository's root, or a native YAML file."
        return InputError("nothing-found", message, hint)


def is_record_file(document: Document) -> bool:
    return document.origin is not None and document.origin.series is not None


def is_under(path: str, tops: Iterable[str]) -> bool:
    """Whether a path is one of `tops` or lies inside one. All are relative to one folder."""
    for top in tops:
        if set(top.split("/")) <= {".", ".."}:
            if path.split("/").count("..") <= top.count(".."):
                return True
        elif path == top or path.startswith(f"{top}/"):
            return True
    return False


def assemble(parts: Iterable[Document]) -> dict[str, Document]:
    """One document for each id, from what many files say. Two files may not state one id."""
    documents: dict[str, Document] = {}
    errors = []
    for part in parts:
        first = documents.setdefault(part.id, part)
        if first is part:
            continue
        if first.type and part.type:
            assert first.origin and part.origin
            errors.append(duplicate(part, f"at {first.origin.describe()}"))
        entity = first if first.type else part
        documents[part.id] = with_additions(entity, [*first.additions, *part.additions])
    if errors:
        raise combine(errors)
    return documents


def duplicate(document: Document, where: str, hint: str = "Give each its own id.") -> InputError:
    assert document.origin
    message = f"duplicate id {document.id}; it is already stated {where}."
    return error_at(document.origin.path, document.origin.line, "duplicate-id", message, hint)


def _placed(source: Source, reader: Reader, collections: Mapping[str, Named]) -> Source:
    if reader.in_collection:
        named = collections[_folder_of(source)]
        return source._replace(collection=named.name, assume_status=named.assume_status)
    return source._replace(collection=reader.home(source.file)) if reader.home else source


def _folder_of(source: Source) -> str:
    return adr.record_folder(source.path) or "."
