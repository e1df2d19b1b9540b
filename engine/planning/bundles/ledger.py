"""unknowns-ledger.json: the questions that wait for a later stage."""

from pathlib import Path
from typing import Any

from ..files import Edits, shown
from .model import BundleFile, bad, dump, next_id, read_object

LEDGER_FILE = "unknowns-ledger.json"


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
        for entry in linked if item.is_confirmed else ():
            entry.update(status="resolved", resolution=item.resolution)
    if dump(ledger) != before:
        statuses = [entry.get("status") for entry in entries]
        counts = {"total": len(entries)} | {s: statuses.count(s) for s in ("open", "resolved")}
        earlier = ledger.get("summary")
        ledger["summary"] = (earlier if isinstance(earlier, dict) else {}) | counts
        edits.write(file, dump(ledger, text))
