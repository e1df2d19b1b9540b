"""What a store remembers of the files it imported, and the quick look at whether they changed.

Every read takes this look, so it loads no parser, and opens a file only if its stamp differs.
"""

import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...ontology.errors import InputError
from ...ontology.limits import RECORD_BYTES
from ..core.context import Context
from ..core.filesystem import Disk, EntryKind
from ..core.project import STORE_FOLDER, is_under, relative
from ..core.settings import Settings

FILES, FOLDERS, COLLECTIONS, PATHS = "file", "folder", "collection", "imported-path"
LINKERS, SUFFIXES, WATCHED = "linker", "suffix", "watched"
"""The topics of an import's memos. Their keys are paths from the project's anchor."""


class Survey(NamedTuple):
    """The files under some paths, compared with the last import."""

    with_entities: set[str]
    """The files that gave entities then."""
    without_entities: set[str]
    """The files that gave none, and are unchanged."""
    changed: set[str]
    """Those of `with_entities` that were edited or removed."""
    may_have_new: bool
    """Whether something else differs, so that only reading can tell if there are new entities."""


class RecordingDisk(Disk):
    """The disk, keeping a memo of each folder that is listed."""

    def __init__(self, suffixes: Iterable[str]) -> None:
        """Only files with these `suffixes` are read, so no other counts as a folder's change."""
        self.suffixes = tuple(sorted(set(suffixes)))
        self._folders: dict[str, Any] = {}

    def entries(self, folder: Path, name: str) -> dict[str, EntryKind]:
        stamp = self.stamp(folder)  # first, so that a change during the listing is noticed later
        entries = super().entries(folder, name)
        self._folders[name] = {"stamp": stamp, "names": _names_digest(entries, self.suffixes)}
        return entries

    def take_folders(self) -> dict[str, Any]:
        """Returns the memos of the folders listed since the last call."""
        folders, self._folders = self._folders, {}
        return folders


def settings_digest(settings: Settings) -> int:
    """Returns a digest of the settings that bear on what an import reads."""
    collections = [collection._replace(line=0) for collection in settings.collections]
    relevant = collections, settings.exclude, settings.assume_status, settings.record_tables
    tables = [table._replace(line=0) for table in settings.tables]
    return zlib.crc32(repr((*relevant, *tables)).encode())


def watched_digests(context: Context) -> dict[str, list[int] | None]:
    """Returns the digest of each file that an extension watches; None for one that is not there."""
    names = (name for extension in context.extensions for name in extension.watched_files)
    files = (context.project.root / name for name in names)
    return {
        relative(file, context.base): content_digest(data)
        if (data := Disk().head(file, RECORD_BYTES))
        else None
        for file in files
    }


def survey(
    base: Path,
    tops: Sequence[str],
    files: Mapping[str, Any],
    folders: Mapping[str, Any],
    suffixes: tuple[str, ...],
) -> Survey:
    """Compares the disk under `tops` with the memos of `files` and `folders`."""
    disk = Disk()
    with_entities, without_entities, changed = set[str](), set[str](), set[str]()
    may_have_new = any(top not in files and top not in folders for top in tops)
    for path, memo in files.items():
        if not is_under(path, tops):
            continue
        is_same = _is_same_file(disk, base / path, memo)
        _, outcome = memo["answers"].get("read", (None, 0))
        if isinstance(outcome, int) and outcome > 0:
            with_entities.add(path)
            if not is_same:
                changed.add(path)
        elif is_same:
            without_entities.add(path)
        else:
            may_have_new = True
    may_have_new = may_have_new or not all(
        _is_same_folder(disk, base / path, memo, suffixes)
        for path, memo in folders.items()
        if is_under(path, tops)
    )
    return Survey(with_entities, without_entities, changed, may_have_new)


def _is_same_file(disk: Disk, file: Path, memo: Mapping[str, Any]) -> bool:
    if memo["state"] and memo["state"][:-1] == disk.stamp(file):
        return True
    # A checkout or a clone gives new stamps to the same bytes.
    size, digest = memo["answers"].get("digest", (None, None))
    if size is None or not file.is_file():
        return False
    return content_digest(disk.head(file, size + 1)) == [size, digest]


def content_digest(data: bytes) -> list[int]:
    return [len(data), zlib.crc32(data)]


def _is_same_folder(
    disk: Disk, folder: Path, memo: Mapping[str, Any], suffixes: tuple[str, ...]
) -> bool:
    if memo["stamp"] and memo["stamp"] == disk.stamp(folder):
        return True
    try:
        return _names_digest(disk.entries(folder, ""), suffixes) == memo["names"]
    except InputError:
        return False


def _names_digest(entries: Mapping[str, EntryKind], suffixes: tuple[str, ...]) -> int:
    kept = sorted(
        name
        for name, kind in entries.items()
        if name != STORE_FOLDER and (kind == "folder" or name.lower().endswith(suffixes))
    )
    return zlib.crc32(os.fsencode("/".join(kept)))
