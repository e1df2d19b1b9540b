"""Draws tables and trees. On a terminal they fit its width; in a pipe no line is wrapped."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ....formats.brief import standing
from ....formats.display import one_line, value_text
from ..output import write

_STATUS_STYLES = {
    "active": "green",
    "in force": "green",
    "proposed": "yellow",
    "open": "yellow",
    "revoked": "red",
}
_PIPE_WIDTH = 100_000
# rich measures every cell of a table before it prints, so a long one goes out in parts.
_ROWS_AT_ONCE = 1_000


def draw(renderable: RenderableType) -> None:
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, highlight=False)
    with console.capture() as captured:
        console.print(renderable)
    write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """With empty headings it is a bare grid."""
    rows = list(rows)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        has_header = start == 0 and any(headings)
        drawn = Table(box=None, pad_edge=False, show_header=has_header, header_style="bold dim")
        for heading in headings:
            justify = "right" if heading in ("count", "overlap", "score", "tx") else "left"
            drawn.add_column(Text(one_line(heading).upper()), overflow="fold", justify=justify)
        for row in rows[start : start + _ROWS_AT_ONCE]:
            drawn.add_row(*map(cell, row))
        draw(drawn)


def cell(value: Any, style: str = "") -> Text:
    return value if isinstance(value, Text) else Text(one_line(value_text(value)), style)


def id_text(id: str) -> Text:
    namespace, slash, name = one_line(id).rpartition("/")
    return Text.assemble((namespace + slash, "dim"), (name, "cyan"))


def standing_text(entity: Mapping[str, Any]) -> Text:
    """An entity's status. That of a decision says whether it is in force."""
    return status_text(standing(entity) if "in_force" in entity else entity.get("status"))


def date_text(entity: Mapping[str, Any]) -> Text:
    """The date that a decision states; failing that, its first commit, marked with `~`."""
    if "date" in entity or "first_committed" not in entity:
        return cell(entity.get("date"))
    return cell(f"~{entity['first_committed']}", "dim")


def status_text(status: str | None) -> Text:
    return cell(status, _STATUS_STYLES.get(status or "", "dim"))
