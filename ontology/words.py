"""Moved to `text`."""

from .text import plain, words

__all__ = ["plain", "words"]
