"""Writes users' text into a map, ticket or dossier so that it builds no structure."""

import re

from ...formats.display import one_line, printable
from ...formats.markup_text import fence_for

_CODE_SPAN = re.compile(r"((?<![`\\])`[^`\s](?:[^`]*[^`\s])?`(?!`))")
_MARKUP = re.compile(r"[\\`*\[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#$")
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+>#=|]))")
# Other tools take such a line for a field wherever it stands.
_FIELD = re.compile(r"^(type|interaction|status|owner|blocked by|map|answered by):", re.I)


def inline(text: str) -> str:
    """Text as one line of Markdown that builds no structure. Code spans stay code."""
    parts = _CODE_SPAN.split(one_line(text))
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    line = "".join(parts)
    return line if line.startswith("\\") else _OPENS_BLOCK.sub(r"\1\\", line)


def paragraphs(text: str) -> str:
    return "\n".join(_FIELD.sub(r"\1\\:", inline(line)) for line in text.strip().splitlines())


def quoted(text: str) -> str:
    return "\n".join(f"> {inline(line)}".rstrip() for line in text.strip().splitlines())


def fenced(text: str, indent: str = "") -> str:
    fence = fence_for(text, 3)
    lines = [fence, *printable(text).strip("\n").split("\n"), fence]
    return "\n".join(indent + line if line else "" for line in lines)
