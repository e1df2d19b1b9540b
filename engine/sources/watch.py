"""Noticing that the settings, or files which were read without a store, have changed since."""

import os
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...ontology.errors import InputError
from ..core import git
from ..core.context import Context, FileView
from ..core.filesystem import Disk
from ..core.project import STORE_FOLDER, Project, git_root
from ..core.settings import SETTINGS_FILE
from .catch_up import unimported_files
from .view import view_files
from .walking import walk

# Looking must not take more than about this share of a busy server's time.
_SHARE_OF_TIME = 0.1
_QUICK_SECONDS = 0.02


class Watcher:
    def __init__(self, context: Context) -> None:
        self._context = replace(context, progress=lambda stage, done, total: None)
        self._project, self._view = context.project, context.source
        self._state: object = None
        self._next_look = 0.0
        self._lock = threading.Lock()

    def current(self) -> tuple[Project, FileView]:
        """Returns the files as they are now.

        While one is broken this raises, and serves nothing stale.
        """
        with self._lock:
            view = self._view
            assert isinstance(view, FileView)
            if (start := time.monotonic()) >= self._next_look:
                state = self._look(view)
                took = time.monotonic() - start
                if state != self._state:
                    project = Project.at(self._project.root)
                    context = replace(self._context, project=project)
                    view = view_files(context, view.paths, view.options)
                    self._project, self._view, self._state = project, view, state
                self._next_look = start + (took / _SHARE_OF_TIME if took > _QUICK_SECONDS else 0)
            return self._project, view

    def _look(self, view: FileView) -> list[object]:
        files: list[Path] = [self._project.root / SETTINGS_FILE, *view.paths]
        for top in filter(Path.is_dir, view.paths):
            for folder in walk(Disk(), top, view.base, self._project):
                files += (folder.path / name for name in folder.files)
        # Links are found in the code around the records, and in its history.
        roots = dict.fromkeys(filter(None, map(git_root, view.paths)))
        return [*_stamps(files), *map(_repository_state, roots)]


class SettingsWatcher:
    """For a store, which is always current: only the rules beside it can go stale."""

    def __init__(self, project: Project) -> None:
        self._seen: tuple[object, Project] = (None, project)

    def current(self) -> Project:
        seen, project = self._seen
        if (state := _stamps([project.root / SETTINGS_FILE])) != seen:
            project = project._replace(settings=Project.at(project.root).settings)
            self._seen = state, project
        return project


class BacklogWatcher:
    """Tells which files are newer than a store, without spending much of a server's time on it."""

    def __init__(self) -> None:
        self._files: list[str] = []
        self._next_look = 0.0

    def current(self, context: Context) -> list[str]:
        if (start := time.monotonic()) >= self._next_look:
            work = time.thread_time()
            self._files = unimported_files(context)
            took = time.thread_time() - work
            self._next_look = start + (took / _SHARE_OF_TIME if took > _QUICK_SECONDS / 10 else 0)
        return self._files


def _repository_state(root: Path) -> object:
    with suppress(InputError):
        listed = git.run(
            root, "status", "--porcelain=v2", "--branch", "-z", "-uall", "--no-renames"
        )
        # The path is the last of nine fields, or follows the question mark of an untracked file.
        entries = os.fsdecode(listed).split("\0")
        paths = (entry.split(" ", 1 if entry[:1] == "?" else 8)[-1] for entry in entries)
        return listed, _stamps([root / path for path in paths if path and STORE_FOLDER not in path])
    return None


def _stamps(files: list[Path]) -> list[object]:
    state: list[object] = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            state.append((file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return state
