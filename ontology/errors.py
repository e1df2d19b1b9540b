"""Errors a caller can act on: each has a stable code, says what is wrong, and what to do."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .results import Finding

_MAX_LISTED = 10


class DecisisError(Exception):
    """The base of every anticipated error. `details` are further keys of its JSON form."""

    def __init__(self, code: str, message: str, hint: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.details = details

    def __reduce__(self) -> tuple[Any, ...]:
        """Makes the error picklable, so that a worker process can raise it."""
        return type(self), (self.code, self.message, self.hint), vars(self)

    def to_json(self) -> dict[str, Any]:
        """Returns the error as `--json` prints it."""
        error = {"code": self.code, "message": self.message, "hint": self.hint}
        return {"error": error, **self.details}


class InputError(DecisisError):
    """A file, query or argument is malformed. Nothing was changed."""


class NotFoundError(InputError):
    """A name leads to no entity."""


class RefusedError(DecisisError):
    """A well-formed write would break a rule. Nothing was changed."""

    @property
    def findings(self) -> list[Finding]:
        """What the write would have broken, if an invariant refused it."""
        return self.details.get("findings", [])


class StoreError(DecisisError):
    """The store is missing, damaged, busy or too new."""


class ServiceError(DecisisError):
    """An outside service could not be reached, or gave no usable answer."""


def error_at(path: str, line: int | None, code: str, message: str, hint: str) -> InputError:
    """Returns an input error whose message starts with a file and line."""
    place = f"{path}:{line}" if line else path
    return InputError(code, f"{place}: {message}", hint)


def combine(errors: Sequence[InputError]) -> InputError:
    """Combines errors into one that lists them, so that a file can be mended in one pass."""
    if len(errors) == 1:
        return errors[0]
    lines = [f"{error.message} {error.hint}" for error in errors[:_MAX_LISTED]]
    if len(errors) > _MAX_LISTED:
        lines.append(f"... and {len(errors) - _MAX_LISTED} more.")
    return InputError(errors[0].code, "\n".join(lines), "Mend each of these and try again.")


def quote(value: object) -> str:
    """Quotes, escapes and shortens a user's value for a message."""
    text = repr(value)
    return text if len(text) <= 120 else text[:117] + "..."


def with_full_stop(message: str) -> str:
    """Ends a message with a full stop, unless it is a whole sentence already."""
    return message if message.endswith((".", "?")) else f"{message}."


def first_few(names: Sequence[str], most: int) -> str:
    """Lists the first names, and counts the rest.

    >>> first_few(["a", "b", "c", "d"], 2)
    'a, b and 2 more'
    """
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed


def nearest(word: str, known: Iterable[str], limit: int = 3) -> list[str]:
    """Returns the known words that are spelled most like `word`, if any is close."""
    from rapidfuzz import fuzz, process

    matches = process.extract(word[:200], list(known), scorer=fuzz.ratio, limit=limit)
    return [match for match, score, _ in matches if score >= max(60, matches[0][1] - 8)]


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """Returns a hint that names the nearest known words, or else `otherwise`, or all of them."""
    known = list(known)
    if close := nearest(word, known):
        return f"Did you mean {' or '.join(close)}?"
    return otherwise or f"Use one of: {', '.join(known)}."
