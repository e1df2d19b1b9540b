"""How many more times a person may be interrupted, in whichever file says so."""

from pathlib import Path
from typing import Any

from ..files import Edits, shown
from .model import bad, dump, read_object

BUDGET_FILE = "interrupt_budget.json"
DEFAULT_BUDGET = 2
_STATE_FILE = "state.json"
_OWN_KEYS = ("total_interrupts", "consumed_interrupts", "remaining_interrupts")
_STATE_KEYS = ("total", "consumed", "remaining")


class Budget:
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
        stated = [_read(file, counts, keys) for file, _, counts, keys in self._places]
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

    def to_json(self) -> dict[str, int]:
        return {"total": self.total, "consumed": self.consumed, "remaining": self.remaining}


def _read(file: Path, counts: Any, keys: tuple[str, ...]) -> list[int | None]:
    if not isinstance(counts, dict) or (keys[0] not in counts and keys[2] not in counts):
        line = getattr(counts, "line", 1)
        raise bad(shown(file), line, f"the budget has no `{keys[2]}`.", "Give it a number.")
    for key in keys:
        if key in counts and (type(counts[key]) is not int or counts[key] < 0):
            line = getattr(counts, "lines", {}).get(key)
            raise bad(shown(file), line, f"`{key}` is not a whole number.", "Give 0 or more.")
    return [counts.get(key) for key in keys]
