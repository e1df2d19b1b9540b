"""DMN files as a source."""

from .reader import Reader

READERS: tuple[Reader, ...] = ()
