"""The memo in `Origin.memo`, by which a record is linked and copied without its file."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

from ..markup.outline import one_line
from .references import FOREIGN
from .relations import MENTION, Stated

_LONGEST_WORDING = 80


class Pointer(NamedTuple):
    """A reference that waits to be resolved. It is stored as a list."""

    relation: str
    form: str
    target: str
    written: str
    line: int
    declared: int
    """1 if it stands in the header or the status."""
    tentative: int
    """1 if it may be no reference at all, so that leading nowhere is no fault."""


class Memo(TypedDict, total=False):
    pointers: list[list[str | int]]
    ids: dict[str, list[str]]
    """Links that front matter gives as ids."""
    id_lines: dict[str, int]
    anchors: list[str]
    front_matter: str
    clues: Any


def pointers_of(stated: Iterable[Stated]) -> list[list[str | int]]:
    """The first of each kind of reference to each target."""
    pointers: dict[tuple[str, str, str], Pointer] = {}
    for relation, reference, written, line, declared in stated:
        form, target = reference.form, reference.target
        if form != FOREIGN and (relation, form, target) not in pointers:
            wording = one_line(written[:_LONGEST_WORDING])
            tentative = reference.unmarked and (relation == MENTION or not declared)
            pointers[relation, form, target] = Pointer(
                relation, form, target, wording, line, int(declared), int(tentative)
            )
    return [list(pointer) for pointer in pointers.values()]
