"""Where files are read from: the disk, or a git revision that stands in for it."""

import os
import time
from pathlib import Path
from typing import Literal, Protocol

from ...formats.decoding import read_file
from ...ontology.errors import error_at

EntryKind = Literal["file", "folder", "link", "other"]


def pending_name(name: str) -> str:
    """Names the file that holds the new text of another, during an edit of several."""
    return f".decisis-edit.{name[:100]}.pending"


class Tree(Protocol):
    def kind(self, path: Path) -> EntryKind | None:
        """Returns what is at a path, following links; None if nothing is."""
        ...

    def entries(self, folder: Path, name: str) -> dict[str, EntryKind]: ...

    def read(self, file: Path, name: str, limit: int) -> bytes:
        """Reads a file's bytes. `name` is what messages call it."""
        ...

    def head(self, file: Path, size: int) -> bytes:
        """Returns the first bytes, or none if it cannot be read."""
        ...

    def stamp(self, file: str | os.PathLike[str]) -> list[int] | None:
        """Returns a value that changes whenever the file does, or None if none is sure to."""
        ...

    def commit(self, root: Path) -> str | None:
        """Returns the commit at which it shows a git repository; None for the working tree."""
        ...


class Disk:
    def commit(self, root: Path) -> str | None:
        return None

    def kind(self, path: Path) -> EntryKind | None:
        try:
            return "folder" if path.is_dir() else "file" if path.exists() else None
        except (OSError, ValueError):
            return None

    def entries(self, folder: Path, name: str) -> dict[str, EntryKind]:
        try:
            with os.scandir(folder) as found:
                return {entry.name: _kind(entry) for entry in found}
        except OSError as error:
            message = f"cannot be listed: {error.strerror}."
            hint = "Make it readable, or name it under `exclude` in decisis.toml."
            raise error_at(name, None, "unreadable-file", message, hint) from None

    def read(self, file: Path, name: str, limit: int) -> bytes:
        return read_file(file, name, limit)

    def head(self, file: Path, size: int) -> bytes:
        try:
            with file.open("rb") as stream:
                return stream.read(size)
        except OSError:
            return b""

    def stamp(self, file: str | os.PathLike[str]) -> list[int] | None:
        try:
            status = os.stat(file)  # noqa: PTH116
        except OSError:
            return None
        # A file written within the clock's last tick could change again under the same time.
        changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
        tick = 20_000_000 if changed % 10**9 else 2 * 10**9
        if time.time_ns() - changed < tick:
            return None
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _kind(entry: os.DirEntry[str]) -> EntryKind:
    if entry.is_symlink():
        return "link"
    return "folder" if entry.is_dir() else "file" if entry.is_file() else "other"
