"""What decisis's own doors need of a KnowledgeBase, and its users do not. None of it is public."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from .core import opening
from .knowledge_base import KnowledgeBase
from .sources.catch_up import describe_unimported
from .store.store import Store

if TYPE_CHECKING:
    from .browsing.browser import Browser


def configured_paths(base: KnowledgeBase) -> list[Path]:
    """The files and folders that decisis.toml names."""
    return base._context.project.paths


def browser_of(base: KnowledgeBase) -> "Browser":
    """The reads behind the explorer's pages."""
    from .browsing.browser import Browser

    return Browser(base._context)


def today(base: KnowledgeBase) -> str:
    """The ISO day by the knowledge base's own clock."""
    return base._context.today


def freshness_note(base: KnowledgeBase) -> str | None:
    """What to say beside a read if the project's files are newer than the store."""
    files = base.unimported_files()
    return describe_unimported(files) if files else None


def has_imported(base: KnowledgeBase) -> bool:
    """Whether any files have been mirrored in the store."""
    source = base._context.source
    return isinstance(source, Store) and opening.has_imported(source)


def reads_files(base: KnowledgeBase) -> bool:
    return not isinstance(base._context.source, Store)


def following_edits(base: KnowledgeBase) -> Callable[[], KnowledgeBase]:
    """A function that gives the files and settings as they are now."""
    from .sources.watch import SettingsWatcher, Watcher

    if not reads_files(base):
        settings = SettingsWatcher(base._context.project)
        return lambda: base._with(project=settings.current())
    watcher = Watcher(base._context)

    def current() -> KnowledgeBase:
        project, view = watcher.current()
        return base._with(project=project, source=view)

    return current
