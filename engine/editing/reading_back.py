"""Reads a file as an edit would leave it, to see that it says what was meant and nothing else."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...formats import adr
from ...ontology import facts
from ...ontology.documents import Document
from ...queries.graph import Graph, in_order, marked
from ..core.context import Context, FileView, ReadOptions
from ..core.filesystem import Disk
from ..core.project import absolute
from ..sources.loader import Earlier, Loader
from ..sources.readers import is_record_file

# These repeat the text, or give the lines of it.
_FOLLOWS_THE_TEXT = ("body", "found")


class Expected(NamedTuple):
    """What an edit is to do to one entity. Any other difference makes it wrong."""

    id: str
    fields: Mapping[str, Any]
    """The new value of each field. The order of a list does not count."""
    free: Collection[str] = ()
    """Fields that may change along with those."""


class _WithText(Disk):
    """The disk, with one file's text replaced."""

    def __init__(self, file: Path, text: str) -> None:
        self._file, self._data = file, text.encode()

    def read(self, file: Path, name: str, limit: int) -> bytes:
        return self._data if file == self._file else super().read(file, name, limit)

    def head(self, file: Path, size: int) -> bytes:
        return self._data[:size] if file == self._file else super().head(file, size)


class ReadBack:
    """Reads texts as if they stood in a project's files, with links to the records of a graph."""

    def __init__(self, context: Context, graph: Graph) -> None:
        self._context = context
        documents = (document for _, document in in_order(graph, marked(graph, facts.RECORD)))
        self.records = [document for document in documents if is_record_file(document)]

    def file_of(self, document: Document) -> Path:
        assert document.origin
        return absolute(self._context.base / document.origin.path)

    def beside(self, record: Document) -> list[Document]:
        """The records of the same folder."""
        folder = folder_of(record)
        return [other for other in self.records if folder_of(other) == folder]

    def read(self, document: Document, text: str) -> dict[str, Document]:
        """What the file of `document` would state with this text. Raises InputError."""
        origin, file, base = document.origin, self.file_of(document), self._context.base
        assert origin
        names = {folder_of(document): {"name": origin.collection}} if origin.collection else {}
        earlier = Earlier({}, names, lambda path: [])
        source = self._context.source
        given = source.options.collection if isinstance(source, FileView) else None
        options = ReadOptions(given if given == origin.collection else None)
        loader = Loader(self._context, _WithText(file, text), base, options, earlier)
        loaded = loader.load([file])
        if loaded.errors:
            raise loaded.errors[0]
        stated = [each for documents in loaded.files.values() for each in documents]
        if records := [each for each in stated if is_record_file(each)]:
            others = [r for r in self.records if r.origin and r.origin.path not in loaded.files]
            linked = adr.link_records([*records, *others], lambda path: (base / path).exists())
            stated += linked[: len(records)]
        return {each.id: each for each in stated}


def folder_of(record: Document) -> str:
    assert record.origin
    return adr.record_folder(record.origin.path) or "."


def says(before: Mapping[str, Document], after: Mapping[str, Document], expected: Expected) -> bool:
    """Whether the entities of a file differ as expected, with no new fault."""
    if before.keys() != after.keys():
        return False
    for id, old in before.items():
        new, is_subject = after[id], id == expected.id
        wanted = {**old.fields, **expected.fields} if is_subject else old.fields
        free = {*_FOLLOWS_THE_TEXT, *(expected.free if is_subject else ())}
        # A record's mention of another gives way to a closer link between the two.
        if set(new.fields.get("relates_to", ())) < set(old.fields.get("relates_to", ())):
            free.add("relates_to")
        for name in (wanted.keys() | new.fields.keys()) - free:
            if _comparable(wanted.get(name)) != _comparable(new.fields.get(name)):
                return False
        if [a.fields for a in old.additions] != [a.fields for a in new.additions]:
            return False
        if _faults(new) - _faults(old):
            return False
    return True


def _comparable(value: Any) -> Any:
    return sorted(map(str, value)) if isinstance(value, list) else value


def _faults(document: Document) -> Counter[str]:
    return Counter(fault.invariant for fault in (document.origin.faults if document.origin else ()))
