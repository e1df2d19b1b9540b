"""Parses raw HTML inside Markdown: centred titles, header tables and folded details."""

import re
from html import unescape

from .outline import HEADING, ITEM, PARAGRAPH, ROW, Block, Span, single_spaced

_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(pre|script|style)\b.*?(?:</\1>|\Z)|<(/?)(\w+)\b([^<>]*)>", re.S | re.I
)
_HREF = re.compile(r"""href=["']([^"']*)""")
_COMPONENT = re.compile(r"<(?:[A-Z][a-z]|[A-Z]{2,9}[a-z]|[a-z]{1,20}-)")
_SHOWN = re.compile(r"""\s(status|text|label|value|state)=["']([^"']{1,100})""")
_KINDS = {
    **{f"h{rank}": HEADING for rank in range(1, 7)},
    **dict.fromkeys(("p", "div", "br", "summary", "table", "dt", "dd"), PARAGRAPH),
    "li": ITEM,
    "tr": ROW,
}


def component_text(tag: str) -> str:
    """Returns what a site generator's component shows: `<Badge text="Accepted" />` as its text."""
    shown = _COMPONENT.match(tag) and _SHOWN.search(tag)
    if not shown:
        return ""
    return f"Status: {unescape(shown[2])}" if shown[1] == "status" else unescape(shown[2])


def parse_html(html: str, line: int) -> list[Block]:
    blocks: list[Block] = []
    pieces: list[str] = []
    links: list[Span] = []
    kind, level, start_line = PARAGRAPH, 0, line
    position = size = 0
    link = None
    html += "<p>"
    for tag in _MARKUP.finditer(html):
        raw = html[position : tag.start()]
        line += html.count("\n", position, tag.end())
        position = tag.end()
        name, closes = (tag[3] or "").lower(), bool(tag[2])
        text = single_spaced(f"<{unescape(raw)}>")[1:-1] if kind == ROW else unescape(raw)
        pieces.append(text + "\t" if closes and name in ("td", "th") else text)
        size += len(pieces[-1])
        if shown := component_text(tag[0]):
            pieces.append(shown)
            size += len(shown)
        if name == "a" and closes and link:
            links.append(link._replace(end=size))
        elif name == "a":
            href = _HREF.search(tag[4])
            link = Span(size, size, unescape(href[1])) if href else None
        elif name in _KINDS and (kind != ROW or name in ("tr", "table")):
            block = Block(kind, "".join(pieces), start_line, level, links).part(0)
            blocks += [block] if block.text else []
            kind = PARAGRAPH if closes else _KINDS[name]
            level = int(name[1]) if kind == HEADING else int(kind == ITEM)
            pieces, links, size, start_line, link = [], [], 0, line, None
    return blocks
