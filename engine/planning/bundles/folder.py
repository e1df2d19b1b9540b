"""Reads and edits the files of one bundle: its items, packet, interrupt budget and ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....ontology.errors import error_at
from ...core.file_edits import Edits, editing, shown
from ..detect import BUNDLE_FILE
from ..results import BundleCounts, InterruptBudget
from . import model
from .model import BundleFile, Item, bad, dump, next_id, read_object

PACKET_FILE = "decision-packet.json"
LEDGER_FILE = "unknowns-ledger.json"
BUDGET_FILE = "interrupt_budget.json"
DEFAULT_BUDGET = 2
_STATE_FILE = "state.json"
_OWN_KEYS = ("total_interrupts", "consumed_interrupts", "remaining_interrupts")
_STATE_KEYS = ("total", "consumed", "remaining")


class BundleFolder:
    """A bundle with its packet, budget and ledger, while their folder is locked."""

    def __init__(self, edits: Edits, folder: Path, now: str) -> None:
        self._edits = edits
        self._folder = folder
        self._now = now
        self.path = shown(folder / BUNDLE_FILE)
        self.file = model.read_bundle(edits.text(folder / BUNDLE_FILE), self.path, folder.name)
        self._read = dump(self.file.data)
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

    def withdraw(self, item: Item) -> None:
        """Takes an item's question out of the packet."""
        if self.packet:
            others = [entry for entry in self.asked if entry.get("id") != item.id]
            self.set_packet({**self.packet, "questions": others} if others else None)

    def set_packet(self, packet: dict[str, Any] | None) -> None:
        file = self._folder / PACKET_FILE
        if packet != self.packet:
            self._edits.write(file, dump(packet, self._edits.read(file)) if packet else None)
        self.packet = packet

    def summary(self) -> BundleCounts:
        kinds = [item.kind for item in self.items]
        return {
            "must_confirm": kinds.count("must_confirm"),
            "assumable": kinds.count("assumable"),
            "deferrable": kinds.count("deferrable"),
            "interrupts_consumed": self.budget.consumed,
        }

    def save(self) -> None:
        file = self._folder / BUNDLE_FILE
        self.file.data["summary"] = {**self._summary, **self.summary()}
        if dump(self.file.data) != self._read:
            self._edits.write(file, dump(self.file.data, self._edits.read(file)))
        update_ledger(self._edits, self._folder, self.file, self._now)

    def _read_packet(self) -> Any:
        file = self._folder / PACKET_FILE
        if (text := self._edits.read(file)) is None:
            return None
        packet = read_object(text, shown(file))
        questions = packet.get("questions")
        if not isinstance(questions, list) or not all(isinstance(q, dict) for q in questions):
            message, hint = "`questions` must be a list of objects.", "Correct or delete the file."
            raise bad(shown(file), packet.lines.get("questions", 1), message, hint)
        return packet


@contextmanager
def opened(folder: Path, now: str) -> Iterator[BundleFolder]:
    if not (folder / BUNDLE_FILE).is_file():
        hint = "Check the folder, or start a bundle with `decisis bundle new`."
        raise error_at(shown(folder / BUNDLE_FILE), None, "no-bundle", "no such file.", hint)
    with editing(folder) as edits:
        yield BundleFolder(edits, folder, now)


class Budget:
    """How many more times a person may be interrupted, in whichever file says so."""

    def __init__(
        self, edits: Edits, folder: Path, consumed: int, total: int = DEFAULT_BUDGET
    ) -> None:
        """`consumed` and `total` count where the files are silent."""
        self._edits = edits
        self._own = folder / BUDGET_FILE
        self._places: list[tuple[Path, Any, Any, tuple[str, ...]]] = []
        if (text := edits.read(self._own)) is not None:
            data = read_object(text, shown(self._own))
            self._places.append((self._own, data, data, _OWN_KEYS))
        if (text := edits.read(state := folder / _STATE_FILE)) is not None:
            data = read_object(text, shown(state))
            if (counts := data.get("interrupt_budget")) is not None:
                self._places.append((state, data, counts, _STATE_KEYS))
        stated = [_read_counts(file, counts, keys) for file, _, counts, keys in self._places]
        if not self._places:
            self._places.append((self._own, data := {}, data, _OWN_KEYS))
        whole, spent, left = stated[0] if stated else (total, None, None)
        if spent is None:
            spent = consumed if whole is None or left is None else max(whole - left, 0)
        self.consumed: int = spent
        self.remaining: int = max((whole or 0) - spent, 0) if left is None else left
        self.total: int = self.consumed + self.remaining if whole is None else whole

    @property
    def file(self) -> Path:
        return self._places[0][0]

    def spend(self) -> None:
        self.consumed, self.remaining = self.consumed + 1, self.remaining - 1
        self.save()

    def save(self) -> None:
        """Writes the counts to each file that keeps them, and only where they differ."""
        for file, data, counts, keys in self._places:
            before = dict(counts)
            counts.update(zip(keys, (self.total, self.consumed, self.remaining), strict=True))
            if file == self._own:
                counts["note"] = counts.get("note") or ""
                if not counts["note"] or str(counts["note"]).endswith(" interrupts used"):
                    counts["note"] = f"{self.consumed} interrupts used"
            if counts != before:
                self._edits.write(file, dump(data, self._edits.read(file)))

    def to_json(self) -> InterruptBudget:
        return {"total": self.total, "consumed": self.consumed, "remaining": self.remaining}


def _read_counts(file: Path, counts: Any, keys: tuple[str, ...]) -> list[int | None]:
    if not isinstance(counts, dict) or (keys[0] not in counts and keys[2] not in counts):
        line = getattr(counts, "line", 1)
        raise bad(shown(file), line, f"the budget has no `{keys[2]}`.", "Give it a number.")
    for key in keys:
        if key in counts and (type(counts[key]) is not int or counts[key] < 0):
            line = getattr(counts, "lines", {}).get(key)
            raise bad(shown(file), line, f"`{key}` is not a whole number.", "Give 0 or more.")
    return [counts.get(key) for key in keys]


def update_ledger(edits: Edits, folder: Path, bundle: BundleFile, now: str) -> None:
    """Enters each deferred item once, and resolves the entries of those answered since."""
    file = folder / LEDGER_FILE
    text = edits.read(file)
    ledger: Any = {"epic_id": bundle.epic, "version": "1.0", "created_at": now, "entries": []}
    if text is not None:
        ledger = read_object(text, shown(file))
    entries = ledger.setdefault("entries", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        message = "`entries` must be a list of objects."
        raise bad(shown(file), ledger.lines["entries"], message, "Correct it.")
    before = dump(ledger)
    for item in bundle.items:
        linked = [entry for entry in entries if entry.get("linked_dec") == item.id]
        if item.status == "deferred" and not linked:
            entries.append(
                {
                    "id": next_id("UNK", [entry.get("id") for entry in entries]),
                    "description": item.question,
                    "discovered_at": bundle.stage,
                    "status": "open",
                    "impact": item.risk_if_wrong,
                    "classification": item.kind,
                    "resolution": None,
                    "linked_dec": item.id,
                }
            )
        for entry in linked:
            if item.status == "resolved" and item.resolution:
                entry.update(status="resolved", resolution=item.resolution)
            elif "reclassified_from" in item.data:
                entry.update(status="open", resolution=None)
            if "reclassified_from" in item.data:
                entry["classification"] = item.kind
    if dump(ledger) != before:
        statuses = [entry.get("status") for entry in entries]
        counts = {"total": len(entries)} | {s: statuses.count(s) for s in ("open", "resolved")}
        earlier = ledger.get("summary")
        ledger["summary"] = (earlier if isinstance(earlier, dict) else {}) | counts
        edits.write(file, dump(ledger, text))
