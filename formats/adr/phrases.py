"""Finding known phrases in text of any script, whatever its case, accents and punctuation."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

REFERENCE_MASK = "\ufffc"
DATE_MASK = "\ufffb"

# Outside the Latin, Greek and Cyrillic scripts each letter is a word: they may not use spaces.
_WORD_PATTERN = r"[0-9A-Za-zÀ-ÖØ-öø-ԯ]+|[^\W_]"
_WORD = re.compile(_WORD_PATTERN)
_TOKEN = re.compile(
    rf"({_WORD_PATTERN})|\ufffc\ufffa*|\ufffb\ufffa*|->|=>|(?<!\S)-+(?!\S)|\.(?!\w)"
    r"|[,;:!?()|/&\t—–→，、；：。（）]"
)
_LONGEST_PHRASE = 60
_ACCENT = re.compile("[\u0300-\u036f]")
_SIGNS = {
    REFERENCE_MASK: "reference",
    DATE_MASK: "date",
    "&": "and",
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


@lru_cache(maxsize=16_384)
def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold()))


def words_of(text: str) -> list[str]:
    if text.isascii():
        return _WORD.findall(text.lower())
    return [_fold(word) for word in _WORD.findall(unicodedata.normalize("NFKC", text))]


def key_of(text: str) -> str:
    """What all spellings of a phrase share."""
    return " ".join(words_of(text))


def mask(text: str, spans: Iterable[tuple[int, int, *tuple[object, ...]]], sign: str) -> str:
    """Text of the same length, in which each of the ordered spans scans as one term."""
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
        """The first phrase with this meaning."""
        if text.isascii() and self._openers[meaning].isdisjoint(words_of(text)):
            return None
        return next((term for term in self.scan(text) if term.meaning == meaning), None)

    def starts(self, text: str, meaning: str) -> bool:
        first = _WORD.search(text, 0, _LONGEST_PHRASE)
        if first is None or _fold(first[0]) not in self._openers[meaning]:
            return False
        return self.scan(text[first.start() : _LONGEST_PHRASE])[0].meaning == meaning
