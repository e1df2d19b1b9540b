"""`governs`: the decisions for some files, and what limits that answer."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..formats.brief import brief
from ..ontology.errors import InputError, first_few
from ..queries import governance
from .core.context import Context, FileView
from .core.git import changed_files
from .core.paging import Window
from .core.project import git_root, relative
from .core.revision import tree_at

if TYPE_CHECKING:
    from .core.results import Governing

_MOST_NAMED = 5


def governs(
    context: Context,
    names: Sequence[str],
    start: Path,
    changed: str | None,
    budget: int | None,
    window: Window,
) -> Governing:
    """`names` are the files as someone typed them in the folder `start`."""
    if not names and changed is None:
        raise InputError("usage", "No file is given.", "Name some, or use --changed GIT_REF.")
    project, in_store = context.project, not isinstance(context.source, FileView)
    repository = git_root(start)
    paths = {project.path_of(name, start, in_store and bool(repository)): name for name in names}
    notes = list(_notes_on_absent(context, paths, repository))
    if changed is not None:
        files = changed_files(start if repository else project.root, changed, notes)
        differing = (relative(file, project.anchor) for file in files)
        paths = {path: path for path in differing} | paths
        notes += [] if paths else [f"No file differs from {changed}."]
    # In a store that repositories share, a plain path is one of the repository at hand.
    may_mean_elsewhere = not (in_store and git_root(project.anchor))
    with context.reading() as graph:
        ties = governance.ties(graph, paths, may_mean_elsewhere)
        describe = partial(governance.describe_tied, graph, ties)
        result: Governing = {
            **window.page(ties.in_force, describe, notes),
            "ended": governance.describe_ended(graph, ties),
            "unsure": describe(list(ties.unsure)),
            "known": ties.known,
        }
        if budget is not None:
            result["brief"] = brief({**result, "items": describe(list(ties.in_force))}, budget)
    return result


def _notes_on_absent(
    context: Context, paths: dict[str, str], repository: Path | None
) -> Iterator[str]:
    """A typo would look like a file that nothing governs. A store may have no checkout, though."""
    source, project = context.source, context.project
    root = repository or git_root(project.root)
    if not (paths and (root or isinstance(source, FileView))):
        return
    root = root or project.root
    with tree_at(context.at, source.paths if isinstance(source, FileView) else ()) as tree:
        files = {
            Path(os.path.normpath(project.anchor / path)): name for path, name in paths.items()
        }
        absent = [
            name
            for file, name in files.items()
            if file.is_relative_to(root) and not tree.kind(file)
        ]
    if absent:
        named = first_few(absent, _MOST_NAMED)
        yield f"No such file or folder: {named}. Only patterns can govern what is not there."
