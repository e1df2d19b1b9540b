"""Builds the document that `decisis author` writes, and looks up what already exists."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from ...ontology.documents import Document, Fields
from ...ontology.errors import InputError, NotFoundError, quote
from ...ontology.keywords import name_of, parse_keyword, slug
from ...ontology.logic import read_logic
from ...ontology.normalise import without_empty
from ...ontology.vocabulary import TYPES
from ...queries.anomalies import aspect_anomalies
from ...queries.memory import MemoryGraph
from ..core.arguments import read_as
from .problems import find_problems

if TYPE_CHECKING:
    from .results import LogicProblem


class Lookups(Protocol):
    """The reads of a KnowledgeBase that a proposal needs."""

    def exists(self) -> bool: ...
    def show(self, id: str) -> Any: ...
    def query(self, text: str, *, limit: int | None) -> Any: ...
    def by_aspect(self, *aspects: str, limit: int | None) -> Any: ...
    def suggest_placement(self, *aspects: str) -> Any: ...


class Proposal:
    """A new rule or computation. `companions` are the entities to be added along with it."""

    def __init__(self, base: Lookups) -> None:
        self._base = base
        self._has_entities = base.exists()
        self.type = "decision"
        self.domain = ""
        self.fields: Fields = {}
        self.companions: dict[str, tuple[str, Fields]] = {}

    @property
    def id(self) -> str:
        return self.fields["id"]

    def keyword(self, text: str, namespace: str) -> str:
        """A keyword as typed, or made from plain words."""
        if "/" not in text:
            return parse_keyword(text) or f"{namespace}/{slug(text)}"
        if keyword := parse_keyword(text):
            return keyword
        hint = "Write namespace/name without spaces, or just the name."
        raise InputError("bad-keyword", f"{quote(text)} is not a keyword.", hint)

    def set_id(self, id: str) -> None:
        if self._show(id):
            hint = "Choose another name, or supersede the one that is there."
            raise InputError("duplicate-id", f"{id} exists already.", hint)
        self.fields = {"id": id} | {k: v for k, v in self.fields.items() if k != "id"}

    def is_decision(self, answers: Sequence[str]) -> bool:
        """A decision needs at least two distinct answers."""
        return len({slug(name_of(answer)) for answer in answers}) >= 2

    def become_computation(self) -> None:
        self.type = "realization"
        self.fields["title"] = self.fields.pop("question")
        self.fields["kind"] = "computation"

    def known(self, type_name: str) -> list[str]:
        if not self._has_entities:
            return []
        found = self._base.query(f"{TYPES[type_name].plural} | select id", limit=None)
        return [row["id"] for row in found["items"]]

    def count_users(self, outcome: str) -> int:
        return self._base.by_aspect(outcome, limit=0)["total"] if self._has_entities else 0

    def outcomes_like(self, outcome: str) -> list[str]:
        """Those that `aspect-anomalies` would pair it with, once it were written."""
        probe = Document(self.id, "decision", {"outcomes": [outcome, *self.known("outcome")]})
        pairs = [(p["a"], p["b"]) for p in aspect_anomalies(MemoryGraph.of([probe]))["similar"]]
        return [b if a == outcome else a for a, b in pairs if outcome in (a, b)]

    def duplicates(self) -> list[Any]:
        """Live decisions that share 0.6 or more of its aspects and outcomes."""
        aspects = [*self.fields["aspects"], *self.fields.get("outcomes", ())]
        found = self._base.suggest_placement(*aspects)["items"] if self._has_entities else []
        return [item for item in found if item["possible_duplicate"]]

    def find(self, name: str, type_name: str) -> str | None:
        """The id of the entity meant, or None if it is yet to be registered."""
        if (entity := self._show(name)) and entity["type"] != type_name:
            message = f"{entity['id']} is of type {entity['type']}, not {type_name}."
            raise InputError("wrong-type", message, "Name another.")
        return entity["id"] if entity else None

    def set_logic(self, written: Any) -> list[LogicProblem]:
        """Sets the logic, and returns the problems that `prove` would find in it."""
        self.fields["logic"] = read_as(read_logic, written, "The logic")
        return find_problems(self.fields)["problems"]

    def document(self) -> dict[str, list[Fields]]:
        sections: dict[str, list[Fields]] = {TYPES[self.type].plural: [without_empty(self.fields)]}
        for id, (type_name, fields) in self.companions.items():
            entity = without_empty({"id": id, **fields})
            sections.setdefault(TYPES[type_name].plural, []).append(entity)
        return sections

    def _show(self, name: str) -> dict[str, Any] | None:
        try:
            return self._base.show(name) if self._has_entities else None
        except NotFoundError:
            return None
