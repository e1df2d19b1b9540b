"""Reads a Markdown file by its lines, and edits parts of it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import pyromark

from ...formats import front_matter

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_STRIKETHROUGH)
_NOTHING = re.compile(r"\W*(?:(?:none|nothing)(?: yet| so far)?|n/a|empty)?\W*", re.I)
_UNBROKEN_HEADING = re.compile("^(#{1,6})\xa0", re.M)
_NOT_LINE_END = re.compile(rb"[^\n]")
_BREAKS = {"Paragraph": "\n\n", "Heading": "\n\n", "CodeBlock": "\n", "Item": "\n", "List": "\n"}


class MarkdownBlock(NamedTuple):
    """A heading, a list's item, or another top-level block. Lines count from 1, both included."""

    kind: str
    first: int
    last: int
    source: str
    level: int = 0

    @property
    def text(self) -> str:
        return text_of(self.source)


class MarkdownSection(NamedTuple):
    title: str
    level: int
    line: int
    blocks: Sequence[MarkdownBlock]
    """All up to the next heading of its level, subheadings included."""

    @property
    def last(self) -> int:
        return self.blocks[-1].last if self.blocks else self.line

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (block.text for block in self.blocks)))

    @property
    def entries(self) -> list[MarkdownBlock]:
        """The blocks that say something: no heading, comment or "None"."""
        blocks = (block for block in self.blocks if block.kind not in ("Heading", "Rule"))
        return [block for block in blocks if not says_nothing(block.text)]

    def subsections(self) -> list["MarkdownSection"]:
        return [s for s in _sections(self.blocks) if s.level == self.level + 1]


class MarkdownPage:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.split("\n")
        self.front, self.body = front_matter.split(text)
        # Blank lines stand in for the front matter, so that line numbers are the file's.
        self._source = "\n" * self.front.count("\n") + _UNBROKEN_HEADING.sub(r"\1 ", self.body)
        self._bytes = self._source.encode(errors="replace")
        self._starts = list(accumulate(len(line) + 1 for line in self._bytes.split(b"\n")))
        self._events: list[Any] = list(_PARSER.events_with_range(self._source))
        self.blocks = list(self._blocks())
        self.sections = _sections(self.blocks)

    @property
    def title(self) -> MarkdownSection | None:
        return next((section for section in self.sections if section.level == 1), None)

    def find(self, fits: Callable[[str], object]) -> list[MarkdownSection]:
        """The level-2 sections whose title, in lower case, fits."""
        return [s for s in self.sections if s.level == 2 and fits(s.title.lower())]

    def named(self, title: str) -> MarkdownSection | None:
        return next(iter(self.find(lambda found: found.rstrip(":") == title.lower())), None)

    @cached_property
    def own_words(self) -> str:
        """The text with front matter, code, block quotes and comments blanked out."""
        masked = bytearray(self._bytes)
        done = 0
        for event, place in self._events:
            opened = _tag(event, "Start")
            is_comment = self._bytes.startswith(b"<!--", place["start"]) and (
                opened == "HtmlBlock" or _tag(event, "InlineHtml")
            )
            if is_comment or opened in ("CodeBlock", "BlockQuote") or _tag(event, "Code"):
                start, done = max(place["start"], done), max(place["end"], done)
                masked[start:done] = _NOT_LINE_END.sub(b" ", masked[start:done])
        return masked.decode(errors="replace")

    def splice(self, first: int, last: int, lines: Sequence[str]) -> str:
        """The text with these lines replaced. With `last` before `first`, nothing is removed."""
        return "\n".join([*self.lines[: first - 1], *lines, *self.lines[last:]])

    def without(self, block: MarkdownBlock) -> str:
        around = self.lines[block.first - 2 : block.first - 1] + self.lines[block.last :][:1]
        return self.splice(block.first - (around == ["", ""]), block.last, [])

    def with_item(self, section: MarkdownSection, item: str) -> str:
        """With one more bullet at the end of a section, in place of any "None"."""
        lines = item.split("\n")
        last = section.blocks[-1] if section.blocks else None
        if last and last.kind in ("Paragraph", "Item") and says_nothing(last.text, blank=False):
            return self.splice(last.first, last.last, lines)
        before = [] if last and last.kind == "Item" else [""]
        after = [] if self.lines[section.last : section.last + 1] == [""] else [""]
        return self.splice(section.last + 1, section.last, [*before, *lines, *after])

    def with_paragraph(self, title: str, text: str) -> str:
        """With text at the end of a level-2 section, which is added if it is missing."""
        if section := self.named(title):
            return self.after(section.last, text)
        return self.text.rstrip("\n") + f"\n\n## {title}\n\n{text}\n"

    def after(self, line: int, text: str) -> str:
        gap = [] if self.lines[line : line + 1] == [""] else [""]
        return self.splice(line + 1, line, ["", *text.split("\n"), *gap])

    def _blocks(self) -> Iterator[MarkdownBlock]:
        depth = 0
        for event, place in self._events:
            kind = "Rule" if event == "Rule" else _tag(event, "Start")
            if kind and kind != "List" and depth == 0:
                source = self._bytes[place["start"] : place["end"]].decode().rstrip()
                first = bisect_right(self._starts, place["start"]) + 1
                level = _level(event) if kind == "Heading" else 0
                first += source[: len(source) - len(source.lstrip())].count("\n")
                source = source.lstrip()
                yield MarkdownBlock(kind, first, first + source.count("\n"), source, level)
            depth += kind not in (None, "List", "Rule")
            depth -= _tag(event, "End") not in (None, "List")


def text_of(source: str) -> str:
    """What Markdown says, without its markup and comments. Code keeps its backticks."""
    pieces = []
    events: Any = _PARSER.events(source)
    for found in events:
        if isinstance(found, str):
            pieces.append("\n")
        elif "Text" in found:
            pieces.append(found["Text"])
        elif "Code" in found:
            pieces.append(f"`{found['Code']}`")
        elif html := found.get("InlineHtml") or found.get("Html"):
            # Only real comments go: an escaped one arrives as text.
            pieces.append(html.replace("<!--", "\0").replace("-->", "\1"))
        elif _tag(found, "Start") == "List":
            pieces.append("\n")
        else:
            pieces.append(_BREAKS.get(_tag(found, "End") or "", ""))
    text = re.sub("\0[^\1]*+\1?", "", "".join(pieces)).replace("\1", "-->")
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def says_nothing(text: str, blank: bool = True) -> bool:
    return len(text) < 40 and (blank or bool(text)) and _NOTHING.fullmatch(text) is not None


def _tag(event: Any, key: str) -> str | None:
    if isinstance(event, str) or key not in event:
        return None
    return event[key] if isinstance(event[key], str) else next(iter(event[key]))


def _level(heading: Any) -> int:
    return int(heading["Start"]["Heading"]["level"].removeprefix("H"))


def _sections(blocks: Sequence[MarkdownBlock]) -> list[MarkdownSection]:
    sections: list[MarkdownSection] = []
    open_ones: list[tuple[int, list[MarkdownBlock]]] = []
    for block in blocks:
        while block.level and open_ones and open_ones[-1][0] >= block.level:
            open_ones.pop()
        for _, held in open_ones:
            held.append(block)
        if block.level:
            open_ones.append((block.level, []))
            title = " ".join(block.text.split())
            sections.append(MarkdownSection(title, block.level, block.last, open_ones[-1][1]))
    return sections
