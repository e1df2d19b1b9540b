"""Finishes a record's clean HTML: anchors and contents, links, images, alerts and code."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape, unescape
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from ..markup.outline import BY_NAME
from .code import code_block
from .safe_html import HEADINGS, attributes, safe_html, split_tags, tag_name

_BARE_URL = re.compile(r"\b(?:https?://|www\.)[^\s<>\"`]{3,2000}")
_OTHER_SITE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_EMBEDDED_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,")
_CUSTOM_ID = re.compile(r" *\{#([\w-]+)\}$")
_NOT_IN_ANCHOR = re.compile(r"[^\w\s-]")
_ANCHOR_GAP = re.compile(r"[\s_-]+")
_LANGUAGE = re.compile(r"language-\{?\.?([\w+#-]{1,30})")
_BLOCK_END = re.compile(r"</(?:p|li|h\d|tr|pre|dd)> *")
_ANY_TAG = re.compile(r"<[^>]*>")
_CLOSING_PUNCTUATION = ".,:;!?'*_~]}。，）"


class Destination(NamedTuple):
    address: str
    title: str = ""
    """What it leads to, shown when the link has no text of its own."""


class Targets(Protocol):
    """Where the references of one record lead."""

    def link(self, target: str) -> Destination | None: ...

    def image(self, target: str) -> str | None: ...

    def code(self, text: str) -> Destination | None:
        """Returns where a file name in backticks leads."""
        ...

    def mentions(self, text: str) -> Iterable[tuple[int, int, Destination]]:
        """Returns the start and end of each reference in plain text, such as `ADR 7`."""
        ...


class Heading(NamedTuple):
    level: int
    anchor: str
    text: str


class Article(NamedTuple):
    html: str
    headings: list[Heading]

    @property
    def text(self) -> str:
        """Its words for a search index, with a line for each paragraph."""
        lines = _BLOCK_END.split(self.html.replace("\n", " "))
        return unescape(_ANY_TAG.sub("", "\n".join(lines).replace("</td>", " ")))


def render(text: str, markup: str, title: str, targets: Targets) -> Article:
    """Renders a record. The heading that gives its title is left to the page."""
    return _Finisher(split_tags(safe_html(text, markup)), targets).finish(title)


@lru_cache(maxsize=1_024)
def anchor(text: str) -> str:
    """Returns one spelling for the anchors that GitHub, Sphinx and Asciidoctor make of a text."""
    return _ANCHOR_GAP.sub("-", _NOT_IN_ANCHOR.sub("", unquote(text).lower())).strip("-")


class _Finisher:
    """Rewrites the parts in place. Whatever it writes is escaped, or was clean already."""

    def __init__(self, parts: list[str], targets: Targets) -> None:
        self._parts = parts
        self._names = [tag_name(part) if n % 2 else "" for n, part in enumerate(parts)]
        self._targets = targets
        self._anchors: dict[str, str] = {}
        """Each anchor of this page, with the heading that it stands for."""
        self._repeats = Counter[str]()
        self._unnamed: list[str] = []

    def finish(self, title: str) -> Article:
        self._drop_title(title)
        headings = self._make_anchors()
        position = 0
        while position < len(self._parts):
            position = self._rewrite(position) + 1
        return Article("".join(self._parts), headings)

    def _end(self, start: int) -> int:
        """Returns the position of the closing tag of an element that does not nest."""
        try:
            return self._names.index(f"/{self._names[start]}", start)
        except ValueError:
            return start

    def _text(self, start: int, end: int) -> str:
        return unescape("".join(self._parts[start + 1 : end : 2]))

    def _replace(self, start: int, end: int, html: str) -> None:
        self._parts[start : end + 1] = [html] + [""] * (end - start)
        self._names[start : end + 1] = [""] * (end - start + 1)

    def _drop_title(self, title: str) -> None:
        start = next((n for n, name in enumerate(self._names) if name in HEADINGS), None)
        if start is not None:
            end = self._end(start)
            text = self._text(start, end)
            if anchor(title) in anchor(text):
                id = attributes(self._parts[start]).get("id", text)
                self._replace(start, end, f'<span id="{escape(id)}">')
                self._parts[end] = "</span>"

    def _make_anchors(self) -> list[Heading]:
        levels = [int(name[1]) for name in self._names if name in HEADINGS]
        shift = 2 - min(levels, default=2)
        headings = []
        for position in range(1, len(self._parts), 2):
            tag = self._parts[position]
            if self._names[position] in HEADINGS:
                headings.append(self._heading(position, shift))
            elif ' id="' in tag or ' name="' in tag:
                self._parts[position] = self._with_anchor(tag)
        return [heading for heading in headings if heading.text]

    def _with_anchor(self, tag: str) -> str:
        given = attributes(tag)
        id = anchor(given.pop("name", "") or given.get("id", ""))
        given.pop("id", None)
        if id and id not in self._anchors:
            given["id"] = id
            self._anchors[id] = ""
            self._unnamed.append(id)
        written = "".join(f' {name}="{escape(value)}"' for name, value in given.items())
        return f"<{tag_name(tag)}{written}>"

    def _heading(self, start: int, shift: int) -> Heading:
        end = self._end(start)
        custom = _CUSTOM_ID.search(self._parts[end - 1][-300:])
        if custom:
            self._parts[end - 1] = self._parts[end - 1].removesuffix(custom[0])
        text = " ".join(self._text(start, end).split())
        stated = custom[1] if custom else attributes(self._parts[start]).get("id")
        id = wanted = anchor(stated or text) or "section"
        while id in self._anchors:
            self._repeats[wanted] += 1
            id = f"{wanted}-{self._repeats[wanted]}"
        # A label stands before the heading that it names.
        self._anchors |= dict.fromkeys([*self._unnamed[-1:], id], text)
        self._unnamed.clear()
        level = min(int(self._names[start][1]) + shift, 6)
        self._parts[start] = f'<h{level} id="{id}">'
        self._parts[end] = (
            f'<a class="anchor" href="#{id}" aria-label="Link to this section"></a></h{level}>'
        )
        return Heading(level, id, text)

    def _rewrite(self, position: int) -> int:
        """Rewrites the text or element at `position`, and returns where that ends."""
        part = self._parts[position]
        if position % 2 == 0:
            if len(part) > 3:
                self._parts[position] = self._with_links(part)
            return position
        match self._names[position]:
            case "pre":
                return self._pre(position)
            case "code":
                return self._code(position)
            case "a":
                return self._link(position)
            case "img":
                self._parts[position] = self._image(part, in_link=False)
            case "input":
                self._parts[position] = _checkbox(attributes(part))
            case "blockquote":
                self._title_alert(position)
            case "table":
                self._parts[position] = f'<div class="table" tabindex="0">{part}'
            case "/table":
                self._parts[position] = "</table></div>"
        return position

    def _title_alert(self, position: int) -> None:
        kind = attributes(self._parts[position]).get("class", "").rpartition("-")[2]
        if kind and "block-title" not in self._parts[position + 2]:
            self._parts[position] += f'<p class="block-title">{kind.capitalize()}</p>'

    def _pre(self, start: int) -> int:
        end = self._end(start)
        language = _LANGUAGE.search(attributes(self._parts[start + 2]).get("class", ""))
        for position in range(start, end):
            if self._names[position] == "br":
                self._parts[position + 1] = f"\n{self._parts[position + 1]}"
        html = code_block(self._text(start, end), language[1].lower() if language else "")
        if id := attributes(self._parts[start]).get("id"):
            html = f'<span id="{escape(id)}"></span>{html}'
        self._replace(start, end, html)
        return end

    def _code(self, start: int) -> int:
        end = self._end(start)
        text = self._text(start, end)
        html = f"<code>{escape(text, quote=False)}</code>"
        destination = self._targets.code(text)
        self._replace(start, end, _link(destination, html) if destination else html)
        return end

    def _link(self, start: int) -> int:
        end, given = self._end(start), attributes(self._parts[start])
        target = given.get("href")
        if target is None:
            return start
        destination = self._destination(target)
        for position in range(start, end):
            if self._names[position] == "img":
                self._parts[position] = self._image(self._parts[position], bool(destination))
            elif self._names[position] == "code":
                self._parts[position] = "<code>"
        written = target.removeprefix(BY_NAME)
        inner = "".join(self._parts[start + 1 : end])
        if not inner.strip():
            inner = escape((destination and destination.title) or written.lstrip("#"))
        if destination:
            html = _link(destination, inner)
        else:
            html = (
                f'<span class="unlinked" title="Not found: {escape(written[:200])}">{inner}</span>'
            )
        if "id" in given:
            html = f'<span id="{escape(given["id"])}"></span>{html}'
        self._replace(start, end, html)
        return end

    def _destination(self, target: str) -> Destination | None:
        if target.startswith(("#", BY_NAME)):
            id = anchor(target.removeprefix(BY_NAME).removeprefix("#user-content-"))
            if id in self._anchors:
                return Destination(f"#{id}", self._anchors[id])
        if target.startswith(("#", "data:")):
            return None
        if destination := self._targets.link(target):
            return destination
        return Destination(target) if _OTHER_SITE.match(target) else None

    def _image(self, tag: str, in_link: bool) -> str:
        given = attributes(tag)
        target = given.get("src", "")
        is_embedded = bool(_EMBEDDED_IMAGE.match(target))
        name = "Image" if target.startswith("data:") else unquote(target).rpartition("/")[2][:100]
        description = escape(given.get("alt", "").strip() or name.partition("?")[0] or "Image")
        address = target if is_embedded else self._targets.image(target)
        if address:
            width = re.fullmatch(r"(\d{1,4}%?)(?:px)?", given.get("width", ""))
            size = f' width="{width[1]}"' if width else ""
            html = f'<img src="{escape(address)}" alt="{description}"{size}>'
            return html if in_link or is_embedded else _link(Destination(address), html)
        if not _OTHER_SITE.match(target):
            return f'<span class="no-image">Image not found: {description}</span>'
        # Loading it would tell another host who reads the page.
        html = f'<span class="no-image">{description}</span>'
        return html if in_link else _link(Destination(target, "An image on another site"), html)

    def _with_links(self, html: str) -> str:
        """Links the bare URLs and the mentions of records in a stretch of text."""
        text = unescape(html)
        found = [*self._bare_urls(text), *self._targets.mentions(text)]
        if not found:
            return html
        pieces, position = [], 0
        for start, end, destination in sorted(found):
            if start >= position:
                pieces += escape(text[position:start]), _link(destination, escape(text[start:end]))
                position = end
        return "".join(pieces) + escape(text[position:])

    def _bare_urls(self, text: str) -> Iterator[tuple[int, int, Destination]]:
        if "://" not in text and "www." not in text:
            return
        for match in _BARE_URL.finditer(text):
            url = match[0].rstrip(_CLOSING_PUNCTUATION)
            while url.endswith(")") and url.count(")") > url.count("("):
                url = url[:-1].rstrip(_CLOSING_PUNCTUATION)
            address = f"https://{url}" if url.startswith("www.") else url
            destination = self._targets.link(address) or Destination(address)
            yield match.start(), match.start() + len(url), destination


def _link(destination: Destination, html: str) -> str:
    title = f' title="{escape(destination.title)}"' if destination.title else ""
    return f'<a href="{escape(destination.address)}"{title}>{html}</a>'


def _checkbox(given: dict[str, str]) -> str:
    if given.get("type") != "checkbox":
        return ""
    state = 'checked aria-label="Done"' if "checked" in given else 'aria-label="To do"'
    return f'<input type="checkbox" disabled {state}>'
