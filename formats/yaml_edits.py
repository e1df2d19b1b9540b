"""Changes single keys in YAML or JSON text, and leaves every other character as it is."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from ..ontology.errors import InputError
from ..ontology.keywords import parse_keyword
from ..ontology.values import spelling_key
from .yaml_json import load_yaml


class MappingEditor:
    """Edits one mapping: the entity `id` of a native file, or else the top one.

    Raises ValueError if the text has no such mapping. `text` is the result so far.
    """

    def __init__(self, text: str, id: str | None = None, is_json: bool = False) -> None:
        self.text = text
        self._id = id
        self._is_json = is_json
        self._mapping = self._find()

    def has(self, key: str) -> bool:
        return self._entry(key) is not None

    def set(self, key: str, value: str) -> None:
        """Replaces a value in its own style of quotes, or adds the key after the last one."""
        entry = self._entry(key)
        style = getattr(entry[1], "style", None) if entry else None
        self.set_written(key, self._scalar(value, style))

    def set_written(self, key: str, written: str) -> None:
        """Sets a key to a value that is already YAML. Its further lines must be indented."""
        entry = self._entry(key)
        if entry is None:
            self._add(key, written)
            return
        colon = self.text.index(":", _end(entry[0])) + 1
        start, end = _start(entry[1]), self._value_end(entry)
        if not colon < start < end or "\n" in self.text[colon:start]:
            start = colon
            if not written.startswith("\n"):
                written = f" {written}"
        elif written.startswith("\n"):
            start = colon
        if written.lstrip().startswith("|"):
            # A comment behind the old value must not become part of the block of text.
            header, _, rest = written.partition("\n")
            comment = self.text[end : self._line_end(end)]
            written, end = f"{header}{comment}\n{rest}", end + len(comment)
        self._splice(start, end, written)

    def extend(self, key: str, items: Sequence[str]) -> None:
        """Adds to a list. A single value becomes a list."""
        entry = self._entry(key)
        listed = ", ".join(self._scalar(item, in_list=True) for item in items)
        if entry is None or not entry[1].value or entry[1].value in ("~", "null"):
            self.set_written(key, f"[{listed}]")
            return
        old = entry[1]
        if _start(old) < _end(entry[0]):
            raise ValueError(f"{key} is an alias, which other entries may share")
        if not isinstance(old, yaml.SequenceNode):
            self.set_written(key, f"[{self.text[_start(old) : _end(old)]}, {listed}]")
        elif old.flow_style:
            last = old.value[-1]
            gap = self._gap_before(last)
            added = "".join(f",{gap}{self._scalar(item, in_list=True)}" for item in items)
            self._splice(_end(last), _end(last), added)
        else:
            last = old.value[-1]
            dash = self.text[self._line_start(_start(last)) : _start(last)]
            style = getattr(last, "style", None)
            end = self._line_end(self._value_end(entry))
            self._splice(end, end, "".join(f"\n{dash}{self._scalar(i, style)}" for i in items))

    def append_mapping(self, key: str, values: Mapping[str, str]) -> None:
        """Adds a mapping to a list that has items."""
        entry = self._entry(key)
        if entry is None or not isinstance(entry[1], yaml.SequenceNode) or not entry[1].value:
            raise ValueError(f"{key} is no list")
        last = entry[1].value[-1]
        pairs = [f"{name}: {self._scalar(value, in_list=True)}" for name, value in values.items()]
        if entry[1].flow_style:
            self._splice(_end(last), _end(last), f", {{{', '.join(pairs)}}}")
            return
        dash = self.text[self._line_start(_start(last)) : _start(last)]
        end = self._line_end(self._value_end(entry))
        self._splice(end, end, f"\n{dash}" + f"\n{' ' * len(dash)}".join(pairs))

    def replace_item(self, key: str, old: str, new: str) -> bool:
        """Replaces one keyword of a list. False if the list does not hold it."""
        entry = self._entry(key)
        if entry is None:
            return False
        for item in entry[1].value if isinstance(entry[1], yaml.SequenceNode) else [entry[1]]:
            if isinstance(item, yaml.ScalarNode) and parse_keyword(item.value) == old:
                self._splice(_start(item), _end(item), self._scalar(new, item.style, True))
                return True
        return False

    def remove(self, key: str) -> None:
        if entry := self._entry(key):
            entries = self._mapping.value
            position = entries.index(entry)
            if position == 0:
                self._splice(_start(entry[0]), _start(entries[1][0]), "")
            elif self._mapping.flow_style:
                self._splice(self._value_end(entries[position - 1]), self._value_end(entry), "")
            else:
                start = self._line_start(_start(entry[0])) - 1
                self._splice(start, self._line_end(self._value_end(entry)), "")

    def _add(self, key: str, written: str) -> None:
        last = self._mapping.value[-1]
        end = self._value_end(last)
        space = "" if written.startswith("\n") else " "
        pair = f"{self._scalar(key)}:{space}{written}"
        if self._mapping.flow_style:
            self._splice(end, end, f",{self._gap_before(last[0])}{pair}")
        else:
            end = self._line_end(end)
            self._splice(end, end, f"\n{' ' * last[0].start_mark.column}{pair}")

    def _entry(self, key: str) -> tuple[Any, Any] | None:
        entries = self._mapping.value
        return next((e for e in entries if spelling_key(e[0].value) == spelling_key(key)), None)

    def _value_end(self, entry: tuple[Any, Any]) -> int:
        key, value = entry
        colon = self.text.index(":", _end(key)) + 1
        if _start(value) < colon - 1:  # an alias has the place of its anchor
            alias = self.text.index("*", colon)
            return alias + len(self.text[alias:].split(None, 1)[0].rstrip(",]}"))
        # A block collection ends where the next key starts, past any comment on that key.
        if isinstance(value, yaml.MappingNode) and not value.flow_style:
            return self._value_end(value.value[-1])
        if isinstance(value, yaml.SequenceNode) and not value.flow_style:
            return self._value_end((key, value.value[-1]))
        return len(self.text[: max(_end(value), colon)].rstrip())

    def _scalar(self, value: str, style: str | None = None, in_list: bool = False) -> str:
        if style == "'" and value.isprintable():
            return "'{}'".format(value.replace("'", "''"))
        in_flow = in_list or self._mapping.flow_style
        if self._is_json or style == '"' or not _can_be_plain(value, in_flow):
            return json.dumps(value, ensure_ascii=not value.isprintable())
        return value

    def _gap_before(self, node: Any) -> str:
        """Returns the gap between items of a flow collection: a space, or a new line's indent."""
        indent = self.text[self._line_start(_start(node)) : _start(node)]
        return " " if indent.strip() else f"\n{indent}"

    def _line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def _line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end

    def _splice(self, start: int, end: int, written: str) -> None:
        self.text = self.text[:start] + written + self.text[end:]
        self._mapping = self._find()

    def _find(self) -> Any:
        # JSON may be indented with tabs, which YAML forbids.
        source = self.text.replace("\t", " ") if self._is_json else self.text
        try:
            documents = list(yaml.compose_all(source, yaml.BaseLoader))
        except yaml.YAMLError as error:
            raise ValueError("it is not YAML that can be edited") from error
        for top in documents:
            if isinstance(top, yaml.MappingNode) and top.value:
                for mapping in _entities(top) if self._id else [top]:
                    if _id_of(mapping) == self._id or not self._id:
                        return mapping
        raise ValueError("its keys were not found")


def _entities(top: yaml.MappingNode) -> Iterator[yaml.MappingNode]:
    for _, section in top.value:
        for item in section.value if isinstance(section, yaml.SequenceNode) else [section]:
            if isinstance(item, yaml.MappingNode):
                yield item


def _id_of(mapping: yaml.MappingNode) -> str | None:
    for key, value in mapping.value:
        if isinstance(value, yaml.ScalarNode) and spelling_key(str(key.value)) == "id":
            return parse_keyword(value.value)
    return None


def _can_be_plain(value: str, in_flow: bool) -> bool:
    if not value.isprintable() or value.lower() in ("yes", "no", "on", "off"):
        return False
    source, expected = (f"[{value}]", [value]) if in_flow else (value, value)
    try:
        return load_yaml(f"key: {source}", "") == [{"key": expected}]
    except InputError:
        return False


def _start(node: Any) -> int:
    return node.start_mark.index


def _end(node: Any) -> int:
    return node.end_mark.index
