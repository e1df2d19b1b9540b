"""Setting keys of YAML front matter in place. Other keys, comments and their order stay."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from ...formats.adr import front_matter
from ...formats.plain import to_json
from ...formats.structured import dump_yaml

_DATE = re.compile(r"(\w+: )'(\d{4}-\d\d-\d\d)'")
# Blank lines at its start or end count, and its neighbours in the file could change those.
_FRAGILE_BLOCK = re.compile(r"[^:]+: \|[\d+]")


def entry(key: str, value: Any) -> str:
    line = dump_yaml({key: value}).rstrip("\n").removesuffix("\n...")
    if _FRAGILE_BLOCK.match(line):
        return f"{key}: {to_json(value)}"
    return date[1] + date[2] if (date := _DATE.fullmatch(line)) else line


def with_keys(text: str, values: Mapping[str, Any]) -> str:
    """`text` must start with front matter that can be read."""
    for key, value in values.items():
        front, body = front_matter.split(text)
        opening = front.index("\n", front.index("---")) + 1
        closing = front.rstrip("\n").rindex("\n") + 1
        inside = _with_key(front[opening:closing], key, entry(key, value))
        text = front[:opening] + inside + front[closing:] + body
    return text


def _with_key(source: str, key: str, written: str) -> str:
    mapping = yaml.compose(source, yaml.BaseLoader)
    for name, value in mapping.value if mapping else ():
        if name.value != key:
            continue
        # A block collection ends where the next key starts, past any comment on that key.
        while isinstance(value, yaml.CollectionNode) and not value.flow_style:
            value = value.value[-1] if isinstance(value, yaml.SequenceNode) else value.value[-1][1]
        start = name.start_mark.index
        end = len(source[: max(value.end_mark.index, source.index(":", start) + 1)].rstrip())
        comment, _, rest = source[end:].partition("\n")
        first, newline, more = written.partition("\n")
        if first.endswith(("|", "|-")):
            return f"{source[:start]}{first}{comment}{newline}{more}\n{rest}"
        return f"{source[:start]}{written}{comment}\n{rest}"
    return f"{source}{written}\n"
