"""Cutting a result into pages.

A cursor into a set names the last entity seen, so writes between two pages shift nothing.
A cursor into a sorted list is a position.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from pyroaring import AbstractBitMap

from ..ontology.errors import InputError, quote

DEFAULT_LIMIT = 50
_CURSOR = re.compile(r"([np])([0-9]{1,9})")


def page(
    results: AbstractBitMap | Sequence[Any],
    limit: int | None,
    cursor: str | None,
    describe: Callable[[list[Any]], list[Any]] = list,
    **more: Any,
) -> Any:
    """One page in the shape of every list. `describe` sees only what is on it."""
    if limit is not None and limit < 0:
        raise InputError("bad-value", f"The limit {limit} is negative.", "Give 0 or more.")
    is_set = isinstance(results, AbstractBitMap)
    start = 0
    if cursor:
        match = _CURSOR.fullmatch(cursor)
        if not match or (match[1] == "n") != is_set:
            hint = "Pass the next_cursor of the page before, unchanged."
            raise InputError("bad-cursor", f"{quote(cursor)} is no cursor into this list.", hint)
        start = results.rank(int(match[2])) if is_set else int(match[2])
    end = len(results) if limit is None else min(start + limit, len(results))
    chosen = list(results[start:end]) if start < end else []
    next_cursor = None
    if chosen and end < len(results):
        next_cursor = f"n{chosen[-1]}" if is_set else f"p{end}"
    extras = {key: value for key, value in more.items() if value or key != "notes"}
    return {"items": describe(chosen), "total": len(results), "next_cursor": next_cursor, **extras}
