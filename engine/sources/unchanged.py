"""Telling that an import has nothing to do, without reading its entities from the store.

This is possible for native files whose entities depend on nothing else. What is stored of a
record or a pattern also depends on the code and its history, so those are always linked again.
"""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...formats import native
from ...ontology.documents import Document
from ...queries.graph import documents_by_id
from ..core.context import Context, ReadOptions
from ..core.project import is_under, relative
from ..store.graph import last_tx
from ..store.writer import Transaction, read_memo, read_memos
from . import stamps
from .cache import code_digest
from .loader import Earlier, Loaded, Loader
from .readers import NATIVE

_TOPIC, _KEY = "self-contained", "last-import"
_PLAIN_TYPES = frozenset({"decision", "authority", "risk", "realization", "outcome", None})
_DEPENDENT_FIELDS = frozenset({"governs", "paths", "found", "former_ids", "body"})


class Unchanged(NamedTuple):
    entities: int
    loaded: Loaded
    """The files, each with one of its entities only."""


def _is_self_contained(loaded: Loaded) -> bool:
    """Whether the files alone decide what is stored of their entities."""
    if loaded.unreadable:
        return False
    for path, documents in loaded.files.items():
        if not path.lower().endswith(native.SUFFIXES):
            return False
        question, _ = loaded.learned[path]["answers"]["read"]
        if question[0] != NATIVE.name or not all(map(_is_plain, documents)):
            return False
    return True


def _is_plain(document: Document) -> bool:
    for addition in document.additions:
        if not _DEPENDENT_FIELDS.isdisjoint(addition.fields):
            return False
    return document.type in _PLAIN_TYPES and _DEPENDENT_FIELDS.isdisjoint(document.fields)


def remember_import(
    transaction: Transaction, request: int, loaded: Loaded, entities: int | None
) -> None:
    """Notes an import that was just stored. `entities` is None if linkers had a part in it."""
    memo = None
    if entities is not None and _is_self_contained(loaded):
        samples = {
            path: next((document.id for document in documents if document.stated), None)
            for path, documents in loaded.files.items()
        }
        tx = last_tx(transaction.connection)
        memo = {"request": request, "tx": tx, "entities": entities, "samples": samples}
    if memo != read_memo(transaction.connection, _TOPIC, _KEY):
        transaction.write_memos(_TOPIC, {_KEY: memo})


def request_digest(context: Context, paths: Sequence[Path], options: ReadOptions) -> int:
    """Returns a digest of all that bears on an import, besides its files and the store."""
    tops = [relative(path, context.base) for path in paths]
    watched = stamps.watched_digests(context)
    request = tops, options, context.project.settings, context.extensions, watched
    return zlib.crc32(repr(request).encode(), code_digest())


def find_unchanged(
    context: Context, disk: stamps.RecordingDisk, paths: Sequence[Path], options: ReadOptions
) -> Unchanged | None:
    """What an import would find, if it repeats the last one and nothing has changed since."""
    store = context.store("An import")
    if context.as_of is not None or not store.exists():
        return None
    tops = [relative(path, context.base) for path in paths]
    with store.snapshot() as graph:
        memo = read_memo(graph.connection, _TOPIC, _KEY)
        if not memo or memo["tx"] != graph.tx:
            return None
        if memo["request"] != request_digest(context, paths, options):
            return None
        files = _under(read_memos(graph.connection, stamps.FILES), tops)
        folders = read_memos(graph.connection, stamps.FOLDERS)
        stored = documents_by_id(graph, filter(None, memo["samples"].values()))
    if not _looks_the_same(context.base, disk, tops, files, folders):
        return None

    # One entity stands for each file, so that discovery and the linkers still have their say.
    samples = {
        path: [stored[id]._replace(additions=()) if id else Document(path, None, {})]
        for path, id in memo["samples"].items()
    }
    memos = files | {path: _with_one_entity(files[path]) for path in samples}
    earlier = Earlier(memos, {}, lambda path: samples.get(path, []))
    loader = Loader(context, disk, context.base, options, earlier)
    loaded = loader.load(paths)
    if (
        loaded.files_read
        or loaded.empty_paths
        or (loaded.files, loaded.learned) != (samples, memos)
    ):
        return None
    documents = [document for (document,) in samples.values()]
    if loader.link(documents) != documents or loader.notes:
        return None
    return Unchanged(memo["entities"], loaded)


def _under(memos: Mapping[str, Any], tops: Sequence[str]) -> dict[str, Any]:
    return {path: memo for path, memo in memos.items() if is_under(path, tops)}


def _looks_the_same(
    base: Path,
    disk: stamps.RecordingDisk,
    tops: Sequence[str],
    files: Mapping[str, Any],
    folders: Mapping[str, Any],
) -> bool:
    """A look at stamps and names only, so that no changed file is parsed twice."""
    for path, memo in files.items():
        if not memo["state"] or memo["state"][:-1] != disk.stamp(base / path):
            return False
    return not stamps.survey(base, tops, files, folders, disk.suffixes).may_have_new


def _with_one_entity(memo: dict[str, Any]) -> dict[str, Any]:
    question, _ = memo["answers"]["read"]
    return memo | {"answers": memo["answers"] | {"read": [question, 1]}}
