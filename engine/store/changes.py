"""What differs between two versions of a document, as `history` and `diff` tell it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from ...ontology.documents import Document, Fields, merge
from ...ontology.evidence import found_fields
from ...ontology.vocabulary import FROM_GIT

if TYPE_CHECKING:
    from .results import Change


def kind_of_change(
    old: Document | None, new: Document | None
) -> Literal["added", "changed", "removed"] | None:
    """Returns `added`, `changed` or `removed`, or None if nothing was said differently."""
    was, is_now = bool(old and old.stated), bool(new and new.stated)
    if was != is_now:
        return "added" if is_now else "removed"
    if old == new:
        return None
    return "changed" if _stated_fields(old) != _stated_fields(new) else None


def describe_change(old: Document | None, new: Document | None) -> Change:
    before, after = _stated_fields(old), _stated_fields(new)
    document = new or old
    assert document
    return {
        "id": document.id,
        "type": document.type or (old and old.type),
        "change": kind_of_change(old, new) or "changed",
        "fields": {
            name: {"before": before.get(name), "after": after.get(name)}
            for name in before | after
            if name != "type" and before.get(name) != after.get(name)
        },
    }


def _stated_fields(document: Document | None) -> Fields:
    if document is None:
        return {}
    said = {"type": document.type, **document.fields} if document.stated else {}
    for addition in document.additions:
        said = merge(said, addition.fields)
    # A found link counts, but not the line that its evidence has moved to.
    found = found_fields(said.pop("found", ()))
    said = merge(said, found)
    return {name: value for name, value in said.items() if name not in FROM_GIT}
