"""The core's own readers, of native files and of decision records, and the linker of records."""

import os
import unicodedata
from functools import cache
from pathlib import Path

from ...formats import adr, native
from ...ontology.documents import Document
from ...ontology.errors import InputError
from ...ontology.limits import FILE_BYTES, RECORD_BYTES
from .reader import Linking, Reader, Skip, Source, Tools


def _is_native(text: str, source: Source, tools: Tools) -> bool:
    # A typo must not make an imported file look unrelated, and so remove what it stated.
    return source.named or source.imported or native.might_be_native(text)


def _has_trait(text: str, source: Source) -> bool:
    return source.expected and native.has_native_trait(text)


def _read_native(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    try:
        values = native.parse(text, source.path)
    except InputError:
        if source.expected or source.imported or native.has_keyword_ids(text):
            raise
        return Skip("not valid YAML or JSON, and it names no entity")
    is_known = source.named or source.imported or _has_trait(text, source)
    if not (is_known or any(map(native.is_native, values))):
        return Skip(NATIVE.otherwise)
    return native.read_native(values, source.path) or Skip("it states nothing")


def _composed(text: str) -> str:
    """Composes accented letters.

    macOS may write `é` as two characters, which no word in the vocabulary would match.
    """
    return unicodedata.normalize("NFC", text)


def _is_record(text: str, source: Source, tools: Tools) -> bool:
    if source.named or source.among_records:
        return True
    return adr.record_signs(_composed(text), source.path, tools.vocabulary)


def _read_record(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    records = adr.read_records(
        _composed(text), source.path, source.collection, tools.vocabulary, tools.scan
    )
    if isinstance(records, adr.NotARecord):
        return Skip(records.reason)
    return [_with_assumed_status(record, source) for record in records]


def _is_header(text: str, source: Source, tools: Tools) -> bool:
    return adr.is_header_file(text, source.path, source.among_records, tools.vocabulary)


def _read_header(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    body, body_path = _composed(source.companion_text), source.companion_path or source.path
    parsed = adr.parse_header_file(_composed(text), source.path, body, body_path, tools.vocabulary)
    return [_with_assumed_status(adr.document_of(parsed, source.collection, tools.scan), source)]


def _with_assumed_status(record: Document, source: Source) -> Document:
    fields = record.fields
    if source.assume_status and fields["status"] == "unknown" and "status_text" not in fields:
        return record._replace(fields=fields | {"status": source.assume_status})
    return record


NATIVE = Reader(
    "native",
    native.SUFFIXES,
    FILE_BYTES,
    _is_native,
    _read_native,
    "no decisis file: it lists no entity with an id such as decision.orders/store",
    always_listed=True,
)
RECORD = Reader(
    "record",
    tuple(adr.SUFFIXES),
    RECORD_BYTES,
    _is_record,
    _read_record,
    "an ordinary document: it shows no sign of being a decision record",
    in_collection=True,
)
HEADER = Reader(
    "record header",
    (".yaml", ".yml"),
    RECORD_BYTES,
    _is_header,
    _read_header,
    NATIVE.otherwise,
    in_collection=True,
)


def is_record_file(document: Document) -> bool:
    return document.origin is not None and document.origin.series is not None


def link_records(documents: list[Document], linking: Linking) -> list[Document]:
    """Resolves the references between records."""

    @cache
    def exists(path: str) -> bool:
        return bool(linking.tree.kind(Path(os.path.normpath(linking.base / path))))

    records = [document for document in documents if is_record_file(document)]
    linked = iter(adr.link_records(records, exists) if records else ())
    return [next(linked) if is_record_file(each) else each for each in documents]
