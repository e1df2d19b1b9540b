"""What decisis's own doors need of a KnowledgeBase, and its users do not. None of it is public."""

from collections.abc import Callable
from pathlib import Path

from . import opening
from .knowledge_base import KnowledgeBase
from .store.store import Store


def configured_paths(base: KnowledgeBase) -> list[Path]:
    """The files and folders that decisis.toml names."""
    return base._context.project.paths


def has_imported(base: KnowledgeBase) -> bool:
    """Whether any files have been mirrored in the store."""
    source = base._context.source
    return isinstance(source, Store) and opening.has_imported(source)


def following_edits(base: KnowledgeBase) -> Callable[[], KnowledgeBase] | None:
    """A function that gives the files and settings as they are now; None if there are none."""
    from .sources.watching import SettingsWatcher, Watcher

    if isinstance(base._context.source, Store):
        settings = SettingsWatcher(base._context.project)
        has_settings = bool(base._context.project.settings.text)
        return (lambda: base._with(project=settings.current())) if has_settings else None
    watcher = Watcher(base._context)

    def current() -> KnowledgeBase:
        project, view = watcher.current()
        return base._with(project=project, source=view)

    return current
