"""Writes users' text into Markdown, reStructuredText or AsciiDoc so that it stays text."""

import posixpath
import re
from urllib.parse import quote

from .display import one_line
from .markup import ASCIIDOC, MARKDOWN

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>&~|{}$]|(?<![^\W_])_|_(?![^\W_])")
# Code hosts act on these whatever is escaped: mentions, issue numbers, addresses and emoji.
_ACTED_ON = re.compile(r"[@#]\w|(?<!\w)[%!~&$]\w|://|www\.|\bGH-\d|:[\w+-]+:", re.I)
_RESTRUCTURED_SYNTAX = re.compile(r"[\\`*_|<>\[\]:@]")
_ASCIIDOC_SYNTAX = re.compile(r"[^\w ,.'\"?-]|_")


def markdown_text(text: str) -> str:
    """Escapes text as one line that builds no markup, for use behind something else on its line."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))


def hosted_text(text: str) -> str:
    """Escapes text for a page on GitHub or GitLab, where it must notify and link nobody."""
    words = one_line(text).split(" ")
    return " ".join(code(w) if _ACTED_ON.search(w) else markdown_text(w) for w in words)


def code(text: str) -> str:
    """Returns a Markdown code span."""
    text = one_line(text)
    fence = fence_for(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def fence_for(text: str, least: int) -> str:
    """Returns at least `least` backticks, and more than any run of them in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def markdown_cell(text: str) -> str:
    """Escapes as `hosted_text` does, for a table, where even code must escape its bars."""
    words = one_line(text).split(" ")
    return " ".join("\\|".join(map(hosted_text, word.split("|"))) for word in words)


def restructured_text(text: str) -> str:
    escaped = _RESTRUCTURED_SYNTAX.sub(r"\\\g<0>", one_line(text))
    # At the start of a line, `1.`, `-` or `..` would open a list or a directive.
    return f"\\{escaped}" if re.match(r"[^\w\\]|\w{1,4}[.)] ", escaped) else escaped


def asciidoc_text(text: str) -> str:
    return _ASCIIDOC_SYNTAX.sub(lambda match: f"&#{ord(match[0])};", one_line(text))


def page_link(text: str, path: str, markup: str, is_sphinx: bool) -> str:
    """Writes a link to a page by its relative path. The text must be escaped already."""
    if markup == MARKDOWN:
        return f"[{text}]({link_path(path)})"
    if markup == ASCIIDOC:
        return f"xref:{link_path(path)}[{text}]"
    if is_sphinx:
        return f":doc:`{text} <{posixpath.splitext(path)[0]}>`"
    return f"`{text} <{link_path(path)}>`__"


def link_path(path: str) -> str:
    """Returns a relative path as the target of a link. Letters of any script stay as they are."""
    return re.sub(r"[^\w./+-]", lambda match: quote(match[0]), path)
