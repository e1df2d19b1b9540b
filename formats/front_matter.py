"""YAML or TOML front matter: cutting it off a text, reading it, and setting its keys."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..ontology.errors import error_at
from .display import to_json
from .toml import load_toml

_OPENING = re.compile(r"\s*(---|\+\+\+)[ \t]*\n")
_CLOSING = {
    "---": re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.M),
    "+++": re.compile(r"^\+\+\+[ \t]*$\n?", re.M),
}
# A rule at the top of a page is followed by prose, front matter by a key.
_FIRST_KEY = re.compile(r"(?:\s*#.*\n)*\s*[\"']?\w[\w .-]{0,60}[\"']?[:=]")
KEY_LINE = re.compile(r"[\"']?(\w[\w .-]{0,60}?)[\"']? *[:=]")
_DATE = re.compile(r"(\w+: )'(\d{4}-\d\d-\d\d)'")
# Blank lines at its start or end count, and its neighbours in the file could change those.
_FRAGILE_BLOCK = re.compile(r"[^:]+: \|[\d+]")


class FrontMatter(NamedTuple):
    values: Mapping[str, Any]
    lines: Mapping[str, int]


def split(text: str) -> tuple[str, str]:
    """Returns the front matter with its fences, and the rest.

    If it is never closed it is everything.
    """
    opening = _OPENING.match(text)
    if not opening:
        return "", text
    closing = _CLOSING[opening[1]].search(text, opening.end())
    inside = text[opening.end() : closing.start() if closing else None]
    only_comments = closing and all(line.strip()[:1] in "#" for line in inside.split("\n"))
    if not _FIRST_KEY.match(inside) and not only_comments:
        return "", text
    end = closing.end() if closing else len(text)
    return text[:end], text[end:]


def read(front: str, path: str) -> FrontMatter:
    """Returns the keys of what `split` cut off. Raises InputError if it is broken."""
    opening = _OPENING.match(front)
    if not opening:
        return FrontMatter({}, {})
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING[opening[1]].search(front, opening.end())
    if not closing:
        hint = f"End it with a line of {opening[1]}."
        raise error_at(path, first_line - 1, "bad-yaml", "the front matter is never closed.", hint)
    source = front[opening.end() : closing.start()]
    if opening[1] == "+++":
        return _read_toml(source, path, first_line)
    from .yaml_json import Located, load_yaml

    values = next(iter(load_yaml(source, path, first_line)), None)
    if values is None:
        return FrontMatter({}, {})
    if not isinstance(values, Located):
        message = "the front matter is not a list of keys and values."
        raise error_at(path, first_line, "bad-yaml", message, "Put a space after each colon.")
    return FrontMatter(values, {key: values.lines.get(key, first_line) for key in values})


def _read_toml(source: str, path: str, first_line: int) -> FrontMatter:
    try:
        values = load_toml(source, path, first_line)
    except ValueError as error:
        message = f"broken TOML front matter: {error}."
        raise error_at(path, first_line, "bad-toml", message, "Mend the syntax there.") from None
    keys = map(KEY_LINE.match, source.split("\n"))
    lines = {key[1]: number for number, key in enumerate(keys, first_line) if key}
    return FrontMatter(values, {key: lines.get(key, first_line) for key in values})


def entry(key: str, value: Any) -> str:
    """Returns one key and its value as YAML, with no final line end."""
    from .yaml_json import dump_yaml

    line = dump_yaml({key: value}).rstrip("\n").removesuffix("\n...")
    if _FRAGILE_BLOCK.match(line):
        return f"{key}: {to_json(value)}"
    return date[1] + date[2] if (date := _DATE.fullmatch(line)) else line


def with_keys(text: str, values: Mapping[str, Any]) -> str:
    """Sets keys of YAML front matter in place, keeping the other keys, comments and order.

    `text` must start with front matter that can be read.
    """
    from .yaml_edits import MappingEditor

    for key, value in values.items():
        front, body = split(text)
        opening = front.index("\n", front.index("---")) + 1
        closing = front.rstrip("\n").rindex("\n") + 1
        inside, written = front[opening:closing], entry(key, value)
        if key in read(front, "").values:
            editor = MappingEditor(inside)
            editor.set_written(key, written.partition(":")[2].removeprefix(" "))
            inside = editor.text
        else:
            inside += f"{written}\n"
        text = front[:opening] + inside + front[closing:] + body
    return text
