"""Files read straight into a graph, with no store."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...queries.memory import MemoryGraph
from ..core.context import Progress
from ..core.filesystem import Disk
from ..core.project import Project
from ..writes.outcomes import with_implied_outcomes
from .collections import Options
from .loader import Loaded, Loader, assemble


class FileView(NamedTuple):
    graph: MemoryGraph
    base: Path
    paths: Sequence[Path]
    options: Options
    skipped: list[dict[str, str]]


def view_files(
    paths: Sequence[Path], project: Project, options: Options, progress: Progress
) -> FileView:
    loader = Loader(Disk(), project, Path.cwd(), options, progress)
    loaded = loader.load(paths)
    loader.require_sound(loaded, paths)
    return FileView(graph_of(loader, loaded), loader.base, paths, options, loaded.skipped)


def graph_of(loader: Loader, loaded: Loaded) -> MemoryGraph:
    documents = assemble(loader.link(chain.from_iterable(loaded.files.values())))
    return MemoryGraph.of(with_implied_outcomes(documents.values()))
