"""The methods of KnowledgeBase that change entities. A read never loads what they need."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from ..core import arguments
from ..core.arguments import Day, NativeInput
from ..core.context import Context

if TYPE_CHECKING:
    from ..core import results
    from ..core.results import Written
    from .transaction import Write


class WriteOperations:
    """With `edit`, a write changes the files that own what it changes, and lists them."""

    _context: Context

    def add(
        self, document: NativeInput, *, message: str | None = None, dry_run: bool = False
    ) -> Written:
        """Adds or replaces entities from a native document: a mapping, path or binary stream."""
        from . import edits

        documents = arguments.native_documents(document)
        return self._write("add", edits.add, message, dry_run, documents)

    def activate(
        self,
        id: str,
        *,
        on: Day = None,
        edit: bool = False,
        message: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Puts a proposed decision in force, and ends those that it supersedes."""
        from . import lifecycle

        return self._write(
            "activate",
            lifecycle.activate,
            message,
            dry_run,
            id,
            arguments.day(on),
            edit=edit,
            day=arguments.day(on),
        )

    def reject(
        self,
        id: str,
        reason: str,
        *,
        edit: bool = False,
        message: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Turns a proposed decision down."""
        from . import lifecycle

        return self._write(
            "reject", lifecycle.reject, message, dry_run, id, _reason(reason), edit=edit
        )

    def retire(
        self,
        id: str,
        reason: str,
        *,
        on: Day = None,
        edit: bool = False,
        message: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Ends a decision that nothing replaces, today or `on` a given day."""
        from . import lifecycle

        return self._write(
            "retire",
            lifecycle.retire,
            message,
            dry_run,
            id,
            _reason(reason),
            arguments.day(on),
            edit=edit,
            day=arguments.day(on),
        )

    def supersede(
        self,
        id: str,
        by: str,
        reason: str,
        *,
        on: Day = None,
        edit: bool = False,
        message: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Links a successor at once. The old decision ends when that successor is active."""
        from . import lifecycle

        given = (id, by, _reason(reason), arguments.day(on))
        return self._write(
            "supersede",
            lifecycle.supersede,
            message or reason,
            dry_run,
            *given,
            edit=edit,
            day=arguments.day(on),
        )

    def revoke(
        self, id: str, reason: str, *, message: str | None = None, dry_run: bool = False
    ) -> results.Revoked:
        """Revokes an authority. What rests on it is reported, and left for people to settle."""
        from . import lifecycle

        written = self._write("revoke", lifecycle.revoke, message, dry_run, id, _reason(reason))
        return cast("results.Revoked", written)

    def link(
        self,
        a: str,
        link: str,
        b: str,
        *,
        edit: bool = False,
        message: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Links `a` to `b`. `link` is a name such as `depends_on`, in either direction."""
        from . import edits

        return self._write("link", edits.link, message, dry_run, a, link, b, edit=edit)

    def unlink(
        self, a: str, link: str, b: str, *, message: str | None = None, dry_run: bool = False
    ) -> Written:
        """Removes a link, whichever end states it."""
        from . import edits

        return self._write("unlink", edits.unlink, message, dry_run, a, link, b)

    def tag(
        self,
        id: str,
        *aspects: str,
        edit: bool = False,
        message: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Adds aspects to an entity."""
        from . import edits

        return self._write("tag", edits.tag, message, dry_run, id, aspects, edit=edit)

    def untag(
        self, id: str, *aspects: str, message: str | None = None, dry_run: bool = False
    ) -> Written:
        """Removes aspects from an entity."""
        from . import edits

        return self._write("untag", edits.untag, message, dry_run, id, aspects)

    def remove(self, id: str, *, message: str | None = None, dry_run: bool = False) -> Written:
        """Removes an entity from the present. Its history stays."""
        from . import edits

        return self._write("remove", edits.remove, message, dry_run, id)

    def _write(
        self,
        action: str,
        operation: Callable[..., None],
        message: str | None,
        dry_run: bool,
        *given: Any,
        edit: bool = False,
        day: str | None = None,
    ) -> Written:
        """Runs one write. `action` is kept in the history, so it must never change."""
        from .transaction import Write, write

        request = Write(action, lambda draft: operation(draft, *given), message)
        if edit:
            return self._write_to_files(request, dry_run, day)
        return write(self._context, request, dry_run)

    def _write_to_files(self, request: Write, dry_run: bool, day: str | None) -> Written:
        """Makes a write in the records' files.

        KnowledgeBase supplies this, since files are edited in a layer above this one.
        """
        raise NotImplementedError


def _reason(reason: str) -> str:
    return arguments.text(reason, "The reason")
