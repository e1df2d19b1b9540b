"""Reads the files under some paths into documents, and accounts for every one of them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...formats import adr
from ...formats.decoding import decode
from ...ontology.documents import Document
from ...ontology.errors import InputError, combine, error_at
from ...ontology.findings import Finding
from ...queries.graph import Graph
from ..core import git
from ..core.context import Context, ReadOptions
from ..core.extension import members
from ..core.filesystem import Disk, Tree
from ..core.project import git_root, is_under, relative
from ..core.settings import SETTINGS_FILE
from .cache import FileCache
from .collections import Named, name_collections
from .discovery import Discovery, Found
from .gaps import near_misses, unreadable_finding
from .parallel import map_files
from .reader import MAY_REPEAT, Linker, Linking, Outcome, Reader, Skip, Source, Tools
from .readers import link_records
from .stamps import content_digest

if TYPE_CHECKING:
    from ..core.results import NearMiss, Skipped

# More new files than this are taken to state something, without reading them to see.
_MOST_PROBED = 50


class Earlier(NamedTuple):
    """What a store holds from earlier imports, or the user's cache from an earlier reading."""

    files: Mapping[str, Any]
    collections: Mapping[str, Any]
    documents: Callable[[str], list[Document]]
    """What a file stated."""
    is_imported: bool = True


@dataclass
class Loaded:
    files: dict[str, list[Document]] = field(default_factory=dict)
    """What each file states, its records not yet linked."""
    as_read: dict[str, list[Document]] = field(default_factory=dict)
    """What each file gave when read alone, before any other could overrule it."""
    skipped: list[Skipped] = field(default_factory=list)
    unreadable: dict[str, InputError] = field(default_factory=dict)
    """What is wrong with each file that cannot be read."""
    near_misses: list[NearMiss] = field(default_factory=list)
    empty_paths: list[Path] = field(default_factory=list)
    """The given paths that are missing, or are folders with nothing to read."""
    collections: dict[str, Named] = field(default_factory=dict)
    learned: dict[str, Any] = field(default_factory=dict)
    files_read: int = 0

    @property
    def errors(self) -> list[InputError]:
        return list(self.unreadable.values())

    @property
    def findings(self) -> list[Finding]:
        """One finding for each file that cannot be read."""
        return [unreadable_finding(path, error) for path, error in self.unreadable.items()]


class Loader:
    """Reads files with the readers of the core and its extensions, and links what they state."""

    def __init__(
        self,
        context: Context,
        tree: Tree,
        base: Path,
        options: ReadOptions,
        earlier: Earlier | None = None,
        lenient: bool = False,
    ) -> None:
        """If `lenient`, `link` passes over what depends on a malformed file."""
        self.tree = tree
        self.base = base
        self._project = project = context.project
        self._options = options
        self._progress = context.progress
        self._earlier = earlier
        self._tools = Tools(project.settings, context.extensions)
        self._cache = FileCache(tree, earlier and earlier.files, project.settings.record_tables)
        self._repository = cache(self._find_repository)
        self._loaded_files: set[str] = set()
        self.notes: list[str] = []
        # Old trouble in a git revision is always passed over.
        lenient = lenient or not isinstance(tree, Disk)
        self._linking = Linking(
            context, tree, base, options, self._tools, self._loaded_files, lenient, self.notes
        )
        self._discovery = Discovery(self._linking, self._cache, self._was_imported)

    def load(self, paths: Sequence[Path]) -> Loaded:
        """Reads all that can be read. A bad file is noted in `unreadable`, and hides no other."""
        loaded = Loaded(learned=self._cache.learned)
        found = self._discover(paths)
        collections = self._name_collections(found, paths)
        jobs = [(_placed(s, r, collections), r) for s, r, _ in found if isinstance(r, Reader)]
        outcomes = self._read_all(jobs, loaded)
        loaded.as_read = {path: each for path, each in outcomes.items() if isinstance(each, list)}
        if self._options.reports_malformed:
            outcomes |= self._salvage(jobs, outcomes)
        outcomes |= self._overruled(outcomes)
        skips, with_content = [], set[Path | None]()
        for source, reader, group in found:
            outcome = reader if isinstance(reader, Skip) else outcomes[source.path]
            if isinstance(outcome, Skip):
                # What came close to being read is worth a line wherever it lies.
                is_close = isinstance(reader, Reader) and reader.always_listed
                group = paths[0] if is_close or outcome.reason == adr.UNSPLIT_LOG else group
                skips.append((group, {"path": source.path, "reason": outcome.reason}))
                continue
            with_content |= {group, source.file}
            if isinstance(outcome, InputError):
                loaded.unreadable[source.path] = outcome
                self._cache.keep_pending(source)
                continue
            loaded.files[source.path] = outcome
            if isinstance(reader, Reader) and reader.in_collection:
                loaded.collections[_folder_of(source)] = collections[_folder_of(source)]
        listed = {*with_content, *paths} - {None}
        loaded.skipped = [skip for group, skip in skips if group in listed]
        loaded.empty_paths = [path for path in paths if not self._has_content(path, with_content)]
        for path in [p for p in loaded.empty_paths if loaded.files and git_root(p) == p]:
            loaded.empty_paths.remove(path)
            self.notes.append(f"{path.name} holds no decisions, so only its code is read.")
        self._loaded_files.update(loaded.files)
        lenient = self._linking.lenient or bool(loaded.unreadable)
        self._linking = self._linking._replace(paths=paths, lenient=lenient)
        named = [p for p in paths if self.tree.kind(p) == "folder" and not self._is_root(p)]
        folders = [relative(path, self.base) for path in named]
        loaded.near_misses = near_misses(loaded.files, [skip for _, skip in skips], folders)
        return loaded

    def _is_root(self, folder: Path) -> bool:
        return git_root(folder) == folder or self.tree.kind(folder / SETTINGS_FILE) is not None

    def _overruled(self, outcomes: Mapping[str, Outcome]) -> dict[str, Outcome]:
        """Returns new outcomes for the files that only repeat what another file states."""
        files = {path: each for path, each in outcomes.items() if isinstance(each, list)}
        summary = Skip("index of records that have files of their own")
        overruled: dict[str, Outcome] = dict.fromkeys(adr.repeating_logs(files), summary)
        owners: dict[str, Document] = {}
        # An id stays with the file that it was imported from.
        for path in sorted(files.keys() - overruled, key=lambda p: (not self._was_imported(p), p)):
            entities = [document for document in files[path] if document.type and document.origin]
            clashes = [
                duplicate(document, f"at {first.origin.describe()}")
                for document in entities
                if (first := owners.get(document.id))
                and first.origin
                and not (_may_repeat(first) and _may_repeat(document))
            ]
            if clashes:
                overruled[path] = combine(clashes)
            else:
                owners |= {document.id: document for document in entities}
        return overruled

    def files_with_entities(self, paths: Sequence[Path], known: Mapping[str, bool]) -> set[str]:
        """Returns the files that state something or fail to be read.

        Those `known` are not opened.
        """
        found = self._discover(paths)
        collections = self._name_collections(found, paths)
        jobs = [(_placed(s, r, collections), r) for s, r, _ in found if isinstance(r, Reader)]
        states = {source.path: known.get(source.path, True) for source, _ in jobs}
        unknown = [(source, reader) for source, reader in jobs if source.path not in known]
        for source, reader in unknown if len(unknown) <= _MOST_PROBED else ():
            outcome, _ = self._read((source, reader))
            states[source.path] = bool(outcome) and not isinstance(outcome, Skip)
        states |= {source.companion_path: True for source, _ in jobs if source.companion_path}
        return {path for path, has_entities in states.items() if has_entities}

    def require_readable(self, loaded: Loaded, paths: Sequence[Path]) -> None:
        """Refuses a path that holds nothing.

        Raises if a path gave nothing, or if no file at all could be read.
        """
        if loaded.unreadable and not any(loaded.files.values()):
            raise combine(loaded.errors)
        empty_paths = loaded.empty_paths or ([] if loaded.files else paths)
        if empty_paths:
            raise combine([self._nothing_in(path, loaded) for path in empty_paths])

    def link(
        self,
        documents: Iterable[Document],
        stored: Graph | None = None,
        memory: dict[str, Any] | None = None,
    ) -> list[Document]:
        """Returns the same documents, with the references between their files resolved."""
        documents, linking = list(documents), self._linking._replace(stored=stored, memory=memory)
        linkers: list[Linker] = members(self._linking.context.extensions, "linkers")
        for linker in (link_records, *linkers):
            documents = linker(documents, linking)
        return documents

    def _salvage(
        self, jobs: list[tuple[Source, Reader]], outcomes: Mapping[str, Outcome]
    ) -> dict[str, Outcome]:
        sources = defaultdict(list)
        for source, reader in jobs:
            if reader.salvage:
                sources[reader.salvage].append(source)
        salvaged: dict[str, Outcome] = {}
        for salvage, own in sources.items():
            salvaged |= salvage(own, outcomes, self._linking)
        return salvaged

    def _was_imported(self, path: str) -> bool:
        return bool(self._earlier and self._earlier.is_imported and self._earlier.documents(path))

    def _discover(self, paths: Sequence[Path]) -> list[Found]:
        found: dict[str, Found] = {}
        for path in paths:
            kind = self.tree.kind(path)
            entries = self._discovery.folder(path) if kind == "folder" else []
            for entry in [self._discovery.file(path)] if kind == "file" else entries:
                seen = found.get(entry.source.path)
                if seen is None or isinstance(seen.reader, Skip):
                    found[entry.source.path] = entry
                elif entry.source.wanted and not seen.source.wanted:
                    source = seen.source._replace(wanted=True)
                    found[entry.source.path] = seen._replace(source=source)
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
        """Returns what each file states: as remembered if it is unchanged, else by reading it."""
        outcomes = {source.path: self._recall(source, reader) for source, reader in jobs}
        unread = [(source, reader) for source, reader in jobs if outcomes[source.path] is None]
        loaded.files_read += len(unread)
        for done, (outcome, digest) in enumerate(map_files(self.tree, self._read, unread)):
            self._progress("Reading files", done, len(unread))
            source, reader = unread[done]
            outcomes[source.path] = outcome
            if not isinstance(outcome, InputError):
                memo = outcome.reason if isinstance(outcome, Skip) else len(outcome)
                answers = self._cache.answers(source)
                answers |= {"read": [self._question(source, reader), memo], "digest": digest}
        return {path: outcome for path, outcome in outcomes.items() if outcome is not None}

    def _read(self, job: tuple[Source, Reader]) -> tuple[Outcome, list[int] | None]:
        """Returns what a file states, and the digest of the very bytes that stated it."""
        source, reader = job
        try:
            data = self.tree.read(source.file, source.path, reader.limit)
            stated = self._parse(data, source, reader)
        except InputError as error:
            if error.code in ("bad-settings", git.FAILED):
                raise
            error.hint += "" if source.named else " Or `exclude` the file in decisis.toml."
            return error, None
        repository = self._repository(source.file.parent)
        if repository and not isinstance(stated, Skip):
            stated = [each.moved(lambda at: at._replace(repository=repository)) for each in stated]
        return stated, content_digest(data)

    def _parse(self, data: bytes, source: Source, reader: Reader) -> list[Document] | Skip:
        if reader.read_rows:
            return reader.read_rows(data, source, self._tools)
        text = decode(data, source.path)
        if source.companion and (path := source.companion_path):
            beside = self.tree.read(source.file.with_name(source.companion), path, reader.limit)
            source = source._replace(companion_text=decode(beside, path))
        chosen = self._discovery.confirm(reader, text)
        return chosen if isinstance(chosen, Skip) else chosen.read(text, source, self._tools)

    def _question(self, source: Source, reader: Reader) -> list[Any]:
        """Returns all that bears on how a file is read, besides its content."""
        place: list[Any] = [source.named, source.among_records, source.expected, source.wanted]
        place += [repr(source.table)] if source.table else []
        repository = self._repository(source.file.parent)
        question = [reader.name, repository, *place, source.collection, source.assume_status]
        return [*question, self._cache.companion_digest(source)] if source.companion else question

    def _recall(self, source: Source, reader: Reader) -> Outcome | None:
        memo = self._cache.answers(source).get("read")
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

    def _has_content(self, path: Path, with_content: set[Path | None]) -> bool:
        if self.tree.kind(path) != "folder":
            return self.tree.kind(path) is not None
        return path in with_content or any(
            file and file.is_relative_to(path) for file in with_content
        )

    def _nothing_in(self, path: Path, loaded: Loaded) -> InputError:
        name = relative(path, Path.cwd())
        name = str(path) if name.startswith((".", "/")) else name
        if self.tree.kind(path) is None:
            message = f"no such file or folder{f' at {at}' if (at := self._options.at) else ''}."
            hint = (
                "If it has moved since, name a folder above both places."
                if at
                else "Check the path."
            )
            return error_at(name, None, "no-such-path", message, hint)
        inside = [s for s in loaded.skipped if is_under(s["path"], [relative(path, self.base)])]
        reasons = "".join(f"\n  {skip['path']}: {skip['reason']}" for skip in inside[:5])
        if len(inside) > 5:
            reasons += f"\n  and {len(inside) - 5} more"
        message = f"No decisions were found in {name}." + (f" Skipped:{reasons}" if inside else "")
        hint = "Give a folder of decision records, a repository's root, or a native YAML file."
        return InputError("nothing-found", message, hint)


def duplicate(document: Document, where: str, hint: str = "Give each its own id.") -> InputError:
    assert document.origin
    message = f"duplicate id {document.id}; it is already stated {where}."
    return error_at(document.origin.path, document.origin.line, "duplicate-id", message, hint)


def _may_repeat(document: Document) -> bool:
    """Whether it is for a linker to judge a second statement of this id, as among catalogues."""
    origin = document.origin
    if origin is None:
        return False
    return bool(origin.catalogue) or (isinstance(origin.memo, dict) and MAY_REPEAT in origin.memo)


def _placed(source: Source, reader: Reader, collections: Mapping[str, Named]) -> Source:
    if reader.in_collection:
        named = collections[_folder_of(source)]
        return source._replace(collection=named.name, assume_status=named.assume_status)
    return source._replace(collection=reader.home(source.file)) if reader.home else source


def _folder_of(source: Source) -> str:
    return adr.record_folder(source.path) or "."
