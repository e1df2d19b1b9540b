"""What readers and linkers are, and what they are given."""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from ...formats import adr
from ...ontology.documents import Document
from ...ontology.errors import InputError
from ...queries.graph import Graph
from ..core.context import Context, ReadOptions
from ..core.extension import Extension, members
from ..core.filesystem import Tree
from ..core.project import is_under, relative
from ..core.settings import Settings, TableFile
from .walking import is_excluded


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
    imported: bool = False
    """An earlier import took entities from it."""
    wanted: bool = False
    """It was asked for by name, or lies in a folder that was and that is no repository's root."""
    table: TableFile | None = None
    """How its rows are to be read, if somebody has said so."""
    companion: str | None = None
    """The name of a file beside it that holds its text, as a README does for `kep.yaml`."""
    companion_text: str = ""
    """Filled in for `Reader.read`."""

    @property
    def companion_path(self) -> str | None:
        return self.companion and posixpath.join(posixpath.dirname(self.path), self.companion)


class Skip(NamedTuple):
    reason: str


Outcome = list[Document] | Skip | InputError
"""What came of reading one file."""


class Tools:
    """What readers share, each made when first needed."""

    def __init__(self, settings: Settings, extensions: Sequence[Extension] = ()) -> None:
        self._settings = settings
        self._extensions = extensions

    @cached_property
    def scan(self) -> Any:
        """What notes a record's clues while it is read, if an extension wants any."""
        scanners = members(self._extensions, "scanners")
        return scanners[0](self._settings) if scanners else None

    @cached_property
    def vocabulary(self) -> adr.Vocabulary:
        try:
            return adr.Vocabulary.load(self._settings.vocabulary)
        except ValueError as error:
            raise self._settings.error("vocabulary", str(error), "Correct it.") from None


class Linking(NamedTuple):
    """The files that a linker works across."""

    context: Context
    tree: Tree
    """The disk, or a git revision. Linkers read only through it, which the cache relies on."""
    base: Path
    """The folder that origins are relative to."""
    options: ReadOptions
    tools: Tools
    files: Collection[str]
    """The files that were read. Other documents come from a store, as ends for links."""
    lenient: bool
    """Whether malformed files are reported already, or do not matter, so need no note."""
    notes: list[str]
    """What a linker could not find out, and why. `check` and `import` print these."""
    paths: Sequence[Path] = ()
    """The files and folders that were asked for."""
    stored: Graph | None = None
    """For an import, the store as it is before."""
    memory: dict[str, Any] | None = None
    """JSON that linkers keep in the store or the user's cache, to spare looking again."""

    def covers(self, path: str) -> bool:
        """Whether an origin's path lies under those that were asked for."""
        return is_under(path, [relative(top, self.base) for top in self.paths])

    def is_wanted(self, file: Path) -> bool:
        return not is_excluded(file, self.context.project)


Linker = Callable[[list[Document], Linking], list[Document]]
"""Gives the documents back with the links between their files, and any entities that those need.

It marks those entities as implied. An import removes each implied one that is not given again.
When native files are imported again as they were, it sees one entity of each file, unless
`unchanged.py` knows that they have fields or types which depend on something outside them.
"""


MAY_REPEAT = "may_repeat"
"""A key of an origin's memo: another file may state the same id, and a linker will settle it."""


class ClaimedFiles(NamedTuple):
    """The files of one folder that a reader knows by their names and their siblings."""

    files: Mapping[str, "Reader | Skip"] = MappingProxyType({})
    others: Skip | None = None
    """Why every other file in and below the folder is skipped, if it is."""


Holds = Callable[[Path, "Reader"], bool]
"""Says whether a file is there, and is recognised by a reader."""


class Reader(NamedTuple):
    """Reads one kind of file. `Discovery` decides which reader a file goes to."""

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
    claim: Callable[[Path, Collection[str], Holds], ClaimedFiles] | None = None
    """Picks its files among a folder's names. A reader that has this is offered no others."""
    claim_record: Callable[[str], bool | Skip] | None = None
    """Judges the whole text of a file that passed for a record. True if it is this reader's."""
    salvage: (
        Callable[[Sequence[Source], Mapping[str, Outcome], Linking], Mapping[str, Outcome]] | None
    ) = None
    """For `check`: new outcomes for its files, in which what is malformed is a finding."""
    always_listed: bool = False
    """Whether a file that it recognises and then skips is listed, wherever that lies."""
    refers_to: Callable[[str, Source], Sequence[str]] | None = None
    """The paths or globs that a file's text names, and that are wanted for that reason."""
    read_rows: Callable[[bytes, Source, Tools], list[Document] | Skip] | None = None
    """Stands in for `read` in the reader of tables, which may be binary."""
