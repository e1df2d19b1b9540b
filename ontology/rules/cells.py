"""Reads a decision table's cell into the tests that it stands for."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..errors import quote
from .scalars import NUMERAL, parse_number, typed
from .unary import ANYTHING, NULL, Test, compared, equal_to, write_test

# The commonest cell spares loading the parser.
_COMPARISON = re.compile(rf"([<>]=?) *({NUMERAL})")
_ADVICE = 'Write a test such as 5, <= 100, [1..5), gold, "two words" or not(a, b)'


def cell_parts(cell: Any) -> list[Any]:
    """Splits a cell into its tests. `{all: [...]}` holds several, which must all pass."""
    if isinstance(cell, Mapping) and cell.keys() == {"all"} and isinstance(cell["all"], list):
        return cell["all"]
    return [cell]


def read_test(cell: Any) -> Test:
    if isinstance(cell, str):
        return parse_test(cell)
    if isinstance(cell, list):
        return parse_test(_list_as_text(cell))
    return literal_test(cell)


def literal_test(value: Any, type: str | None = None) -> Test:
    return NULL if value is None else equal_to(*typed(value, type))


@lru_cache(maxsize=65_536)
def parse_test(text: str) -> Test:
    text = text.strip()
    if text in ("", "-"):
        return ANYTHING
    if match := _COMPARISON.fullmatch(text):
        return compared(match[1], "number", parse_number(match[2]))
    from .syntax import parse

    try:
        return parse(text)
    except ValueError as error:
        raise ValueError(f"{quote(text)} is no test: {error}. {_ADVICE}") from None


def _list_as_text(items: list[Any]) -> str:
    if not items:
        raise ValueError(f"an empty list is no test. {_ADVICE}")
    texts = [item if isinstance(item, str) else write_test(literal_test(item)) for item in items]
    # YAML takes [1..5] without quotes for a list of one.
    is_range = len(texts) == 1 and re.fullmatch(r"(?=.+?\.\..)[-\d. ]+", texts[0])
    return f"[{texts[0]}]" if is_range else ", ".join(texts)
