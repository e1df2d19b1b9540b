"""Finds what only the files around the records show: a wrong index, or an interrupted edit."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from ...formats import adr
from ...formats.adr.editing.index_pages import (
    Listed,
    bare_mark,
    index_pages,
    listed_by_hand,
    markers,
)
from ...formats.adr.names import file_name, stem_of
from ...formats.decoding import decode
from ...ontology.documents import Document, Fault
from ...ontology.errors import InputError, quote
from ...ontology.limits import RECORD_BYTES
from ..core.filesystem import pending_name
from ..core.project import absolute
from ..sources.reader import Linking
from ..sources.readers import is_record_file

INDEX_AGREES, LIST_AGREES = "index-matches-records", "index-has-one-list"
EDIT_FINISHED = "edit-finished"


def note_file_faults(documents: list[Document], linking: Linking) -> list[Document]:
    """The documents, with those faults noted afresh on their origins."""
    read = [d for d in documents if d.origin and d.origin.path in linking.files]
    faults: dict[str, list[Fault]] = defaultdict(list)
    for id, fault in _interrupted_edits(read, linking):
        faults[id].append(fault)
    for folder, records in by_folder(filter(is_record_file, read)).items():
        with suppress(InputError):  # a page that cannot be read is no index
            for id, fault in _index_faults(folder, records, linking):
                faults[id].append(fault)

    def noted(document: Document) -> Document:
        origin = document.origin
        if not (origin and origin.path in linking.files and (origin.faults or faults)):
            return document
        own = (INDEX_AGREES, LIST_AGREES, EDIT_FINISHED)
        kept = [fault for fault in origin.faults if fault.invariant not in own]
        return document._replace(origin=origin._replace(faults=(*kept, *faults[document.id])))

    return [noted(document) for document in documents]


def by_folder(records: Iterable[Document]) -> dict[str, list[Document]]:
    """The records that have a file to themselves, by their folders."""
    folders = defaultdict(list)
    for record in records:
        if record.origin and not (record.origin.memo or {}).get("log"):
            folders[adr.record_folder(record.origin.path) or "."].append(record)
    return folders


def kept_by_hand(
    text: str, path: str, records: Sequence[Document], vocabulary: adr.Vocabulary
) -> list[tuple[Listed, Document | None]]:
    """The entries of a page, each with its record. None if it lists too few to be an index."""
    if len(records) < 2 or sum(_stem(record) in text for record in records[:20]) < 2:
        return []
    marks = {bare_mark(r.fields.get("status_text", "")): r.fields["status"] for r in records}
    marks.pop("", None)
    by_page = {page: record for record in records for page in _addresses(record)}
    entries = [
        (entry, by_page.get(stem_of(_resolved(path, entry)).removesuffix(".html")))
        for entry in listed_by_hand(text, path, vocabulary, marks)
    ]
    listed = {record.id for _, record in entries if record}
    if len(listed) < 2 or 2 * len(listed) <= len(records):
        return []
    return [(e, record) for e, record in entries if record or file_name(e.target).identified]


def _interrupted_edits(documents: list[Document], linking: Linking) -> Iterator[tuple[str, Fault]]:
    firsts = {d.origin.path: d for d in reversed(documents) if d.origin and d.stated}
    folders: dict[str, Mapping[str, object]] = {}
    for path, document in firsts.items():
        folder, name = posixpath.split(path)
        if folder not in folders:
            folders[folder] = _names(folder, linking)
        if pending_name(name) in folders[folder]:
            message = "An edit of several files was interrupted before it reached this one."
            hint = f"Run the command again. Or finish by hand, and delete {pending_name(name)}."
            yield document.id, Fault(EDIT_FINISHED, message, hint, 1)


def _index_faults(
    folder: str, records: list[Document], linking: Linking
) -> Iterator[tuple[str, Fault]]:
    for name in index_pages(_names(folder, linking)) if len(records) > 1 else ():
        path = posixpath.normpath(posixpath.join(folder, name))
        file = absolute(linking.base / path)
        if path in linking.files or not linking.is_wanted(file):
            continue
        text = decode(linking.tree.read(file, path, RECORD_BYTES), path)
        if not (entries := kept_by_hand(text, path, records, linking.tools.vocabulary)):
            continue
        invariant, hint = INDEX_AGREES, "Correct it, or let `decisis index` keep the index."
        if markers(text):
            invariant, hint = LIST_AGREES, "Remove the list. The page has a generated table too."
        unnamed = [r for r in records if invariant == LIST_AGREES or _stem(r) not in text]
        for record, message, line in (
            *_wrong_entries(path, entries, records[0], linking),
            *_left_out(entries, unnamed),
        ):
            yield record.id, Fault(invariant, message, hint, line, path=path)


def _wrong_entries(
    path: str,
    entries: list[tuple[Listed, Document | None]],
    first: Document,
    linking: Linking,
) -> Iterator[tuple[Document, str, int]]:
    """An entry that leads to no record is noted on the `first` of the folder."""
    for entry, record in entries:
        if record is None:
            target = _resolved(path, entry)
            is_page = target.lower().endswith(adr.SUFFIXES) and not entry.target.startswith("/")
            if is_page and not linking.tree.kind(absolute(linking.base / target)):
                message = f"The index lists {quote(entry.target)}, which is no file."
                yield first, message, entry.line
        elif entry.status and record.fields["status"] not in (entry.status, "unknown"):
            stated = record.fields.get("status_text", record.fields["status"])
            message = f"The index gives it as {entry.status}, but the record says {quote(stated)}."
            yield record, message, entry.line


def _left_out(
    entries: list[tuple[Listed, Document | None]], records: list[Document]
) -> Iterator[tuple[Document, str, int]]:
    listed = {record.id for _, record in entries if record}
    statuses = {record.fields["status"] for _, record in entries if record}
    for record in records:
        # An index may be meant to leave out drafts, or what is no longer in force.
        if record.id not in listed and record.fields["status"] in statuses:
            yield record, "The index leaves it out.", entries[-1][0].line


def _names(folder: str, linking: Linking) -> Mapping[str, object]:
    try:
        return linking.tree.entries(absolute(linking.base / folder), folder)
    except InputError:
        return {}


def _resolved(path: str, entry: Listed) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), entry.target))


def _addresses(record: Document) -> Iterator[str]:
    """The paths, less any ending, by which a page may link to a record."""
    assert record.origin
    path = posixpath.normpath(record.origin.path)
    yield stem_of(path)
    if body_path := (record.origin.memo or {}).get("body_path"):
        yield stem_of(posixpath.normpath(body_path))
    if adr.record_folder(path) != posixpath.dirname(path):
        yield posixpath.dirname(path)


def _stem(record: Document) -> str:
    assert record.origin
    return file_name(record.origin.path).stem
