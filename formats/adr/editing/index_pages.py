"""Reads a folder's index page: the markers of its generated table, and a list kept by hand."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ... import front_matter
from ...markup import SUFFIXES, markup_of, parse_outline
from ...markup.outline import HEADING, ITEM, ROW, Block, Span
from ..fields.references import NAME, PATH, link_target
from ..names import file_name, stem_of
from ..vocabulary import Vocabulary

START, END = "decisis:index:start", "decisis:index:end"
STATUSES = ("proposed", "active", "rejected", "superseded", "retired")
_PAGE_STEMS = ("readme", "index", "_index")
_MARKER = re.compile(rf"(?:<!--|\{{/\*|\.\.|//) *({START}|{END})\b")
_NUMBER_AT_START = re.compile(r"\W{0,4}(?:[A-Za-z]{1,12}[-_ ]?){0,3}?(\d{1,7})\b")
_IDLE = ("open", "close", "dash", "colon", "comma", "number", "stop", "or")


class Listed(NamedTuple):
    """One entry of an index."""

    target: str
    line: int
    status: str | None
    written: str
    """The status as the index gives it."""


def index_pages(names: Collection[str]) -> list[str]:
    """Returns those of a folder's files that may hold its index, the likeliest first."""
    pages = [name for name in sorted(names) if name.lower().endswith(SUFFIXES)]
    return [name for stem in _PAGE_STEMS for name in pages if stem_of(name).lower() == stem]


def markers(text: str) -> list[tuple[str, int]]:
    """Returns each marker of a generated table outside code, with its line."""
    found, in_code = [], False
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("```"):
            in_code = not in_code
        elif not in_code and (marker := _MARKER.match(line)):
            found.append((marker[1], number))
    return found


def listed_by_hand(
    text: str, path: str, vocabulary: Vocabulary, marks: Mapping[str, str]
) -> list[Listed]:
    """Returns the list items and table rows that link to a page, less those of a generated table.

    `marks` gives the status that the records mean by an emoji. The page's own legend wins.
    """
    front, body = front_matter.split(text)
    blocks = parse_outline(body, markup_of(path), front.count("\n") + 1).blocks
    generated = [line for _, line in markers(text)] or [0]
    blocks = [block for block in blocks if not generated[0] <= block.line <= generated[-1]]
    marks = {**marks, **dict(_legend(blocks, vocabulary))}
    found, heading, column = [], "", None
    for block in blocks:
        if block.kind == HEADING:
            heading, column = block.text, None
        elif block.kind == ROW and not block.links:
            roles = [vocabulary.role(cell) for cell in block.text.split("\t")]
            column = roles.index("status") if "status" in roles else column
        elif block.kind in (ITEM, ROW) and (subject := _subject(block)):
            link, target = subject
            texts = [*_status_texts(block, link, column), heading]
            stated = ((_status_in(each, vocabulary, marks), each) for each in texts)
            status, written = next((each for each in stated if each[0]), (None, ""))
            found.append(Listed(target, block.line, status, written.strip(" -–—:()[]")))
    return found


def mark_of(text: str) -> str:
    """Returns the emoji in a text, with the selectors that go with them."""
    return "".join(c for c in text if unicodedata.category(c) == "So" or c in "\ufe0f\u200d")


def bare_mark(text: str) -> str:
    """Returns the emoji in a text, in the one form that all their spellings share."""
    return mark_of(text).replace("\ufe0f", "")


def _legend(blocks: list[Block], vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    for block in blocks:
        for line in block.lines() if not block.links else ():
            if (mark := bare_mark(line.text)) and (status := _status_in(line.text, vocabulary, {})):
                yield mark, status


def _subject(block: Block) -> tuple[Span, str] | None:
    """Returns the link to the record that an entry is about, and its path.

    Others may be mentioned too.
    """
    targets = ((link, link_target(link.target)) for link in block.links)
    pages = [(link, target[1]) for link, target in targets if target and target[0] in (PATH, NAME)]
    if len(pages) > 1 and (number := _NUMBER_AT_START.match(block.text)):
        pages.sort(key=lambda page: file_name(page[1]).number != int(number[1]))
    return next(iter(pages), None)


def _status_texts(block: Block, link: Span, column: int | None) -> list[str]:
    """Returns the parts of an entry that may give a status."""
    if block.kind == ROW:
        cells = block.text.split("\t")
        return cells[column : column + 1] if column is not None else []
    return [block.text[: link.start], block.text[link.end :].partition("\n")[0]]


def _status_in(text: str, vocabulary: Vocabulary, marks: Mapping[str, str]) -> str | None:
    """Returns the status that a text consists of. `Open API gateway` only starts with one."""
    meanings = [term.meaning for term in vocabulary.statuses.scan(text[:200])]
    while meanings and meanings[0] in _IDLE:
        del meanings[0]
    if not meanings:
        return marks.get(bare_mark(text))
    status, *rest = meanings
    if status not in STATUSES or "partly" in rest or any(m in STATUSES for m in rest):
        return None
    return status if not rest or rest[0] in _IDLE or status == "superseded" else None
