"""Reading a whole local map: its page, its tickets and their locks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ...formats.planning import signs
from ...formats.planning.maps.claims import read_lock
from ...formats.planning.maps.model import Chart, Claim
from ...formats.planning.maps.page import read_page
from ...formats.planning.maps.tickets import read_ticket
from ...ontology.errors import InputError, combine, error_at
from ..project import relative
from .places import Files

CLAIMS_FOLDER = "claims"
_LOCK_NAME = re.compile(r"([0-9]{1,9})\.lock")


def read_chart(
    files: Files, folder: Path, now: datetime, wanted: Callable[[Path], bool] = lambda file: True
) -> Chart:
    """Raises one InputError for all that is malformed."""
    page_file = folder / signs.MAP_FILE
    page = read_page(files.text(page_file), files.name(page_file))
    errors = list(_unnumbered(files, folder, wanted))
    claims: dict[int, Claim] = {}
    for number, file in lock_files(files, folder):
        try:
            if number in claims:
                message, hint = f"is a second lock on ticket {number}.", "Keep one of the two."
                raise error_at(files.name(file), 1, "bad-lock", message, hint)
            claims[number] = read_lock(files.text(file), files.name(file))
        except InputError as error:
            errors.append(error)
    tickets, notes = [], []
    for number, file in numbered_files(files, folder):
        try:
            if wanted(file) and signs.may_be_ticket(text := files.text(file)):
                ticket = read_ticket(text, files.name(file), number, relative(file, folder))
                tickets.append(replace(ticket, claim=claims.get(number)))
            else:
                notes.append(f"{files.name(file)} has no ticket header, so it is not on the map.")
        except InputError as error:
            errors.append(error)
    if errors:
        raise combine(errors)
    return Chart(page, sorted(tickets, key=lambda ticket: ticket.number), now, notes)


def numbered_files(files: Files, folder: Path) -> Iterator[tuple[int, Path]]:
    for place in (folder, *(folder / name for name in signs.TICKET_FOLDERS)):
        yield from _numbered(files, place, signs.TICKET_NAME)


def lock_files(files: Files, folder: Path) -> Iterator[tuple[int, Path]]:
    return _numbered(files, folder / CLAIMS_FOLDER, _LOCK_NAME)


def _unnumbered(files: Files, folder: Path, wanted: Callable[[Path], bool]) -> Iterator[InputError]:
    """Passing over such a ticket could make a map look complete."""
    for place in (folder / name for name in signs.TICKET_FOLDERS):
        for file in (place / name for name in files.names(place) if name.endswith(".md")):
            is_other = signs.TICKET_NAME.fullmatch(file.name) or "template" in file.name.lower()
            if not is_other and wanted(file) and signs.has_ticket_type(files.text(file)):
                hint = "Start its name with the next free number, as in 07-its-title.md."
                yield error_at(files.name(file), 1, "bad-ticket", "the ticket has no number.", hint)


def _numbered(files: Files, folder: Path, pattern: re.Pattern[str]) -> Iterator[tuple[int, Path]]:
    for name in files.names(folder):
        if (match := pattern.fullmatch(name)) and files.is_file(folder / name):
            yield int(match[1]), folder / name
