"""Checks on what callers pass to KnowledgeBase, so that the modules below get sound values."""

import datetime
import getpass
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from ...formats.display import one_line
from ...ontology.documents import Document
from ...ontology.errors import InputError, error_at, with_full_stop
from ...ontology.limits import FILE_BYTES
from ...ontology.values import one_of, read_date, read_text
from .project import Project, StrPath, absolute, relative

NativeInput = Mapping[str, Any] | StrPath | BinaryIO
Day = datetime.date | str | None


def read_as(read: Any, value: Any, what: str) -> Any:
    try:
        return read(value)
    except ValueError as error:
        message = f"{what}: {error}"
        raise InputError("bad-value", with_full_stop(message), "Correct it.") from None


def text(value: Any, what: str) -> str:
    return read_as(read_text, value, what)


def required(value: Any, what: str, hint: str = "Give it some text.") -> str:
    """Returns the text without the space around it. Raises InputError if nothing is left."""
    stripped = "" if value is None else text(value, what).strip()
    if not stripped:
        raise InputError("bad-value", f"{what} is empty.", hint)
    return stripped


def line(value: Any, what: str) -> str:
    """Returns required text, on one line."""
    return one_line(required(value, what))


def lines(values: str | Sequence[str], what: str) -> list[str]:
    return [line(value, what) for value in many(values)]


def choice(value: Any, allowed: Sequence[str], what: str) -> str:
    return read_as(one_of(*allowed).read, value, what)


def day(value: Day) -> str | None:
    return None if value is None else read_as(read_date, value, "The date")


def many(value: str | Sequence[str]) -> list[str]:
    """Returns a list of strings. One string is a list of one, not of its letters."""
    return [value] if isinstance(value, str) else list(value)


def paths_or_configured(paths: Sequence[StrPath], project: Project) -> list[Path]:
    chosen = [absolute(text(os.fspath(path), "A path")) for path in paths] or project.paths
    if not chosen:
        hint = "Name a file or folder, or run `decisis init` to write them into decisis.toml."
        raise InputError("usage", "No path is given, and decisis.toml names none.", hint)
    return list(dict.fromkeys(chosen))


def native_documents(source: NativeInput) -> list[Document]:
    from ...formats import markup, native
    from ...formats.decoding import decode, read_file, read_stream

    if isinstance(source, Mapping):
        name, values = "<document>", [source]
    else:
        if isinstance(source, str | os.PathLike):
            name = relative(source, Path.cwd())
            data = read_file(Path(source), name, FILE_BYTES)
        else:
            name = str(getattr(source, "name", "<input>"))
            data = read_stream(source, name, FILE_BYTES)
        if name.lower().endswith(markup.SUFFIXES):
            message = "`add` takes native YAML or JSON."
            raise error_at(name, None, "bad-document", message, "Read records with `import`.")
        values = native.parse(decode(data, name), name)
    if documents := native.read_native(values, name):
        return documents
    hint = "Give at least one entity or annotation, under a section such as `decisions:`."
    raise error_at(name, None, "nothing-found", "states nothing.", hint)


def default_actor() -> str:
    try:
        return os.environ.get("DECISIS_ACTOR") or getpass.getuser()
    except (OSError, KeyError):
        return "unknown"
