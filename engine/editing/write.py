"""A write with `--edit`: the ordinary write, with the changes to what files own made in them."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import cast

from ...ontology.errors import InputError, NotFoundError, RefusedError
from ...queries.graph import documented, in_order
from ...queries.memory import MemoryGraph
from ..core.context import Context, FileView, ReadOptions
from ..core.file_edits import Edits, locked, shown
from ..core.opening import has_imported
from ..core.results import Written
from ..sources.catch_up import find_backlog
from ..sources.importer import import_files
from ..sources.neighbours import neighbours
from ..sources.view import view_files
from ..writes.draft import Draft
from ..writes.transaction import Write, prepare, write
from .file_changes import FileChanges


def write_to_files(context: Context, request: Write, dry_run: bool, day: str | None) -> Written:
    """Edits the files, and the store too if there is one. A refusal changes neither."""
    require_present(context)
    edits = Edits(leaves_trace=True)

    def operation(draft: Draft) -> None:
        draft.edits_files = True
        request.operation(draft)
        draft.edits_files = False
        changes = FileChanges(draft, edits, day)
        if draft.report.get("held"):
            changes.undo()
        else:
            changes.write()

    editing = request._replace(operation=operation, alongside=lambda _: edits.commit())
    with nullcontext() if dry_run else locked(context.project.root):
        if isinstance(context.source, FileView) or not context.source.exists():
            result = _write_without_store(context, editing, edits, dry_run)
        else:
            result = _write_with_store(context, editing, edits, dry_run)
    result["files"] = [shown(file) for file in edits.changed()]
    if dry_run:
        result["diff"] = edits.diff()
    return result


def require_present(context: Context) -> None:
    """Refuses to edit files that were read as they once were."""
    context.caller.require("author", "A write")
    if context.as_of is not None or context.at:
        raise InputError("read-only", "The past cannot be edited.", "Leave out --as-of and --at.")


def current_files(context: Context) -> Context:
    """A context that reads the files as they are now: those that were given, else the project's."""
    source, project = context.source, context.project
    if isinstance(source, FileView):
        paths, options = [*source.paths, *neighbours(source.paths, project)], source.options
    else:
        paths, options = project.paths or [project.root], ReadOptions()
    view = view_files(context, paths, options)
    for unreadable in view.unreadable:
        # It may be the other end of a link, or hold a number, or belong in an index.
        place = "{path}:{line}: ".format(**unreadable.origin) if unreadable.origin else ""
        message = f"{place}{unreadable.message} No file is edited while one cannot be read."
        raise InputError("unreadable-file", message, unreadable.hint)
    return replace(context, source=view)


def _write_with_store(context: Context, request: Write, edits: Edits, dry_run: bool) -> Written:
    try:
        result = write(context, request, dry_run)
    except NotFoundError as error:
        if not (context.project.paths or has_imported(context.store("An edit"))):
            error.hint += " The store holds no files: name their folder with --from."
        raise
    if edits.changed() and not dry_run:
        import_edited(context, request.action)
    return result


def import_edited(context: Context, action: str) -> None:
    """Lets a store see the edited files, so that it does not take them for newer than itself."""
    if context.project.settings.auto_import and (backlog := find_backlog(context)).files:
        with suppress(InputError, RefusedError):  # the next read says that it is behind
            import_files(context, backlog.paths, ReadOptions(), f"After {action}.", dry_run=False)


def _write_without_store(context: Context, request: Write, edits: Edits, dry_run: bool) -> Written:
    files = current_files(context)
    with files.reading() as graph:
        view, result, _ = prepare(files, request, graph, dry_run)
    for _, document in in_order(view, view.changed & documented(view)):
        if any(addition.origin is None for addition in document.additions):
            message = f"No file states {document.id}, so there is none to edit."
            raise InputError("needs-store", message, "State it in a YAML file first.")
    if result.get("held"):
        hint = "Conflicts are settled in a store: run `decisis import`, then this without --from."
        result["notes"] = [*result.get("notes", ()), hint]
    if dry_run:
        return cast("Written", {**result, "dry_run": True})
    edits.commit()
    if isinstance(context.source, FileView) and edits.changed():
        documents = (document for _, document in in_order(view, documented(view)))
        context.source = context.source._replace(graph=MemoryGraph.of(documents))
    return result
