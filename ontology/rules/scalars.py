"""The values that logic compares, and their JSON. Numbers are decimals and are never rounded."""

import datetime
import re
from collections.abc import Mapping
from decimal import Context, Decimal, InvalidOperation
from typing import Any

from ..errors import quote
from ..limits import NESTING
from ..values import WrittenNumber

Number = int | Decimal

LONG_NUMBER = "$number"
"""`{"$number": "0.12345678901234567890123"}` holds a number that a JSON reader would round."""
EXPRESSION = "$expression"
"""`{"$expression": "a + b"}` holds what DMN said and decisis does not run."""

NUMERAL = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_MAX_DIGITS = 300
EXACT = Context(prec=4 * _MAX_DIGITS)
"""Wide enough that no sum of permitted numbers is rounded."""


def parse_number(text: str) -> Number:
    try:
        number = Decimal(text) if re.fullmatch(NUMERAL, text) else None
    except InvalidOperation:
        number = None
    if number is None:
        raise ValueError(f"{quote(text)} is not a number")
    if number.adjusted() > _MAX_DIGITS or int(number.as_tuple().exponent) < -_MAX_DIGITS:
        raise ValueError(f"{quote(text)} is past the limit of {_MAX_DIGITS} digits")
    return int(number) if number == number.to_integral_value() else number


def as_number(value: Any) -> Number | None:
    """Returns the number that a JSON value stands for, or None."""
    if isinstance(value, bool):
        return None
    if isinstance(value, WrittenNumber):
        return parse_number(value.text)
    if isinstance(value, int | float | Decimal):
        return parse_number(str(value))
    if isinstance(value, Mapping) and value.keys() == {LONG_NUMBER}:
        return parse_number(str(value[LONG_NUMBER]))
    return None


def number_json(number: Number) -> Any:
    if number == int(number):
        return int(number)
    if Decimal(repr(float(number))) == number:
        return float(number)
    return {LONG_NUMBER: f"{number:f}"}


def exact(value: Any, depth: int = 0) -> Any:
    """Returns the data with each number in the one JSON form that loses no digits."""
    if isinstance(value, str) or depth > NESTING:
        return value
    if (number := as_number(value)) is not None:
        return number_json(number)
    if isinstance(value, Mapping):
        return {key: exact(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [exact(item, depth + 1) for item in value]
    return value


def parse_day(text: str) -> int:
    """Parses a date into its ordinal, the form in which days are compared."""
    try:
        if ISO_DATE.fullmatch(text):
            return datetime.date.fromisoformat(text).toordinal()
    except ValueError:
        raise ValueError(f"{quote(text)} is not a day of the calendar") from None
    raise ValueError(f"{quote(text)} is not a date written as YYYY-MM-DD")


def typed(value: Any, type: str | None = None) -> tuple[str, Any]:
    """Returns a JSON value's type and comparable form. `type` tells a date from text like one."""
    if isinstance(value, bool):
        return "boolean", value
    if isinstance(value, str):
        is_day = type != "text" and ISO_DATE.fullmatch(value)
        return ("date", parse_day(value)) if is_day else ("text", value)
    if (number := as_number(value)) is None:
        raise ValueError(f"{quote(value)} is not a number, text, a date, true or false")
    return "number", number


def scalar_json(type: str | None, value: Any) -> Any:
    """Turns a comparable value back into JSON, reversing `typed`."""
    if value is None or type not in ("number", "date"):
        return value
    return number_json(value) if type == "number" else datetime.date.fromordinal(value).isoformat()


def is_expression(value: Any) -> bool:
    return isinstance(value, Mapping) and EXPRESSION in value
