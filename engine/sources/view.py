"""Puts together what many files say, and makes a graph of it that needs no store."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from ...ontology.documents import Addition, Document
from ...ontology.errors import combine
from ...queries.memory import MemoryGraph
from ..core.context import Context, FileView, ReadOptions
from ..core.revision import tree_at
from ..writes.draft import with_additions
from ..writes.outcomes import with_implied_outcomes
from .loader import Loaded, Loader, duplicate


def view_files(context: Context, paths: Sequence[Path], options: ReadOptions) -> FileView:
    with tree_at(options.at, paths) as tree:
        loader = Loader(context, tree, Path.cwd(), options)
        loaded = loader.load(paths)
        loader.require_readable(loaded, paths)
        graph = graph_of(loader, loaded)
    return FileView(
        graph,
        loader.base,
        paths,
        options,
        loaded.skipped,
        loader.notes,
        loaded.findings,
        loaded.near_misses,
    )


def graph_of(loader: Loader, loaded: Loaded) -> MemoryGraph:
    documents = assemble(loader.link(chain.from_iterable(loaded.files.values())))
    return MemoryGraph.of(with_implied_outcomes(documents.values()))


def assemble(parts: Iterable[Document]) -> dict[str, Document]:
    """One document for each id, from what many files say. Two files may not state one id."""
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
