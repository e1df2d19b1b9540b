"""The draft of a change, and the rule that files own what they state."""

import copy
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

from ...ontology.documents import Addition, Document, Fields, Origin, merge
from ...ontology.errors import InputError, RefusedError
from ...ontology.normalise import without_empty
from ...queries.graph import Graph, documents_by_id
from ...queries.memory import Overlay
from ...queries.names import resolve_id
from ..core.context import Context
from ..store.events import NewEvent
from ..store.log import timestamp


class Draft:
    """Edits over a graph, which itself stays as it is."""

    def __init__(self, graph: Graph, context: Context, dry_run: bool) -> None:
        self.graph = graph
        self.context = context
        self.dry_run = dry_run
        self.today = context.today
        self.time = timestamp(context.clock())
        self.events: list[NewEvent] = []
        self.written_by_hook: dict[str, None] = {}
        """The ids that a write hook wrote itself, which it need not validate again."""
        self.named: dict[str, None] = {}
        """The ids that the caller meant to write, whether or not they changed."""
        self.report: dict[str, Any] = {}
        """Further keys for the result."""
        self.sources: dict[str, Origin] = {}
        """Where in a caller's input each entity stands, for findings to point at."""
        self.renamed: dict[str, str] = {}
        """Where ids passed from record to record, the new id of each. `former_ids` has the rest."""
        self.edits_files = False
        """Whether what a file states may change, because the file will be edited to match."""
        self._before: dict[str, Document | None] = {}
        self._after: dict[str, Document | None] = {}

    @property
    def change(self) -> dict[str, Document | None]:
        return {id: new for id, new in self._after.items() if new != self._before[id]}

    def view(self) -> Overlay:
        """Returns the graph with the edits so far."""
        return Overlay(self.graph, self.change)

    def fork(self) -> Self:
        """Returns a copy to try further edits on."""
        other = copy.copy(self)
        other.events, other.written_by_hook = list(self.events), dict(self.written_by_hook)
        other.report, other._after = copy.deepcopy(self.report), dict(self._after)
        return other

    def fetch(self, ids: Iterable[str]) -> None:
        """Reads many documents at once, ahead of `get`."""
        missing = [id for id in ids if id not in self._before]
        self._before |= dict.fromkeys(missing) | documents_by_id(self.graph, missing)

    def before(self, id: str) -> Document | None:
        if id not in self._before:
            self.fetch([id])
        return self._before[id]

    def get(self, id: str) -> Document | None:
        return self._after[id] if id in self._after else self.before(id)

    def find(self, name: str, type_name: str | None = None, suggest: bool = True) -> Document:
        """Returns the entity that a caller names, by any short form."""
        document = self.get(resolve_id(self.graph, name, self.context.locate, suggest))
        assert document
        if type_name and document.type != type_name:
            message = f"{document.id} is of type {document.type}, not {type_name}."
            raise InputError("wrong-type", message, f"Name an entity of type {type_name}.")
        return document

    def put(self, document: Document) -> None:
        """Sets a document. One that no longer says anything is removed."""
        self.before(document.id)
        self._after[document.id] = document if document.type or document.additions else None

    def note(self, text: str) -> None:
        self.report.setdefault("notes", []).append(text)

    def may_change(self, document: Document) -> bool:
        return document.origin is None or self.edits_files

    def require_ownership(
        self, id: str, origin: Origin | None, field: str | None = None, edit: str = "Edit the file"
    ) -> None:
        """Refuses to change what a file states. A dry run may, to answer "what if?"."""
        if origin and not (self.dry_run or self.edits_files):
            message = f"{origin.describe(field)} states this of {id}, and the file owns it."
            hint = f"{edit}, then run `decisis import`. --dry-run shows what would follow."
            raise RefusedError(
                "owned-by-file", message, hint, findings=[], origin=origin.place(field)
            )

    def update(self, document: Document, **fields: Any) -> None:
        """Sets fields of an entity; None clears one."""
        self.require_ownership(document.id, document.origin, next(iter(fields)))
        self.put(document._replace(fields=without_empty(document.fields | fields)))

    def extend(self, document: Document, fields: Fields) -> None:
        """Adds to an entity's lists: in place if that may change, else as an annotation."""
        if document.stated and self.may_change(document):
            self.put(document._replace(fields=merge(document.fields, fields)))
        else:
            self.annotate(document, fields)

    def annotate(self, document: Document, fields: Fields) -> None:
        """Adds to the store's own annotation, where a newer single value replaces an older."""
        own = next((a.fields for a in document.additions if a.origin is None), {})
        lists = {name: value for name, value in own.items() if isinstance(value, list)}
        merged = merge(merge(lists, fields), own)
        others = [addition for addition in document.additions if addition.origin]
        self.put(with_additions(document, [Addition(merged), *others]))

    def retract(self, document: Document, field: str, value: str) -> bool:
        """Takes a value out of a list, wherever it is stated at this end. False if nowhere."""
        statements = list(document.statements())
        stating = [origin for fields, origin in statements if value in fields.get(field, ())]
        for origin in stating:
            self.require_ownership(document.id, origin, field)
        own, *additions = (
            Addition(without_empty(fields | {field: _without(fields, field, value)}), origin)
            for fields, origin in statements
        )
        self.put(with_additions(document._replace(fields=own.fields), additions))
        return bool(stating)


class WriteHook(NamedTuple):
    """How a feature takes part in every write."""

    finish: Callable[[Draft], Draft]
    """Sees a whole change before the invariants do. It may add to it, or refuse it by raising."""
    activate: Callable[[Draft, Document, str | None], None] | None = None
    """Takes over the activation of a decision on some day, and may hold it back."""


def with_additions(document: Document, additions: Iterable[Addition]) -> Document:
    """Annotations in one fixed order: by file, and last the store's own."""
    kept = [addition for addition in additions if addition.fields]
    kept.sort(key=lambda a: (a.origin is None, a.origin.path if a.origin else ""))
    return document._replace(additions=tuple(kept))


def _without(fields: Fields, field: str, value: str) -> list[str]:
    return [item for item in fields.get(field, ()) if item != value]
