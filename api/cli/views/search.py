"""The text output of `ask`, `search` and `suggest-placement --like`."""

import shutil
import sys
import textwrap
from typing import Any

from ....formats.brief import standing
from ....formats.display import counted, one_line
from ....formats.record_names import shown_names
from ....ontology.documents import headline
from ..output import print_lines, styled
from .query import listing

_WIDEST = 100


def answers(page: Any) -> None:
    items = page["items"]
    names = shown_names(
        each["id"] for item in items for each in (item, item.get("successor")) if each
    )
    lines = []
    if not page["confident"]:
        rest = " These come closest:" if items else ""
        lines += [styled(f"No decision answers this well.{rest}", fg="yellow", bold=True), ""]
    for item in items:
        lines += [_heading(item), *_identity(item, names), *_quotation(item.get("passage"), item)]
        if successor := item.get("successor"):
            title = one_line(successor.get("title", ""), 80)
            said = f"Superseded by {names[successor['id']]}  {title}"
            lines.append(f"  {styled(said.rstrip(), fg='yellow')}")
        lines.append("")
    print_lines(lines[:-1])


def matches(page: Any) -> None:
    if not any("passage" in item for item in page["items"]):
        listing(page)
        return
    lines, names = [], shown_names(item["id"] for item in page["items"])
    for item in page["items"]:
        lines += [
            _heading(item),
            *_identity(item, names),
            *_quotation(item.get("passage"), item),
            "",
        ]
    if not page["next_cursor"]:
        lines.append(styled(counted(page["total"], "entity", "entities"), dim=True))
    print_lines(lines)


def overlaps(page: Any) -> None:
    close = [item for item in page["items"] if item["related"]]
    lines, names = [], shown_names(item["id"] for item in page["items"])
    for item in close:
        lines += [f"{item['overlap']:>3.0%} {_heading(item)}", *_identity(item, names)]
        if shared := [*item["terms"], *item["shared"]]:
            lines.append(f"  Both have: {styled(', '.join(shared))}")
        if passages := item.get("passages"):
            lines += _quotation(passages["a"], None)
            lines += _quotation(passages["b"], item)
        lines.append("")
    if distant := page["items"][len(close) :]:
        lines.append("Less alike:" if close else "No decision comes close. The nearest:")
        lines += (styled(f"{d['overlap']:>3.0%} {names[d['id']]}", dim=True) for d in distant)
    if duplicates := [item["id"] for item in close if item["possible_duplicate"]]:
        advice = f"{names[duplicates[0]]} may cover this already. Extend or supersede it."
        lines.append(f"{styled('warning:', fg='yellow', bold=True)} {styled(advice)}")
    print_lines(lines or ["No decision comes close."])


def _heading(item: Any) -> str:
    return styled(one_line(headline(item) or item["id"], 120), bold=True)


def _identity(item: Any, names: dict[str, str]) -> list[str]:
    remarks = [] if item["type"] == "decision" else [item["type"]]
    status = item.get("status")
    if status:
        status = standing(item) if "in_force" in item else status
        remarks.append("status unknown" if status == "unknown" else status)
    if item.get("governs_file"):
        remarks.append("governs the file")
    colour = "green" if status in ("in force", "active", None) else "yellow"
    name = styled(names[item["id"]], fg="cyan")
    return [f"  {name}  {styled(', '.join(remarks), fg=colour)}".rstrip()]


def _quotation(passage: Any, item: Any) -> list[str]:
    if not passage or (item and passage["text"] == headline(item)):
        return []
    lines = []
    if "path" in passage:
        lines.append(f"  {styled(one_line('{path}:{line}'.format(**passage)), dim=True)}")
    if option := passage.get("turned_down"):
        said = f"On an option that was turned down: {one_line(option, 80)}"
        lines.append(f"  {styled(said, fg='yellow')}")
    text = [passage["text"]]
    if sys.stdout.isatty():
        text = textwrap.wrap(text[0], max(min(shutil.get_terminal_size().columns, _WIDEST) - 4, 20))
    return lines + [f"  > {styled(line)}" for line in text]
