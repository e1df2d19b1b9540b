"""The one tokeniser behind full-text search, so that every backend gives the same answers."""

import re
import unicodedata

from .documents import Fields
from .vocabulary import FIELDS

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
# These two are slow to compile, and ASCII text needs neither.
_WORD = rf"[^\W_{_UNSPACED}]+"
_RUN = rf"[{_UNSPACED}]+"
_SEARCHED = frozenset(name for name, field in FIELDS.items() if field.searched)
_LONGEST_WORD = 64


def plain(text: str) -> str:
    """Text without case or accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed))


def unspaced_runs(text: str) -> list[str]:
    """The stretches of Chinese and Japanese, which mark no word boundaries."""
    return [] if text.isascii() else re.findall(_RUN, plain(text))


def words(text: str) -> set[str]:
    """The words of a text. Chinese and Japanese give each character and each adjacent pair."""
    text = plain(text)
    if text.isascii():
        return {word[:_LONGEST_WORD] for word in set(_ASCII_WORD.findall(text))}
    found = {word[:_LONGEST_WORD] for word in re.findall(_WORD, text)}
    for run in re.findall(_RUN, text):
        found.update(run, (run[start : start + 2] for start in range(len(run) - 1)))
    return found


def searched_text(fields: Fields) -> str:
    return "\n".join(
        value if isinstance(value, str) else "\n".join(value)
        for name, value in fields.items()
        if name in _SEARCHED
    )
