"""Parses XML into elements that know their lines. Entities and deep nesting are refused."""

import re
from dataclasses import dataclass, field
from typing import Any
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from ..ontology.errors import error_at
from ..ontology.limits import NESTING, too_deep


@dataclass
class Element:
    namespace: str
    name: str
    attributes: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)
    content: list["str | Element"] = field(default_factory=list)
    """Its pieces of text and its children, in their order."""

    @property
    def text(self) -> str:
        return "".join(piece for piece in self.content if isinstance(piece, str)).strip()

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def all(self, name: str) -> list["Element"]:
        return [c for c in self.children if c.name == name and c.namespace == self.namespace]

    def first(self, name: str) -> "Element":
        """Returns the first child of a name. An absent child reads as an empty one."""
        return next(iter(self.all(name)), None) or Element(self.namespace, "", {}, self.line)

    def text_of(self, name: str = "text") -> str:
        return self.first(name).text

    def all_text(self) -> str:
        texts = [self.text, *(child.all_text() for child in self.children)]
        return "\n".join(filter(None, texts))


class _Builder:
    def __init__(self, path: str) -> None:
        self._path = path
        self._open = [Element("", "", {}, 0)]
        self.parser: Any = DefusedXMLParser(target=self)
        self.expat = self.parser.parser

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        line = self.expat.CurrentLineNumber
        if len(self._open) > NESTING:
            raise too_deep(self._path, line)
        namespace, _, name = tag.removeprefix("{").rpartition("}")
        element = Element(namespace, name, attributes, line)
        self._open[-1].children.append(element)
        self._open[-1].content.append(element)
        self._open.append(element)

    def end(self, tag: str) -> None:
        self._open.pop()

    def data(self, text: str) -> None:
        self._open[-1].content.append(text)

    def close(self) -> Element:
        return self._open[0].children[0]


def parse_xml(text: str, path: str) -> Element:
    builder = _Builder(path)
    try:
        builder.parser.feed(_declaration_first(text))
        return builder.parser.close()
    except DefusedXmlException:
        line, message = builder.expat.CurrentLineNumber, "declares an XML entity, which is refused."
        raise error_at(path, line, "bad-xml", message, "Remove the DOCTYPE.") from None
    except ParseError as error:
        message = f"broken XML: {ErrorString(error.code)}."
        hint = "Mend the syntax there. In text, write < as &lt; and & as &amp;."
        raise error_at(path, error.position[0], "bad-xml", message, hint) from None


def _declaration_first(text: str) -> str:
    """Moves leading blank lines behind the declaration.

    XML allows no blank lines before its declaration. Moving them keeps the line numbers.
    """
    return re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", text)
