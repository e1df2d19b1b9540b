"""The results of `index` and `renumber`."""

from typing import NotRequired

from typing_extensions import TypedDict


class Indexed(TypedDict):
    """`files` are the pages that changed, or are stale. `pages` are all that hold a table."""

    files: list[str]
    pages: list[str]
    ok: bool
    diff: NotRequired[str]
    notes: NotRequired[list[str]]


class Renumbered(TypedDict):
    """`unclear` gives the lines, as `path:line`, that may refer to the record and were left."""

    number: int
    old_path: str
    path: str
    files: list[str]
    unclear: list[str]
    dry_run: NotRequired[bool]
    diff: NotRequired[str]
    notes: NotRequired[list[str]]
