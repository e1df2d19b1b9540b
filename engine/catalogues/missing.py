"""Finds the realizations whose source files are known not to exist."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pyroaring import BitMap

from ...queries.graph import Graph, Nodes, in_order
from ..core.context import Context, FileView, ReadOptions
from ..core.project import git_root
from ..core.revision import tree_at
from ..finders.drift import matches_nothing
from ..finders.repository import Repository
from ..sources.reader import Linking, Tools

_Patterns = Mapping[int, Sequence[str]]
_PLAIN_START = re.compile(r"(?:\./|/)?((?:[\w.-]+(?:/|\Z))+)")


def missing_realizations(context: Context, graph: Graph, realizations: Nodes) -> Nodes:
    """It looks at the files as they are, since a realization in a store may outlive them."""
    if context.as_of is not None:
        return BitMap()
    by_folder: dict[Path, dict[int, list[str]]] = defaultdict(dict)
    for node, document in in_order(graph, BitMap(graph.values("paths", realizations))):
        folder = context.project.anchor / ((document.origin and document.origin.repository) or "")
        if patterns := [each for each in document.fields["paths"] if not each.startswith("!")]:
            by_folder[Path(os.path.normpath(folder))][node] = patterns
    missing = BitMap()
    for folder, patterns in by_folder.items():
        if root := folder.is_dir() and git_root(folder):
            missing |= _in_repository(context, root, folder, patterns)
        else:
            missing |= _outside_git(folder, patterns)
    return missing


def _in_repository(context: Context, root: Path, folder: Path, patterns: _Patterns) -> BitMap:
    """Those of whose patterns `pattern-matches-files` would report every one."""
    options = context.source.options if isinstance(context.source, FileView) else ReadOptions()
    tools, start = Tools(context.project.settings), "/".join(folder.relative_to(root).parts)
    with tree_at(options.at, [root]) as tree:
        linking = Linking(context, tree, context.base, options, tools, (), True, [])
        repository = Repository(root, linking, ())
        repository.list_files()
        return BitMap(
            node
            for node, own in patterns.items()
            if all(matches_nothing(repository, start, pattern) for pattern in own)
        )


def _outside_git(folder: Path, patterns: _Patterns) -> BitMap:
    """A plain folder is not searched. It holds the code if some pattern's start exists in it."""

    def exists(pattern: str) -> bool | None:
        start = _PLAIN_START.match(pattern) if "/" in pattern.rstrip("/") else None
        return os.path.lexists(folder / start[1]) if start else None

    found = {node: set(map(exists, own)) for node, own in patterns.items()}
    is_at_hand = any(True in each for each in found.values())
    return BitMap(node for node, each in found.items() if is_at_hand and each == {False})
