"""Parses TOML, within the limit on nesting."""

import re
import tomllib
from typing import Any

from ..ontology.limits import NESTING, too_deep

_KEY_PART = r"""(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
# tomllib's time and memory grow with the square of a dotted key's length.
_LONG_KEY = re.compile(rf"(?:^|[{{,\[])[ \t]*(?:{_KEY_PART}[ \t]*\.[ \t]*){{{NESTING}}}", re.M)


def load_toml(text: str, path: str, first_line: int = 1) -> dict[str, Any]:
    """Raises InputError if it is nested too deeply, and ValueError if it is broken."""
    if key := _LONG_KEY.search(text):
        raise too_deep(path, first_line + text.count("\n", 0, key.start()))
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise too_deep(path, None) from None
    level: list[Any] = [values]
    for _ in range(NESTING):
        members = (m for held in level for m in (held.values() if type(held) is dict else held))
        level = [member for member in members if isinstance(member, dict | list)]
    if level:
        raise too_deep(path, None)
    return values
