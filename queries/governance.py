"""Which decisions govern which files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology.documents import Document
from .globs import Globs, PathIndex
from .graph import Graph, Nodes, edges, in_order, of_type, targets
from .in_force import in_force

if TYPE_CHECKING:
    from .results import FileMatch


def governing(
    graph: Graph, files: Mapping[str, str], elsewhere: bool
) -> dict[int, list[FileMatch]]:
    """The decisions in force for files, in creation order, each with what matched.

    `files` maps each file's path from the project's root to its name as it was given. With
    `elsewhere`, a path may also be meant as one of a repository outside the project.
    """
    matches: dict[int, list[FileMatch]] = defaultdict(list)
    for node, match in _matches(graph, "governs", of_type(graph, "decision"), files, elsewhere):
        matches[node].append(match)
    realizations: dict[int, list[FileMatch]] = defaultdict(list)
    for node, match in _matches(graph, "paths", of_type(graph, "realization"), files, elsewhere):
        realizations[node].append(match)
    realized = edges(graph, "realizes", BitMap(realizations))
    ids = graph.ids(BitMap(realized))
    for node, decisions in sorted(realized.items()):
        for decision in decisions:
            for match in realizations[node]:
                matches[decision].append({**match, "through": ids[node]})
    living = in_force(graph, BitMap(matches) | targets(realized))
    return {node: matches[node] for node in living}


def _matches(
    graph: Graph, field: str, nodes: Nodes, files: Mapping[str, str], elsewhere: bool
) -> Iterator[tuple[int, FileMatch]]:
    @cache
    def seen_from(repository: str | None) -> tuple[dict[str, str], PathIndex]:
        inner = ((_path_in_repository(repository, path, elsewhere), path) for path in files)
        names = {seen: files[path] for seen, path in inner if seen}
        return names, PathIndex(names)

    for node, document in in_order(graph, BitMap(graph.values(field, nodes))):
        for patterns, repository in _globs(document, field):
            names, index = seen_from(repository)
            as_written = {_normalise_pattern(pattern): pattern for pattern in patterns}
            globs = Globs(map(_normalise_pattern, patterns))
            for path, pattern in index.matching(globs).items():
                yield node, {"file": names[path], "pattern": as_written[pattern]}


def _globs(document: Document, field: str) -> Iterator[tuple[Sequence[str], str | None]]:
    for fields, origin in document.statements():
        if field in fields:
            yield fields[field], origin.repository if origin else None


def _path_in_repository(repository: str | None, path: str, elsewhere: bool) -> str | None:
    """`path` as the repository that holds the globs sees it; None if it lies elsewhere."""
    outside = path.startswith("../")
    if repository is None:
        return None if outside else path
    if path.startswith(f"{repository}/"):
        return path[len(repository) + 1 :]
    return path if elsewhere and repository.startswith("..") and not outside else None


def _normalise_pattern(pattern: str) -> str:
    """A gitignore pattern, with Windows separators and a leading `./` forgiven."""
    pattern = pattern.replace("\\", "/")
    return pattern[1:] if pattern.startswith("./") else pattern
