"""What both the pages and the report show, gathered from the knowledge base."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import Any

from ...engine import KnowledgeBase
from ...engine.extensions import EXTENSIONS
from ...engine.invariants.registry import built_in
from ...engine.private_api import browser_of, reads_files
from ...formats.display import one_line
from ...ontology.keywords import name_of
from ...ontology.vocabulary import TYPES
from .wording import label

_STATUSES = ("active", "proposed", "superseded", "retired", "rejected", "unknown")
_MOST_DOMAINS = 30
_MOST_COLUMNS, _PRINTED_COLUMNS = 60, 14
# One decision may be tied to dozens of these, so the evidence lists them and no column does.
_SINGLE_FILES = ("file", "folder")
_HEADING_LENGTH = 36


def totals(base: KnowledgeBase) -> list[dict[str, Any]]:
    counts = {row["type"]: row["count"] for row in base.query("entities | count by type")["items"]}
    return [
        {"type": name, "plural": TYPES[name].plural, "count": counts[name]}
        for name in TYPES
        if name in counts
    ]


def domains(base: KnowledgeBase, on: str | None) -> dict[str, Any]:
    """Decisions by domain and status; with `on`, only those in force that day."""
    dated_only = "and in force on $on" if on else ""
    # A decision that calls itself active is counted as superseded if it is out of force.
    conditions = {
        "active": "in force",
        "superseded": "(status = superseded or (status = active and not in force))",
    }
    counts: dict[str | None, dict[str, int]] = defaultdict(dict)
    for status in _STATUSES:
        condition = conditions.get(status, f"status = {status}")
        text = f"decisions where {condition} {dated_only} | count by domain"
        for row in base.query(text, {"on": on}, limit=None)["items"]:
            counts[row["domain"] and row["domain"].lower()][status] = row["count"]
    rows = [{"name": name, "counts": c, "total": sum(c.values())} for name, c in counts.items()]
    rows.sort(key=lambda row: (row["name"] is None, -row["total"], row["name"]))
    totals = sum((Counter(row["counts"]) for row in rows), Counter[str]())
    dated = base.query("decisions where in force on $on | count", {"on": on}) if on else {}
    return {
        "rows": rows[:_MOST_DOMAINS],
        "more": max(len(rows) - _MOST_DOMAINS, 0),
        "largest": max((row["total"] for row in rows), default=1),
        "statuses": {status: totals[status] for status in _STATUSES if totals[status]},
        "notes": dated.get("notes", []),
    }


def review(base: KnowledgeBase, most: int | None = None) -> dict[str, Any]:
    """The report of `check`, grouped by invariant, with the subjects of `most` in each group."""
    if not any(map(browser_of(base).count, TYPES)):
        return {"checked": 0, "groups": [], "waived": [], "skipped": [], "counts": {}}
    report = base.check()
    holds = {entry["name"]: entry["holds_when"] for entry in base.invariants()["items"]}
    groups = [
        {
            "severity": severity,
            "invariant": name,
            "holds_when": holds[name],
            "findings": list(found),
        }
        for (severity, name), found in groupby(
            report["findings"], lambda f: (f["severity"], f["invariant"])
        )
    ]
    shown = [*(f for group in groups for f in group["findings"][:most]), *report["waived"]]
    ids = list({finding["entity"] for finding in shown if finding["entity"]})
    return {
        **report,
        "groups": groups,
        "counts": Counter(finding["severity"] for finding in report["findings"]),
        "subjects": by_id(base, ids),
    }


def by_id(base: KnowledgeBase, ids: list[str]) -> dict[str, Any]:
    """Those of these entities that exist."""
    return browser_of(base).entities(ids)


def last_change(base: KnowledgeBase) -> Any:
    """None for files read without a store."""
    return None if reads_files(base) else next(iter(base.history(limit=1)["items"]), None)


def house_rules(base: KnowledgeBase) -> list[dict[str, Any]]:
    """How the project's invariants differ from the built-in ones."""
    ours = {entry["name"]: entry for entry in base.invariants()["items"]}
    usual = {invariant.name: invariant for invariant in built_in(EXTENSIONS)}
    rules: list[dict[str, Any]] = [dict(ours[name]) for name in ours if name not in usual]
    for name, invariant in usual.items():
        severity = ours[name]["severity"] if name in ours else "off"
        if severity != invariant.severity:
            changed = {"severity": severity, "usual": invariant.severity}
            rules.append({"name": name, "holds_when": invariant.holds_when, **changed})
    return rules


def without_bare_controls(rows: list[Any]) -> tuple[list[Any], dict[str, list[Any]]]:
    """The rows that deserve a line each, and by family the controls that are merely open."""
    listed, open_controls = [], {}
    for row in rows:
        is_linked = row["decisions"] or "implemented_by" in row or "not_in_force" in row
        is_bare = row["type"] == "authority" and "code" in row and not is_linked
        if is_bare and row["state"] == "open":
            open_controls.setdefault(row.get("family", "Other controls"), []).append(row)
        elif not (is_bare and row["state"] == "revoked"):
            listed.append(row)
    return listed, open_controls


def matrix(rows: list[Any]) -> dict[str, Any]:
    """The columns that these rows of `coverage` reach, and which cells are filled."""
    decisions = {d["id"]: d for row in rows for d in row["decisions"]}
    realizations = {
        r["id"]: r
        for d in decisions.values()
        for r in d["realizations"]
        if r["kind"] not in _SINGLE_FILES
    }
    filled = {
        (row["id"], reached["id"])
        for row in rows
        for decision in row["decisions"]
        for reached in (decision, *(r for r in decision["realizations"] if not r["missing"]))
    }
    columns = [*decisions.values(), *realizations.values()]
    return {
        "rows": rows,
        "columns": columns,
        "headings": _headings(columns),
        # Paper cannot scroll, so a wide matrix is printed in several parts.
        "parts": [
            columns[n : n + _PRINTED_COLUMNS] for n in range(0, len(columns), _PRINTED_COLUMNS)
        ],
        "filled": filled,
        "fits": len(columns) <= _MOST_COLUMNS,
    }


def _headings(columns: list[Any]) -> dict[str, str]:
    """Names each column by the first of its title, name and id that no other column has."""
    choices = {
        each["id"]: (
            one_line(label(each), _HEADING_LENGTH),
            one_line(name_of(each["id"]), _HEADING_LENGTH),
        )
        for each in columns
    }
    uses = Counter(text for texts in choices.values() for text in set(texts))
    return {
        id: next((text for text in texts if uses[text] == 1), id) for id, texts in choices.items()
    }
