"""What a reader of one kind of file is, and what it is given."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...formats import adr
from ...ontology.documents import Document
from ..core.settings import Settings


class Source(NamedTuple):
    """A file, and what its whereabouts say about it."""

    file: Path
    path: str
    """As origins and messages give it."""
    named: bool = False
    """The user gave this very file."""
    among_records: bool = False
    """It lies in a folder of decision records."""
    expected: bool = False
    """It lies there, or directly in a folder that the user gave."""
    collection: str = ""
    assume_status: str | None = None


class Skip(NamedTuple):
    reason: str


class Tools:
    """What readers share, each made when first needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def vocabulary(self) -> adr.Vocabulary:
        try:
            return adr.Vocabulary.load(self._settings.vocabulary)
        except ValueError as error:
            raise self._settings.error("vocabulary", str(error), "Correct it.") from None


class Reader(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    limit: int
    recognises: Callable[[str, Source, Tools], bool]
    """Judges by the start of a file's text."""
    read: Callable[[str, Source, Tools], list[Document] | Skip]
    otherwise: str
    """Why a file with such a suffix is skipped if it is not recognised."""
    in_collection: bool = False
    """Whether its ids are made from the name of a collection."""
    home: Callable[[Path], str] | None = None
    """If not, what stands in for that name, going by where a file lies."""
