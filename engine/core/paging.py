"""Cutting a result into pages.

A cursor into a set of nodes names the last one seen, so writes between two pages shift nothing.
It starts with `n`, or with `b` if the set is read backwards. `p` starts a position in a list.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from pyroaring import AbstractBitMap

from ...ontology.errors import InputError, quote

if TYPE_CHECKING:
    from .results import Item, Page

LIMIT = 50
_CURSOR = re.compile(r"([npb])([0-9]{1,9})")


class Window:
    """The part of a list that a caller asks for. A limit of None means all that is left."""

    def __init__(self, limit: int | None, cursor: str | None = None) -> None:
        if limit is not None and limit < 0:
            raise InputError("bad-value", f"The limit {limit} is negative.", "Give 0 or more.")
        self._limit = limit
        self._cursor = cursor

    def page(
        self,
        results: AbstractBitMap | Sequence[Any],
        describe: Callable[[list[Any]], list[Item]],
        notes: Sequence[str] = (),
    ) -> Page[Item]:
        """Returns one page, in the shape of every list. `describe` sees only what is on it."""
        total = len(results)
        if isinstance(results, AbstractBitMap):
            start, kind = results.rank(self._position("n")) if self._cursor else 0, "n"
        else:
            start, kind = self._position("p") if self._cursor else 0, "p"
        end = self._end(start, total)
        chosen = list(results[start:end]) if start < end else []
        next_cursor = None
        if chosen and end < total:
            next_cursor = f"{kind}{chosen[-1] if kind == 'n' else end}"
        return _page(describe(chosen) if chosen else [], total, next_cursor, notes)

    def page_of(self, items: Sequence[Item], notes: Sequence[str] = ()) -> Page[Item]:
        """Returns one page of items that are already described."""
        return self.page(items, list, notes)

    def page_newest_first(
        self,
        nodes: AbstractBitMap,
        describe: Callable[[list[int]], list[Item]],
        notes: Sequence[str] = (),
    ) -> Page[Item]:
        """Cuts a page as `page` does, from the highest node down."""
        left = len(nodes)
        if self._cursor:
            last_seen = self._position("b")
            left = nodes.rank(last_seen - 1) if last_seen else 0
        count = self._end(0, left)
        chosen = list(nodes[left - count : left])[::-1] if count else []
        next_cursor = f"b{chosen[-1]}" if chosen and count < left else None
        return _page(describe(chosen) if chosen else [], len(nodes), next_cursor, notes)

    def _end(self, start: int, total: int) -> int:
        return total if self._limit is None else min(start + self._limit, total)

    def _position(self, kind: str) -> int:
        match = _CURSOR.fullmatch(self._cursor or "")
        if not match or match[1] != kind:
            message = f"{quote(self._cursor)} is no cursor into this list."
            raise InputError("bad-cursor", message, "Pass the next_cursor of the page before.")
        return int(match[2])


def _page(
    items: list[Item], total: int, next_cursor: str | None, notes: Sequence[str]
) -> Page[Item]:
    page: Page[Item] = {"items": items, "total": total, "next_cursor": next_cursor}
    if notes:
        page["notes"] = list(notes)
    return page
