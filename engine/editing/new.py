"""`decisis new`: starts a folder's next record."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any, NamedTuple

from ...formats import adr
from ...formats.adr.editing.editor import RecordEditor
from ...formats.adr.names import file_name
from ...formats.decoding import decode, read_file
from ...formats.record_names import shown_names
from ...ontology.documents import Document
from ...ontology.errors import InputError, RefusedError, combine, error_at
from ...ontology.limits import RECORD_BYTES
from ...queries.graph import Graph, document_of
from ...queries.memory import MemoryGraph
from ...queries.names import resolve_id
from ...queries.search.overlap import similar_to_title
from ..core import arguments
from ..core.context import Context, FileView, ReadOptions
from ..core.file_edits import Edits, locked, shown
from ..core.filesystem import Disk
from ..core.project import absolute, is_under
from ..planning.detect import is_from_dossier
from ..sources.loader import Loaded, Loader
from ..sources.reader import Tools
from ..sources.readers import RECORD, is_record_file
from ..sources.view import graph_of
from .reading_back import Expected, says

if TYPE_CHECKING:
    from ..core.results import NewRecord

_FIRST_FOLDER = "docs/adr"


class _Drafted(NamedTuple):
    folder: Path
    name: str
    result: NewRecord


def new_record(
    context: Context, title: str, folder: Path | None, supersedes: Sequence[str], dry_run: bool
) -> NewRecord:
    title = " ".join(arguments.required(title, "The title", "Say what is being decided.").split())
    drafted = _draft(context, title, folder, supersedes)
    if dry_run:
        return drafted.result
    _make_folder(drafted.folder)
    with locked(drafted.folder):
        if _is_number_taken(drafted):  # by another `new`, since the folder was read
            drafted = _draft(context, title, drafted.folder, supersedes)
        create_file(drafted.folder / drafted.name, drafted.result["text"], "Choose another title.")
    return drafted.result


def create_file(file: Path, text: str, if_present: str) -> None:
    if file.exists() or file.is_symlink():
        raise error_at(shown(file), None, "file-exists", "already exists.", if_present)
    edits = Edits()
    edits.create(file, text)
    edits.commit()


def _draft(
    context: Context, title: str, folder: Path | None, supersedes: Sequence[str]
) -> _Drafted:
    project, source = context.project, context.source
    paths, options = project.paths or [project.root], ReadOptions()
    if isinstance(source, FileView):
        paths, options = source.paths, source.options._replace(at=None)
    loader = Loader(context, Disk(), Path.cwd(), options)
    loaded = loader.load([*paths, *([folder] if folder else [])])
    if loaded.errors:
        raise combine(loaded.errors)
    graph = graph_of(loader, loaded)
    nearby = records_in(shown(folder), loaded) if folder else []
    old = [_predecessor(graph, nearby, name) for name in supersedes]
    folder = folder or _only_folder(context, loaded, old)
    records = [r for r in records_in(shown(folder), loaded) if not _is_entry(r)]
    vocabulary = Tools(project.settings).vocabulary
    others = _numbered_with(records, shown(folder), loaded)
    today = context.clock().date()
    name, text = adr.draft_record(title, today, records, _template(folder), vocabulary, others)
    path = shown(folder / name)
    everything = [d for stated in loaded.files.values() for d in stated if is_record_file(d)]
    for predecessor in {each.id: each for each in old}.values():
        text = _superseding(text, path, predecessor, everything, vocabulary)
    result: NewRecord = {
        "path": path,
        "files": [path],
        "similar": similar_to_title(graph, title),
        "text": text,
    }
    if notes := list(_notes(path, old, records, everything)):
        result["notes"] = notes
    return _Drafted(folder, name, result)


def _notes(
    path: str, old: Sequence[Document], beside: list[Document], everything: list[Document]
) -> Iterator[str]:
    if old:
        names = " and ".join(shown_names(each.id for each in old).values())
        yield f"`decisis activate {quote(path)} --edit` will mark {names} superseded."
    headers = [r.origin.path for r in beside if r.origin and r.text_path != r.origin.path]
    if headers:
        yield f"The others have a header file, such as {headers[-1]}. Copy one beside it."
    if everything and all(map(_is_entry, everything)):
        yield f"This is a file of its own. The other decisions are in {everything[0].text_path}."


def _is_entry(record: Document) -> bool:
    """Whether it is one entry of a log, which is no model for a file."""
    return bool(record.origin and (record.origin.memo or {}).get("log"))


def _predecessor(graph: Graph, nearby: list[Document], name: str) -> Document:
    """The decision of that name. A number means the record in the folder that was given."""
    with suppress(InputError):
        name = resolve_id(MemoryGraph.of(nearby), name, lambda path: shown(absolute(path)))
    old = document_of(graph, resolve_id(graph, name, lambda path: shown(absolute(path))))
    assert old
    if old.type != "decision":
        message = f"{old.id} is of type {old.type}, not decision."
        raise InputError("wrong-type", message, "Name a decision.")
    if old.fields["status"] in ("rejected", "retired"):
        message = f"{old.id} is {old.fields['status']}, so it cannot be superseded."
        hint = "Leave out --supersedes, and mention it in the new record."
        raise RefusedError("bad-transition", message, hint, findings=[])
    return old


def _superseding(
    text: str, path: str, old: Document, records: list[Document], vocabulary: adr.Vocabulary
) -> str:
    """The text of a new record, with a line that says which one it supersedes."""

    def read(text: str) -> dict[str, Document]:
        record = adr.read_record(text, path, "draft", vocabulary)
        if isinstance(record, adr.NotARecord):
            return {}
        return {"new": adr.link_records([record, *records], os.path.exists)[0]}

    before = read(text)
    beside = [r for r in records if r.origin and _folder(r.origin.path) == _folder(path)]
    editor = RecordEditor(text, before["new"], beside, vocabulary)
    links = [*before["new"].fields.get("supersedes", ()), old.id]
    for way in editor.with_link("supersedes", old):
        with suppress(InputError):
            if says(before, read(way), Expected("new", {"supersedes": links})):
                return way
    message = f"A link to {old.id} cannot be written so that it reads back. Nothing was written."
    hint = f"Leave out --supersedes. {editor.link_advice('supersedes', old)}"
    raise RefusedError("cannot-edit", message, hint, findings=[])


def _is_number_taken(drafted: _Drafted) -> bool:
    wanted = file_name(drafted.name)
    names = (file_name(entry.name) for entry in drafted.folder.iterdir())
    if wanted.number is None:
        return any(name.stem == wanted.stem for name in names)
    return any((name.series, name.number) == (wanted.series, wanted.number) for name in names)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message, hint = f"cannot be written: {error.strerror}.", "Check the folder and the disk."
        raise error_at(shown(folder), None, "unwritable-file", message, hint) from None


def _only_folder(context: Context, loaded: Loaded, old: Sequence[Document]) -> Path:
    """The folder that a new record belongs in. If there are several, that of its predecessor."""
    project = context.project
    folders = {absolute(folder) for folder in loaded.collections}
    if not isinstance(context.source, FileView):
        folders |= {absolute(project.root / c.path) for c in project.settings.collections}
    of_dossiers = (
        f for f in loaded.collections if all(map(is_from_dossier, records_in(f, loaded)))
    )
    of_logs = (f for f in loaded.collections if all(map(_is_entry, records_in(f, loaded))))
    folders -= set(map(absolute, [*of_dossiers, *of_logs]))
    if Path.cwd() in folders:
        return Path.cwd()
    outermost = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
    for home in (absolute(_folder(each.origin.path)) for each in old if each.origin):
        if home in folders:
            return home
    if len(outermost) > 1:
        names = ", ".join(map(shown, outermost))
        raise InputError("ambiguous-folder", f"Records are kept in {names}.", "Pick one with --in.")
    if not outermost and adr.is_decision_folder_name(Path.cwd().name):
        return Path.cwd()
    return outermost[0] if outermost else project.root / _FIRST_FOLDER


def records_in(folder: str, loaded: Loaded) -> list[Any]:
    inside = (stated for path, stated in loaded.files.items() if _folder(path) == folder)
    return [document for stated in inside for document in stated if is_record_file(document)]


def _numbered_with(records: list[Any], folder: str, loaded: Loaded) -> list[str]:
    """Skipped pages of a folder, and records that were moved to subfolders such as `archive`."""
    skipped = (skip["path"] for skip in loaded.skipped if skip["reason"] != "template")
    paths = [p for p in skipped if p.lower().endswith(RECORD.suffixes) and _folder(p) == folder]
    own = {record.fields.get("number") for record in records}
    for below in (name for name in loaded.collections if is_under(name, [folder])):
        moved = records_in(below, loaded)
        if own.isdisjoint(record.fields.get("number") for record in moved):
            paths += (record.origin.path for record in moved)
    return paths


def _folder(path: str) -> str:
    return adr.record_folder(path) or "."


def _template(folder: Path) -> tuple[str, str] | None:
    for file in sorted([*folder.glob("*"), *folder.glob("templates/*")]):
        if file.name.lower().endswith(RECORD.suffixes) and adr.is_template_name(file.name):
            return file.name, decode(read_file(file, file.name, RECORD_BYTES), file.name)
    return None
