"""What the readers of catalogues share: checked access to parsed data, and making documents."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...ontology.documents import Document, Fault, Fields, Origin
from ...ontology.errors import InputError, error_at, first_few, quote
from ...ontology.normalise import normalise, without_empty
from ...ontology.values import read_text
from ...ontology.vocabulary import KEYS
from ..display import one_line

_LINKERS_FAULTS = ("catalogue-present", "catalogue-reference-resolves")
_MOST_NAMED = 5


class CheckedMapping:
    """A mapping in a parsed file. A value of the wrong shape is an error that names its line."""

    def __init__(self, data: Any, path: str, line: int = 1, what: str = "this") -> None:
        self.path = path
        self.line: int = getattr(data, "line", line)
        if not isinstance(data, Mapping):
            raise self.error(f"{what} must be a mapping, but is {quote(data)}.")
        self.data: Mapping[str, Any] = data

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def line_of(self, key: str) -> int:
        return getattr(self.data, "lines", {}).get(key, self.line)

    def text(self, key: str) -> str:
        """Returns the text under a key; empty if there is none."""
        value = self.data.get(key)
        return "" if value is None else self._as_text(key, value)

    def required(self, key: str, owner: str) -> str:
        if text := self.text(key):
            return text
        raise self.error(f"{owner} has no `{key}`.", hint="Give it one.")

    def texts(self, key: str) -> list[str]:
        """Returns a list of texts. One text stands for a list of one."""
        value = self.data.get(key)
        values = value if isinstance(value, list) else [value]
        return [self._as_text(key, each) for each in values if each is not None]

    def child(self, *keys: str) -> "CheckedMapping":
        """Returns the mapping under some keys. An absent one reads as empty."""
        node = self
        for key in keys:
            value = node.data.get(key)
            node = CheckedMapping(
                {} if value is None else value, self.path, node.line_of(key), f"`{key}`"
            )
        return node

    def children(self, key: str) -> list["CheckedMapping"]:
        value = self.data.get(key)
        if value is None:
            return []
        if not isinstance(value, list):
            raise self.error(f"`{key}` must be a list.", key)
        return [
            CheckedMapping(each, self.path, self.line_of(key), f"each of `{key}`") for each in value
        ]

    def error(self, message: str, key: str = "", hint: str = "Correct it.") -> InputError:
        line = self.line_of(key) if key else self.line
        return error_at(self.path, line, "bad-catalogue", message, hint)

    def _as_text(self, key: str, value: Any) -> str:
        try:
            return read_text(value).strip()
        except ValueError as error:
            raise self.error(f"`{key}`: {error}.", key) from None


def entry(id: str, type_name: str, fields: Fields, origin: Origin) -> Document:
    """Makes the document of one entry, with each field checked as a native file's would be."""
    read = {}
    for name, value in without_empty(fields).items():
        try:
            read[name] = KEYS[type_name][name].kind.read(value)
        except ValueError as error:
            message = f"{name} of {id}: {str(error).removesuffix('.')}."
            raise error_at(origin.path, origin.line, "bad-value", message, "Correct it.") from None
    return Document(id, type_name, normalise(type_name, read), origin)


def require_distinct(documents: Iterable[Document]) -> list[Document]:
    first: dict[str, Document] = {}
    for document in documents:
        earlier = first.setdefault(document.id, document)
        if earlier is not document and earlier.origin and document.origin:
            message = (
                f"duplicate id {document.id}; it is first given at line {earlier.origin.line}."
            )
            origin, hint = document.origin, "Give each entry its own id."
            raise error_at(origin.path, origin.line, "duplicate-id", message, hint)
    return list(first.values())


def unused_name(name: str, used: set[str]) -> str:
    """Returns `name`, with a number after it if it is in `used` already, and adds it there."""
    free, number = name, 1
    while free in used:
        number += 1
        free = f"{name}-{number}"
    used.add(free)
    return free


def with_links(document: Document, fields: Fields, faults: Iterable[Fault]) -> Document:
    """Replaces what a linker set before: some fields, and its findings about other files."""
    assert document.origin
    kept = [fault for fault in document.origin.faults if fault.invariant not in _LINKERS_FAULTS]
    origin = document.origin._replace(faults=(*kept, *faults))
    return document._replace(fields=without_empty(document.fields | fields), origin=origin)


def unresolved(subject: str, names: Sequence[str], line: int) -> Fault:
    """Returns the finding that an entry refers to things that are not in the graph."""
    listed = first_few([one_line(name, 80) for name in names], _MOST_NAMED)
    message = f"{subject} {listed}, which nothing that was read states."
    hint = "Import the file that states it, and the link is made."
    return Fault("catalogue-reference-resolves", message, hint, line)
