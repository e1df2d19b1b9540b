"""Tells planning files and entities from others. Every import loads this, so it stays light."""

import re

from ...ontology.documents import Document

MAP_FILE = "map.md"
TICKET_FOLDERS = ("issues", "tickets")
BUNDLE_FILE = "decision-bundle.json"
DOSSIER_FILE = "DECISION.md"
DOSSIER_SERIES = "D-"
"""Ends the series of a dossier. No record has one in capitals."""
UNKNOWN_STATE = "UNKNOWN"
"""The state in the graph of a map that has a malformed file."""
HAND_OFF = "hand-off"
"""The kind of question that a dossier puts to a person."""

TICKET_NAME = re.compile(r"([0-9]{1,9})(?:[-_. ].*)?\.md", re.I)
DOSSIER_FOLDER = re.compile(r"D-([0-9]{1,9})(?:-(.*))?", re.I)

_MAP_MARK = re.compile(r"^# Decision Map\b|\b(?:wayfinder|decision-map):map\b", re.I | re.M)
_MAP_SECTION = re.compile(
    r"^##[^\w\n]+(destination|decisions so far|not yet specified)\b", re.I | re.M
)
_TICKET_LINE = re.compile(
    r"^(?:[-*> ]*(?:interaction|blocked[ _-]by)\**:|##[^\w\n]+question\W*$"
    r"|[-*> ]*type\**:[^\w\n]*"
    r"(?:decision-map|wayfinder|discussion|research|prototype|grilling|task)"
    r"|[-*> ]*status\**:[^\w\n]*(?:open|claimed|resolved|closed)\b)",
    re.I | re.M,
)
_TICKET_TYPE = re.compile(r"^[Tt]ype: *(?:decision-map:|grilling|research|prototype|task)", re.M)
_DOSSIER_KEY = re.compile(r"^(?:question_origin|awaiting_user) *:|^skill: *\W?DECISION\.md", re.M)
_DOSSIER_HEADING = re.compile(r"^## § ?\d\.? +(?:Question|Options Considered)", re.M)
_RECORD_HEADING = re.compile(r"^#+ +(?:status|context|decision outcome)\b", re.I | re.M)


def is_map(text: str) -> bool:
    sections = {name.lower() for name in _MAP_SECTION.findall(text)}
    return len(sections) + bool(_MAP_MARK.search(text)) >= 2


def may_be_ticket(text: str) -> bool:
    """For a numbered file beside a map: whether it is meant as a ticket, however malformed."""
    return not text.strip() or bool(_TICKET_LINE.search(text))


def is_plainly_ticket(text: str) -> bool:
    """For a file anywhere."""
    return "\nBlocked by:" in text and has_ticket_type(text)


def has_ticket_type(text: str) -> bool:
    return bool(_TICKET_TYPE.search(text.partition("\n## ")[0]))


def is_bundle(text: str) -> bool:
    """A native file could have a bundle's name, and has `decisions` too."""
    return any(key in text for key in ('"epic', '"category"', '"DEC-'))


def is_dossier(text: str, folder: str = "") -> bool:
    """`folder` is the name of the one that holds it, if the file is called DECISION.md."""
    if text.startswith("---") and ("_origin" in text or "awaiting_" in text or "skill:" in text):
        if _DOSSIER_KEY.search(text.partition("\n---")[0]):
            return True
    elif not folder:
        return False
    if DOSSIER_FOLDER.fullmatch(folder) and not _RECORD_HEADING.search(text):
        return True
    return bool(folder and _DOSSIER_HEADING.search(text))


def is_from_dossier(document: Document) -> bool:
    """Whether an entity was read from a dossier."""
    series = document.origin and document.origin.series
    return bool(series and series.endswith(DOSSIER_SERIES))


def is_planning(document: Document) -> bool:
    """Whether a planning reader made an entity. A native file can state questions and maps too."""
    origin = document.origin
    if origin is None:
        return False
    if origin.series is not None:
        return is_from_dossier(document)
    if origin.path.endswith(BUNDLE_FILE):
        return origin.memo is not None
    return document.type in ("map", "question") and origin.path.lower().endswith(".md")
