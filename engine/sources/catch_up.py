"""What a command sees when the project's files are newer than the store.

There is one rule: nothing is decided on stale files. A write first imports them. A dry run and
`check` lay them over the store. A plain read answers from the store, and its door says so.

The project's files are those under the paths in decisis.toml, and under the paths inside the
project that were imported before. A path that has lost all its files may only be missing from
this checkout, so nothing but an explicit import takes its entities away.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ...formats.display import counted
from ...ontology.errors import DecisisError, InputError, RefusedError
from ...queries.graph import Graph
from ...queries.memory import Overlay
from ..core.caller import Caller
from ..core.context import Context, ReadOptions
from ..core.filesystem import Disk
from ..core.project import is_under, relative
from ..core.settings import SETTINGS_FILE
from ..store.graph import StoredGraph
from ..store.store import Store
from ..store.writer import read_memos
from . import stamps

_NAMED = 3


class Backlog(NamedTuple):
    """What the store has yet to take in."""

    files: list[str]
    """The files that were added, edited or removed."""
    paths: list[Path]
    """What to import to bring them in."""
    missing: list[str]
    """The imported files under each path of decisis.toml that now has none."""


def unimported_files(context: Context) -> list[str]:
    """Returns the project's files that say something else than the store does."""
    backlog = find_backlog(context)
    return sorted([*backlog.files, *backlog.missing])


def describe_unimported(files: Sequence[str]) -> str:
    """Names the files in a sentence, to be shown beside an answer from the store."""
    return f"This leaves out {_listed(files)}. `decisis import` adds them."


def import_changed(context: Context, action: str, required: bool) -> list[str]:
    """Imports the project's changed files in a transaction of their own, and returns notes.

    If they cannot be imported, that is raised if they are `required`, and otherwise noted.
    """
    backlog = find_backlog(context)
    if not (backlog.files and context.project.settings.auto_import):
        return _left_out([*backlog.files, *backlog.missing])
    from .importer import import_files

    # The conditions of the caller's request are about its own write.
    own = replace(context, caller=Caller(context.caller.role))
    try:
        result = import_files(
            own, backlog.paths, ReadOptions(), f"Before {action}.", False, required
        )
    except (InputError, RefusedError) as error:
        return _failed(error, backlog, required)
    unreadable = {f["origin"]["path"]: f["message"] for f in result["unreadable"] if f["origin"]}
    imported = [path for path in backlog.files if path not in unreadable]
    notes = [f"First imported {_listed(imported)}."] if result["tx"] and imported else []
    notes += _not_imported(unreadable.values())
    return [*notes, *result.get("notes", ()), *_left_out(backlog.missing)]


def lay_over(context: Context, graph: Graph, required: bool) -> tuple[Graph, list[str]]:
    """Returns the graph as `import_changed` would leave it, and notes. Nothing is written."""
    backlog = find_backlog(context)
    if not (backlog.files and context.project.settings.auto_import):
        return graph, _left_out([*backlog.files, *backlog.missing])
    from .importer import preview_import

    try:
        draft, unreadable = preview_import(context, backlog.paths, graph, required)
    except (InputError, RefusedError) as error:
        return graph, _failed(error, backlog, required)
    notes = _not_imported(finding.message for finding in unreadable)
    return Overlay(graph, draft.change), [*notes, *_left_out(backlog.missing)]


def find_backlog(context: Context) -> Backlog:
    store = context.source
    if not isinstance(store, Store) or context.as_of is not None:
        return Backlog([], [], [])
    # A server looks before every read, so this takes one transaction.
    with store.snapshot() if store.exists() else nullcontext() as graph:
        (imported,) = _memos(graph, stamps.PATHS)
        tops = {relative(path, context.base): path for path in _followed(context, imported)}
        if not tops:
            return Backlog([], [], [])
        topics = stamps.FILES, stamps.FOLDERS, stamps.COLLECTIONS, stamps.SUFFIXES, stamps.WATCHED
        files, folders, collections, suffixes, watched = _memos(graph, *topics)
    survey = stamps.survey(context.base, list(tops), files, folders, tuple(suffixes))
    digest = stamps.settings_digest(context.project.settings)
    has_new_settings = any(imported.get(top, digest) != digest for top in tops)
    edited = [
        path for path, now in stamps.watched_digests(context).items() if watched.get(path) != now
    ]
    if not (survey.changed or survey.may_have_new or has_new_settings or edited):
        return Backlog([], [], [])
    present = {path for path in survey.with_entities if (context.base / path).exists()}
    if survey.may_have_new or has_new_settings:
        present = _files_with_entities(context, list(tops.values()), survey, files, collections)
    changed = survey.changed | (present ^ survey.with_entities)
    filled = [top for top in tops if any(is_under(path, [top]) for path in present)]
    configured = [relative(path, context.base) for path in context.project.paths]
    missing = [path for path in changed if is_under(path, configured)]
    found = sorted(path for path in changed if is_under(path, filled))
    if has_new_settings and filled:
        found.append(SETTINGS_FILE)
    if filled:
        found += (path for path in edited if path not in found)
    return Backlog(found, [tops[top] for top in filled], sorted(set(missing) - set(found)))


def _files_with_entities(
    context: Context, paths: list[Path], survey: stamps.Survey, files: Any, collections: Any
) -> set[str]:
    from .loader import Earlier, Loader

    earlier = Earlier(files, collections, lambda path: [])
    loader = Loader(context, Disk(), context.base, ReadOptions(), earlier)
    known = dict.fromkeys(survey.with_entities, True)
    known |= dict.fromkeys(survey.without_entities, False)
    try:
        found = loader.files_with_entities(paths, known)
    except InputError:
        # The import will say which folder or setting is at fault.
        return survey.with_entities | {relative(path, context.base) for path in paths}
    # An edit may have made a file look unrelated, which is for the import to judge.
    return found | {path for path in survey.changed if (context.base / path).exists()}


def _followed(context: Context, imported: Any) -> list[Path]:
    """Lists the paths in decisis.toml, and the imported ones that still exist in the project."""
    project = context.project
    earlier = (Path(os.path.normpath(context.base / top)) for top in imported)
    inside = [path for path in earlier if path.is_relative_to(project.root) and path.exists()]
    return list(dict.fromkeys([*project.paths, *inside]))


def _memos(graph: StoredGraph | None, *topics: str) -> list[dict[str, Any]]:
    return [read_memos(graph.connection, topic) if graph else {} for topic in topics]


def _failed(error: DecisisError, backlog: Backlog, required: bool) -> list[str]:
    if required:
        error.hint += " A decision is weighed against the project's files, so they must be sound."
        raise error
    reason = error.message.partition("\n")[0]
    return [f"This leaves out {_listed(backlog.files)}, which cannot be imported: {reason}"]


def _not_imported(messages: Iterable[str]) -> list[str]:
    return [f"Not imported: {message}" for message in islice(messages, _NAMED)]


def _left_out(files: Sequence[str]) -> list[str]:
    return [describe_unimported(files)] if files else []


def _listed(files: Sequence[str]) -> str:
    names = ", ".join(files[:_NAMED])
    more = f" and {counted(len(files) - _NAMED, 'more file')}" if len(files) > _NAMED else ""
    return f"changes to {names}{more}"
