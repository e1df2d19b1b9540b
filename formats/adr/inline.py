"""Inline markup as a block, for the markups that are parsed by pattern."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .outline import Block, Span


class Piece(NamedTuple):
    """What one stretch of inline markup reads as."""

    text: str
    target: str = ""
    bold: bool = False


def read_inline(
    raw: Block, pattern: re.Pattern[str], read: Callable[[re.Match[str]], Piece], nested: int = 1
) -> Block:
    texts: list[str] = []
    links: list[Span] = []
    bold: list[Span] = []
    position = size = 0
    for match in pattern.finditer(raw.text):
        piece = read(match)
        text = piece.text
        size += match.start() - position
        if piece.bold and nested:
            inner = read_inline(raw._replace(text=text), pattern, read, nested - 1)
            links += [Span(size + s.start, size + s.end, s.target) for s in inner.links]
            text = inner.text
            bold.append(Span(size, size + len(text)))
        elif piece.target:
            links.append(Span(size, size + len(text), piece.target))
        texts += raw.text[position : match.start()], text
        size += len(text)
        position = match.end()
    if not position:
        return raw
    return raw._replace(text="".join(texts) + raw.text[position:], links=links, bold=bold)
