"""The only code that changes a conflict's state. Each change of status makes its event."""

from ...ontology.documents import Document, Fields
from ...ontology.keywords import name_of
from ...ontology.normalise import without_empty
from ...ontology.vocabulary import TYPES
from ..store.events import NewEvent
from ..writes.draft import Draft
from .lookup import conflict_id
from .scoring import CLOSE

STATE = TYPES["conflict"].fields.keys() - {"title", "aspects", "extra"}
"""The fields that belong to the gate."""

_EVENT = "decision-conflict-status-changed.v1"
_CLOSING = ("resolved_by", "resolved_at", "resolution_note")


def state_of(conflict: Document) -> Fields:
    return {name: value for name, value in conflict.fields.items() if name in STATE}


def store(draft: Draft, found: Document, stored: Document | None) -> Document:
    """Opens a conflict that was found, in the place of the one that its pair already has."""
    if stored is None:
        id = found.id
        # After a rename, a pair's id may belong to the conflict of another pair.
        while (taken := draft.get(id)) and taken.type:
            id = conflict_id(id, id)
        stored = taken or Document(id, None, {})
    job = {"judgement": "pending"} if found.fields["confidence"] >= CLOSE else {}
    return amend(draft, stored, dict.fromkeys(STATE) | found.fields | job)


def close(draft: Draft, conflict: Document, status: str, by: str, **fields: object) -> Document:
    closing = {"status": status, "resolved_by": by, "resolved_at": draft.time}
    return amend(draft, conflict, closing | fields)


def reopen(draft: Draft, conflict: Document) -> Document:
    return amend(draft, conflict, dict.fromkeys((*_CLOSING, "lapsed")) | {"status": "open"})


def amend(draft: Draft, conflict: Document, changes: Fields) -> Document:
    """Sets fields; None clears one. The store owns these even if a file brought the conflict."""
    fields = conflict.fields | changes
    fields = without_empty({name: fields[name] for name in sorted(fields)})
    amended = conflict._replace(type="conflict", fields=fields)
    draft.put(amended)
    draft.written_by_hook[conflict.id] = None
    if (old := conflict.fields.get("status")) != fields["status"]:
        data = {
            "conflict_id": name_of(conflict.id),
            "old_status": old and old.upper(),
            "new_status": fields["status"].upper(),
            **{name: fields.get(name) for name in _CLOSING},
        }
        draft.events.append(
            NewEvent(f"{draft.context.project.settings.conflicts.event_prefix}.{_EVENT}", data)
        )
    return amended
