"""The files around one that is checked alone, which its links may lead to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...ontology import facts
from ...ontology.errors import InputError
from ...ontology.findings import Finding
from ...queries.graph import Graph, marked, union
from ..core.project import Project, is_under, relative
from .view import graph_of

if TYPE_CHECKING:
    from .loader import Loader


class WithNeighbours(NamedTuple):
    graph: Graph
    paths: list[str]
    """What was asked for, as origins name it."""
    ids: set[str]
    """What those paths state or annotate."""
    unreadable: list[Finding]

    def concerns(self, finding: Finding) -> bool:
        if finding.origin and is_under(finding.origin["path"], self.paths):
            return True
        return finding.entity is None or not self.ids.isdisjoint(
            [finding.entity, *finding.involves]
        )


def neighbours(paths: Sequence[Path], project: Project) -> list[Path]:
    """For a file of the project, the rest of the project; for any other record, its siblings."""
    found: list[Path] = []
    searched: set[tuple[Path, str]] = set()
    for file in filter(Path.is_file, paths):
        if any(map(file.is_relative_to, project.paths)):
            found += project.paths
        elif (place := (file.parent, file.suffix)) not in searched:
            searched.add(place)
            found += _siblings(file)
    given = set(paths)
    return [path for path in dict.fromkeys(found) if given.isdisjoint([path, *path.parents])]


def read_with_neighbours(
    loader: Loader, paths: Sequence[Path], around: Sequence[Path]
) -> WithNeighbours | None:
    """Reads a file with those around it.

    None if the neighbours clash. One that cannot be read is passed over.
    """
    loaded = loader.load([*paths, *around])
    try:
        graph = graph_of(loader, loaded)
    except InputError:
        return None
    given = [relative(path, loader.base) for path in paths]
    for path, documents in loaded.files.items():
        memos = (document.origin.memo for document in documents if document.origin)
        if any(isinstance(memo, dict) and memo.get("body_path") in given for memo in memos):
            given.append(path)
    nodes = union(graph.postings(facts.FILE, f) for f in loaded.files if is_under(f, given))
    ids = set(graph.ids(nodes - marked(graph, facts.IMPLIED)).values())
    return WithNeighbours(graph, given, ids, loaded.findings)


def _siblings(file: Path) -> Iterator[Path]:
    from ...formats import adr
    from .readers import HEADER, RECORD

    suffixes = (*RECORD.suffixes, *HEADER.suffixes)
    if not (file.name.lower().endswith(RECORD.suffixes) or adr.may_be_header_file(file.as_posix())):
        return
    folder = Path(adr.record_folder(file.as_posix()))
    if adr.is_decision_folder_name(folder.name):
        yield folder
        return
    # Any other folder may be a home or a whole repository, so it is not searched.
    with suppress(OSError):
        for entry in sorted(folder.iterdir()):
            pages = sorted(entry.glob(file.name)) if folder != file.parent else [entry]
            if adr.is_numbered_or_dated(entry.name):
                yield from (page for page in pages if page.name.lower().endswith(suffixes))
