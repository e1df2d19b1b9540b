"""How text is compared: folding, words, stems, stop words and the key of a question.

Words and question keys are stored as facts, so a change to either needs a store migration.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, groupby
from typing import Any

from .keywords import is_letter

# Scripts without spaces between words: Thai, Lao, Myanmar, Khmer, Japanese and Chinese.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
)
_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
# For UTF-8: lowers the ASCII letters, and blanks all other ASCII but the digits.
_ASCII_WORDS = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256)).lower()
# Compiled on first use: it is slow to compile, and ASCII text does not need it.
_RUN = f"[{_UNSPACED}]+"
_NOT_ASCII = re.compile(rb"[\x80-\xff][^ ]*")
_LONGEST_WORD = 64
# With every letter made an x, one search tells whether any word is too long.
_SHAPES = b" " * 33 + b"x" * 223
_LONG_WORD = b"x" * (_LONGEST_WORD + 1)

# Punctuation that changes what a question asks.
_MEANINGFUL = (
    r"[#%&*@§‰]"
    r"|!(?==)"
    r"|(?<=\d)[-.,:/ ](?=\d)"  # 1.5, 1-5 and 15
    r"|(?<!\w)[-.](?=\w)"  # -5, .5 and .NET
)
_DASHES = dict.fromkeys(map(ord, "‐‑‒–−"), "-")

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about all also am an and any are as at be been being but by can could did do does doing
        each every for from had has have having he her here him his how i if in into is it its may
        me must my need no not of on only or our shall she should so some such than that the their
        them then there these they this those to too us use used uses using very was we were what
        when where whether which while who why will with would you your
        aren couldn didn doesn don hasn haven isn ll s shouldn t ve wasn weren won wouldn""",
    )
)
"""English words that say nothing about the subject of a text, and the halves of contractions."""


def fold(value: Any) -> str:
    """A value without case, as it is indexed and compared."""
    return str(value).casefold()


def plain(text: str) -> str:
    """Text without case or accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed))


def split_words(text: str) -> list[str]:
    """The plain words of a text, in order.

    A script without spaces gives each character and each adjacent pair.

    >>> split_words("Größe, 日本語!")
    ['grosse', '日', '本', '語', '日本', '本語']
    """
    return _spaced(text).decode().split()


def words(text: str) -> set[str]:
    """The distinct plain words of a text."""
    return set(split_words(text))


def count_words(text: str, starts: Iterable[str]) -> tuple[Counter[str], int]:
    """Counts the words that begin with one of `starts`, and all words, without splitting the text.

    >>> count_words("Logs log a blog.", ["log"])
    (Counter({'logs': 1, 'log': 1}), 4)
    """
    spaced = b" " + _spaced(text) + b" "
    found = {}
    for start in (f" {start}".encode() for start in starts):
        position = spaced.find(start)
        while 0 <= position < len(spaced) - 1:
            end = spaced.index(b" ", position + 1)
            found[position] = spaced[position + 1 : end].decode()
            position = spaced.find(start, end)
    return Counter(found.values()), spaced.translate(_SHAPES).count(b" x")


def _spaced(text: str) -> bytes:
    """The plain words in UTF-8, with spaces between. Only what is not ASCII takes the slow way."""
    spaced = text.encode(errors="replace").translate(_ASCII_WORDS)
    if _LONG_WORD in spaced.translate(_SHAPES):
        return " ".join(chain.from_iterable(map(_words_in, spaced.decode().split()))).encode()
    pieces, end = [], 0
    for match in () if spaced.isascii() else _NOT_ASCII.finditer(spaced):
        start = spaced.rfind(b" ", 0, match.start()) + 1
        chunk = spaced[start : match.end()].decode()
        pieces += (spaced[end:start], " ".join(_words_in(chunk)).encode())
        end = match.end()
    return b"".join([*pieces, spaced[end:]])


def _words_in(chunk: str) -> list[str]:
    if chunk.isascii():
        return [chunk[:_LONGEST_WORD]]
    found = []
    for are_letters, characters in groupby(plain(chunk), is_letter):
        letters = "".join(characters) if are_letters else ""
        if letters.isascii():
            found += [letters[:_LONGEST_WORD]] if letters else []
            continue
        found += (word[:_LONGEST_WORD] for word in re.split(_RUN, letters) if word)
        for run in re.findall(_RUN, letters):
            found += run
            found += (run[start : start + 2] for start in range(len(run) - 1))
    return found


def unspaced_runs(text: str) -> list[str]:
    """The stretches of text in scripts that mark no word boundaries."""
    return [] if text.isascii() else re.findall(_RUN, plain(text))


@lru_cache(maxsize=131_072)
def stem(word: str) -> str:
    """The Snowball stem of a plain English word. Words of other scripts stay as they are.

    >>> stem("logs"), stem("logging"), stem("contract"), stem("control")
    ('log', 'log', 'contract', 'control')
    """
    import Stemmer

    # A stemmer is cheap to make, and threads must not share one.
    return Stemmer.Stemmer("english", 0).stemWord(word) if word.isascii() else word


def stem_prefix(word_stem: str) -> str:
    """How the words with this stem begin: `polici` is the stem of `policy`, `hope` of `hoping`."""
    return word_stem[:-1] if len(word_stem) > 2 and word_stem[-1] in "eil" else word_stem


def stems(text: str) -> list[str]:
    """The stems of a text's words in order, without the stop words."""
    return [stem(word) for word in split_words(text) if word not in STOP_WORDS]


def question_key(question: str) -> str:
    """What two wordings of a question share if they differ only in case, spacing and punctuation.

    Symbols and the punctuation of numbers count, so `C#` is not `C`, nor `-5` `5`, nor `<` `>`.

    >>> question_key("Do we  allow C#, or .NET?")
    'doweallowc#or.net'
    """
    text = " ".join(fold(unicodedata.normalize("NFKC", question)).translate(_DASHES).split())
    meaningful = {match.start() for match in re.finditer(_MEANINGFUL, text)}
    return "".join(
        character
        for position, character in enumerate(text)
        if position in meaningful or not _is_punctuation(character)
    )


def same_question(first: str, second: str) -> bool:
    return (question_key(first) or first) == (question_key(second) or second)


def _is_punctuation(character: str) -> bool:
    return character == "`" or unicodedata.category(character)[0] in "PZC"
