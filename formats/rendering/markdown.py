"""Markdown to HTML, with GitHub's extensions and without the markup of site generators."""

import re
from collections.abc import Iterator

import pyromark

from .alerts import open_alert

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_GFM
)
_GENERATOR_SIGNS = (
    *("{{", "{%", "{:", "{/", ":::", "!!!", "???", "TOC", "toc]"),
    *("\nimport ", "\nexport ", '\n=== "'),
)
_FENCE = re.compile(r"[\s>]*(`{3,}|~{3,})")
_LEFT_OUT_LINE = re.compile(
    r"""import\s.*["'];?|export\s+(?:const|default)\s.*|\[\[?_?(?:TOC|toc)_?\]\]?"""
    r"|[*-] (?:TOC|Table of [Cc]ontents)"
)
_COLON_BLOCK = re.compile(r"\s*:{3,} *(?:\{\.?(?:callout-)?)?([\w-]*)\}? *\[?(.*?)\]?")
_INDENTED_BLOCK = re.compile(r'(?:(?:!!!|\?\?\?\+?) +([\w-]+)|===)(?: +"(.*)")?')
_INLINE = re.compile(
    r"(?P<code>`[^`]*`)"
    r"|\{\{[<%](?P<shortcode>[^{}]*)[>%]\}\}|\{%(?P<liquid>[^{}]*)%\}"
    r"|\{\{ *(?:site\.|page\.|#)[^{}]*\}\}|\{:[^{}]*\}|\{/\*[^{}]*\*/\}"
)
_CODE_TAGS = ("highlight", "mermaid")
_PLAIN_TAG = re.compile(r"<([A-Za-z][\w.:-]*)(?: [^<>=]*)?(?<!/)>")
_CLOSING_TAG = re.compile(r"</([\w.:-]+)")
_NEEDS_NO_CLOSING = {"br", "hr", "li", "p", "td", "th", "tr", "dd", "dt", "wbr"}
_FOOTNOTE = re.compile(r'(class="footnote-reference"><a href="#|class="footnote-definition" id=")')
_ALIGNMENT = re.compile(r'(<t[dh]) style="text-align: (\w+)"')


def to_html(text: str) -> str:
    lined = f"\n{text}"
    if any(sign in lined for sign in _GENERATOR_SIGNS):
        text = "\n".join(_without_generator_markup(text.split("\n")))
    options = _OPTIONS
    # `[[1]](url)` is an ordinary link, which the wiki syntax would break.
    if "[[" in text and "]](" not in text:
        options |= pyromark.Options.ENABLE_WIKILINKS
    html = pyromark.html(text, options=options)
    if "<" in text:
        html = _with_placeholders_as_text(html)
    if "[^" in text:
        html = _FOOTNOTE.sub(r"\1footnote-", html)
    return _ALIGNMENT.sub(r'\1 align="\2"', html)


def _with_placeholders_as_text(html: str) -> str:
    """Escapes a tag that has no attribute and is never closed, as in `List<Order>`."""
    is_html = {name.lower() for name in _CLOSING_TAG.findall(html)} | _NEEDS_NO_CLOSING
    return _PLAIN_TAG.sub(
        lambda tag: tag[0] if tag[1].lower() in is_html else f"&lt;{tag[0][1:]}", html
    )


def _without_generator_markup(lines: list[str]) -> Iterator[str]:
    """Drops imports and shortcodes, and turns the admonitions of generators into HTML."""
    fence, closers = "", []
    indented_closer: str | None = None
    for line in lines:
        if indented_closer is not None:
            if line[:4].strip():
                yield indented_closer
                indented_closer = None
            else:
                line = line[4:]
        marks = _FENCE.match(line)
        if fence:
            if marks and marks[1].startswith(fence):
                fence = ""
            yield line
        elif marks:
            fence = marks[1]
            yield line
        elif block := _INDENTED_BLOCK.fullmatch(line.rstrip()):
            yield f"{indented_closer or ''}\n{open_alert(block[1] or 'note', block[2] or '')}\n"
            indented_closer = "\n</blockquote>\n"
        elif block := _COLON_BLOCK.fullmatch(line.rstrip()[:300]):
            yield _colon_block(block[1], block[2], closers)
        elif not _LEFT_OUT_LINE.fullmatch(line.rstrip()):
            yield _INLINE.sub(_inline, line)


def _colon_block(kind: str, title: str, closers: list[str]) -> str:
    """Opens or closes a `:::note` block."""
    if not kind and not title:
        return closers.pop() if closers else ""
    closers.append("\n</blockquote>\n" if kind else "")
    return f"\n{open_alert(kind, title.strip('{}'))}\n" if kind else ""


def _inline(match: re.Match[str]) -> str:
    """Keeps what a shortcode says of a link, an image or code, and drops the rest."""
    if match["code"]:
        return match[0]
    name, _, arguments = (match["shortcode"] or match["liquid"] or "").strip("- ").partition(" ")
    if name in ("ref", "relref", "link", "post_url"):
        return arguments.strip("\"' ")
    if name == "figure" and (source := re.search(r'src="([^"]*)"', arguments)):
        return f"![](<{source[1]}>)"
    if name in _CODE_TAGS:
        return f"~~~~{arguments.partition(' ')[0] if name == 'highlight' else name}"
    return "~~~~" if name.removeprefix("/").removeprefix("end") in _CODE_TAGS else ""
