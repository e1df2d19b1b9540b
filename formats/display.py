"""Prepares text and numbers for display. Users' text cannot steer a terminal or reorder a line."""

import json
import re
from typing import Any

_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Shows control characters as visible escapes. Line breaks and tabs stay."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def to_json(value: Any, indent: int | None = None) -> str:
    """Writes JSON that keeps letters of every script readable and escapes what is not printable."""
    separators = None if indent else (",", ":")
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    if text.isascii() and "\x7f" not in text:
        return text
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def value_text(value: Any) -> str:
    """Shows a field's value: text as it is, a list of texts with commas, and the rest as JSON."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if value is None:
        return ""
    return value if isinstance(value, str) else to_json(value)


def one_line(text: str, most: int | None = None) -> str:
    """Makes text one printable line, cut to `most` characters."""
    line = printable(" ".join(text.split()))
    return line if most is None or len(line) <= most else line[: max(most - 1, 0)].rstrip() + "…"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Writes a number with its noun: `1 file`, `1,200 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
