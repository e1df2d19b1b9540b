"""The methods of KnowledgeBase that look after its store."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ..core.context import Context
from ..core.project import StrPath

if TYPE_CHECKING:
    from .results import Copied, Verified


class UpkeepOperations:
    _context: Context

    def verify(self, *, rebuild: bool = False) -> Verified:
        """Checks the database, the log, and the index against the documents.

        `rebuild` replaces a damaged index. It keeps other writers waiting while it does.
        """
        from .verify import verify

        return verify(self._context, rebuild)

    def backup(self, file: StrPath, *, force: bool = False) -> Copied:
        """Saves one state of the store, while others go on writing, as a SQLite store.

        The file appears whole or not at all. `force` replaces an earlier backup.
        """
        from .backup import backup

        return backup(self._context, os.fspath(file), force)

    def copy_to(self, target: StrPath) -> Copied:
        """Copies the store with its history, events and tokens to a new or empty one."""
        from .backup import copy

        return copy(self._context, os.fspath(target))
