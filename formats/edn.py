"""Parses EDN, and the Clojure around it, into forms with their lines. Nothing is evaluated."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..ontology.errors import InputError, error_at, quote
from ..ontology.limits import NESTING, too_deep

_TOKEN = re.compile(
    r"""(?:[\s,]+|;[^\n]*|\#![^\n]*)*
    (?: (?P<string>\#?"[^"\\]*(?:\\.[^"\\]*)*")
      | (?P<open>[(\[{]|\#[({])
      | (?P<close>[)\]}])
      | (?P<prefix>~@|\#\?@?|\#[_'=^]|['`~@^]|\#(?!\#)[^\s,;"()\[\]{}\\]+)
      | (?P<atom>(?:\\.|\#\#|[^"\\\#])[^\s,;"()\[\]{}\\@^`~]*)
      | (?P<end>\Z)
      | (?P<stray>.) )""",
    re.VERBOSE | re.DOTALL,
)
_COLLECTIONS = {
    "(": ("list", ")"),
    "#(": ("list", ")"),
    "[": ("vector", "]"),
    "{": ("map", "}"),
    "#{": ("set", "}"),
}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3]?[0-7]{1,2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", '"': '"', "\\": "\\"}


class Form(NamedTuple):
    kind: str
    """string, regex, atom, list, vector, map, set, or a prefix such as `'` or `#inst`."""
    text: str
    """A string's content, or an atom's spelling."""
    items: list["Form"]
    """A collection's members, or the one form after a prefix."""
    line: int
    span: slice


def read_forms(text: str, path: str) -> Iterator[Form]:
    reader = _Reader(text, path)
    while (form := reader.next(1)).kind != "end":
        if form.kind == "close":
            raise reader.error(form.line, f"{quote(form.text)} closes nothing.", "Remove it.")
        yield form


class _Reader:
    def __init__(self, text: str, path: str) -> None:
        self._text = text
        self._path = path
        self._line = 1
        self._start = self._end = 0

    def next(self, depth: int) -> Form:
        """Returns the next form, or a `close` or `end`.

        Metadata and discarded forms are passed over.
        """
        while True:
            kind, text = self._token()
            line, start, items = self._line, self._start, []
            if kind in ("open", "prefix") and depth > NESTING:
                raise too_deep(self._path, line)
            if kind == "open":
                kind, items = _COLLECTIONS[text][0], self._members(text, line, depth)
            elif kind == "prefix":
                kind, items = text, [self.next(depth + 1)]
                if items[0].kind in ("close", "end"):
                    raise self.error(line, f"nothing follows {quote(text)}.", "Remove it.")
            elif kind == "string":
                kind, text = ("regex", text) if text[0] == "#" else (kind, self._string(text))
            if kind not in ("#_", "^", "#^"):
                return Form(kind, text, items, line, slice(start, self._end))

    def _token(self) -> tuple[str, str]:
        token: Any = _TOKEN.match(self._text, self._end)
        kind = token.lastgroup
        self._line += self._text.count("\n", self._start, token.start(kind))
        self._start, self._end = token.span(kind)
        if kind == "stray":
            is_string = self._text.startswith(('"', '#"'), self._start)
            problem = "a string is never closed" if is_string else f"stray {quote(token[kind])}"
            raise self.error(self._line, f"{problem}.", "Mend the syntax there.")
        return kind, token[kind]

    def _members(self, opening: str, line: int, depth: int) -> list[Form]:
        members, closing = [], _COLLECTIONS[opening][1]
        while (form := self.next(depth + 1)).kind not in ("close", "end"):
            members.append(form)
        if form.kind == "end":
            raise self.error(line, f"{quote(opening)} is never closed.", f"Add its `{closing}`.")
        if form.text != closing:
            message = f"{quote(form.text)} does not close the {quote(opening)} of line {line}."
            raise self.error(form.line, message, "Balance the brackets.")
        return members

    def _string(self, literal: str) -> str:
        def unescape(match: re.Match[str]) -> str:
            code = match[1]
            if code in _ESCAPED:
                return _ESCAPED[code]
            if len(code) == 5 or code[0] in "01234567":
                return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))
            line = self._line + match.string.count("\n", 0, match.start())
            raise self.error(line, f"unknown escape \\{code}.", "Write a backslash as `\\\\`.")

        text = _ESCAPE.sub(unescape, literal[1:-1])
        # Escapes spell a character beyond U+FFFF as two surrogates.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def error(self, line: int, message: str, hint: str) -> InputError:
        return error_at(self._path, line, "bad-edn", f"broken EDN: {message}", hint)
