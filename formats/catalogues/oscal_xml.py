"""Gives OSCAL's XML the shape of its JSON, as far as decisis reads it."""

from typing import Any

from ..xml_elements import Element, parse_xml
from ..yaml_json import Located

_REPEATED = {
    *("group", "control", "param", "prop", "link", "part", "import", "resource", "rlink"),
    *("component", "control-implementation", "implemented-requirement", "responsible-role"),
    *("risk", "characterization", "facet", "mitigating-factor", "value", "with-id", "party-uuid"),
}
_LIST_KEYS = {name: f"{name}s" for name in _REPEATED} | {
    "party": "parties",
    **{name: name for name in ("choice", "matching", "include-controls", "exclude-controls")},
}
_TEXTS = {
    *("title", "label", "description", "version", "name", "status", "deadline", "statement"),
    *("choice", "value", "with-id", "party-uuid"),
}
_BLOCKS = {"p", "ul", "ol", "li", "pre", "table", "tr", "blockquote", "h1", "h2", "h3", "h4"}


def as_json_shape(text: str, path: str) -> dict[str, Any]:
    root = parse_xml(text, path)
    return {root.name: _mapping(root)}


def _mapping(element: Element) -> Located:
    mapping = Located(element.line)
    mapping.update(element.attributes)
    paragraphs = []
    for child in element.children:
        if child.name in _BLOCKS:
            paragraphs.append(_markup(child))
            continue
        value = _markup(child) if child.name in _TEXTS else _mapping(child)
        key = _LIST_KEYS.get(child.name, child.name)
        mapping.lines.setdefault(key, child.line)
        if child.name not in _LIST_KEYS:
            mapping[key] = value
        elif isinstance(mapping.get(key), list):
            mapping[key].append(value)
        else:
            mapping[key] = [value]
    if paragraphs:
        mapping["prose"] = "\n".join(paragraphs)
    return mapping


def _markup(element: Element) -> str:
    """Returns its text, with a line for each paragraph and JSON's spelling of a parameter."""
    lines = (" ".join(line.split()) for line in _with_breaks(element).split("\0"))
    return "\n".join(filter(None, lines))


def _with_breaks(element: Element) -> str:
    """Marks the ends of paragraphs with NUL, which no XML can hold."""
    if element.name == "insert":
        return f"{{{{ insert: param, {element.get('id-ref')} }}}}"
    parts = (part if isinstance(part, str) else _with_breaks(part) for part in element.content)
    text = "".join(parts)
    return f"\0{text}\0" if element.name in _BLOCKS else text
