"""RDF and EDN files as sources."""

from .reader import Reader

READERS: tuple[Reader, ...] = ()
