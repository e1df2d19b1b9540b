"""Edits the keys at the head of a record: front matter, an RFC 822 header, or a header file."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ....ontology.values import spelling_key
from ... import front_matter
from ...yaml_edits import MappingEditor
from ...yaml_json import load_yaml
from ..fields.series import read_header
from ..layout import DATE_ROLES
from ..parsing.parsed import ParsedRecord

_YAML, _TOML, _RFC_822 = "yaml", "toml", "rfc 822"
_KEY_AT_START = re.compile(r"^ {0,4}([A-Za-z][\w-]{0,30}):", re.M)
_SERIES_KEYS = {
    "supersedes": "Replaces",
    "superseded_by": "Superseded-By",
    "depends_on": "Requires",
}


class EditedHeader:
    """`text` is the header so far. It is empty for a record that has none."""

    def __init__(self, text: str, parsed: ParsedRecord, models: Sequence[str]) -> None:
        """`models` are the headers of the records beside it."""
        self.text = text
        self._parsed, self._models = parsed, models
        self._role_of = parsed.layout.vocabulary.role
        fence = text.lstrip()[:3]
        if parsed.body_path or not text or fence == "---":
            self._kind = _YAML
        else:
            self._kind = _TOML if fence == "+++" else _RFC_822

    @property
    def is_rfc_822(self) -> bool:
        return self._kind == _RFC_822

    def key(self, role: str) -> str | None:
        """Returns the key that states a role or field, as it is spelled."""
        return next((key for key in self._values() if self._states(key, role)), None)

    def key_for(self, role: str) -> str:
        """Returns the key to write: the record's own, else a neighbour's, else the usual."""
        borrowed = (k for text in self._models for k in _keys(text) if self._states(k, role))
        usual = role
        if self.is_rfc_822:
            usual = _SERIES_KEYS.get(role, role.title().replace("_", "-"))
        elif self._parsed.body_path:
            usual = _SERIES_KEYS.get(role, role).lower()
        return self.key(role) or next(borrowed, usual)

    def set(self, key: str, value: str) -> None:
        self._change(key, value)

    def extend(self, key: str, items: Sequence[str]) -> None:
        self._change(key, list(items))

    def is_list(self, key: str) -> bool:
        return isinstance(self._values().get(key), list)

    def add_step(self, key: str, status: str, day: str) -> None:
        """Adds to a history of statuses, in the form of its last step."""
        last = self._values()[key][-1:]
        names = list(last[0]) if last and isinstance(last[0], Mapping) else []
        status_key = next((name for name in names if self._role_of(name) == "status"), None)
        if status_key is None or self._kind != _YAML:
            self.extend(key, [f"{status} {day}".rstrip()])
            return
        date_key = next((name for name in names if self._role_of(name) in DATE_ROLES), "date")
        start, end = self._inside()
        editor = MappingEditor(self.text[start:end])
        editor.append_mapping(key, {status_key: status} | ({date_key: day} if day else {}))
        self.text = self.text[:start] + editor.text + self.text[end:]

    def add_comment(self, key: str, comment: str) -> None:
        """Writes a comment above a key of YAML."""
        line = re.compile(rf"^(?=[\"']?{re.escape(key)}[\"']? *:)", re.M)
        self.text = line.sub(lambda _: f"# {comment}\n", self.text, count=1)

    def _states(self, key: str, role: str) -> bool:
        return role in (spelling_key(key), self._role_of(key))

    def _change(self, key: str, value: str | list[str]) -> None:
        if self.is_rfc_822:
            self._change_rfc_822(key, value)
            return
        self.text = self.text or "---\n---\n"
        start, end = self._inside()
        source = self.text[start:end]
        if self._kind == _TOML:
            source = _with_toml_key(source, key, value, self._values().get(key))
        else:
            editor = MappingEditor(source if self._values() else f"{source}{key}:\n")
            if isinstance(value, list):
                editor.extend(key, value)
            else:
                editor.set(key, value)
            source = editor.text
        self.text = self.text[:start] + source + self.text[end:]

    def _change_rfc_822(self, key: str, value: str | list[str]) -> None:
        header, lines = read_header(self.text), self.text.split("\n")
        starts = {name: line - 1 for name, line in header.lines.items()}
        first = lines[min(starts.values())]
        indent = first[: len(first) - len(first.lstrip())]
        last = max(starts.values()) + 1
        while lines[last].startswith(f"{indent} ") and lines[last].strip():
            last += 1
        if isinstance(value, list):
            value = ", ".join(filter(None, [header.values.get(key), *value]))
        if key in starts:
            start = starts[key]
            end = min((at for at in starts.values() if at > start), default=last)
        else:
            # Such a series checks the order of its keys.
            orders = (keys for keys in map(_keys, self._models) if key in keys)
            later = {name for keys in orders for name in keys[keys.index(key) + 1 :]}
            start = end = min((starts[name] for name in later & starts.keys()), default=last)
        lines[start:end] = [f"{indent}{key}: {value}"]
        self.text = "\n".join(lines)

    def _inside(self) -> tuple[int, int]:
        """Returns where the keys start and end, between any fences."""
        if self._parsed.body_path:
            return 0, len(self.text)
        start = self.text.index("\n", self.text.index(self.text.lstrip()[:3])) + 1
        return start, self.text.rstrip("\n").rindex("\n") + 1

    def _values(self) -> Mapping[str, Any]:
        if self.is_rfc_822:
            return read_header(self.text).values
        if self._parsed.body_path:
            return next(iter(load_yaml(self.text, self._parsed.path)))
        return front_matter.read(self.text, self._parsed.path).values


def _keys(header: str) -> list[str]:
    return _KEY_AT_START.findall(header)


def _with_toml_key(source: str, key: str, value: str | list[str], old: object) -> str:
    if isinstance(value, list) and old:
        value = [*map(str, old if isinstance(old, list) else [old]), *value]
    written = json.dumps(value, ensure_ascii=False)
    tables = re.search(r"^\[", source, re.M)
    end = tables.start() if tables else len(source)
    stated = re.compile(
        rf"""^["']?{re.escape(key)}["']?[ \t]*=[ \t]*("(?:\\.|[^"\\])*"|'[^']*'|\[[^\]]*\]|\S+)""",
        re.M,
    ).search(source, 0, end)
    if stated:
        return source[: stated.start(1)] + written + source[stated.end(1) :]
    end = len(source[:end].rstrip("\n")) + 1
    return f"{source[:end]}{key} = {written}\n{source[end:]}"
