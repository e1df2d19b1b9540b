"""The memo in `Origin.memo`, by which a record is linked and copied without its file."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

from ..markup.outline import single_spaced
from .fields.references import FOREIGN, PATH, number_in
from .fields.relations import MENTION, Stated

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


class NumericDate(TypedDict):
    """A date such as 05/02/24, which the other records of its folder may settle."""

    by_order: dict[str, str]
    fault: list[Any] | None
    """What to report if they do not. None if it is clear by itself."""


class Memo(TypedDict, total=False):
    pointers: list[list[str | int]]
    ids: dict[str, list[str]]
    """Links that front matter gives as ids."""
    id_lines: dict[str, int]
    anchors: list[str]
    front_matter: str
    body_path: str
    """The file that holds the body, if the record's own file is only its header."""
    log: bool
    """Whether the record is one entry of a file that holds many."""
    series: str
    """The prefix that the record gives itself, if its file name has none."""
    numeric_dates: dict[str, NumericDate]
    date_is_creation: bool
    """Whether the date says when the record was begun, not when it was decided."""
    clues: Any


def pointers_of(stated: Iterable[Stated]) -> list[list[str | int]]:
    """Returns the first of each kind of reference to each target."""
    pointers: dict[tuple[str, str, str, str | None], Pointer] = {}
    for relation, reference, written, line, declared in stated:
        form, target = reference.form, reference.target
        # A link whose text names another number than an earlier one's is a slip worth keeping.
        key = (relation, form, target, number_in(written) if form == PATH else None)
        if form != FOREIGN and key not in pointers:
            wording = single_spaced(written[:_LONGEST_WORDING])
            tentative = reference.unmarked and (relation == MENTION or not declared)
            pointers[key] = Pointer(
                relation, form, target, wording, line, int(declared), int(tentative)
            )
    return [list(pointer) for pointer in pointers.values()]
