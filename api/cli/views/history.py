"""The text output of `history` and `diff`."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ....formats.display import one_line, to_json
from ....formats.record_names import shown_names
from ..output import print_lines, styled

_MARKS = {"added": ("+", "green"), "changed": ("~", "yellow"), "removed": ("-", "red")}


def history(page: Any) -> None:
    lines, names = [], shown_names(change["id"] for change in page["items"])
    for _, grouped in groupby(page["items"], lambda change: (change["tx"], change.get("commit"))):
        changes = list(grouped)
        lines.append(_heading(changes[0]))
        lines += (f"  {line}" for change in changes for line in _change(change, names))
    print_lines(lines or ["Nothing has been written."])


def difference(page: Any) -> None:
    names = shown_names(change["id"] for change in page["items"])
    lines = [line for change in page["items"] for line in _change(change, names)]
    print_lines(lines or ["No difference."])


def _heading(change: Any) -> str:
    if "commit" in change:
        said = f"{change['time'][:10]} {change['actor']}: {change['message']}"
        return f"{styled(change['commit'][:7], bold=True)}  {one_line(said)}"
    if change["tx"] is None:
        return styled("not committed", bold=True)
    said = f"{change['time'][:19]}Z  {change['actor']}  {change['action']}"
    said += f": {change['message']}" if change["message"] else ""
    return f"{styled('tx ' + str(change['tx']), bold=True)}  {one_line(said)}"


def _change(change: Any, names: dict[str, str]) -> Iterator[str]:
    mark, colour = _MARKS[change["change"]]
    status = change["fields"].get("status", {}).get("after") if change["change"] == "added" else ""
    yield styled(f"{mark} {names[change['id']]}", fg=colour) + (
        f"  {styled(status, dim=True)}" if status else ""
    )
    if change["change"] == "changed":
        for name, values in change["fields"].items():
            yield f"    {name}: {_transition(values['before'], values['after'])}"
            if name == "status" and "status_changed_in" in change:
                yield f"      in {_heading(change['status_changed_in'])}"


def _transition(before: Any, after: Any) -> str:
    if isinstance(before or after, list):
        lost = [f"-{item}" for item in before or () if item not in (after or ())]
        gained = [f"+{item}" for item in after or () if item not in (before or ())]
        return one_line(" ".join([*lost, *gained]) or "reordered", 160)
    if all(isinstance(text, str) and "\n" in text for text in (before, after)):
        old_lines, new_lines = Counter(before.splitlines()), Counter(after.splitlines())
        added, removed = (new_lines - old_lines).total(), (old_lines - new_lines).total()
        return f"edited, lines +{added:,} -{removed:,}"
    old, new = (one_line(v if isinstance(v, str) else to_json(v), 70) for v in (before, after))
    return new if before is None else f"{old} > {'(none)' if after is None else new}"
