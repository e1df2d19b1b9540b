"""The text output of `history` and `diff`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ....formats.plain import one_line, to_json
from ..output import print_lines, styled

_MARKS = {"added": ("+", "green"), "changed": ("~", "yellow"), "removed": ("-", "red")}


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
