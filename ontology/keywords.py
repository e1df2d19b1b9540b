"""Keywords (`namespace/name`), which serve as ids, aspects and outcomes."""

import re
import unicodedata
import zlib
from functools import lru_cache

from .limits import KEYWORD_CHARACTERS

_ASCII_PART = re.compile(r"[a-z0-9_][a-z0-9_.+?!-]*")
_ASCII_GAP = re.compile(r"[^a-z0-9+]+")
_LEADING_ZEROS = re.compile(r"(?<![0-9])0+(?=[0-9])")
_ENHANCEMENT = re.compile(r" ?\(([0-9]+)\)")
_SHARP = re.compile(r"(?<=[a-z])#")


def is_letter(character: str) -> bool:
    """Whether a character is a letter, digit or combining mark. `\\w` would miss the marks."""
    return unicodedata.category(character)[0] in "LMN"


def _lower(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().lower())


def _is_part(text: str) -> bool:
    if not text.isascii():
        text = "".join("a" if is_letter(character) else character for character in text)
    return _ASCII_PART.fullmatch(text) is not None


@lru_cache(maxsize=65_536)
def parse_keyword(text: str) -> str | None:
    """Returns the canonical spelling of a keyword, or None if `text` is not one.

    >>> parse_keyword(":Domain/Payments"), parse_keyword("domain--payments")
    ('domain/payments', 'domain/payments')
    """
    text = _lower(text).removeprefix(":")
    namespace, _, name = text.partition("/" if "/" in text else "--")
    if len(text) <= KEYWORD_CHARACTERS and _is_part(namespace) and _is_part(name):
        return f"{namespace}/{name}"
    return None


def namespace_of(keyword: str) -> str:
    return keyword.partition("/")[0]


def name_of(keyword: str) -> str:
    return keyword.rpartition("/")[2]


def code_key(code: str) -> str:
    """Returns what the spellings of one control's or risk's code have in common.

    >>> {code_key(code) for code in ("AC-2(3)", "AC-02 (03)", "ac-2.3")}
    {'ac-2.3'}
    """
    return _LEADING_ZEROS.sub("", _ENHANCEMENT.sub(r".\1", _lower(code)))


def slug(text: str) -> str:
    """Joins the lower-case words of a text by hyphens. It keeps every script and is never empty.

    >>> slug("Größe ändern"), slug("C# or C++?")
    ('größe-ändern', 'c-sharp-or-c++')
    """
    lowered = _SHARP.sub(" sharp ", _lower(text))
    if lowered.isascii():
        words = _ASCII_GAP.sub(" ", lowered)
    else:
        words = "".join(c if c == "+" or is_letter(c) else " " for c in lowered)
    joined = "-".join(words.split()).lstrip("+-")[:200].rstrip("-")
    return joined or f"x{zlib.crc32(text.encode(errors='replace')):08x}"


@lru_cache(maxsize=65_536)
def as_name(text: str) -> str:
    """Turns text into one part of a keyword: its lower case if that is valid, else its slug."""
    lowered = _lower(text)
    return lowered if len(lowered) <= 255 and _is_part(lowered) else slug(text)
