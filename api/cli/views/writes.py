"""The text output of the commands that write."""

from typing import Any

from ....formats.check_summary import tally
from ....formats.display import counted
from ....formats.record_names import shown_names
from ..output import print_lines, styled
from . import traversal
from .check import finding_lines, skipped_lines

_MOST_NAMED = 5
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def written(result: Any) -> None:
    ids = shown_names(result["ids"]).values()
    names = ", ".join(ids) if len(ids) <= _MOST_NAMED else counted(len(ids), "entity", "entities")
    if files := ", ".join(result.get("files", ())):
        print_diff(result.get("diff", ""))
        outcome = f"Edited {files}."
        if result.get("dry_run"):
            outcome = f"Dry run: would edit {files}. Nothing was written."
    elif "files" in result and result.get("held"):
        outcome = "It is held, so no file is edited."
    elif "files" in result and not (result["tx"] or result.get("dry_run")):
        outcome = "Nothing changed: the files already say this."
    elif result.get("dry_run"):
        outcome = f"Dry run: would write {names}. Nothing was written."
    elif result["tx"] is None:
        outcome = "Nothing changed: the store already says this."
    else:
        outcome = f"Wrote {names} in transaction {result['tx']}."
    # What is only `info` was mostly there before, in the entities that the write links to.
    findings = [finding for finding in result["findings"] if finding["severity"] != "info"]
    print_lines([*finding_lines(findings, verbose=False), styled(outcome, bold=True)])


def print_diff(diff: str) -> None:
    lines = diff.split("\n")[:-1]
    print_lines(styled(line, fg=_DIFF_COLOURS.get(line[:1])) for line in lines)


def revoked(result: Any) -> None:
    traversal.tree(result["ids"][0], result["impact"])
    traversal.unguarded(result["unmitigated"])
    print_lines([""])
    written(result)


def imported(result: Any) -> None:
    kinds = ("added", "changed", "removed", "unchanged")
    counts = ", ".join(f"{result[key]:,} {key}" for key in kinds)
    if result.get("dry_run"):
        outcome = f"Dry run: {counts}. Nothing was written."
    else:
        outcome = f"{counts} (transaction {result['tx']})." if result["tx"] else f"{counts}."
    lines = [
        *(
            styled(f"{miss['message']} {miss['hint']}", fg="yellow")
            for miss in result["near_misses"]
        ),
        *finding_lines(result["unreadable"], verbose=False),
        *skipped_lines(result["skipped"], verbose=False),
        styled(outcome, bold=True),
    ]
    if result["findings"]:
        lines.append(f"What changed has {tally(result['findings'])}; `decisis check` shows them.")
    print_lines(lines)
