"""The two operations that create a file in the user's project. Neither overwrites one."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..formats import adr
from ..formats.decoding import decode, read_file
from ..ontology.errors import InputError, combine, error_at
from ..ontology.limits import RECORD_BYTES
from ..queries.resemblance import resembling
from .core import arguments
from .core.context import Context, ReadOptions
from .core.filesystem import Disk
from .core.project import absolute, is_under, relative
from .core.settings import SETTINGS_FILE
from .planning.detect import is_from_dossier, is_planning
from .planning.places import BUNDLES_FOLDER, MAPS_FOLDER, map_folder_of
from .sources.loader import Loaded, Loader
from .sources.reader import Tools
from .sources.readers import RECORD, is_record_file
from .sources.view import graph_of

if TYPE_CHECKING:
    from .core.results import NewRecord, NewSettings, RecordFolder

_FIRST_FOLDER = "docs/adr"
_GUIDANCE = """
# Add a rule of your own, as a query that must find nothing:
#
# [[invariants]]
# name = "reviews-are-planned"
# forbid = "decisions where in force and not has review_by"
# message = "It has no review date."
#
# Accept an old finding for a while:
#
# [[waivers]]
# invariant = "record-number-matches-title"
# entity = "ADR-0007"
# reason = "Other teams link to this heading."
# owner = "platform team"
# expires = 2030-01-31
#
# Make an invariant an "error", a "warning", "info" or "off":
#
# [severity]
# record-link-resolves = "error"
"""


def init(context: Context, dry_run: bool) -> NewSettings:
    root = context.project.root
    file = root / SETTINGS_FILE
    loaded = Loader(context, Disk(), root, ReadOptions()).load([root])
    files = (file for file in loaded.files.items() if not any(map(is_record_file, file[1])))
    paths = list(dict.fromkeys(_watched(path, stated, loaded) for path, stated in files))
    paths = [path for path in paths if not is_under(path, [p for p in paths if p != path])]
    # Left out, a file that is malformed today would never be checked.
    broken = (p for e in loaded.errors for p in loaded.learned if e.message.startswith(f"{p}:"))
    unwatched = [path for path in broken if not is_under(path, [*paths, *loaded.collections])]
    paths += dict.fromkeys(_usual_folder(path) or path for path in unwatched)
    collections: list[RecordFolder] = [
        {"path": folder, "name": named.name, "records": len(_records_in(folder, loaded))}
        for folder, named in sorted(loaded.collections.items())
    ]
    text = "# What `decisis check` and `decisis import` read. Paths are relative to this file.\n"
    text += "paths = [{}]\n".format(
        "".join(f"\n    {_toml(path)}," for path in paths) + "\n" * bool(paths)
    )
    for collection in collections:
        text += f"\n[[collections]]\npath = {_toml(collection['path'])}\n"
        text += f"name = {_toml(collection['name'])}  # part of each record's id\n"
    text += _GUIDANCE
    name = relative(file, Path.cwd())
    notes = [
        f"This fails `check` until it is mended or excluded: {error.message}"
        for error in loaded.errors
    ]
    if not dry_run:
        _create(file, name, text, "Edit it, or see what a new one would say with --dry-run.")
    return {"path": name, "collections": collections, "paths": paths, "text": text, "notes": notes}


def new_record(context: Context, title: str, folder: Path | None, dry_run: bool) -> NewRecord:
    title = " ".join(arguments.required(title, "The title", "Say what is being decided.").split())
    project = context.project
    loader = Loader(context, Disk(), Path.cwd(), ReadOptions())
    loaded = loader.load([*(project.paths or [project.root]), *([folder] if folder else [])])
    if loaded.errors:
        raise combine(loaded.errors)
    folder = folder or _only_folder(context, loaded)
    name = relative(folder, Path.cwd())
    records = _records_in(name, loaded)
    vocabulary = Tools(project.settings).vocabulary
    name, text = adr.draft_record(
        title,
        context.clock().date(),
        records,
        _template(folder),
        vocabulary,
        _numbered_with(records, name, loaded),
    )
    path = relative(folder / name, Path.cwd())
    similar = resembling(graph_of(loader, loaded), title)
    if not dry_run:
        _create(folder / name, path, text, "Choose another title.")
    return {"path": path, "similar": similar, "text": text}


def _watched(path: str, stated: list[Any], loaded: Loaded) -> str:
    """A file's folder, so that the next file there is checked too, unless it serves other ends."""
    if any(map(is_planning, stated)):
        return _usual_folder(path) or map_folder_of(Path(path)).as_posix()
    folder = Path(path).parent.as_posix()
    others = (Path(skip["path"]) for skip in loaded.skipped if is_under(skip["path"], [folder]))
    is_shared = folder == "." or any(other.stem.lower() != "readme" for other in others)
    return path if is_shared else folder


def _usual_folder(path: str) -> str | None:
    return next((top for top in (MAPS_FOLDER, BUNDLES_FOLDER) if is_under(path, [top])), None)


def _records_in(folder: str, loaded: Loaded) -> list[Any]:
    inside = (stated for path, stated in loaded.files.items() if _folder(path) == folder)
    return [document for stated in inside for document in stated if is_record_file(document)]


def _numbered_with(records: list[Any], folder: str, loaded: Loaded) -> list[str]:
    """Skipped pages of a folder, and records that were moved to subfolders such as `archive`."""
    skipped = (skip["path"] for skip in loaded.skipped if skip["reason"] != "template")
    paths = [p for p in skipped if p.lower().endswith(RECORD.suffixes) and _folder(p) == folder]
    own = {record.fields.get("number") for record in records}
    for below in (name for name in loaded.collections if is_under(name, [folder])):
        moved = _records_in(below, loaded)
        if own.isdisjoint(record.fields.get("number") for record in moved):
            paths += (record.origin.path for record in moved)
    return paths


def _folder(path: str) -> str:
    return adr.record_folder(path) or "."


def _only_folder(context: Context, loaded: Loaded) -> Path:
    project = context.project
    folders = {absolute(folder) for folder in loaded.collections}
    folders |= {absolute(project.root / c.path) for c in project.settings.collections}
    shelves = (f for f in loaded.collections if all(map(is_from_dossier, _records_in(f, loaded))))
    folders -= set(map(absolute, shelves))
    if Path.cwd() in folders:
        return Path.cwd()
    outermost = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
    if len(outermost) > 1:
        names = ", ".join(relative(folder, Path.cwd()) for folder in outermost)
        raise InputError("ambiguous-folder", f"Records are kept in {names}.", "Pick one with --in.")
    if not outermost and adr.is_decision_folder_name(Path.cwd().name):
        return Path.cwd()
    return outermost[0] if outermost else project.root / _FIRST_FOLDER


def _template(folder: Path) -> tuple[str, str] | None:
    for file in sorted([*folder.glob("*"), *folder.glob("templates/*")]):
        if file.name.lower().endswith(RECORD.suffixes) and adr.is_template_name(file.name):
            return file.name, decode(read_file(file, file.name, RECORD_BYTES), file.name)
    return None


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _create(file: Path, name: str, text: str, if_present: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        stream = file.open("x", encoding="utf-8")
    except FileExistsError:
        raise error_at(name, None, "file-exists", "already exists.", if_present) from None
    except OSError as error:
        raise _unwritable(name, error) from None
    try:
        with stream:
            stream.write(text)
    except OSError as error:
        file.unlink()
        raise _unwritable(name, error) from None


def _unwritable(name: str, error: OSError) -> InputError:
    message = f"cannot be written: {error.strerror}."
    return error_at(name, None, "unwritable-file", message, "Check the folder and the disk.")
