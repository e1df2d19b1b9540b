"""Import: making the store say what the files under some paths say, no more and no less."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.errors import combine
from ...ontology.keywords import name_of
from ...queries.graph import Graph, documented, in_order, marked
from ..core.context import Context, ReadOptions
from ..core.filesystem import Disk, Tree
from ..core.opening import remember_anchor
from ..core.project import relative
from ..store.changes import kind_of_change
from ..store.writer import Transaction, recall
from ..writes.draft import Draft, with_additions
from ..writes.renames import current_ids, follow_renames
from ..writes.transaction import Write, write
from .loader import Earlier, Loaded, Loader, is_under
from .readers import is_record_file
from .view import assemble, duplicate

if TYPE_CHECKING:
    from ..core.results import Imported

_FILES, _COLLECTIONS = "file", "collection"
# What a record keeps when its collection is renamed, when it is, when it moves, and when both.
_TRAITS: tuple[Callable[[Document], object], ...] = (
    lambda record: record.origin and record.origin.path,
    facts.slot_of,
    lambda record: name_of(record.id),
    lambda record: "number" in record.fields and (record.fields["number"], record.fields["title"]),
)


def import_files(
    context: Context,
    paths: Sequence[Path],
    options: ReadOptions,
    message: str | None,
    dry_run: bool,
) -> Imported:
    importer = Importer(context, Disk(), paths, options)
    importer.require_readable()
    request = Write("import", importer.apply, message, enforced=False, alongside=importer.remember)
    written = write(context, request, dry_run)
    result = cast("Imported", {key: value for key, value in written.items() if key != "ids"})
    result["findings"] = [f for f in result["findings"] if f["severity"] != "info"]
    return result


class Importer:
    """Makes a draft say what files say. It reads them when made, before any lock is taken."""

    def __init__(
        self, context: Context, tree: Tree, paths: Sequence[Path], options: ReadOptions
    ) -> None:
        self._context = context
        self._paths = paths
        self._options = options
        self._tops = [relative(path, context.base) for path in paths]
        self._earlier, self._known_files = _earlier(context, self._tops)
        self._loader = Loader(context, tree, context.base, options, self._earlier)
        self.loaded: Loaded = self._loader.load(paths)
        self.notes = self._loader.notes

    def require_readable(self) -> None:
        """A path with nothing in it is an error, unless it is where imported files used to be."""
        base, loaded = self._loader.base, self.loaded
        emptied = [
            path
            for path in self._paths
            if any(is_under(file, [relative(path, base)]) for file in self._known_files)
        ]
        loaded.empty_paths = [path for path in loaded.empty_paths if path not in emptied]
        self._loader.require_readable(loaded, [] if emptied else self._paths)

    def apply(self, draft: Draft) -> None:
        graph = draft.graph
        stated = list(chain.from_iterable(self.loaded.files.values()))
        known = [*graph.listed([*_from_files(graph, self._tops)])]
        draft.fetch(known)
        imported = {id: document for id in known if (document := draft.before(id))}
        neighbours = self._other_records(graph, stated)
        gone = [record for record in neighbours if self._is_gone(record)]
        renamed = pair_renames([*imported.values(), *gone], stated)
        moved = {document.id for document in stated if document.type} | renamed.keys()
        neighbours = [record for record in neighbours if record.id not in moved]
        incoming = assemble(self._loader.link([*stated, *neighbours]))
        for note in dict.fromkeys(self.notes):
            draft.note(note)

        ids = list(dict.fromkeys([*incoming, *imported, *renamed]))
        draft.fetch(ids)
        self._refuse_duplicates(draft, stated)
        old_ids = {new: old for old, new in renamed.items()}
        for id in ids:
            present = draft.before(id) or Document(id, None, {})
            new = incoming.get(id)
            if new and new.type:
                new = _with_former_ids(
                    new, [present, draft.before(old_ids[id]) if id in old_ids else None]
                )
            draft.put(self._updated(present, new, id in renamed))
        follow_renames(draft, current_ids(graph, incoming.values()) | _chains(draft, renamed))
        counted = {document.id for document in stated} | imported.keys() | draft.change.keys()
        draft.report |= _count(draft, counted, renamed)
        draft.report |= {"skipped": self.loaded.skipped, "files_read": self.loaded.files_read}

    def remember(self, transaction: Transaction) -> None:
        assert self._earlier
        remember_anchor(transaction, self._context.store("An import"), self._context.project)
        files = {path: None for path in self._earlier.files if is_under(path, self._tops)}
        files |= self.loaded.learned
        stale = {
            path: memo for path, memo in files.items() if memo != self._earlier.files.get(path)
        }
        transaction.remember(_FILES, stale)
        collections = {}
        for folder, named in self.loaded.collections.items():
            assumed = self._earlier.collections.get(folder, {}).get("assume_status")
            assumed = self._options.assume_status or assumed
            collections[folder] = {"name": named.name, "assume_status": assumed}
        transaction.remember(_COLLECTIONS, collections)

    def _other_records(self, graph: Graph, stated: list[Document]) -> list[Document]:
        """Imported records elsewhere. Links may run between them and these, either way."""
        if not any(map(is_record_file, stated)) and not self._known_files:
            return []
        records = (document for _, document in in_order(graph, marked(graph, facts.RECORD)))
        return [
            record._replace(additions=())
            for record in records
            if record.origin
            and is_record_file(record)
            and not is_under(record.origin.path, self._tops)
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
        """`present`, with what the imported files said of it replaced by what they say now."""
        kept = [
            a for a in present.additions if not (a.origin and is_under(a.origin.path, self._tops))
        ]
        entity = present
        if new and new.type:
            entity = new
        elif is_renamed or (present.origin and is_under(present.origin.path, self._tops)):
            entity = Document(present.id, None, {})
        return with_additions(entity, [*kept, *(new.additions if new else ())])


def pair_renames(old: Iterable[Document], new: Iterable[Document]) -> dict[str, str]:
    """The new id of each record that lost its own but can be known by one of `_TRAITS`."""
    old, new = ([d for d in documents if d.type] for documents in (old, new))
    kept = {document.id for document in old} & {document.id for document in new}
    renamed: dict[str, str] = {}
    for key in _TRAITS:
        sides: dict[object, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, documents in enumerate((old, new)):
            for document in documents:
                if document.id not in kept and is_record_file(document):
                    sides[key(document)][side].append(document.id)
        for shared, (lost, gained) in sides.items():
            if shared and len(lost) == len(gained) == 1:
                renamed[lost[0]] = gained[0]
                kept |= {*lost, *gained}
    return renamed


def _earlier(context: Context, tops: Sequence[str]) -> tuple[Earlier, list[str]]:
    """What the store remembers, and which of its files lie under `tops`."""
    store = context.store("An import")
    if not store.exists():
        return Earlier({}, {}, lambda path: []), []
    stated = defaultdict(list)
    with store.snapshot() as graph:
        files, collections = (recall(graph.connection, topic) for topic in (_FILES, _COLLECTIONS))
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
    parts = {document.origin.path: document._replace(additions=())} if document.origin else {}
    for addition in document.additions:
        if addition.origin:
            part = parts.get(addition.origin.path) or Document(document.id, None, {})
            parts[addition.origin.path] = part._replace(additions=(addition,))
    return parts


def _with_former_ids(new: Document, earlier: Iterable[Document | None]) -> Document:
    if not is_record_file(new):
        return new
    former = list(new.fields.get("former_ids", ()))
    for document in earlier:
        if document and document.type:
            former += [*document.fields.get("former_ids", ()), document.id]
    former = [id for id in dict.fromkeys(former) if id != new.id]
    return new._replace(fields=new.fields | {"former_ids": former}) if former else new


def _chains(draft: Draft, renamed: Mapping[str, str]) -> dict[str, str]:
    """Each id that a renamed record ever had and that is free, with the record's present one."""
    chains = {}
    for new in renamed.values():
        successor = draft.get(new)
        assert successor
        for id in successor.fields["former_ids"]:
            if not ((holder := draft.get(id)) and holder.type):
                chains[id] = new
    return chains


def _count(draft: Draft, ids: set[str], renamed: Mapping[str, str]) -> dict[str, int]:
    new_ids = set(renamed.values())
    kinds = Counter(
        "changed"
        if id in new_ids
        else kind_of_change(draft.before(id), draft.get(id)) or "unchanged"
        for id in ids - renamed.keys()
    )
    return {kind: kinds[kind] for kind in ("added", "changed", "removed", "unchanged")}
