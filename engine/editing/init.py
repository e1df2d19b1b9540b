"""`decisis init`: finds a project's decisions and writes decisis.toml."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...ontology.documents import Document
from ..core.context import Context, ReadOptions
from ..core.filesystem import Disk
from ..core.project import is_under, relative
from ..core.settings import SETTINGS_FILE
from ..planning.detect import is_planning
from ..planning.places import BUNDLES_FOLDER, MAPS_FOLDER, map_folder_of
from ..sources.loader import Loaded, Loader
from ..sources.readers import is_record_file
from .new import create_file, records_in

if TYPE_CHECKING:
    from ..core.results import NewSettings, RecordFolder

_GUIDANCE = """
[conflicts]
# Hold a new decision only on evidence. The default, "scope", holds it for sharing a domain.
policy = "evidence"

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
        {"path": folder, "name": named.name, "records": len(records_in(folder, loaded))}
        for folder, named in sorted(loaded.collections.items())
    ]
    text = "# What `decisis check` and `decisis import` read. Paths are relative to this file.\n"
    listed = "".join(f"    {_toml(path)},\n" for path in paths)
    text += f"paths = [\n{listed}]\n" if paths else "paths = []\n"
    offers = []
    for collection in collections:
        text += f"\n[[collections]]\npath = {_toml(collection['path'])}\n"
        text += f"name = {_toml(collection['name'])}  # part of each record's id\n"
        if silent := _without_status(records_in(collection["path"], loaded)):
            text += f'# assume_status = "active"  # for the {silent} that state no status\n'
            offers.append(
                f"{silent} in {collection['path']} state no status. If they are in force, "
                f"take the # from `assume_status` in {SETTINGS_FILE}."
            )
    text += _GUIDANCE
    name = relative(file, Path.cwd())
    notes = [
        f"This fails `check` until it is mended or excluded: {error.message}"
        for error in loaded.errors
    ]
    notes.append(
        'It sets policy = "evidence": a new decision is held for a contradiction or a rival, and '
        "not for sharing a domain."
    )
    notes += offers
    if not dry_run:
        create_file(file, text, "Edit it, or see what a new one would say with --dry-run.")
    return {"path": name, "collections": collections, "paths": paths, "text": text, "notes": notes}


def _without_status(records: list[Document]) -> str | None:
    """How many records state no status, in words; None if they are the exception."""
    silent = [
        r for r in records if r.fields["status"] == "unknown" and "status_text" not in r.fields
    ]
    is_habit = len(silent) > 1 and 4 * len(silent) >= len(records)
    return f"{len(silent):,} of {len(records):,} records" if is_habit else None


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


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
