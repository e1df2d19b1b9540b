"""Reading a whole local map: its page, its tickets and their locks."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ....ontology.errors import InputError, combine, error_at
from ...core.project import relative
from .. import detect
from ..places import Files
from .claims import read_lock
from .model import MapPage, MapSnapshot, Ticket, TicketClaim
from .page import read_page
from .tickets import read_ticket

CLAIMS_FOLDER = "claims"
_LOCK_NAME = re.compile(r"([0-9]{1,9})\.lock")
Errors = dict[Path, InputError]


def read_map(
    files: Files, folder: Path, now: datetime, wanted: Callable[[Path], bool] = lambda file: True
) -> MapSnapshot:
    """Reads a map. Raises one InputError for all that is malformed."""
    page, tickets, notes, errors = _read(files, folder, wanted)
    if page is None or errors:
        raise combine(list(errors.values()))
    return MapSnapshot(page, tickets, now, notes)


def malformed(files: Files, folder: Path, wanted: Callable[[Path], bool]) -> Errors:
    """The error of each file of a map that cannot be read."""
    return _read(files, folder, wanted)[-1]


def _read(
    files: Files, folder: Path, wanted: Callable[[Path], bool]
) -> tuple[MapPage | None, list[Ticket], list[str], Errors]:
    errors: Errors = {}

    @contextmanager
    def reading(file: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            errors[file] = error

    page = None
    with reading(file := folder / detect.MAP_FILE):
        page = read_page(files.text(file), files.name(file))
    for file in filter(wanted, _unnumbered(files, folder)):
        with reading(file):
            # Passing over such a ticket could make a map look complete.
            if detect.has_ticket_type(files.text(file)):
                hint = "Start its name with the next free number, as in 07-its-title.md."
                raise error_at(files.name(file), 1, "bad-ticket", "the ticket has no number.", hint)
    claims: dict[int, TicketClaim] = {}
    for number, file in lock_files(files, folder):
        with reading(file):
            if number in claims:
                message, hint = f"is a second lock on ticket {number}.", "Keep one of the two."
                raise error_at(files.name(file), 1, "bad-lock", message, hint)
            claims[number] = read_lock(files.text(file), files.name(file))
    tickets, notes = [], []
    for number, file in numbered_files(files, folder):
        with reading(file):
            if wanted(file) and detect.may_be_ticket(text := files.text(file)):
                ticket = read_ticket(text, files.name(file), number, relative(file, folder))
                tickets.append(replace(ticket, claim=claims.get(number)))
            else:
                notes.append(f"{files.name(file)} has no ticket header, so it is not on the map.")
    tickets.sort(key=lambda ticket: ticket.number)
    return page, tickets, notes, errors


def numbered_files(files: Files, folder: Path) -> Iterator[tuple[int, Path]]:
    for place in (folder, *(folder / name for name in detect.TICKET_FOLDERS)):
        yield from _numbered(files, place, detect.TICKET_NAME)


def lock_files(files: Files, folder: Path) -> Iterator[tuple[int, Path]]:
    return _numbered(files, folder / CLAIMS_FOLDER, _LOCK_NAME)


def _unnumbered(files: Files, folder: Path) -> Iterator[Path]:
    for place in (folder / name for name in detect.TICKET_FOLDERS):
        for name in files.names(place):
            is_other = detect.TICKET_NAME.fullmatch(name) or "template" in name.lower()
            if name.endswith(".md") and not is_other:
                yield place / name


def _numbered(files: Files, folder: Path, pattern: re.Pattern[str]) -> Iterator[tuple[int, Path]]:
    for name in files.names(folder):
        if (match := pattern.fullmatch(name)) and files.is_file(folder / name):
            yield int(match[1]), folder / name
