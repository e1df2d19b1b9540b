"""What the command line and the servers need of a KnowledgeBase beyond its public methods."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from .core import opening
from .knowledge_base import KnowledgeBase
from .sources.catch_up import describe_unimported
from .store.events import last_seq
from .store.store import Store

if TYPE_CHECKING:
    from .access.sessions import Credentials
    from .browsing.browser import Browser
    from .catalogues.checkouts import Checkout
    from .conflicts.results import Recorded


def configured_paths(base: KnowledgeBase) -> list[Path]:
    """Returns the files and folders that decisis.toml names."""
    return base._context.project.paths


def browser_of(base: KnowledgeBase) -> Browser:
    """Returns the reads behind the explorer's pages."""
    from .browsing.browser import Browser

    return Browser(base._context)


def today(base: KnowledgeBase) -> str:
    """Returns the ISO day by the knowledge base's own clock."""
    return base._context.today


def checkouts(base: KnowledgeBase) -> list[Checkout]:
    """Returns the git commits at which the project's files stand."""
    from .catalogues.checkouts import checkouts

    return checkouts(base._context)


def freshness_note(base: KnowledgeBase) -> str | None:
    """Returns what to say beside a read if files are newer than the store, or cannot be read."""
    source = base._context.source
    if not isinstance(source, Store) and source.unreadable:
        from .sources.gaps import describe_unreadable

        return describe_unreadable(source.unreadable)
    files = base.unimported_files()
    return describe_unimported(files) if files else None


def has_imported(base: KnowledgeBase) -> bool:
    """Whether any files have been mirrored in the store."""
    source = base._context.source
    return isinstance(source, Store) and opening.has_imported(source)


def reads_files(base: KnowledgeBase) -> bool:
    return not isinstance(base._context.source, Store)


def following_edits(base: KnowledgeBase) -> Callable[[], KnowledgeBase]:
    """Returns a function that gives the files and settings as they are now."""
    from .sources.watch import SettingsWatcher, Watcher

    if not reads_files(base):
        settings = SettingsWatcher(base._context.project)
        return lambda: base._with(project=settings.current())
    watcher = Watcher(base._context)

    def current() -> KnowledgeBase:
        project, view = watcher.current()
        return base._with(project=project, source=view)

    return current


def following_backlog() -> Callable[[KnowledgeBase], list[str]]:
    """Returns `unimported_files` for a server, which looks less often if looking takes long."""
    from .sources.watch import BacklogWatcher

    watcher = BacklogWatcher()
    return lambda base: watcher.current(base._context)


def credentials(base: KnowledgeBase, with_sessions: bool = True) -> Credentials:
    from .access import sessions

    return sessions.read_credentials(base._context, with_sessions)


def begin_session(base: KnowledgeBase, token: str) -> str | None:
    """Begins a browser session and returns its secret, or None if the token is not valid."""
    from .access import sessions

    return sessions.begin(base._context, token)


def end_session(base: KnowledgeBase, secret: str) -> None:
    from .access import sessions

    sessions.end(base._context, secret)


def log_position(base: KnowledgeBase) -> tuple[int, int]:
    """Returns the numbers of the last transaction and of the last event."""
    store = base._context.store("The event log")
    if not store.exists():
        return 0, 0
    with store.snapshot() as graph:
        return graph.tx, last_seq(graph.connection, graph.tx)


def is_held(base: KnowledgeBase, id: str) -> bool:
    from .conflicts import lookup

    with base._context.reading() as graph:
        return bool(lookup.held(graph, [id]))


def held_result(base: KnowledgeBase, recorded: Recorded) -> Recorded:
    """Brings the result of `record` up to date, for a caller that did its own waiting."""
    from .conflicts.workers import Waiter

    return Waiter(base._context, 0, None).wait(recorded)


def reject_in_reply(base: KnowledgeBase, conflict: str, reason: str) -> None:
    """Rejects the new decision of a conflict, unless somebody has settled that conflict."""
    from .conflicts.replies import reject_held

    reject_held(base._context, conflict, reason)
