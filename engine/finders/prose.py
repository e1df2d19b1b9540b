"""A record's text as the finders search it, and the lines that they quote as evidence."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from ...formats.adr.layout import Layout, Section
from ...formats.markup.outline import Block
from ...ontology.documents import Document, Origin
from ...ontology.evidence import How
from ...ontology.found_link import FoundLink

IGNORE = re.compile(r"decisis: ?ignore", re.IGNORECASE)
"""The mark by which people hide a line from the finders."""
_LONGEST_QUOTE = 200
_SENTENCE_END = re.compile(
    r"[.!?;](?<!Art\.)(?<!art\.)(?<!e\.g\.)(?<!i\.e\.)\s(?!\d)|[。；\t]|\n\n"
)
_LONGEST_SENTENCE = 300


def quote_line(line: str, written: str = "") -> str:
    """Returns a line as evidence quotes it: trimmed, and if long cut around `written`."""
    text = line.strip().replace("\0", " ")
    if len(text) <= _LONGEST_QUOTE:
        return text
    start = max(min(text.find(written) - _LONGEST_QUOTE // 3, len(text) - _LONGEST_QUOTE), 0)
    end = start + _LONGEST_QUOTE
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """Returns the parts of a sentence before and after a stretch of it."""
    before = _SENTENCE_END.split(text[max(start - _LONGEST_SENTENCE, 0) : start])[-1]
    return before, _SENTENCE_END.split(text[end : end + _LONGEST_SENTENCE], maxsplit=1)[0]


class Lines:
    """The lines of a record's file as they are written."""

    def __init__(self, record: Document, front: str) -> None:
        """`front` is the record's front matter."""
        assert record.origin
        self._path = record.text_path
        self._front = front.split("\n")
        self._body = record.fields["body"].split("\n")
        self._body_line = record.origin.lines.get("body", 1)

    @classmethod
    def of_header_file(cls, record: Document, text: str) -> "Lines":
        """Returns the lines of a file such as kep.yaml, which has the record's text beside it."""
        assert record.origin
        origin = Origin(record.origin.path)
        return cls(record._replace(fields={"body": text}, origin=origin), "")

    def text(self, line: int) -> str:
        if line < self._body_line:
            return self._front[line - 1] if 0 < line <= len(self._front) else ""
        return (
            self._body[line - self._body_line] if line - self._body_line < len(self._body) else ""
        )

    def locate(self, written: str, near: int, reach: int = 4) -> int:
        """Returns the line that holds `written`. Markup can shift a block's count of lines."""
        first_word = written.split(maxsplit=1)[0] if written.strip() else written
        lines = (*range(near, near + reach + 1), near - 1, near - 2)
        for wanted in (written, first_word):
            if found := next((line for line in lines if wanted in self.text(line)), None):
                return found
        return near

    def is_ignored(self, line: int) -> bool:
        return bool(IGNORE.search(self.text(line)))

    def evidence(self, link: str, target: str, how: How, line: int, written: str) -> FoundLink:
        quote = quote_line(self.text(line), written)
        return FoundLink(link=link, target=target, how=how, path=self._path, line=line, quote=quote)


class Prose:
    """The blocks of a record as one text. Code blocks, comments and struck text are not in it."""

    def __init__(self, layout: Layout, lines: Lines) -> None:
        self.lines = lines
        self._placed: list[tuple[Block, Section | None]] = [
            (block, None) for block in (layout.title, *layout.preamble) if block
        ]
        for section in layout.sections:
            self._placed += ((block, section) for block in (section.heading, *section.blocks))
        texts = [block.text for block, _ in self._placed]
        self.text = "\n\n".join(texts)
        self._starts = [0, *accumulate(len(text) + 2 for text in texts)]

    def block_at(self, position: int) -> tuple[Block, Section | None]:
        return self._placed[bisect_right(self._starts, position) - 1]

    def line_of(self, position: int, written: str) -> int:
        index = bisect_right(self._starts, position) - 1
        near = self._placed[index][0].line + self.text.count("\n", self._starts[index], position)
        return self.lines.locate(written, near)

    def links(self) -> Iterator[tuple[int, int, str]]:
        """Yields the start and end of each link's text, and its destination."""
        for (block, _), offset in zip(self._placed, self._starts, strict=False):
            yield from (
                (offset + link.start, offset + link.end, link.target) for link in block.links
            )
