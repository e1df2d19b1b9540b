"""Puts together what many files say, and makes a graph of it that needs no store."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...ontology.documents import Addition, Document
from ...ontology.errors import combine
from ...queries.memory import MemoryGraph
from ..core.context import Context, FileView, ReadOptions
from ..core.revision import tree_at
from .view_cache import Parts, ViewCache

# The readers are imported late, since a view from the cache needs none.
if TYPE_CHECKING:
    from .loader import Loaded, Loader


def view_files(context: Context, paths: Sequence[Path], options: ReadOptions) -> FileView:
    if cache := ViewCache.open(context, paths, options):
        return cache.recall_view() or _read_changed(cache, context, paths, options)
    from .loader import Loader

    with tree_at(options.at, paths) as tree:
        loader = Loader(context, tree, Path.cwd(), options)
        return _view(loader, loader.load(paths), paths, options, None)


def _read_changed(
    cache: ViewCache, context: Context, paths: Sequence[Path], options: ReadOptions
) -> FileView:
    from .loader import Earlier, Loader

    def load(parts: Parts) -> tuple[Loader, Loaded]:
        earlier = Earlier(parts.files, {}, lambda path: parts.documents.get(path, []), False)
        observed = replace(context, clock=cache.clock)
        loader = Loader(observed, cache.disk, Path.cwd(), options, earlier)
        return loader, loader.load(paths)

    parts = cache.recall_parts()
    loader, loaded = load(parts)
    roots = sorted(cache.disk.roots)
    if parts.files and roots != parts.roots:
        # A file may be read otherwise in another project.
        loader, loaded = load(parts._replace(files={}))
    memory = dict(parts.memory)
    view = _view(loader, loaded, paths, options, memory)
    if (loaded.learned, memory, roots) != (parts.files, parts.memory, parts.roots):
        cache.keep_parts(Parts(loaded.learned, loaded.as_read, memory, roots))
    cache.keep_view(view)
    return view


def _view(
    loader: Loader,
    loaded: Loaded,
    paths: Sequence[Path],
    options: ReadOptions,
    memory: dict[str, Any] | None,
) -> FileView:
    loader.require_readable(loaded, paths)
    return FileView(
        graph_of(loader, loaded, memory),
        loader.base,
        paths,
        options,
        loaded.skipped,
        loader.notes,
        loaded.findings,
        loaded.near_misses,
    )


def graph_of(loader: Loader, loaded: Loaded, memory: dict[str, Any] | None = None) -> MemoryGraph:
    from ..writes.outcomes import with_implied_outcomes

    documents = assemble(loader.link(chain.from_iterable(loaded.files.values()), memory=memory))
    return MemoryGraph.of(with_implied_outcomes(documents.values()))


def assemble(parts: Iterable[Document]) -> dict[str, Document]:
    """Returns one document for each id, from what many files say.

    Two files may not state one id.
    """
    from ..writes.draft import with_additions
    from .loader import duplicate

    documents: dict[str, Document] = {}
    additions: dict[str, list[Addition]] = {}
    errors = []
    for part in parts:
        first = documents.setdefault(part.id, part)
        if first is part:
            continue
        if first.type and part.type:
            assert first.origin and part.origin
            errors.append(duplicate(part, f"at {first.origin.describe()}"))
        additions.setdefault(part.id, list(first.additions)).extend(part.additions)
        documents[part.id] = first if first.type else part
    if errors:
        raise combine(errors)
    return documents | {id: with_additions(documents[id], each) for id, each in additions.items()}
