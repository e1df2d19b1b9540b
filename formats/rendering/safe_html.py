"""Converts a record's text to HTML, and keeps only the tags and attributes that are harmless."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape, unescape

import nh3

from ..display import printable
from ..markup import ASCIIDOC, RESTRUCTURED
from .alerts import ALERTS
from .images import may_name_image

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_TAGS = {
    *HEADINGS,
    *("a", "abbr", "b", "br", "cite", "code", "del", "em", "i", "img", "input", "ins", "kbd"),
    *("mark", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "u", "var"),
    *("blockquote", "dd", "details", "div", "dl", "dt", "figcaption", "figure", "hr", "li", "ol"),
    *("p", "pre", "summary", "ul", "caption", "table", "tbody", "td", "tfoot", "th", "thead", "tr"),
}
_CELL = {"align", "colspan", "rowspan"}
_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes={
        "*": {"id"},
        "a": {"href", "name"},
        "abbr": {"title"},
        "code": {"class"},
        "details": {"open"},
        "div": {"align"},
        "img": {"src", "alt", "width"},
        "input": {"type", "checked"},
        "ol": {"start", "type"},
        "p": {"align"},
        "td": _CELL,
        "th": _CELL,
    },
    # Any other class could restyle the page around the record.
    allowed_classes={
        "blockquote": {f"markdown-alert-{kind}" for kind in ALERTS},
        "div": {"footnote-definition"},
        "p": {"block-title"},
    },
    url_schemes={"http", "https", "mailto", "name", "data"},
    link_rel=None,
)
# The cleaner writes every tag in this one form, and escapes each `<` in text.
_TAG = re.compile(r'(</?[a-z0-9]+(?: [a-z]+="[^"]*")*>)')
_ATTRIBUTE = re.compile(r' ([a-z]+)="([^"]*)"')


@lru_cache(maxsize=32)
def safe_html(text: str, markup: str) -> str:
    """Returns clean HTML whose links and images still have the targets that the record gives."""
    if markup == RESTRUCTURED:
        from .restructured import to_html
    elif markup == ASCIIDOC:
        from .asciidoc import to_html
    else:
        from .markdown import to_html
    text = printable(text)
    try:
        return _CLEANER.clean(to_html(text))
    except RecursionError:
        return f"<p>This is nested too deeply to be rendered.</p><pre>{escape(text)}</pre>"


def split_tags(html: str) -> list[str]:
    """Splits clean HTML, so that text is at the even positions and tags at the odd ones."""
    return _TAG.split(html)


def tag_name(tag: str) -> str:
    """Returns the name of a tag, with its slash if it is a closing one."""
    return tag[1:-1].partition(" ")[0]


def attributes(tag: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in _ATTRIBUTE.findall(tag)}


def image_targets(text: str, markup: str) -> Iterator[str]:
    """Yields the target of each image that a record shows or links to."""
    if may_name_image(text):
        for tag in split_tags(safe_html(text, markup))[1::2]:
            found = attributes(tag)
            target = found.get("src") or found.get("href", "")
            if may_name_image(target):
                yield target
