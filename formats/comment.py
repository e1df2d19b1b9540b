"""A `check` report as one short Markdown comment for a pull request."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..ontology.errors import first_few
from .check_summary import summary_line
from .display import counted, one_line
from .markup_text import code, hosted_text
from .record_names import short_message

_MOST_LISTED = 10
_MOST_FILES = 3
_LONGEST_TITLE = 120
_LONGEST_SENTENCE = 300


def comment(report: Mapping[str, Any]) -> str:
    """Writes what the branch does to decisions, what it breaks, and which rules it loosens."""
    details = report.get("change_details", ())
    changes = [detail for detail in details if detail["change"] != "touched"]
    touched = [detail for detail in details if detail["change"] == "touched"]
    loosened = report.get("loosened", ())
    notes = [n for n in report.get("notes", ()) if not any(change in n for change in loosened)]
    lines = [f"### Decisions: {'passed' if report['ok'] else 'failed'}", ""]
    for miss in report.get("near_misses", ()):
        lines += [f"Note: {_text(miss['message'])} {_with_code(miss['hint'])}", ""]
    if "since" in report and not changes:
        lines += [f"No decision is added, changed or removed since {code(report['since'])}.", ""]
    # What needs a reviewer most comes first, so that it is never among what is cut.
    changes.sort(key=lambda d: not (d["change"] == "removed" or d.get("decision_edited")))
    lines += _section("Changes", [list(_change(detail)) for detail in changes])
    lines += _section("Decisions whose code is touched", [[_touched(d)] for d in touched])
    findings = "New findings" if "since" in report else "Findings"
    lines += _section(findings, list(_findings(report["findings"])))
    lines += _section("Looser rules", [[f"- `decisis.toml` {_text(text)}"] for text in loosened])
    lines += _section("Notes", [[f"- Note: {_text(note)}"] for note in notes])
    return "\n".join([*lines, hosted_text(summary_line(report))]) + "\n"


def _section(heading: str, items: Sequence[list[str]]) -> list[str]:
    if not items:
        return []
    lines = [line for item in items[:_MOST_LISTED] for line in item]
    if len(items) > _MOST_LISTED:
        lines.append(f"- and {len(items) - _MOST_LISTED:,} more")
    return [f"**{heading}**", "", *lines, ""]


def describe_change(detail: Mapping[str, Any]) -> str:
    """Returns what happened to a decision, in a few words."""
    status = detail["status"]
    if detail["change"] == "added":
        what = "Added" if status == "unknown" else f"Added as {status}"
    elif detail["change"] == "removed":
        what = "Removed" if status == "unknown" else f"Removed while {status}"
    else:
        parts = []
        if "old_status" in detail:
            parts.append(f"{detail['old_status']} → {status}")
        if detail.get("decision_edited"):
            parts.append("decision edited")
        if "old_id" in detail:
            parts.append("renamed")
        what = ", ".join(parts or ["edited"]).capitalize()
    return what


def _change(detail: Mapping[str, Any]) -> Iterator[str]:
    yield f"- {describe_change(detail)}: {_decision(detail)}"
    for other in detail.get("overlaps", ()):
        line = f"  - Overlaps {_decision(other)}"
        if other["replaced"]:
            line += ", which it supersedes"
        elif other["status"] != "unknown":
            line += f", which is {other['status']}"
        yield line


def _touched(detail: Mapping[str, Any]) -> str:
    names = [code(one_line(name, _LONGEST_TITLE)) for name in detail["files"]]
    return f"- {_decision(detail)}: {first_few(names, _MOST_FILES)}"


def _decision(decision: Mapping[str, Any]) -> str:
    # A name stands first, so that no title starts a line and opens a heading or a list.
    name = one_line(decision["id"].rpartition("/")[2], _LONGEST_TITLE)
    title = "" if decision["title"] == decision["id"] else decision["title"]
    return f"{code(name)} {_text(title, _LONGEST_TITLE)}".rstrip()


def _findings(findings: Sequence[Mapping[str, Any]]) -> Iterator[list[str]]:
    informing = defaultdict(int)
    for finding in findings:
        if finding["severity"] == "info":
            informing[finding["invariant"]] += 1
            continue
        origin = finding["origin"]
        place = "{path}:{line}".format(**origin) if origin else finding["entity"]
        at = f" at {code(one_line(place, _LONGEST_SENTENCE))}" if place else ""
        said = f"{_text(short_message(finding))} {_with_code(finding['hint'])}"
        yield [f"- **{finding['severity']}** {code(finding['invariant'])}{at}: {said}"]
    if informing:
        counts = (
            f"{code(name)} ({count:,})" for name, count in [*informing.items()][:_MOST_LISTED]
        )
        yield [f"- {counted(sum(informing.values()), 'info', 'info')}: {', '.join(counts)}"]


def _with_code(hint: str) -> str:
    """Returns a hint, with the commands that it quotes as code."""
    parts = one_line(hint, _LONGEST_SENTENCE).split("`")
    if len(parts) % 2 == 0:
        return _text(hint)
    pieces = (code(p) if i % 2 and p.strip() else hosted_text(p) for i, p in enumerate(parts))
    return " ".join(filter(None, pieces)).replace("` .", "`.").replace("` ,", "`,")


def _text(text: str, most: int = _LONGEST_SENTENCE) -> str:
    return hosted_text(one_line(text, most))
