"""Reads a file as an edit would leave it, to see that it says what was meant and nothing else."""

import posixpath
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...formats import adr
from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.keywords import namespace_of
from ...queries.graph import Graph, in_order, marked
from ..core.context import Context
from ..core.project import absolute
from ..sources.reader import Skip, Source, Tools
from ..sources.readers import HEADER, NATIVE, RECORD, is_record_file

# These repeat the text, or give the lines of it.
_FOLLOWS_THE_TEXT = ("body", "found")


class Expected(NamedTuple):
    """What an edit is to do to one entity. Any other difference makes it wrong."""

    id: str
    fields: Mapping[str, Any]
    """The new value of each field. The order of a list does not count."""
    free: Collection[str] = ()
    """Fields that may change along with those."""


class ReadBack:
    """Reads texts as if they stood in a project's files, with links to the records of a graph."""

    def __init__(self, context: Context, graph: Graph) -> None:
        self._context = context
        self._tools = Tools(context.project.settings, context.extensions)
        self._read: dict[tuple[Path, str], dict[str, Document]] = {}
        documents = (document for _, document in in_order(graph, marked(graph, facts.RECORD)))
        self.records = [document for document in documents if is_record_file(document)]

    def file_of(self, document: Document) -> Path:
        assert document.origin
        return absolute(self._context.base / document.origin.path)

    def beside(self, record: Document) -> list[Document]:
        """The records of the same folder, or of the same series, such as the KEPs."""
        folder, series = folder_of(record), record.origin and record.origin.series
        return [
            other
            for other in self.records
            if folder_of(other) == folder
            or (series and other.origin and other.origin.series == series)
        ]

    def read(self, document: Document, text: str) -> dict[str, Document]:
        """What the file of `document` would state with this text. Raises InputError."""
        key = (self.file_of(document), text)
        if key not in self._read:
            self._read[key] = self._load(document, text)
        return self._read[key]

    def _load(self, document: Document, text: str) -> dict[str, Document]:
        origin, file, base = document.origin, self.file_of(document), self._context.base
        assert origin
        collection = origin.collection or ""
        if (origin.memo or {}).get("log"):  # a log's entries count by themselves
            collection = namespace_of(document.id).removeprefix("adr.")
        source = Source(file, origin.path, named=True, collection=collection)
        reader = NATIVE
        if is_record_file(document):
            reader = HEADER if file.name.lower().endswith(HEADER.suffixes) else RECORD
        if body_path := reader is HEADER and (origin.memo or {}).get("body_path"):
            companion = posixpath.basename(body_path)
            source = source._replace(companion=companion, companion_text=document.fields["body"])
        stated = reader.read(text, source, self._tools)
        if isinstance(stated, Skip):
            return {}
        repository = origin.repository
        stated = [d.moved(lambda at: at._replace(repository=repository)) for d in stated]
        if reader is not NATIVE:
            others = [r for r in self.records if r.origin and r.origin.path != origin.path]
            linked = adr.link_records([*stated, *others], lambda path: (base / path).exists())
            stated = linked[: len(stated)]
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
