"""Checks on the text that callers give to planning operations."""

from collections.abc import Sequence
from typing import Any

from ...formats.plain import one_line
from ...ontology.errors import InputError
from ...ontology.values import one_of
from ..core import arguments


def text(value: Any, what: str) -> str:
    said = "" if value is None else arguments.text(value, what).strip()
    if not said:
        raise InputError("bad-value", f"{what} is empty.", "Give it some text.")
    return said


def line(value: Any, what: str) -> str:
    return one_line(text(value, what))


def lines(values: str | Sequence[str], what: str) -> list[str]:
    return [line(value, what) for value in arguments.many(values)]


def word(value: Any, words: Sequence[str], what: str) -> str:
    return arguments.read_as(one_of(*words).read, value, what)
