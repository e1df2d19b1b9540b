"""Parses Markdown into an outline, from the events of a CommonMark parser."""

import re
from typing import Any
from urllib.parse import unquote

import pyromark

from .html import component_text, parse_html
from .outline import BY_NAME, HEADING, ITEM, PARAGRAPH, ROW, RULE, Block, Outline, Span

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_WIKILINKS
)
_PARSER = pyromark.Markdown(options=_OPTIONS)
_BADGE = re.compile(r"/badge/([^-/]{1,40})-((?:[^-/?]|--){1,200})-(?!-)")
_TAG_NAME = re.compile(r"</?(\w+)")
_HEADING_ID = re.compile(r" \{#[\w-]+\}$")
_TIGHT_HEADING = re.compile(r"(#{1,6})(?:\xa0|(?=[A-Z]|\d+\. )|(?<=##)(?=[^\W\d]))")
_MONTH_AND_YEAR = re.compile(r"\w{3,10}\.? \d{4}")
_STRUCK_TAGS = ("s", "del", "strike")
_SILENT_TAGS = ("a", "img", "span", "font", "sup", "kbd", "mark")
_FOOTNOTE = "footnote:"


def parse(text: str, first_line: int) -> Outline:
    return Outline(_Reader(text, first_line).read())


class _Reader:
    def __init__(self, text: str, first_line: int) -> None:
        self._text = text
        self._bytes = text.encode(errors="replace")
        self._line, self._counted = first_line, 0
        self._blocks: list[Block] = []
        self._footnotes: dict[str, int] = {}
        self._depth = 0
        self._in_code = False
        self._ordinal: int | None = None
        # The block in the making.
        self._kind, self._rank = PARAGRAPH, 0
        self._pieces: list[str] = []
        self._size = self._start = 0
        self._links: list[Span] = []
        self._bold: list[Span] = []
        self._open: list[tuple[int, int, str]] = []

    def read(self) -> list[Block]:
        pieces = self._pieces
        for event, place in _PARSER.events_with_range(self._text):
            # Plain text is most of any record, so it is taken here, without a call.
            if type(event) is dict and "Text" in event:
                if not self._in_code:
                    if not pieces:
                        self._start = place["start"]
                    pieces.append(text := event["Text"])
                    self._size += len(text)
            else:
                self._handle(event, place)
        self._flush()
        return self._follow_footnotes() if "[^" in self._text else self._blocks

    def _handle(self, event: Any, place: Any) -> None:
        if type(event) is str:
            if event == "Rule":
                self._flush()
                self._blocks.append(Block(RULE, "", self._line_at(place["start"])))
            else:
                self._add("\n", place)
        elif "Start" in event:
            self._begin(event["Start"])
        elif "End" in event:
            self._end(event["End"], place)
        else:
            self._leaf(event, place)

    def _begin(self, tag: Any) -> None:
        name: str = tag
        details: Any = None
        if type(tag) is not str:
            [(name, details)] = tag.items()
        if name == "Paragraph":
            if self._pieces:
                self._flush()
        elif name in ("Strong", "Strikethrough"):
            self._open.append((self._size, len(self._pieces), ""))
        elif name in ("Link", "Image"):
            prefix = BY_NAME if type(details["link_type"]) is dict else ""
            self._open.append((self._size, len(self._pieces), prefix + details["dest_url"]))
        elif name not in ("Emphasis", "TableCell"):
            self._flush()
            self._begin_block(name, details)

    def _begin_block(self, name: str, details: Any) -> None:
        if name == "Item":
            self._kind = ITEM
        elif name == "Heading":
            self._kind, self._rank = HEADING, int(details["level"][1])
        elif name == "List":
            self._depth += 1
            self._ordinal = details
        elif name in ("TableRow", "TableHead"):
            self._kind = ROW
        elif name == "CodeBlock":
            # Right under "Status", indented text is a stray indent and no code.
            above = self._blocks[-1] if self._blocks else None
            is_stray = details == "Indented" and above and above.text.lower().startswith("stat")
            self._in_code = not (is_stray and above and above.kind == HEADING)
        elif name == "FootnoteDefinition":
            self._footnotes[_FOOTNOTE + details] = len(self._blocks)

    def _end(self, tag: Any, place: Any) -> None:
        if type(tag) is not str:
            self._flush()
            self._depth -= "List" in tag
        elif tag in ("Strong", "Link", "Strikethrough", "Image"):
            self._end_inline(tag, place)
        elif tag == "TableCell":
            self._add("\t", place)
        elif tag == "HtmlBlock":
            self._html_block(place)
        elif tag != "Emphasis":
            self._in_code = False
            self._flush()

    def _end_inline(self, tag: str, place: Any) -> None:
        if not self._open:
            return
        start, first_piece, target = self._open.pop()
        if tag == "Strong":
            self._bold.append(Span(start, self._size))
        elif tag == "Link":
            self._links.append(Span(start, self._size, target))
        elif tag == "Image" or self._kind != HEADING:
            # Struck text no longer holds, and an image says something only if it is a badge.
            dropped = "".join(self._pieces[first_piece:])
            del self._pieces[first_piece:]
            self._size = start
            for spans in (self._links, self._bold):
                while spans and spans[-1].end > start:
                    spans.pop()
            if tag == "Image" and self._kind != HEADING:
                self._add(self._badge_text(target, dropped[:200]), place)

    def _badge_text(self, url: str, alternative: str) -> str:
        if not (badge := _BADGE.search(url)):
            return alternative if ":" in alternative else ""
        message = unquote(badge[2]).replace("_", " ").replace("--", "-")
        labelled = self._size and not self._pieces[-1].isspace()
        return message if labelled else f"{unquote(badge[1])}: {message} · "

    def _leaf(self, event: dict[str, str], place: Any) -> None:
        if "Code" in event:
            self._add(f"`{event['Code']}`", place)
        elif "FootnoteReference" in event:
            start, label = self._size, event["FootnoteReference"]
            self._add(f"[^{label}]", place)
            self._links.append(Span(start, self._size, _FOOTNOTE + label))
        elif tag := _TAG_NAME.match(html := event.get("InlineHtml", "")):
            name = tag[1].lower()
            if name == "br":
                self._add(" " if self._kind in (ROW, HEADING) else "\n", place)
            elif name in _STRUCK_TAGS and html[1] == "/":
                self._end_inline("Strikethrough", place)
            elif name in _STRUCK_TAGS:
                self._begin("Strikethrough")
            elif self._kind != HEADING and (shown := component_text(html)):
                self._add(shown, place)
            elif self._kind == HEADING and name not in _SILENT_TAGS:
                self._add(html, place)

    def _html_block(self, place: Any) -> None:
        html = self._bytes[place["start"] : place["end"]].decode(errors="replace").strip()
        if not (html.startswith("<!--") and html.endswith("-->")):
            self._blocks += parse_html(html, self._line_at(place["start"]))

    def _add(self, text: str, place: Any) -> None:
        if not self._pieces:
            self._start = place["start"]
        self._pieces.append(text)
        self._size += len(text)

    def _line_at(self, position: int) -> int:
        if position > self._counted:
            self._line += self._bytes.count(b"\n", self._counted, position)
            self._counted = position
        return self._line

    def _flush(self) -> None:
        kind, self._kind = self._kind, PARAGRAPH
        if not self._pieces:
            return
        text = "".join(self._pieces)
        if self._ordinal:
            # "1. August 2024" on a line of its own is a date, though it parses as a list.
            text = f"{self._ordinal}. {text}" if _MONTH_AND_YEAR.fullmatch(text) else text
            self._ordinal = None
        level = self._rank if kind == HEADING else self._depth
        links = bold = ()
        if self._links or self._bold or self._open:
            links, bold = sorted(self._links), sorted(self._bold)
            self._links, self._bold, self._open = [], [], []
        block = Block(kind, text, self._line_at(self._start), level, links, bold)
        self._pieces.clear()
        self._size = 0
        if kind == ROW:
            self._blocks.append(block._replace(text=text[:-1]))
        elif kind == HEADING or text[:1] == "#":
            self._blocks += _mend_heading(block)
        elif stripped := text.strip():
            self._blocks.append(block if len(stripped) == len(text) else block.part(0))

    def _follow_footnotes(self) -> list[Block]:
        """Turns footnote marks into links.

        A footnote that starts with a link makes its marks stand for that link.
        """
        targets = {
            label: note.links[0].target
            for label, index in self._footnotes.items()
            for note in self._blocks[index : index + 1]
            if note.links and note.links[0].start == 0
        }
        return [
            block._replace(
                links=[s._replace(target=targets.get(s.target, s.target)) for s in block.links]
            )
            for block in self._blocks
        ]


def _mend_heading(block: Block) -> list[Block]:
    """Returns what the writer meant by `##Status`, or by a rule right under some fields."""
    text = block.text
    if block.kind != HEADING:
        if not (marks := _TIGHT_HEADING.match(text)):
            return [block]
        end = len(text.partition("\n")[0])
        heading = block.part(marks.end(), end)._replace(kind=HEADING, level=len(marks[1]))
        rest = block.part(end, line=block.line + 1)
        return [heading, rest] if rest.text else [heading]
    if block.level == 2 and "\n" in text:
        return [block._replace(kind=PARAGRAPH, level=0)]
    if text.endswith("}") and (anchor := _HEADING_ID.search(text)):
        return [block.part(0, anchor.start())]
    return [block.part(0) if text != text.strip() else block]
