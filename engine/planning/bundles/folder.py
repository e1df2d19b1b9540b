"""The files of one bundle while they are locked."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....ontology.errors import error_at
from ..detect import BUNDLE_FILE
from ..files import Edits, editing, shown
from . import model
from .budget import Budget
from .ledger import update_ledger
from .model import CATEGORIES, Item

PACKET_FILE = "decision-packet.json"


class BundleFolder:
    def __init__(self, edits: Edits, folder: Path, now: str) -> None:
        self._edits = edits
        self._folder = folder
        self._now = now
        self.path = shown(folder / BUNDLE_FILE)
        self.file = model.read_bundle(edits.text(folder / BUNDLE_FILE), self.path, folder.name)
        self._read = model.dump(self.file.data)
        self.packet = self._read_packet()
        summary = self.file.data.get("summary")
        self._summary = summary if isinstance(summary, dict) else {}
        consumed = self._summary.get("interrupts_consumed")
        self.budget = Budget(edits, folder, consumed if type(consumed) is int else 0)

    @property
    def items(self) -> list[Item]:
        return self.file.items

    @property
    def asked(self) -> list[dict[str, Any]]:
        return self.packet["questions"] if self.packet else []

    def as_asked(self, item: Item) -> Item:
        """With the options that the person saw, since a letter refers to those."""
        entry = next((entry for entry in self.asked if entry.get("id") == item.id), {})
        seen = item.data | {"options": entry.get("options")}
        return replace(item, options=model.read_item(seen, self.path).options or item.options)

    def append(self, item: Item) -> None:
        self.file.data["decisions"].append(item.data)
        self.items.append(item)

    def change(self, item: Item, **values: Any) -> Item:
        item.data.update(values)
        position = [each.id for each in self.items].index(item.id)
        self.items[position] = model.read_item(item.data, self.path, item.line)
        return self.items[position]

    def settle(self) -> None:
        """Classifies what has no category, and disposes of all that needs no person."""
        for item in list(self.items):
            if item.category is None:
                category, reason = model.classify(item)
                item = self.change(item, category=category, category_reason=reason)
            if item.status != "pending" or item.category == "must_confirm":
                continue
            if item.irreversible or item.regulated:
                reason = model.classify(item)[1]
                self.change(item, category="must_confirm", category_reason=reason)
            elif item.category == "deferrable":
                self.change(item, status="deferred")
            elif item.proposed_default:
                self.change(item, status="resolved", resolution=item.proposed_default)
            else:
                reason = "It was called assumable, but has no default."
                self.change(item, category="must_confirm", category_reason=reason)

    def set_packet(self, packet: dict[str, Any] | None) -> None:
        file = self._folder / PACKET_FILE
        if packet != self.packet:
            self._edits.write(file, model.dump(packet, self._edits.read(file)) if packet else None)
        self.packet = packet

    def summary(self) -> dict[str, int]:
        kinds = [item.kind for item in self.items]
        counts = {category: kinds.count(category) for category in CATEGORIES}
        return counts | {"interrupts_consumed": self.budget.consumed}

    def save(self) -> None:
        file = self._folder / BUNDLE_FILE
        self.file.data["summary"] = self._summary | self.summary()
        if model.dump(self.file.data) != self._read:
            self._edits.write(file, model.dump(self.file.data, self._edits.read(file)))
        update_ledger(self._edits, self._folder, self.file, self._now)

    def _read_packet(self) -> Any:
        file = self._folder / PACKET_FILE
        if (text := self._edits.read(file)) is None:
            return None
        packet = model.read_object(text, shown(file))
        questions = packet.get("questions")
        if not isinstance(questions, list) or not all(isinstance(q, dict) for q in questions):
            message, hint = "`questions` must be a list of objects.", "Correct or delete the file."
            raise model.bad(shown(file), packet.lines.get("questions", 1), message, hint)
        return packet


@contextmanager
def opened(folder: Path, now: str) -> Iterator[BundleFolder]:
    if not (folder / BUNDLE_FILE).is_file():
        hint = "Check the folder, or start a bundle with `decisis bundle new`."
        raise error_at(shown(folder / BUNDLE_FILE), None, "no-bundle", "no such file.", hint)
    with editing(folder) as edits:
        yield BundleFolder(edits, folder, now)
