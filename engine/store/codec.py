"""A document as the JSON text that the store keeps. This is part of the store format."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ...ontology.documents import Addition, Document, Fault, Origin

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
    return _to_document(json.loads(text))


def decode_all(texts: Iterable[str]) -> Iterator[Document]:
    """As one list, since the parser then shares their keys."""
    return map(_to_document, json.loads(f"[{','.join(texts)}]"))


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
    data = origin._asdict() | {"lines": dict(origin.lines) or None, "faults": origin.faults or None}
    return {key: value for key, value in data.items() if value is not None}


def _to_origin(data: dict[str, Any] | None) -> Origin | None:
    if data and "faults" in data:
        data["faults"] = tuple(Fault(*fault) for fault in data["faults"])
    return Origin(**data) if data else None
