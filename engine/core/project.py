"""The project: where its root is, and what its settings say."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from .settings import SETTINGS_FILE, Settings, load_settings

STORE_FOLDER = ".decisis"
StrPath = str | os.PathLike[str]


def absolute(path: StrPath) -> Path:
    return Path(path).resolve()


def relative(path: StrPath, base: Path) -> str:
    """`path` from `base`, with forward slashes."""
    # A server does this several times before each read, and `relpath` is slow.
    inside, name = f"{base}{os.sep}", os.fspath(path)
    if isinstance(path, Path) and name.startswith(inside) and ".." not in name:
        return name.removeprefix(inside).replace(os.sep, "/")
    try:
        return Path(os.path.relpath(path, base)).as_posix()
    except ValueError:  # on another drive
        return Path(path).as_posix()


def is_under(path: str, tops: Iterable[str]) -> bool:
    """Whether a path is one of `tops` or lies inside one. All are relative to one folder."""
    for top in tops:
        if set(top.split("/")) <= {".", ".."}:
            if path.split("/").count("..") <= top.count(".."):
                return True
        elif path == top or path.startswith(f"{top}/"):
            return True
    return False


def nearest_folder(start: Path, holds: Callable[[Path], bool]) -> Path | None:
    return next(filter(holds, (start, *start.parents)), None)


def git_root(start: Path) -> Path | None:
    return nearest_folder(start, lambda folder: _present(folder / ".git"))


def marked_root(start: Path) -> Path | None:
    marks = (SETTINGS_FILE, STORE_FOLDER)
    return nearest_folder(start, lambda folder: any(_present(folder / mark) for mark in marks))


def _present(path: Path) -> bool:
    return os.path.lexists(path)


class Project(NamedTuple):
    root: Path
    settings: Settings
    anchor: Path
    """What a store's paths start from: the root, unless another project began the store."""

    @classmethod
    def find(cls, start: Path) -> "Project":
        """Finds the nearest folder with settings or a store, else the git root, else `start`."""
        return cls.at(marked_root(start) or git_root(start) or start)

    @classmethod
    def at(cls, root: Path) -> "Project":
        file = root / SETTINGS_FILE
        return cls(root, load_settings(file, relative(file, Path.cwd())), root)

    @property
    def paths(self) -> list[Path]:
        """The files and folders that the settings name."""
        settings = self.settings
        named = [
            *settings.paths,
            *(each.path for each in (*settings.collections, *settings.tables)),
        ]
        return [absolute(self.root / path) for path in dict.fromkeys(named)]

    def store_location(self) -> str:
        """Returns the nearest store upward, else where the first write puts one."""
        name = Path(STORE_FOLDER, "store.db")
        folder = nearest_folder(self.root, lambda folder: _present(folder / name)) or self.root
        return relative(folder / name, Path.cwd())

    def path_of(self, name: str, here: Path, is_elsewhere: bool) -> str:
        """Returns a file as someone typed it `here`, from the anchor. The file need not exist.

        Typed outside the project, a path that leads nowhere is taken from the project's root,
        unless `here` is known to be somewhere else that has files of its own.
        """
        typed = name.replace("\\", "/")
        file = Path(os.path.normpath(here / typed))
        if not (file.is_relative_to(self.root) or here.is_relative_to(self.root)):
            file = file if is_elsewhere or os.path.lexists(file) else self.root / typed
        return relative(file, self.anchor) + "/" * typed.endswith("/")
