"""The readers of maps, bundles and dossiers. Their parsers load only when such a file is met."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ...formats import adr
from ...ontology.documents import Document
from ...ontology.limits import RECORD_BYTES
from ..sources.reader import ClaimedFiles, Holds, Linking, Outcome, Reader, Skip, Source, Tools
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


def _claim_map(folder: Path, names: Collection[str], holds: Holds) -> ClaimedFiles:
    if detect.MAP_FILE in names and holds(folder / detect.MAP_FILE, MAP):
        return ClaimedFiles({detect.MAP_FILE: MAP})
    return ClaimedFiles()


def _claim_tickets(folder: Path, names: Collection[str], holds: Holds) -> ClaimedFiles:
    home = folder.parent if folder.name in detect.TICKET_FOLDERS else folder
    if not (any(map(detect.TICKET_NAME.fullmatch, names)) and holds(home / detect.MAP_FILE, MAP)):
        return ClaimedFiles()
    numbered = filter(detect.TICKET_NAME.fullmatch, names)
    return ClaimedFiles({name: TICKET for name in numbered if holds(folder / name, TICKET)})


def _claim_bundle(folder: Path, names: Collection[str], holds: Holds) -> ClaimedFiles:
    own = [name for name in (detect.BUNDLE_FILE, *_BESIDE_BUNDLE, "state.json") if name in names]
    if not (own and holds(folder / detect.BUNDLE_FILE, BUNDLE)):
        return ClaimedFiles()
    kept = Skip("kept for the bundle beside it")
    return ClaimedFiles({name: BUNDLE if name == detect.BUNDLE_FILE else kept for name in own})


def _claim_dossier(folder: Path, names: Collection[str], holds: Holds) -> ClaimedFiles:
    if not (detect.DOSSIER_FILE in names and holds(folder / detect.DOSSIER_FILE, DOSSIER)):
        return ClaimedFiles()
    is_own_folder = adr.is_numbered_or_dated(folder.name)
    return ClaimedFiles(
        {detect.DOSSIER_FILE: DOSSIER}, Skip("kept with a dossier") if is_own_folder else None
    )


def _stray_ticket(text: str) -> bool | Skip:
    reason = "a ticket that is not on a map: it needs a numbered name and a map.md"
    return detect.is_plainly_ticket(text) and not detect.is_dossier(text) and Skip(reason)


def _salvage_maps(
    sources: Sequence[Source], outcomes: Mapping[str, Outcome], linking: Linking
) -> Mapping[str, Outcome]:
    from .maps.malformed import placeholders

    return placeholders(sources, outcomes, linking)


def _map_home(file: Path) -> str:
    return home_of(map_folder_of(file))


MAP = Reader(
    "map",
    (".md",),
    RECORD_BYTES,
    lambda text, source, tools: detect.is_map(text),
    _read_map,
    "no map",
    home=_map_home,
    claim=_claim_map,
    salvage=_salvage_maps,
)
TICKET = Reader(
    "ticket",
    (".md",),
    RECORD_BYTES,
    lambda text, source, tools: detect.may_be_ticket(text),
    _read_ticket,
    "no ticket",
    home=_map_home,
    claim=_claim_tickets,
    claim_record=_stray_ticket,
    salvage=_salvage_maps,
)
BUNDLE = Reader(
    "bundle",
    (".json",),
    RECORD_BYTES,
    lambda text, source, tools: detect.is_bundle(text),
    _read_bundle,
    "no bundle",
    home=lambda file: home_of(file.parent),
    claim=_claim_bundle,
)
DOSSIER = Reader(
    "dossier",
    (".md",),
    RECORD_BYTES,
    lambda text, source, tools: detect.is_dossier(text, source.file.parent.name),
    _read_dossier,
    "no dossier",
    in_collection=True,
    claim=_claim_dossier,
    claim_record=detect.is_dossier,
)
