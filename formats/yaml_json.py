"""YAML and JSON as plain values that know their lines.

Only `null`, `true`, `false` and plain decimal numbers are typed. Padded numbers, dates, `no` and
`on` stay as written, and a repeated key is an error.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ..ontology.deadline import check_deadline
from ..ontology.errors import InputError, error_at, quote
from ..ontology.limits import ALIAS_EXPANSION, NESTING, too_deep
from ..ontology.values import WrittenNumber

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_SafeDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_CONSTANTS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,400}|-0(?=\.))((?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"{}[]:\n'))
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "map", "seq")} | {None, "!"}


class Located(dict[str, Any]):
    """A mapping with the line where it starts and the line of each key."""

    __slots__ = ("line", "lines")

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}


def load_yaml(text: str, path: str, first_line: int = 1) -> list[Any]:
    """Returns the documents of a YAML stream. `first_line` is the line at which `text` starts."""
    try:
        return _YamlReader(text, path, first_line).documents()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = first_line + min(mark.line if mark else 0, text.rstrip().count("\n"))
        if "nesting" in str(error.problem):  # libyaml looks ahead, and meets its own limit first
            raise too_deep(path, line) from None
        problem = f"broken YAML: {error.problem}"
        if error.context and error.context_mark:
            problem += f" ({error.context} at line {first_line + error.context_mark.line})"
        up_to_fault = text.split("\n")[: line - first_line + 1]
        hint = _yaml_hint(up_to_fault[-2:])
        raise error_at(path, line, "bad-yaml", f"{problem}.", hint) from None
    except yaml.reader.ReaderError as error:
        code = error.character if isinstance(error.character, int) else ord(error.character)
        line = first_line + text.count("\n", 0, max(text.find(chr(max(code, 0))), 0))
        message = f"broken YAML: the character U+{code:04X} is not allowed."
        raise error_at(path, line, "bad-yaml", message, "Remove it.") from None


def _yaml_hint(lines: list[str]) -> str:
    """Names a cause that an editor hides, in the line at fault or the one before it."""
    if any(line.lstrip(" ").startswith("\t") for line in lines):
        return "Indent with spaces: YAML takes no tabs there."
    if any(":\xa0" in line or line.lstrip(" -").startswith("\xa0") for line in lines):
        return "Replace the no-break spaces (U+00A0) there with plain ones."
    if any(line.startswith("```") for line in lines):
        return "Remove the lines of ``` around the YAML."
    return "Check the indentation, and put quotes round text that holds `: `, `#` or brackets."


def load_json(text: str, path: str) -> Any:
    places = iter(list(_json_objects(text, path)))

    def build(pairs: list[tuple[str, Any]]) -> Located:
        check_deadline()
        line, key_lines = next(places)
        mapping = Located(line)
        mapping.update(pairs)
        if len(mapping) < len(pairs):
            for (key, _), key_line in zip(pairs, key_lines, strict=False):
                _claim_key(mapping, key, key_line, path)
        mapping.lines = dict(zip(mapping, key_lines, strict=False))
        return mapping

    try:
        return json.loads(
            text, object_pairs_hook=build, parse_float=WrittenNumber, parse_constant=str
        )
    except ValueError as error:
        message = f"broken JSON: {getattr(error, 'msg', 'a number is too long')}."
        line = getattr(error, "lineno", None)
        raise error_at(path, line, "bad-json", message, "Mend the syntax there.") from None


def _json_objects(text: str, path: str) -> Iterator[tuple[int, list[int]]]:
    """Yields the line of each object and of its keys, in the order in which objects close."""
    open_values: list[tuple[int, list[int]]] = []
    line = 1
    for mark in _json_structure(text):
        if mark == "\n":
            line += 1
        elif mark in "{[":
            open_values.append((line, []))
            if len(open_values) > NESTING:
                raise too_deep(path, line)
        elif not open_values:
            continue
        elif mark == ":":
            open_values[-1][1].append(line)
        elif mark == "]":
            open_values.pop()
        elif mark == "}":
            yield open_values.pop()


def _json_structure(text: str) -> str:
    """Returns the brackets, colons and line ends outside strings.

    Each colon is on the line of its key.
    """
    data = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = re.sub(rb'"(\n+):', rb'":\1', data.translate(None, _NOT_STRUCTURE))
    # Most strings are empty by now, and `replace` drops those far quicker than a pattern does.
    return re.sub(rb'"[^"]*"?', b"", marks.replace(b'""', b"")).decode()


class _YamlReader:
    """Builds values from parser events, which bounds depth and aliases before they cost."""

    def __init__(self, text: str, path: str, first_line: int) -> None:
        self._next = _Loader(text).get_event
        self._path = path
        self._first_line = first_line
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._expanded = 0
        self._allowance = ALIAS_EXPANSION + 10 * len(text)

    def documents(self) -> list[Any]:
        documents = []
        while (event := self._next()) is not None:
            if type(event) is yaml.DocumentStartEvent:
                documents.append(self._value(self._next(), 1))
        return documents

    def _value(self, event: Any, depth: int) -> Any:
        check_deadline()
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event)
        if event.tag not in _PLAIN_TAGS:
            raise self._error(event, f"the tag {quote(event.tag)} is not supported.", "Remove it.")
        expanded, end = self._expanded, event
        if kind is yaml.ScalarEvent:
            value = _typed(event.value) if event.implicit[0] else event.value
        elif depth > NESTING:
            raise too_deep(self._path, self._line(event))
        elif kind is yaml.MappingStartEvent:
            value, end = self._mapping(event, depth)
        else:
            value = []
            while type(end := self._next()) is not yaml.SequenceEndEvent:
                value.append(self._value(end, depth + 1))
        if event.anchor:
            size = end.end_mark.index - event.start_mark.index + self._expanded - expanded
            self._anchors[event.anchor] = (value, size)
        return value

    def _mapping(self, start: Any, depth: int) -> tuple[Located, Any]:
        mapping, inherited = Located(self._line(start)), []
        while type(event := self._next()) is not yaml.MappingEndEvent:
            if type(event) is not yaml.ScalarEvent:
                raise self._error(event, "a key must be plain text.", "Put quotes round it.")
            value = self._value(self._next(), depth + 1)
            if event.value == "<<" and event.implicit[0]:
                inherited += value if isinstance(value, list) else [value]
            else:
                _claim_key(mapping, event.value, self._line(event), self._path)
                mapping[event.value] = value
        for parent in inherited:
            if not isinstance(parent, dict):
                raise self._error(start, "`<<` merges mappings only.", "Point it at a mapping.")
            mapping.update({key: value for key, value in parent.items() if key not in mapping})
        return mapping, event

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            message = f"the alias *{event.anchor} has no complete anchor before it."
            raise self._error(event, message, "Put quotes round text that starts with `*`.")
        value, size = self._anchors[event.anchor]
        self._expanded += size
        if self._expanded > self._allowance:
            message = f"aliases expand past the limit of {self._allowance:,} characters."
            raise error_at(self._path, self._line(event), "too-large", message, "Use fewer.")
        return value

    def _line(self, event: Any) -> int:
        return self._first_line + event.start_mark.line

    def _error(self, event: Any, message: str, hint: str) -> InputError:
        return error_at(self._path, self._line(event), "bad-yaml", message, hint)


def _typed(text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if text[0] in "-0123456789" and (number := _NUMBER.fullmatch(text)):
        return WrittenNumber(text) if number[1] else int(text)
    return text


def _claim_key(mapping: Located, key: str, line: int, path: str) -> None:
    if key in mapping.lines:
        message = f"duplicate key {quote(key)}; it is first given at line {mapping.lines[key]}."
        raise error_at(path, line, "duplicate-key", message, "Keep one of the two.")
    mapping.lines[key] = line


class _Dumper(_SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def resolve(self, *arguments: Any) -> Any:
        check_deadline()  # this is all the Python that runs while the nodes are written out
        return super().resolve(*arguments)

    def text(self, text: str) -> yaml.Node:
        check_deadline()
        style = "|" if "\n" in text else None if _typed(text) is text else "'"
        if any(character in text for character in "\x85\u2028\u2029"):
            style = '"'  # anywhere else, YAML reads these as line breaks
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def number(self, number: float) -> yaml.Node:
        text = repr(number)
        if "." not in text:
            text = text.replace("e", ".0e")
        return self.represent_scalar("tag:yaml.org,2002:float", text)

    def sequence(self, items: list[Any]) -> yaml.Node:
        short = all(isinstance(item, str) and "\n" not in item for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=short)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(float, _Dumper.number)
_Dumper.add_representer(list, _Dumper.sequence)


def dump_yaml(value: Any) -> str:
    """Writes YAML that `load_yaml` reads back as `value`."""
    dumper: Any = _Dumper
    return yaml.dump(value, Dumper=dumper, sort_keys=False, allow_unicode=True, width=100)
