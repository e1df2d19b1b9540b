"""An outline is a flat list of plain-text blocks, without code or comments."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

HEADING = "heading"
PARAGRAPH = "paragraph"
ITEM = "item"
ROW = "row"
"""A table row, its cells joined by tabs."""
ATTRIBUTE = "attribute"
"""A `name: value` that the markup itself marks as one."""
RULE = "rule"


class Span(NamedTuple):
    """A stretch of a block's text: bold, or a link with its target."""

    start: int
    end: int
    target: str = ""


BY_NAME = "name:"
"""Starts a target that names a page or label, as a wiki link does, instead of giving a path."""


class Block(NamedTuple):
    kind: str
    text: str
    """Without markup, except for the backticks of inline code. Line ends are kept."""
    line: int
    level: int = 0
    """A heading's rank, or how deep in lists it lies."""
    links: Sequence[Span] = ()
    bold: Sequence[Span] = ()

    def part(self, start: int, end: int | None = None, line: int | None = None) -> "Block":
        """Returns a stretch of the text, trimmed, with the links and bold text that start in it."""
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        text = text.strip()
        links, bold = _within(self.links, start, len(text)), _within(self.bold, start, len(text))
        return Block(self.kind, text, line or self.line, self.level, links, bold)

    def lines(self) -> Iterator["Block"]:
        if "\n" not in self.text:
            yield self
            return
        start = 0
        for offset, text in enumerate(self.text.split("\n")):
            if text.strip():
                yield self.part(start, start + len(text), self.line + offset)
            start += len(text) + 1

    def cells(self) -> Iterator["Block"]:
        start = 0
        for text in self.text.split("\t"):
            yield self.part(start, start + len(text))
            start += len(text) + 1


class Outline(NamedTuple):
    blocks: list[Block]
    anchors: Sequence[str] = ()
    """Labels by which other files can refer to this one."""


def joined(blocks: Sequence[Block], gap: str) -> Block:
    """Joins blocks into one, which has the kind of the first."""
    start, links, bold = 0, [], []
    for block in blocks:
        links += [Span(start + s.start, start + s.end, s.target) for s in block.links]
        bold += [Span(start + s.start, start + s.end) for s in block.bold]
        start += len(block.text) + len(gap)
    return blocks[0]._replace(text=gap.join(b.text for b in blocks), links=links, bold=bold)


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def _within(spans: Sequence[Span], start: int, length: int) -> Sequence[Span]:
    if not spans:
        return ()
    inside = spans[bisect_left(spans, (start,)) : bisect_left(spans, (start + length,))]
    return [Span(s.start - start, min(s.end - start, length), s.target) for s in inside]
