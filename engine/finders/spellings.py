"""Finds the names of a table, such as that of technologies, in a text."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

_ONLY_LETTERS = bytes(c if chr(c) in string.ascii_lowercase else 32 for c in range(256))
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
# A name inside an identifier, a file name or an address is not what a sentence is about.
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z0-9_@]|[A-Za-z0-9]\.)\Z")
_JOINED_AFTER = re.compile(r"[A-Za-z0-9_+#]|\.[a-z]{2}")


class Spelling(NamedTuple):
    text: str
    key: str
    is_ordinary: bool = False
    """Whether it is also an everyday word, and so counts only in exactly this letter case."""


class Occurrence(NamedTuple):
    start: int
    end: int
    spelling: Spelling


def lower(text: str) -> str:
    """Lower-cases a text without moving any character, as `str.lower` does for a few."""
    lowered = text.lower()
    return lowered if len(lowered) == len(text) else text.translate(_ASCII_LOWER)


def ascii_words(lowered: str) -> list[bytes]:
    """Returns the runs of ASCII letters. It is a quick test of what a long text cannot hold."""
    return lowered.encode(errors="replace").translate(_ONLY_LETTERS).split()


class Spellings:
    """The spellings in a table of names, indexed by their longest word."""

    def __init__(self, table: Mapping[str, Mapping[str, Any]]) -> None:
        spellings = (
            Spelling(text, key, field == "ordinary")
            for key, entry in table.items()
            for field in ("spellings", "ordinary")
            for text in entry.get(field, ())
        )
        self._by_word: dict[bytes, list[Spelling]] = defaultdict(list)
        # A later spelling, which is a team's own, replaces an earlier one.
        for spelling in {lower(each.text): each for each in spellings}.values():
            words = sorted(ascii_words(lower(spelling.text)))
            self._by_word[max(words, key=len, default=b"")].append(spelling)

    def find(self, text: str) -> list[Occurrence]:
        """Returns the occurrences in order. Of two that overlap, the longer counts."""
        lowered = lower(text).replace("\n", " ").replace("\xa0", " ")
        found = [
            occurrence
            for word in self._by_word.keys() & [b"", *ascii_words(lowered)]
            for spelling in self._by_word[word]
            for occurrence in _occurrences(spelling, text, lowered)
        ]
        kept: list[Occurrence] = []
        for occurrence in sorted(found, key=lambda each: (each.start, -each.end)):
            if not kept or occurrence.start >= kept[-1].end:
                kept.append(occurrence)
        return kept


def _occurrences(spelling: Spelling, text: str, lowered: str) -> Iterator[Occurrence]:
    wanted, end = lower(spelling.text), 0
    while (start := lowered.find(wanted, end)) >= 0:
        end = start + len(wanted)
        if _JOINED_BEFORE.search(text, max(start - 2, 0), start) or _JOINED_AFTER.match(text, end):
            continue
        if not spelling.is_ordinary or text[start:end] == spelling.text:
            yield Occurrence(start, end, spelling)
