"""Parses Markdown, reStructuredText and AsciiDoc into one common `Outline`."""

import posixpath

from .outline import Outline

MARKDOWN, RESTRUCTURED, ASCIIDOC = "markdown", "restructured", "asciidoc"

_MARKUPS = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdown", ".mkd", ".qmd"), MARKDOWN),
    **dict.fromkeys((".rst", ".rest"), RESTRUCTURED),
    **dict.fromkeys((".adoc", ".asciidoc"), ASCIIDOC),
}
SUFFIXES = tuple(_MARKUPS)
"""The file endings that can be records, in lower case."""


def markup_of(path: str) -> str:
    return _MARKUPS.get(posixpath.splitext(path)[1].lower(), MARKDOWN)


def parse_outline(text: str, markup: str, first_line: int = 1) -> Outline:
    # Most folders use one markup, so the others are never loaded.
    if markup == RESTRUCTURED:
        from .restructured import parse
    elif markup == ASCIIDOC:
        from .asciidoc import parse
    else:
        from .markdown import parse
    return parse(text, first_line)
