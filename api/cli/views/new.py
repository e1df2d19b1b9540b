"""The text output of `init`, `new`, `renumber` and `index`."""

from typing import Any

from ....formats.display import counted, one_line
from ..output import print_lines, styled
from .writes import print_diff


def settings(result: Any, dry_run: bool) -> None:
    if dry_run:
        print_lines([styled(result["text"].rstrip())])
        return
    found = [f"{c['path']}: {counted(c['records'], 'record')}" for c in result["collections"]]
    found += result["paths"]
    if found:
        advice = "Next: `decisis check`, or `decisis import` to keep their history."
    else:
        advice = 'No decisions were found. Start the first with `decisis new "Its title"`.'
    wrote = styled(f"Wrote {result['path']}.", bold=True)
    print_lines([wrote, *(f"  {one_line(line)}" for line in found), advice])


def record(result: Any, dry_run: bool) -> None:
    lines = []
    for similar in result["similar"]:
        lines.append(f"  {one_line(similar.get('title', ''))} ({similar['status']})")
        place = similar["origin"]["path"] if "origin" in similar else similar["id"]
        lines.append(styled(f"    {one_line(place)}", dim=True))
    if lines:
        print_lines([styled("Similar decisions, worth reading first:", bold=True), *lines, ""])
    if dry_run:
        print_lines([styled(f"Would write {result['path']}:", bold=True), styled(result["text"])])
    else:
        print_lines([styled(f"Wrote {result['path']}", bold=True)])


def renumbered(result: Any) -> None:
    print_diff(result.get("diff", ""))
    move = f"{result['old_path']} to {result['path']}"
    others = result["files"][1:]
    if result.get("dry_run"):
        lines = [styled(f"Dry run: would rename {move}. Nothing was written.", bold=True)]
    else:
        lines = [styled(f"Renamed {move}.", bold=True)]
        lines += (styled(f"  updated {one_line(name)}") for name in others)
    print_lines(lines)


def indexed(result: Any) -> None:
    print_diff(result.get("diff", ""))
    files = ", ".join(result["files"])
    if not files:
        outcome = f"Up to date: {', '.join(result['pages'])}."
    elif not result["ok"]:
        outcome = f"Out of date: {files}. Run `decisis index`."
    elif "diff" in result:
        outcome = f"Dry run: would write {files}. Nothing was written."
    else:
        outcome = f"Wrote {files}."
    print_lines([styled(outcome, bold=True)])
