"""Converts the part of FEEL that decisis runs. The rest is kept as an expression."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from ...ontology.rules.cells import parse_test
from ...ontology.rules.scalars import EXPRESSION, exact, scalar_json, typed
from ...ontology.rules.unary import ANYTHING, Test, write_literal
from ...ontology.values import WrittenNumber, read_data

_NAME = re.compile(r"[^\W\d]\w*(?:[. ][^\W\d]\w*| \d+)*")
_OPERATOR_WORDS = re.compile(
    r"(^| )(and|or|not|in|if|then|else|for|some|every|between|instance|true|false|null)( |$)"
)


def is_feel(language: str) -> bool:
    return not language or "feel" in language.lower()


def is_name(text: str, known: Collection[str] = ()) -> bool:
    """Whether an expression only reads a variable, or a part of one."""
    root, _, path = text.partition(".")
    if text in known or (root in known and is_name(path)):
        return True
    return bool(_NAME.fullmatch(text)) and not _OPERATOR_WORDS.search(text)


def expression(text: str, language: str) -> dict[str, str]:
    return {EXPRESSION: text} if is_feel(language) else {EXPRESSION: text, "language": language}


def simple_test(text: str, language: str = "") -> Test | None:
    """Converts a simple test, or returns None. In FEEL a bare word is a variable, not text."""
    with suppress(ValueError):
        test = parse_test(text)
        if (is_feel(language) and not test.bare) or not text:
            return test
    return None


def listed_values(test: Test) -> list[Any] | None:
    if test.negated or not all(span.is_point for span in test.spans):
        return None
    values = [scalar_json(test.type, span.low) for span in test.spans]
    return [*values, None] if test.names_null else values


def read_result(text: str, language: str) -> Any:
    """Returns an output entry's JSON value, or its mark as an expression."""
    test = simple_test(text, language)
    if test is ANYTHING:
        return None
    if test and not re.match(r"[\[\](=]", text) and len(values := listed_values(test) or ()) == 1:
        return values[0]
    if is_feel(language) and text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return read_data(exact(json.loads(text, parse_float=WrittenNumber)), 16)
    return expression(text, language)


def write_result(value: Any, type: str | None = None) -> str:
    try:
        return write_literal(*typed(value, type or "text"))
    except ValueError:
        return json.dumps(value)
