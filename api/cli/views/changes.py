"""What a write did, and what the log says was done."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ....formats.plain import counted, one_line, to_json
from ....formats.verdict import tally
from ..output import print_lines, styled
from . import links
from .findings import finding_lines, skipped_lines

_MARKS = {"added": ("+", "green"), "changed": ("~", "yellow"), "removed": ("-", "red")}
_MOST_NAMED = 5


def written(result: Any) -> None:
    ids = result["ids"]
    names = ", ".join(ids) if len(ids) <= _MOST_NAMED else counted(len(ids), "entity", "entities")
    if result.get("dry_run"):
        outcome = f"Dry run: would write {names}. Nothing was written."
    elif result["tx"] is None:
        outcome = "Nothing changed: the store already says this."
    else:
        outcome = f"Wrote {names} in transaction {result['tx']}."
    # What is only `info` was mostly there before, in the entities that the write links to.
    findings = [finding for finding in result["findings"] if finding["severity"] != "info"]
    print_lines([*finding_lines(findings, verbose=False), styled(outcome, bold=True)])


def revoked(result: Any) -> None:
    links.tree(result["ids"][0], result["impact"])
    links.unguarded(result["unmitigated"])
    print_lines([""])
    written(result)


def imported(result: Any) -> None:
    counts = ", ".join(f"{result[key]:,} {key}" for key in (*_MARKS, "unchanged"))
    if result.get("dry_run"):
        outcome = f"Dry run: {counts}. Nothing was written."
    else:
        outcome = f"{counts} (transaction {result['tx']})." if result["tx"] else f"{counts}."
    lines = [*skipped_lines(result["skipped"], verbose=False), styled(outcome, bold=True)]
    if result["findings"]:
        lines.append(f"What changed has {tally(result['findings'])}; `decisis check` shows them.")
    print_lines(lines)


def history(page: Any) -> None:
    lines = []
    for tx, grouped in groupby(page["items"], lambda change: change["tx"]):
        changes = list(grouped)
        first = changes[0]
        said = f"{first['time'][:19]}Z  {first['actor']}  {first['action']}"
        said += f": {first['message']}" if first["message"] else ""
        lines.append(f"{styled(f'tx {tx}', bold=True)}  {one_line(said)}")
        lines += (f"  {line}" for change in changes for line in _change(change))
    print_lines(lines or ["Nothing has been written."])


def difference(page: Any) -> None:
    print_lines(
        [line for change in page["items"] for line in _change(change)] or ["No difference."]
    )


def _change(change: Any) -> Iterator[str]:
    mark, colour = _MARKS[change["change"]]
    yield styled(f"{mark} {change['id']}", fg=colour)
    if change["change"] == "changed":
        for name, values in change["fields"].items():
            yield f"    {name}: {_transition(values['before'], values['after'])}"


def _transition(before: Any, after: Any) -> str:
    if isinstance(before or after, list):
        lost = [f"-{item}" for item in before or () if item not in (after or ())]
        gained = [f"+{item}" for item in after or () if item not in (before or ())]
        return one_line(" ".join([*lost, *gained]) or "reordered", 160)
    if all(isinstance(text, str) and "\n" in text for text in (before, after)):
        return f"edited ({len(before):,} to {len(after):,} characters)"
    old, new = (one_line(v if isinstance(v, str) else to_json(v), 70) for v in (before, after))
    return new if before is None else f"{old} > {'(none)' if after is None else new}"
