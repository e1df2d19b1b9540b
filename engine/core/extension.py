"""The seam through which a feature joins the core, which itself knows no feature."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple


class Extension(NamedTuple):
    """What one feature adds to reading, checking and writing.

    Members are dotted paths, `package.module:name`, so that a command loads only what it uses.
    """

    readers: Sequence[str] = ()
    """Each a `sources.reader.Reader` of one kind of file."""
    scanners: Sequence[str] = ()
    """At most one in all. Called with the settings, it gives the `scan` of `adr.read_record`."""
    linkers: Sequence[str] = ()
    """Each a `sources.reader.Linker`, which works across files once all are read."""
    invariants: Sequence[str] = ()
    """Modules. Every `Invariant` that one declares is checked."""
    write_hooks: Sequence[str] = ()
    """Each a `writes.draft.WriteHook`."""
    watched_files: Sequence[str] = ()
    """Paths from the project's root that its linkers read. A store is stale once one changes."""


def members(
    extensions: Iterable[Extension],
    kind: Literal["readers", "scanners", "linkers", "invariants", "write_hooks"],
) -> list[Any]:
    """Loads the members of one kind, in the order of the extensions."""
    return [_load(path) for extension in extensions for path in getattr(extension, kind)]


@cache
def _load(path: str) -> Any:
    from pkgutil import resolve_name

    return resolve_name(path)
