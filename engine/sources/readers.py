"""The kinds of file that decisis reads. A new kind is one more entry in READERS."""

import unicodedata

from ...formats import adr, native
from ...ontology.documents import Document
from ...ontology.errors import InputError
from ...ontology.limits import FILE_BYTES, RECORD_BYTES
from ..exchange import readers as exchange
from ..logic import readers as dmn
from ..planning import readers as planning
from .reader import Reader, Skip, Source, Tools


def _is_native(text: str, source: Source, tools: Tools) -> bool:
    return source.named or native.might_be_native(text)


def _has_trait(text: str, source: Source) -> bool:
    return source.expected and native.has_native_trait(text)


def _read_native(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    try:
        values = native.parse(text, source.path)
    except InputError:
        if source.expected or native.has_keyword_ids(text):
            raise
        return Skip("not valid YAML or JSON, and it names no entity")
    if not (source.named or _has_trait(text, source) or any(map(native.is_native, values))):
        return Skip(NATIVE.otherwise)
    return native.read_native(values, source.path) or Skip("it states nothing")


def _composed(text: str) -> str:
    """macOS may write `é` as two characters, which no word in the vocabulary would match."""
    return unicodedata.normalize("NFC", text)


def _is_record(text: str, source: Source, tools: Tools) -> bool:
    if source.named or source.among_records:
        return True
    return adr.record_signs(_composed(text), source.path, tools.vocabulary)


def _read_record(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    if (other := planning.misplaced(text, source, tools)) is not None:
        return other
    record = adr.read_record(_composed(text), source.path, source.collection, tools.vocabulary)
    if isinstance(record, adr.NotARecord):
        return Skip(record.reason)
    fields = record.fields
    if source.assume_status and fields["status"] == "unknown" and "status_text" not in fields:
        fields = fields | {"status": source.assume_status}
    return [record._replace(fields=fields)]


NATIVE = Reader(
    "native",
    native.SUFFIXES,
    FILE_BYTES,
    _is_native,
    _read_native,
    "no decisis file: it lists no entity with an id such as decision.orders/store",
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

READERS = (NATIVE, *dmn.READERS, *exchange.READERS, RECORD)
"""A file goes to the first that recognises it. Planning files are told apart before that."""
