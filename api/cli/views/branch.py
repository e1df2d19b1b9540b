"""The part of `check --since` that says what a branch does to decisions."""

from collections.abc import Iterator
from typing import Any

from ....formats.comment import describe_change
from ....formats.display import counted, one_line
from ....ontology.keywords import name_of
from ..output import print_lines, styled

_MOST_LISTED = 20


def changes(result: Any, verbose: bool) -> None:
    details = result.get("change_details", ())
    if not details:
        return
    shown = details if verbose else details[:_MOST_LISTED]
    lines = [styled(f"Since {one_line(result['since'])}", bold=True)]
    lines += (line for detail in shown for line in _lines(detail))
    if len(shown) < len(details):
        lines.append(f"  and {len(details) - len(shown):,} more, which --verbose lists")
    print_lines([*lines, ""])


def _lines(detail: Any) -> Iterator[str]:
    if detail["change"] == "touched":
        first, *more = detail["files"]
        yield f"  Code touched: {_named(detail)}"
        others = f" and {counted(len(more), 'more file')}" if more else ""
        yield styled(f"    {one_line(first)}{others}", dim=True)
        return
    yield f"  {describe_change(detail)}: {_named(detail)}"
    for other in detail.get("overlaps", ()):
        yield f"    overlaps {_named(other)} ({other['status']})"


def _named(decision: Any) -> str:
    title = "" if decision["title"] == decision["id"] else one_line(decision["title"], 80)
    return f"{styled(name_of(decision['id']), fg='cyan')}  {title}".rstrip()
