"""Cutting a result into pages.

A cursor into a set names the last entity seen, so writes between two pages shift nothing.
A cursor into a sorted list is a position.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from pyroaring import AbstractBitMap

from ...ontology.errors import InputError, quote

LIMIT = 50
_CURSOR = re.compile(r"([np])([0-9]{1,9})")

Results = AbstractBitMap | Sequence[Any]


class Window:
    """The part of a list that a caller asks for. A limit of None means all that is left."""

    def __init__(self, limit: int | None, cursor: str | None = None) -> None:
        if limit is not None and limit < 0:
            raise InputError("bad-value", f"The limit {limit} is negative.", "Give 0 or more.")
        self._limit = limit
        self._cursor = cursor

    def page(
        self, results: Results, describe: Callable[[list[Any]], list[Any]] = list, **more: Any
    ) -> Any:
        """The shape of every list. `describe` sees only what is on the page."""
        start, total = self._start(results), len(results)
        end = total if self._limit is None else min(start + self._limit, total)
        chosen = list(results[start:end]) if start < end else []
        next_cursor = None
        if chosen and end < total:
            next_cursor = f"n{chosen[-1]}" if isinstance(results, AbstractBitMap) else f"p{end}"
        if not more.get("notes"):
            more.pop("notes", None)
        items = describe(chosen) if chosen else []
        return {"items": items, "total": total, "next_cursor": next_cursor, **more}

    def _start(self, results: Results) -> int:
        if not self._cursor:
            return 0
        match = _CURSOR.fullmatch(self._cursor)
        if not match or (match[1] == "n") != isinstance(results, AbstractBitMap):
            message = f"{quote(self._cursor)} is no cursor into this list."
            raise InputError("bad-cursor", message, "Pass the next_cursor of the page before.")
        position = int(match[2])
        return results.rank(position) if isinstance(results, AbstractBitMap) else position
