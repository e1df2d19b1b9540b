"""Finds where planning files lie, the ids that follow from that, and the files that they cite."""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...formats.decoding import decode
from ...ontology.keywords import as_name
from ...ontology.limits import RECORD_BYTES
from ..core.filesystem import Disk, Tree
from ..core.git import repository_name
from ..core.project import git_root, relative
from . import detect

MAPS_FOLDER = ".docs/decision-maps"
BUNDLES_FOLDER = ".harness/features"


class Files(NamedTuple):
    """A tree, and the folder from which its files are named."""

    tree: Tree
    base: Path

    @classmethod
    def here(cls) -> "Files":
        return cls(Disk(), Path.cwd())

    def name(self, file: Path) -> str:
        return relative(file, self.base)

    def at(self, name: str) -> Path:
        return Path(os.path.normpath(self.base / name))

    def is_file(self, path: Path) -> bool:
        return self.tree.kind(path) == "file"

    def names(self, folder: Path) -> list[str]:
        if self.tree.kind(folder) != "folder":
            return []
        return sorted(self.tree.entries(folder, self.name(folder)))

    def text(self, file: Path) -> str:
        return decode(self.tree.read(file, self.name(file), RECORD_BYTES), self.name(file))

    def cited(self, name: str, start: Path) -> Path | None:
        """The file that `name` means, from `start` or a folder above it in its repository."""
        path = PurePosixPath(name.strip())
        if not path.parts or path.is_absolute() or ".." in path.parts:
            return None
        top = git_root(start)
        for folder in (start, *start.parents):
            for file in (folder / path, folder / f"{path}.md"):
                if self.is_file(file):
                    return file
            if folder == top:
                break
        return None


def citation(file: Path, start: Path, root: Path) -> str:
    """A name under which `Files.cited` finds `file` again."""
    shared = Path(os.path.commonpath([file, start]))
    return relative(file, root if shared.is_relative_to(root) else shared)


def map_folder_of(file: Path) -> Path:
    is_below = file.parent.name in detect.TICKET_FOLDERS and file.name != detect.MAP_FILE
    return file.parent.parent if is_below else file.parent


def home_of(folder: Path) -> str:
    """A map's or bundle's place, the same in every clone: its repository, then its path there."""
    root = git_root(folder)
    if root is None:
        return _part(folder.name)
    path = f"/{relative(folder, root)}/"
    for usual in (MAPS_FOLDER, BUNDLES_FOLDER):
        path = path.replace(f"/{usual}/", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    return "/".join(map(_part, [repository_name(root), *parts]))[-300:].lstrip("/.+?!-")


def _part(name: str) -> str:
    return as_name(name or "root")
