"""Draws tables and trees. On a terminal they fit its width; in a pipe no line is wrapped."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ....formats.brief import standing
from ....formats.display import one_line, value_text
from ....ontology.keywords import name_of, namespace_of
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


def short_names(entities: Sequence[Mapping[str, Any]]) -> list[Text]:
    """For each entity the shortest name that commands take: of a record, its number.

    Among other entities, or records of other collections, the name says which collection.
    """
    namespaces = {namespace_of(e["id"]) for e in entities if _is_record(e)}
    is_mixed = len(namespaces) > 1 or not all(map(_is_record, entities))
    prefixes = _telling_parts(namespaces) if is_mixed else {}
    numbers = Counter((namespace_of(e["id"]), e.get("number")) for e in entities)

    def short(entity: Mapping[str, Any]) -> str:
        namespace, number = namespace_of(entity["id"]), entity.get("number")
        if not _is_record(entity):
            return entity["id"]
        if number is None or numbers[namespace, number] > 1:
            return name_of(entity["id"])
        return f"{prefixes[namespace]}/{number}" if prefixes else str(number)

    return [id_text(short(entity)) for entity in entities]


def _is_record(entity: Mapping[str, Any]) -> bool:
    return entity["id"].startswith("adr.")


def _telling_parts(namespaces: set[str]) -> dict[str, str]:
    """For each namespace, the last of its dotted parts that no other has."""
    uses = Counter(part for namespace in namespaces for part in set(namespace.split(".")))
    return {
        namespace: next((p for p in reversed(namespace.split(".")) if uses[p] == 1), namespace)
        for namespace in namespaces
    }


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
