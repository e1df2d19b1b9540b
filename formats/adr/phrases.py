"""Finds known phrases in text of any script, whatever its case, accents and punctuation."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...ontology.text import plain, split_words

REFERENCE_MASK = "\ufffc"
DATE_MASK = "\ufffb"

# Outside the Latin, Greek and Cyrillic scripts each letter is a word: they may not use spaces.
_WORD_PATTERN = r"[0-9A-Za-zÀ-ÖØ-öø-ԯ]+|[^\W_]"
_WORD = re.compile(_WORD_PATTERN)
_TOKEN = re.compile(
    rf"({_WORD_PATTERN})|\ufffc\ufffa*|\ufffb\ufffa*|->|=>|(?<!\S)-+(?!\S)|\.(?!\w)"
    r"|[§,;:!?()|/&\t—–→，、；：。（）]"
)
_FIRST_WORD_WITHIN = 40
_MOST_WORDS = 8
_SIGNS = {
    REFERENCE_MASK: "reference",
    DATE_MASK: "date",
    "&": "and",
    "§": "partly",
    **dict.fromkeys("|/", "or"),
    **dict.fromkeys(",，、", "comma"),
    **dict.fromkeys(":：\t", "colon"),
    **dict.fromkeys("(（", "open"),
    **dict.fromkeys(")）", "close"),
    **dict.fromkeys(".!?;；。", "stop"),
    **dict.fromkeys("-=—–→", "dash"),
}
PUNCTUATION = frozenset({"comma", "colon", "open", "close", "stop", "dash"})


class Term(NamedTuple):
    """A known phrase, a sign, a `number` or any other `word`."""

    meaning: str
    start: int
    end: int


_fold = lru_cache(maxsize=16_384)(plain)


def words_of(text: str) -> list[str]:
    if text.isascii():
        return split_words(text)
    return [_fold(word) for word in _WORD.findall(unicodedata.normalize("NFKC", text))]


def key_of(text: str) -> str:
    """Returns what all spellings of a phrase share."""
    return " ".join(words_of(text))


def mask(text: str, spans: Iterable[tuple[int, int, *tuple[object, ...]]], sign: str) -> str:
    """Returns text of the same length, in which each of the ordered spans scans as one term."""
    pieces, position = [], 0
    for start, end, *_ in spans:
        if position <= start < end:
            pieces += text[position:start], sign, "\ufffa" * (end - start - 1)
            position = end
    return "".join(pieces) + text[position:]


class Phrases:
    """Phrases by key, each with its meaning. In running text the longest one wins."""

    def __init__(self, meanings: dict[str, str]) -> None:
        self.meanings = meanings
        self._longest: dict[str, int] = {}
        self._openers: defaultdict[str, set[str]] = defaultdict(set)
        for key, meaning in meanings.items():
            first, *rest = key.split(" ")
            self._openers[meaning].add(first)
            self._longest[first] = max(self._longest.get(first, 0), len(rest) + 1)

    def scan(self, text: str) -> list[Term]:
        tokens = list(_TOKEN.finditer(text))
        words = [_fold(token[0]) if token.lastindex else "" for token in tokens]
        terms, index = [], 0
        while index < len(tokens):
            token, word = tokens[index], words[index]
            meaning = None
            length = min(self._longest.get(word, 0), len(words) - index)
            while length and not (
                meaning := self.meanings.get(" ".join(words[index : index + length]))
            ):
                length -= 1
            if meaning is None:
                length = 1
                meaning = "number" if word.isdigit() else "word" if word else _SIGNS[token[0][0]]
            index += length
            terms.append(Term(meaning, token.start(), tokens[index - 1].end()))
        return terms

    def find(self, text: str, meaning: str) -> Term | None:
        return next(self.find_all(text, meaning), None)

    def find_all(self, text: str, meaning: str) -> Iterator[Term]:
        """Yields the phrases with one meaning, at less cost than a scan."""
        openers = self._openers[meaning]
        if text.isascii() and openers.isdisjoint(words_of(text)):
            return
        for word in _WORD.finditer(text):
            if _fold(word[0]) in openers and (term := self._at(text, word.start(), meaning)):
                yield term

    def starts(self, text: str, *meanings: str) -> bool:
        """Whether the first words are a phrase with one of these meanings."""
        if not (first := _WORD.search(text[:_FIRST_WORD_WITHIN])):
            return False
        word = _fold(first[0])
        return any(word in self._openers[m] and self._at(text, first.start(), m) for m in meanings)

    def _at(self, text: str, start: int, meaning: str) -> Term | None:
        key = ""
        found = None
        for word in islice(_WORD.finditer(text, start), _MOST_WORDS):
            key = f"{key} {_fold(word[0])}" if key else _fold(word[0])
            if self.meanings.get(key) == meaning:
                found = Term(meaning, start, word.end())
        return found
