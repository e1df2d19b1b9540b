"""Parses Turtle and JSON-LD into triples. Nothing is fetched, and no other file is opened."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import rdflib
from rdflib.plugins.parsers.jsonld import to_rdf
from rdflib.plugins.parsers.notation3 import BadSyntax

from ...ontology.errors import error_at, quote
from ...ontology.limits import NESTING, too_deep
from ..yaml_json import Located, load_json
from .terms import BASE

# rdflib logs a traceback for each ill-typed literal. The reader reports those with their place.
logging.getLogger("rdflib").addHandler(logging.NullHandler())

_TURTLE_TOKEN = re.compile(
    r'"""(?:[^"\\]+|\\.|"(?!""))*(?:""")?|"(?:[^"\\\n]+|\\.)*"?'
    r"|'''(?:[^'\\]+|\\.|'(?!''))*(?:''')?|'(?:[^'\\\n]+|\\.)*'?"
    r"|^<(?P<subject>[^<>\s]*)>|<[^<>\s]*>|#[^\n]*|\\.|(?P<open>[\[(])|(?P<close>[\])])",
    re.MULTILINE | re.DOTALL,
)
_RELATIVE_TO = "file:///"


class Parsed(NamedTuple):
    triples: list[Any]
    """In the order of the file."""
    lines: dict[str, int]
    """Where a subject's description starts, if its IRI is written out there."""


class _Recorder(rdflib.Graph):
    """Keeps the parser's order, which a graph would lose, and spares indexing."""

    def __init__(self) -> None:
        super().__init__(bind_namespaces="none")
        self.recorded: list[Any] = []

    def add(self, triple: Any) -> Self:
        self.recorded.append(triple)
        return self


def parse_turtle(text: str, path: str) -> Parsed:
    lines, graph = _scan_turtle(text, path), _Recorder()
    try:
        # Without a last line break, the parser runs off the end of a file that is cut short.
        graph.parse(data=f"{text}\n", format="turtle", publicID=_RELATIVE_TO)
    except BadSyntax as error:
        line = min(error.lines, text.rstrip().count("\n")) + 1
        message = f"broken Turtle: {str(error._why).rstrip('.')}."
        raise error_at(path, line, "bad-rdf", message, "Mend the syntax there.") from None
    except Exception as error:  # the parser has no one class for what it cannot read
        message = f"broken Turtle: {quote(str(error))}."
        hint = "Look for a string or statement that is left open."
        raise error_at(path, None, "bad-rdf", message, hint) from None
    return Parsed(graph.recorded, lines)


def _scan_turtle(text: str, path: str) -> dict[str, int]:
    """Returns the lines of subjects. It also bounds the nesting, on which the parser recurses."""
    lines: dict[str, int] = {}
    line, position, depth = 1, 0, 0
    for token in _TURTLE_TOKEN.finditer(text):
        if token.lastgroup is None:
            continue
        line += text.count("\n", position, token.start())
        position = token.start()
        if token.lastgroup == "subject":
            lines.setdefault(token["subject"], line)
        elif (depth := depth + (1 if token["open"] else -1)) > NESTING:
            raise too_deep(path, line)
    return lines


def parse_jsonld(text: str, path: str) -> Parsed:
    value, lines, graph = load_json(text, path), {}, _Recorder()
    for node in _objects(value):
        _refuse_outside_context(node, path)
        if len(node) > 1 and str(node.get("@id")).startswith(BASE):
            lines.setdefault(node["@id"], node.line)
    try:
        to_rdf(value, graph, base=_RELATIVE_TO, version=1.1)
    except Exception as error:  # the parser has no one class for what it cannot read
        message = f"broken JSON-LD: {quote(str(error))}."
        raise error_at(path, None, "bad-rdf", message, "Check its @context and keywords.") from None
    return Parsed(graph.recorded, lines)


def _objects(value: Any) -> Iterator[Located]:
    if isinstance(value, Located):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _objects(item)


def _refuse_outside_context(node: Located, path: str) -> None:
    for key in ("@context", "@import"):
        if key in node and (key == "@import" or not _is_inline(node[key])):
            message = f"{key} points outside the file, and decisis follows no such reference."
            hint = "Write the context into the file."
            raise error_at(path, node.lines[key], "remote-context", message, hint)


def _is_inline(context: Any) -> bool:
    if isinstance(context, list):
        return all(map(_is_inline, context))
    return context is None or isinstance(context, dict)
