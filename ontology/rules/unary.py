"""A test on one input: the set of values that pass it."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .scalars import scalar_json

# XML cannot carry these, and a terminal should not.
_UNWRITABLE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


class Interval(NamedTuple):
    """The values from `low` to `high`. None is no bound."""

    low: Any
    high: Any
    low_open: bool = False
    high_open: bool = False

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    def holds(self, value: Any) -> bool:
        low, high, low_open, high_open = self
        above = low is None or value > low or (value == low and not low_open)
        return above and (high is None or value < high or (value == high and not high_open))


class Test(NamedTuple):
    type: str | None
    """number, text, boolean or date; None if it names no value."""
    spans: tuple[Interval, ...]
    negated: bool = False
    passes_null: bool = False
    names_null: bool = False
    """An input may be null only if one of its tests speaks of null."""
    bare: bool = False
    """It has a word or date without quotes, which in DMN would mean something else."""

    def passes(self, value: Any) -> bool:
        if value is None:
            return self.passes_null
        return any(span.holds(value) for span in self.spans) != self.negated

    def points(self) -> list[Any]:
        return [end for span in self.spans for end in span[:2] if end is not None]


ANYTHING = Test(None, (), negated=True, passes_null=True)
NULL = Test(None, (), passes_null=True, names_null=True)


def equal_to(type: str, value: Any) -> Test:
    return Test(type, (Interval(value, value),))


def within(type: str | None, span: Interval) -> Test:
    if type not in ("number", "date"):
        raise ValueError("only numbers and dates have an order")
    return Test(type, (span,))


def compared(operator: str, type: str | None, value: Any) -> Test:
    """Returns the test for a comparison by <, <=, > or >=."""
    is_open = not operator.endswith("=")
    below = operator.startswith("<")
    return within(
        type, Interval(None, value, False, is_open) if below else Interval(value, None, is_open)
    )


def either(tests: Sequence[Test]) -> Test:
    if len(tests) == 1:
        return tests[0]
    if any(test.negated for test in tests):
        raise ValueError("!= cannot be one of several tests")
    types = sorted({test.type for test in tests if test.type})
    if len(types) > 1:
        raise ValueError(f"it mixes {' and '.join(types)}")
    null = any(test.names_null for test in tests)
    spans = tuple(span for test in tests for span in test.spans)
    return Test(next(iter(types), None), spans, False, null, null, any(t.bare for t in tests))


def opposite(test: Test) -> Test:
    """Negates a test. As in DMN, null is neither inside a range nor outside it."""
    null = not test.passes_null and all(span.is_point for span in test.spans)
    return test._replace(negated=not test.negated, passes_null=null)


def write_test(test: Test) -> str:
    """Writes a test in DMN's notation."""
    parts = [_write_span(test.type, span) for span in test.spans]
    if test.names_null and test.passes_null != test.negated:
        parts.append("null")
    if not test.negated:
        return ", ".join(parts)
    return f"not({', '.join(parts)})" if parts else "-"


def write_literal(type: str | None, value: Any) -> str:
    if type == "number" and value is not None:
        return str(value) if isinstance(value, int) else f"{value:f}"
    text = json.dumps(scalar_json(type, value), ensure_ascii=False)
    text = re.sub(r"\\.", lambda m: {r"\b": r"\u0008", r"\f": r"\u000c"}.get(m[0], m[0]), text)
    text = _UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return f"date({text})" if type == "date" and value is not None else text


def _write_span(type: str | None, span: Interval) -> str:
    low, high = (write_literal(type, end) for end in span[:2])
    if span.is_point and not (span.low_open or span.high_open):
        return low
    if span.low is None:
        return f"{'<' if span.high_open else '<='} {high}"
    if span.high is None:
        return f"{'>' if span.low_open else '>='} {low}"
    return f"{'(' if span.low_open else '['}{low}..{high}{')' if span.high_open else ']'}"
