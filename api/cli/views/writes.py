"""The text output of the commands that write."""

from typing import Any

from ....formats.plain import counted
from ....formats.verdict import tally
from ..output import print_lines, styled
from . import traversal
from .check import finding_lines, skipped_lines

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
    lines = [*skipped_lines(result["skipped"], verbose=False), styled(outcome, bold=True)]
    if result["findings"]:
        lines.append(f"What changed has {tally(result['findings'])}; `decisis check` shows them.")
    print_lines(lines)
