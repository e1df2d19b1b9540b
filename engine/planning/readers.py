"""Maps, bundles and dossiers as sources. Their parsers load only when such a file is met."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ...ontology.documents import Document
from ...ontology.limits import RECORD_BYTES
from ..sources.reader import Reader, Skip, Source, Tools
from . import detect
from .places import home_of, map_folder_of

_BESIDE_BUNDLE = ("decision-packet.json", "unknowns-ledger.json", "interrupt_budget.json")


def _read_map(text: str, source: Source, tools: Tools) -> list[Document]:
    from .maps.entities import map_document
    from .maps.page import read_page

    return [map_document(read_page(text, source.path), source.collection)]


def _read_ticket(text: str, source: Source, tools: Tools) -> list[Document]:
    from .maps.entities import ticket_document
    from .maps.tickets import read_ticket

    named = detect.TICKET_NAME.fullmatch(source.file.name)
    assert named
    ticket = read_ticket(text, source.path, int(named[1]), source.file.name)
    return [ticket_document(ticket, source.collection)]


def _read_bundle(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    from .bundles.entities import bundle_documents
    from .bundles.model import read_bundle

    bundle = read_bundle(text, source.path, source.file.parent.name)
    found = list(bundle_documents(bundle, source.path, source.collection))
    return found or Skip("a bundle with no items")


def _read_dossier(text: str, source: Source, tools: Tools) -> list[Document]:
    from .dossiers.entities import dossier_documents
    from .dossiers.model import Dossier

    return dossier_documents(Dossier(text, source.path, source.file.parent.name), source.collection)


def _reader(
    name: str,
    suffix: str,
    fits: Callable[[str, Source], bool],
    read: Callable[[str, Source, Tools], list[Document] | Skip],
    home: Callable[[Path], str] | None,
) -> Reader:
    def recognises(text: str, source: Source, tools: Tools) -> bool:
        return fits(text, source)

    return Reader(name, (suffix,), RECORD_BYTES, recognises, read, f"no {name}", not home, home)


def _map_home(file: Path) -> str:
    return home_of(map_folder_of(file))


MAP = _reader("map", ".md", lambda text, _: detect.is_map(text), _read_map, _map_home)
TICKET = _reader(
    "ticket", ".md", lambda text, _: detect.may_be_ticket(text), _read_ticket, _map_home
)
BUNDLE = _reader(
    "bundle",
    ".json",
    lambda text, _: detect.is_bundle(text),
    _read_bundle,
    lambda file: home_of(file.parent),
)
DOSSIER = _reader(
    "dossier",
    ".md",
    lambda text, source: detect.is_dossier(text, source.file.parent.name),
    _read_dossier,
    None,
)
_BY_NAME = {detect.MAP_FILE: MAP, detect.BUNDLE_FILE: BUNDLE, detect.DOSSIER_FILE: DOSSIER}


def planning_files(
    folder: Path, names: Collection[str], holds: Callable[[Path, Reader], bool]
) -> Iterator[tuple[str, Reader | Skip]]:
    """Those of a folder's files that belong to planning, which their siblings help to tell.

    `holds` says whether a file is there and is of a reader's kind. It is asked only about files
    whose names fit, so a folder of plain records costs no reading.
    """
    for name, reader in _BY_NAME.items():
        if name in names and holds(folder / name, reader):
            yield name, reader
    kept = [name for name in (*_BESIDE_BUNDLE, "state.json") if name in names]
    if kept and holds(folder / detect.BUNDLE_FILE, BUNDLE):
        yield from ((name, Skip("kept for the bundle beside it")) for name in kept)
    home = folder.parent if folder.name in detect.TICKET_FOLDERS else folder
    if any(map(detect.TICKET_NAME.fullmatch, names)) and holds(home / detect.MAP_FILE, MAP):
        numbered = filter(detect.TICKET_NAME.fullmatch, names)
        yield from ((name, TICKET) for name in numbered if holds(folder / name, TICKET))


def misplaced(text: str, source: Source, tools: Tools) -> list[Document] | Skip | None:
    """For a file that was taken for a record: what it is instead, if anything."""
    if detect.is_dossier(text):
        return _read_dossier(text, source, tools)
    if detect.is_plainly_ticket(text):
        return Skip("a ticket that is not on a map: it needs a numbered name and a map.md")
    return None


def is_dossier(document: Document) -> bool:
    series = document.origin and document.origin.series
    return bool(series and series.endswith(detect.DOSSIER_SERIES))


def is_planning(document: Document) -> bool:
    """Whether one of these readers made it. A native file can state questions and maps too."""
    origin = document.origin
    if origin is None:
        return False
    if origin.series is not None:
        return is_dossier(document)
    if origin.path.endswith(detect.BUNDLE_FILE):
        return origin.memo is not None
    return document.type in ("map", "question") and origin.path.lower().endswith(".md")
