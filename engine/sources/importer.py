"""Import: making the store say what the files under some paths say, no more and no less."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.errors import combine
from ...ontology.findings import Finding
from ...queries.graph import Graph, documented, in_order, marked, of_type
from ..core.context import Context, ReadOptions
from ..core.extension import members
from ..core.filesystem import Disk, Tree
from ..core.opening import remember_anchor
from ..core.project import is_under, relative
from ..store.changes import kind_of_change
from ..store.writer import Transaction, read_memos
from ..writes.draft import Draft, with_additions
from ..writes.renames import current_ids, follow_renames, hand_over
from ..writes.transaction import Write, apply, run_hooks, write
from . import stamps
from .attachments import keep_attachments
from .identity import match_records
from .loader import Earlier, Loaded, Loader, duplicate
from .readers import HEADER, NATIVE, RECORD, is_record_file
from .unchanged import find_unchanged, remember_import, request_digest
from .view import assemble

if TYPE_CHECKING:
    from ..core.results import Imported, Written


def import_files(
    context: Context,
    paths: Sequence[Path],
    options: ReadOptions,
    message: str | None,
    dry_run: bool,
    all_or_nothing: bool = False,
) -> Imported:
    """Imports what can be read. With `all_or_nothing`, a file that cannot be read is raised."""
    readers = [*members(context.extensions, "readers"), HEADER, NATIVE, RECORD]
    suffixes = [suffix for reader in readers for suffix in reader.suffixes]
    if unchanged := find_unchanged(context, stamps.RecordingDisk(suffixes), paths, options):
        report = {"added": 0, "changed": 0, "removed": 0, "unchanged": unchanged.entities}
        report |= _files_report(unchanged.loaded)
        request = Write("import", lambda draft: draft.report.update(report), message, False)
        return _result(write(context, request, dry_run), unchanged.loaded)

    importer = Importer(context, stamps.RecordingDisk(suffixes), paths, options)
    importer.require_readable(all_or_nothing)

    def operation(draft: Draft) -> None:
        if not dry_run:
            importer.read_again_if_overtaken()
        importer.apply(draft)

    request = Write("import", operation, message, enforced=False, alongside=importer.write_memos)
    written = write(context, request, dry_run)
    return _result(written, importer.loaded)


def _files_report(loaded: Loaded) -> dict[str, Any]:
    return {"skipped": loaded.skipped, "files_read": loaded.files_read}


def _result(written: Written, loaded: Loaded) -> Imported:
    result = cast("Imported", {key: value for key, value in written.items() if key != "ids"})
    result["findings"] = [f for f in result["findings"] if f["severity"] != "info"]
    result["unreadable"] = [finding.to_json() for finding in loaded.findings]
    result["near_misses"] = loaded.near_misses
    return result


def preview_import(
    context: Context, paths: Sequence[Path], graph: Graph, all_or_nothing: bool
) -> tuple[Draft, list[Finding]]:
    """Returns the edits that an import would make to a graph, and the files that it cannot read."""
    importer = Importer(context, Disk(), paths, ReadOptions())
    importer.require_readable(all_or_nothing)
    return run_hooks(apply(context, importer.apply, graph, dry_run=True)), importer.loaded.findings


class Importer:
    """Makes a draft say what files say. It reads them when made, before any lock is taken."""

    def __init__(
        self, context: Context, tree: Tree, paths: Sequence[Path], options: ReadOptions
    ) -> None:
        self._context = context
        self._paths = paths
        self._options = options
        self._tops = [relative(path, context.base) for path in paths]
        self._tree = tree
        self._watched = stamps.watched_digests(context)
        self._earlier, self._known_files = _earlier(context, self._tops)
        self._read(self._earlier)
        self._linker_memos = _recall_for_linkers(context)
        self._linker_memory = dict(self._linker_memos)
        self._unlinked_entities: int | None = None
        """How many ids the files speak of, if no linker and no rename had a part in them."""

    def _read(self, earlier: Earlier) -> None:
        context, tree = self._context, self._tree
        self._loader = Loader(context, tree, context.base, self._options, earlier)
        self.loaded: Loaded = self._loader.load(self._paths)
        self.notes = self._loader.notes
        # Taken now, since linkers list folders that hold no decisions.
        self._folders = tree.take_folders() if isinstance(tree, stamps.RecordingDisk) else {}

    def read_again_if_overtaken(self) -> None:
        """Reads files again if another import got there first.

        Under the lock: another import may have stored a newer text than this one has read.
        """
        with self._context.store("An import").database.reading() as connection:
            is_empty = not connection.tables()
            files = {} if is_empty else read_memos(connection, stamps.FILES)
            collections = {} if is_empty else read_memos(connection, stamps.COLLECTIONS)
        known = self._earlier.files
        differing = (p for p in files.keys() | known.keys() if files.get(p) != known.get(p))
        if collections == self._earlier.collections and not any(map(self._covers, differing)):
            return
        own = {path: memo for path, memo in self.loaded.learned.items() if memo != known.get(path)}
        parsed = self.loaded.files
        self._earlier, self._known_files = _earlier(self._context, self._tops)
        stored = self._earlier

        # What this import has parsed is good for as long as its stamp holds.
        def documents(path: str) -> list[Document]:
            return parsed.get(path, []) if path in own else stored.documents(path)

        self._read(Earlier({**stored.files, **own}, stored.collections, documents))
        self.require_readable()

    def _covers(self, path: str) -> bool:
        return is_under(path, self._tops)

    def require_readable(self, all_or_nothing: bool = False) -> None:
        """Refuses a path that holds nothing.

        A path with nothing in it is an error, unless it is where imported files used to be.
        """
        base, loaded = self._loader.base, self.loaded
        if all_or_nothing and loaded.unreadable:
            raise combine(loaded.errors)
        emptied = [
            path
            for path in self._paths
            if any(is_under(file, [relative(path, base)]) for file in self._known_files)
        ]
        loaded.empty_paths = [path for path in loaded.empty_paths if path not in emptied]
        self._loader.require_readable(loaded, [] if emptied else self._paths)

    def _stated(self) -> list[Document]:
        """Returns what the files say. One that cannot be read still says what it last said."""
        stated = list(chain.from_iterable(self.loaded.files.values()))
        ids = {document.id for document in stated if document.type}
        kept = chain.from_iterable(map(self._earlier.documents, self.loaded.unreadable))
        return stated + [
            document for document in kept if not (document.type and document.id in ids)
        ]

    def apply(self, draft: Draft) -> None:
        graph = draft.graph
        stated = self._stated()
        former = graph.counts("former_ids")
        if former and any(document.type and document.id in former for document in stated):
            # Stored links to that id were redirected, so they no longer say what their files do.
            self._read(self._earlier._replace(files={}))
            stated = self._stated()
        known = [*graph.listed([*_from_files(graph, self._tops)])]
        draft.fetch(known)
        imported = {
            id: document for id in known if (document := draft.before(id)) and _by_file(document)
        }
        neighbours = self._neighbours(graph)
        gone = [record for record in neighbours if is_record_file(record) and self._is_gone(record)]
        renamed, doubts = match_records([*imported.values(), *gone], stated)
        in_use = {document.id for document in stated if document.type}
        neighbours = [r for r in neighbours if not (r.id in in_use or r.id in renamed)]
        linked = self._loader.link([*stated, *neighbours], graph, self._linker_memory)
        incoming = assemble(linked)
        for note in dict.fromkeys([*self.notes, *doubts.values()]):
            draft.note(note)

        ids = list(dict.fromkeys([*incoming, *imported, *renamed]))
        draft.fetch(ids)
        self._refuse_duplicates(draft, stated)
        hand_over(draft, renamed, in_use)
        old_ids = {new: old for old, new in renamed.items()}
        for id in ids:
            new = incoming.get(id)
            if new and new.type:
                is_newcomer = id in renamed and id not in old_ids
                earlier = None if is_newcomer else draft.before(old_ids.get(id, id))
                new = _with_former_ids(new, earlier, in_use)
            draft.put(self._updated(draft.get(id) or Document(id, None, {}), new, id in renamed))
        _remove_unneeded(draft, {document.id for document in linked if document.implied})
        follow_renames(draft, current_ids(graph, incoming.values()) | _chains(draft, renamed))
        counted = dict.fromkeys(chain((d.id for d in stated), imported, draft.change))
        draft.report |= _count(draft, counted, renamed)
        draft.report |= _files_report(self.loaded)
        is_alone = not (neighbours or former or renamed or draft.report.get("notes"))
        if is_alone and stated and linked == stated:
            self._unlinked_entities = len(incoming)

    def write_memos(self, transaction: Transaction) -> None:
        """Stores what the files looked like, by which later commands tell that they changed."""
        project = self._context.project
        remember_anchor(transaction, self._context.store("An import"), project)
        self._replace_memos(transaction, stamps.FILES, self.loaded.learned, self._earlier.files)
        folders = read_memos(transaction.connection, stamps.FOLDERS)
        self._replace_memos(transaction, stamps.FOLDERS, self._folders, folders)
        if isinstance(self._tree, stamps.RecordingDisk):
            transaction.write_memos(stamps.SUFFIXES, dict.fromkeys(self._tree.suffixes, True))
        transaction.write_memos(stamps.WATCHED, self._watched)
        imported = read_memos(transaction.connection, stamps.PATHS)
        # A path inside one that is followed already adds nothing to follow.
        tops = [top for top in self._tops if top in imported or not is_under(top, imported)]
        digests = dict.fromkeys(tops, stamps.settings_digest(project.settings))
        self._replace_memos(transaction, stamps.PATHS, digests, imported)
        collections = {}
        for folder, named in self.loaded.collections.items():
            assumed = self._earlier.collections.get(folder, {}).get("assume_status")
            assumed = self._options.assume_status or assumed
            collections[folder] = {"name": named.name, "assume_status": assumed}
        transaction.write_memos(stamps.COLLECTIONS, collections)
        memos = self._linker_memory.items()
        changed = {key: memo for key, memo in memos if memo != self._linker_memos.get(key)}
        transaction.write_memos(stamps.LINKERS, changed)
        stated = chain.from_iterable(self.loaded.files.values())
        keep_attachments(transaction, self._context, self._tops, stated)
        request = request_digest(self._context, self._paths, self._options)
        remember_import(transaction, request, self.loaded, self._unlinked_entities)
        # The check that follows reads the store, and has a use for the memory of these documents.
        self.loaded.files.clear()
        self.loaded.as_read.clear()

    def _replace_memos(
        self, transaction: Transaction, topic: str, new: Mapping[str, Any], old: Mapping[str, Any]
    ) -> None:
        """Replaces the memos under the imported paths, writing only those that differ."""
        memos = {**dict.fromkeys(filter(self._covers, old)), **new}
        transaction.write_memos(topic, {key: v for key, v in memos.items() if v != old.get(key)})

    def _neighbours(self, graph: Graph) -> list[Document]:
        """Records and catalogues' entries elsewhere. Links may run between them and these."""
        nodes = marked(graph, facts.RECORD) | marked(graph, facts.CATALOGUED)
        return [
            document._replace(additions=())
            for _, document in in_order(graph, nodes)
            if document.origin
            and (is_record_file(document) or document.origin.catalogue)
            and not is_under(document.origin.path, self._tops)
        ]

    def _is_gone(self, document: Document) -> bool:
        assert document.origin
        return self._loader.tree.kind(self._loader.base / document.origin.path) is None

    def _refuse_duplicates(self, draft: Draft, stated: list[Document]) -> None:
        errors = []
        for new in stated:
            old = draft.before(new.id)
            if not (new.type and old and old.stated):
                continue
            if old.origin is None and (old.type, old.fields) != (new.type, new.fields):
                hint = f"Give it another id, or first run `decisis remove {new.id}`."
                errors.append(duplicate(new, "differently in the store", hint))
            elif (
                old.origin and not is_under(old.origin.path, self._tops) and not self._is_gone(old)
            ):
                hint = "Give each its own id. If it has moved, import both paths together."
                errors.append(duplicate(new, f"at {old.origin.describe()}", hint))
        if errors:
            raise combine(errors)

    def _updated(self, present: Document, new: Document | None, is_renamed: bool) -> Document:
        """Replaces what the imported files said of `present` by what they say now."""
        if new and new.stated and not (present.additions or new.additions):
            return new
        kept = [
            a for a in present.additions if not (a.origin and is_under(a.origin.path, self._tops))
        ]
        entity = present
        is_imported = bool(present.origin and is_under(present.origin.path, self._tops))
        if new and new.type and (new.stated or is_imported or not present.stated):
            entity = new
        elif is_renamed or (is_imported and not present.implied):
            entity = Document(present.id, None, {})
        return with_additions(entity, [*kept, *(new.additions if new else ())])


def _remove_unneeded(draft: Draft, needed: set[str]) -> None:
    """Removes the entities that linkers made at an earlier import, and did not make again."""
    graph = draft.graph
    made = [*graph.listed([*(marked(graph, facts.IMPLIED) - of_type(graph, "outcome"))])]
    draft.fetch(id for id in made if id not in needed)
    for document in (draft.get(id) for id in made if id not in needed):
        if document and document.implied:
            draft.put(with_additions(Document(document.id, None, {}), document.additions))


def _recall_for_linkers(context: Context) -> dict[str, Any]:
    store = context.store("An import")
    if not store.exists():
        return {}
    with store.snapshot() as graph:
        return read_memos(graph.connection, stamps.LINKERS)


def _earlier(context: Context, tops: Sequence[str]) -> tuple[Earlier, list[str]]:
    """Returns what the store remembers, and which of its files lie under `tops`."""
    store = context.store("An import")
    if not store.exists():
        return Earlier({}, {}, lambda path: []), []
    stated = defaultdict(list)
    with store.snapshot() as graph:
        files, collections = (
            read_memos(graph.connection, topic) for topic in (stamps.FILES, stamps.COLLECTIONS)
        )
        for _, document in in_order(graph, _from_files(graph, tops)):
            for path, part in _by_file(document).items():
                stated[path].append(part)
    known = [path for path in stated if is_under(path, tops)]
    return Earlier(files, collections, lambda path: stated.get(path, [])), known


def _from_files(graph: Graph, tops: Sequence[str]) -> BitMap:
    inside = {path for path in graph.counts(facts.FILE) if is_under(path, tops)}
    files = graph.values(facts.FILE, documented(graph)) if inside else {}
    return BitMap(node for node, paths in files.items() if not inside.isdisjoint(paths))


def _by_file(document: Document) -> dict[str, Document]:
    parts = {}
    if document.origin and document.stated:
        parts[document.origin.path] = document._replace(additions=())
    for addition in document.additions:
        if addition.origin:
            part = parts.get(addition.origin.path) or Document(document.id, None, {})
            parts[addition.origin.path] = part._replace(additions=(addition,))
    return parts


def _with_former_ids(new: Document, earlier: Document | None, in_use: set[str]) -> Document:
    """Returns a record with the ids that it had before, less those that name something now."""
    if not is_record_file(new):
        return new
    former = list(new.fields.get("former_ids", ()))
    if earlier and earlier.type:
        former += [*earlier.fields.get("former_ids", ()), earlier.id]
    former = [id for id in dict.fromkeys(former) if id != new.id and id not in in_use]
    if former:
        return new._replace(fields=new.fields | {"former_ids": former})
    return new._replace(fields={key: v for key, v in new.fields.items() if key != "former_ids"})


def _chains(draft: Draft, renamed: Mapping[str, str]) -> dict[str, str]:
    """Maps each former id of a renamed record, if it is free, to the record's present one."""
    chains = {}
    for new in renamed.values():
        successor = draft.get(new)
        assert successor
        for id in successor.fields.get("former_ids", ()):
            if not ((holder := draft.get(id)) and holder.type):
                chains[id] = new
    return chains


def _count(draft: Draft, ids: Iterable[str], renamed: Mapping[str, str]) -> dict[str, int]:
    new_ids = set(renamed.values())
    versions = ((draft.before(i), draft.get(i)) for i in ids if not (i in renamed or i in new_ids))
    kinds = Counter(
        kind_of_change(old, new) or "unchanged" for old, new in versions if _counts(old, new)
    )
    kinds["changed"] += len(renamed)
    # An id that passed from one record to another hides an arrival, or a departure.
    kinds["added"] += sum(_is_stated(draft.get(id)) for id in renamed.keys() - new_ids)
    kinds["removed"] += sum(_is_stated(draft.before(id)) for id in new_ids - renamed.keys())
    return {kind: kinds[kind] for kind in ("added", "changed", "removed", "unchanged")}


def _counts(old: Document | None, new: Document | None) -> bool:
    """False for the files and standards that links lead to, which no file states."""
    if not (old or new):
        return True
    return bool((old and not old.is_found) or (new and not new.is_found))


def _is_stated(document: Document | None) -> bool:
    return document is not None and document.stated
