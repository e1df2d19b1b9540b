"""Users' text as Markdown that says the same and builds no structure. Code spans stay code."""

import re

from ...formats.plain import one_line, printable

_CODE_SPAN = re.compile(r"((?<![`\\])`[^`\s](?:[^`]*[^`\s])?`(?!`))")
_MARKUP = re.compile(r"[\\`*\[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#$")
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+>#=|]))")
# Other tools take such a line for a field wherever it stands.
_FIELD = re.compile(r"^(type|interaction|status|owner|blocked by|map|answered by):", re.I)


def inline(text: str) -> str:
    parts = _CODE_SPAN.split(one_line(text))
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    line = "".join(parts)
    return line if line.startswith("\\") else _OPENS_BLOCK.sub(r"\1\\", line)


def paragraphs(text: str) -> str:
    return "\n".join(_FIELD.sub(r"\1\\:", inline(line)) for line in text.strip().splitlines())


def quoted(text: str) -> str:
    return "\n".join(f"> {inline(line)}".rstrip() for line in text.strip().splitlines())


def code(text: str) -> str:
    fence = _fence(text, 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{one_line(text)}{padding}{fence}"


def fenced(text: str, indent: str = "") -> str:
    lines = [_fence(text, 3), *printable(text).strip("\n").split("\n"), _fence(text, 3)]
    return "\n".join(indent + line if line else "" for line in lines)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
