"""A record's text as HTML that can do nothing but be read."""

import posixpath
import re
from typing import Any
from urllib.parse import quote, unquote

import nh3
import pyromark
from markupsafe import Markup

from ...formats.plain import printable
from ...ontology.keywords import as_name, namespace_of

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
# No images: they would load from other hosts. No ids or classes: they would reach into the page.
_TAGS = {
    *("a", "blockquote", "br", "code", "del", "em", "hr", "li", "ol", "p", "pre", "strong", "ul"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "tbody", "td", "th", "thead", "tr"),
}
_COMMENT = re.compile(rb"\s*<!--.*-->\s*", re.DOTALL)
_BREAK = re.compile(rb"<br ?/?>", re.IGNORECASE)
_IMAGE = re.compile(r'<img src="[^"]*" alt="([^"]*)"[^>]*>')
_TITLE = re.compile(r"\A\s*<h1>.*?</h1>", re.DOTALL)
_NOT_MARKDOWN = (".rst", ".rest", ".adoc", ".asciidoc")


def prose(entity: Any) -> Markup:
    text = printable(entity["body"])
    if entity.get("origin", {}).get("path", "").lower().endswith(_NOT_MARKDOWN):
        return Markup('<pre class="source">{}</pre>').format(text.strip("\n"))

    def link(tag: str, attribute: str, target: str) -> str | None:
        if attribute != "href" or re.match(r"https?:|mailto:", target, re.IGNORECASE):
            return target
        stem, suffix = posixpath.splitext(unquote(target.partition("#")[0]))
        if "/" in stem.removeprefix("./") or suffix.lower() != ".md":
            return None
        return quote(f"/entity/{namespace_of(entity['id'])}/{as_name(stem.removeprefix('./'))}")

    html = pyromark.html(_html_as_text(text), options=_OPTIONS)
    html = _IMAGE.sub(r"<em>[image: \1]</em>", _TITLE.sub("", html))
    allowed = {"a": {"href"}, "ol": {"start"}}
    return Markup(nh3.clean(html, tags=_TAGS, attributes=allowed, attribute_filter=link))


def _html_as_text(text: str) -> str:
    """Escapes the HTML in Markdown, so that `List<Order>` is shown and not dropped."""
    if "<" not in text:
        return text
    source, pieces, position = text.encode(), [], 0
    for event, place in pyromark.events_with_range(text, options=_OPTIONS):
        is_html = isinstance(event, dict) and (
            "InlineHtml" in event or event.get("End") == "HtmlBlock"
        )
        html = source[place["start"] : place["end"]] if is_html else b""
        if html and not (_COMMENT.fullmatch(html) or _BREAK.fullmatch(html)):
            pieces += source[position : place["start"]], html.replace(b"<", b"&lt;")
            position = place["end"]
    return b"".join([*pieces, source[position:]]).decode()
