"""Text that a template left behind."""

import re

from .phrases import key_of
from .vocabulary import Vocabulary

_BRACKETED = re.compile(r"\[[^\]]*+\]|\{.*\}|<[^>]*+>|\$\{?[A-Z_]+\}?", re.S)


def is_placeholder(text: str) -> bool:
    """`{title}`, `[option 1]`, `<name>`, or no letters at all."""
    text = text.strip(" \t\n\"'`*_")
    return bool(_BRACKETED.fullmatch(text)) or not any(map(str.isalnum, text))


def says_nothing(text: str, vocabulary: Vocabulary) -> bool:
    """A placeholder, or a word such as "N/A"."""
    return is_placeholder(text) or (len(text) < 20 and key_of(text) in vocabulary.none_words)
