"""The text output for found links: their evidence, and findings of drift, folded."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ....formats.display import counted, one_line
from ....formats.folders import fold_paths
from ..output import styled

_MOST_LINES = 12
_MOST_GROUPS = 4
_FEWEST_FOLDED = 3


def evidence_lines(found: Sequence[Any]) -> list[str]:
    """Returns the lines behind a decision's found links. Long lists of files are folded."""
    lines = []
    by_finder = defaultdict(list)
    for link in found:
        by_finder[link["how"]].append(link)
    for how, links in by_finder.items():
        lines.append(styled(f"Found ({how})", bold=True))
        shown = links[:_MOST_LINES]
        for link in shown:
            place = styled(one_line("{path}:{line}".format(**link)), dim=True)
            given = "" if how == "cited" else "  " + styled(one_line(link["target"]), fg="cyan")
            lines += f"  {place}{given}", f"    {styled(one_line(link['quote'], 160))}"
        if rest := links[len(shown) :]:
            groups = (
                fold_paths((link["path"] for link in rest), _MOST_GROUPS) if how == "cited" else ()
            )
            where = " in " + ", ".join(group.label for group in groups) if groups else ""
            more = f"and {counted(len(rest), 'more line')}{where}; --json lists them"
            lines.append(f"  {styled(one_line(more))}")
    return lines


def fold_drift(invariant: str, findings: Sequence[Any]) -> Sequence[Any]:
    """Replaces the findings of one invariant that have one cause with a single finding."""
    if invariant == "record-path-exists":
        return _fold_moved(findings)
    return _fold_citing(findings) if invariant == "code-cites-live-decision" else findings


def _fold_citing(findings: Sequence[Any]) -> list[Any]:
    by_decision = defaultdict(list)
    for finding in findings:
        by_decision[finding["entity"]].append(finding)
    folded = []
    for first, *others in by_decision.values():
        if len(others) < _FEWEST_FOLDED:
            folded += first, *others
            continue
        groups = fold_paths((finding["origin"]["path"] for finding in others), _MOST_GROUPS)
        more = f"So do {len(others):,} more lines, in {', '.join(g.label for g in groups)}."
        hint = f"{first['hint']} `decisis check --verbose` lists every line."
        folded.append({**first, "message": f"{first['message']} {more}", "hint": hint})
    return folded


def _fold_moved(findings: Sequence[Any]) -> list[Any]:
    """Replaces the findings on paths under one moved folder with a single one."""
    by_move = defaultdict(list)
    for position, finding in enumerate(findings):
        has_moved = "moved_to" in finding
        move = _moved_folder(finding["target"], finding["moved_to"]) if has_moved else position
        by_move[move].append(finding)
    folded = []
    for move, group in by_move.items():
        if isinstance(move, int) or len(group) < _FEWEST_FOLDED:
            folded += group
            continue
        paths = counted(len({finding["target"] for finding in group}), "path")
        records = counted(len({finding["entity"] for finding in group}), "record")
        message = f"{move[0]} is now {move[1]}. That affects {paths} in {records}, first here."
        hint = "Update the paths. `decisis check --verbose` lists them all."
        folded.append({**group[0], "message": message, "hint": hint})
    return sorted(folded, key=lambda finding: finding["hint"])


def _moved_folder(old: str, new: str) -> tuple[str, str]:
    """Returns what is left of two paths without the names that they both end in."""
    before, after = old.split("/"), new.split("/")
    while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
        before, after = before[:-1], after[:-1]
    return "/".join(before), "/".join(after)
