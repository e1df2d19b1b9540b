"""Documents and bitmaps as the store keeps them. This is part of the store format."""

import json
from collections.abc import Collection
from typing import Any

from pyroaring import BitMap

from ...ontology.documents import Addition, Document, Fault, Origin
from ...ontology.errors import StoreError
from .schema import DAMAGE_HINT

MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
_OPTIONAL_IN_ORIGIN = [key for key, default in Origin._field_defaults.items() if default is None]

to_text = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encode(document: Document) -> str:
    data = {
        "id": document.id,
        "type": document.type,
        "fields": document.fields,
        "origin": _from_origin(document.origin),
        "additions": [[fields, _from_origin(origin)] for fields, origin in document.additions],
        "implied": document.implied,
    }
    return to_text({key: value for key, value in data.items() if value})


def decode(text: str) -> Document:
    return decode_all([text])[0]


def decode_all(texts: Collection[str]) -> list[Document]:
    """Decodes many documents as one list, since the parser then shares their keys."""
    try:
        documents = [_to_document(data) for data in json.loads(f"[{','.join(texts)}]")]
    except MALFORMED as error:
        raise _damaged("a document") from error
    if len(documents) != len(texts):
        raise _damaged("a document")
    return documents


def decode_bitmap(bits: bytes) -> BitMap:
    try:
        return BitMap.deserialize(bits)
    except MALFORMED as error:
        raise _damaged("a part of its index") from error


def _damaged(part: str) -> StoreError:
    return StoreError("store-damaged", f"The store is damaged: {part} cannot be read.", DAMAGE_HINT)


def _to_document(data: dict[str, Any]) -> Document:
    added = data.get("additions")
    return Document(
        data["id"],
        data.get("type"),
        data.get("fields", {}),
        _to_origin(data.get("origin")),
        tuple(Addition(fields, _to_origin(at)) for fields, at in added) if added else (),
        data.get("implied", False),
    )


def _from_origin(origin: Origin | None) -> dict[str, Any] | None:
    if origin is None:
        return None
    data: dict[str, Any] = {"path": origin.path, "line": origin.line}
    if origin.lines:
        data["lines"] = dict(origin.lines)
    if origin.faults:
        data["faults"] = origin.faults
    for key in _OPTIONAL_IN_ORIGIN:
        if (value := getattr(origin, key)) is not None:
            data[key] = value
    return data


def _to_origin(data: dict[str, Any] | None) -> Origin | None:
    if data and "faults" in data:
        data["faults"] = tuple(Fault(*fault) for fault in data["faults"])
    return Origin(**data) if data else None
