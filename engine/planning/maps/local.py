"""The backend for a map that is kept in a folder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ....ontology.errors import error_at
from ....ontology.keywords import slug
from ...core.file_edits import Edits, editing, shown
from ...core.project import relative
from .. import detect
from ..escaping import inline, quoted
from ..markdown import MarkdownPage
from ..places import Files
from . import tickets
from .claims import lock_text
from .folder import CLAIMS_FOLDER, lock_files, numbered_files, read_map
from .model import MapSnapshot, Ticket, TicketClaim

_SLUG_CHARACTERS = 50


def short_slug(text: str) -> str:
    whole = slug(text)
    cut = whole[: _SLUG_CHARACTERS + 1].rpartition("-")[0] or whole[:_SLUG_CHARACTERS]
    return whole if len(whole) <= _SLUG_CHARACTERS else cut


class LocalTracker:
    backend = "local"

    def __init__(self, folder: Path, clock: Callable[[], datetime]) -> None:
        self.folder = folder
        self._clock = clock
        self._page = folder / detect.MAP_FILE
        self._edits = Edits()
        self.notes: list[str] = []

    def start(self, title: str, body: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with editing(self.folder) as edits:
            edits.create(self._page, f"# {inline(title)}\n\n{body}")

    @contextmanager
    def opened(self) -> Iterator[MapSnapshot]:
        if not self._page.is_file():
            hint = "Check the folder, or chart a map with `decisis map new`."
            raise error_at(shown(self._page), None, "no-map", "there is no such map.", hint)
        with editing(self.folder) as self._edits:
            yield read_map(Files.here(), self.folder, self._clock())

    def edit_page(self, change: Callable[[str], str]) -> None:
        self._edit(self._page, change)

    def create(self, snapshot: MapSnapshot, draft: Ticket) -> Ticket:
        # A number that anything still refers to would hand its history to the new ticket.
        used = [n for f in (numbered_files, lock_files) for n, _ in f(Files.here(), self.folder)]
        used += (pointer.number for pointer in snapshot.page.pointers)
        number = max(used, default=0) + 1
        last = snapshot.tickets[-1] if snapshot.tickets else None
        older = last.older if last else snapshot.page.older
        place = self.folder / "issues" if older else self.folder
        place = self._file(last).parent if last else place
        file = place / f"{number:0{2 if older else 3}}-{short_slug(draft.title)}.md"
        link = relative(file, self.folder)
        ticket = replace(draft, number=number, older=older, link=link, path=shown(file))
        self._edits.create(file, tickets.draft_ticket(ticket))
        return ticket

    def block(self, ticket: Ticket, blockers: Sequence[int]) -> None:
        self._edit(
            self._file(ticket), lambda text: tickets.with_blockers(text, blockers, ticket.older)
        )

    def claim(
        self,
        snapshot: MapSnapshot,
        ticket: Ticket,
        claim: TicketClaim,
        owner: str,
        record: str | None,
    ) -> Ticket:
        if ticket.claim:
            self._edits.write(self._lock(ticket), lock_text(claim))
        else:
            self._edits.create(self._lock(ticket), lock_text(claim))
        self._set(ticket, "owner", owner)
        if ticket.older:
            self._set(ticket, "status", "claimed")
        if record:
            self._append(ticket, "Claim history", quoted(record))
        return replace(ticket, claim=claim, owner=owner)

    def release(self, ticket: Ticket) -> None:
        if ticket.is_open and ticket.marked_claimed:
            self._set(ticket, "status", tickets.status_word("open", ticket.older))
        self._edits.write(self._lock(ticket), None)

    def close(self, ticket: Ticket) -> None:
        self._set(ticket, "status", tickets.status_word(ticket.status, ticket.older))
        self._append(ticket, "Answer", tickets.answer_text(ticket.resolution, ticket.answered_by))

    def strays(self) -> list[Ticket]:
        """A ticket in the folder is on the map."""
        return []

    def adopt(self, ticket: Ticket) -> None:
        raise AssertionError("a local map has no strays")

    def _file(self, ticket: Ticket) -> Path:
        return self.folder / ticket.link

    def _lock(self, ticket: Ticket) -> Path:
        usual = self.folder / CLAIMS_FOLDER / f"{ticket.number}.lock"
        return dict(lock_files(Files.here(), self.folder)).get(ticket.number, usual)

    def _set(self, ticket: Ticket, name: str, value: str) -> None:
        self._edit(self._file(ticket), lambda text: tickets.with_field(text, name, value))

    def _append(self, ticket: Ticket, section: str, addition: str) -> None:
        self._edit(
            self._file(ticket), lambda text: MarkdownPage(text).with_paragraph(section, addition)
        )

    def _edit(self, file: Path, change: Callable[[str], str]) -> None:
        self._edits.write(file, change(self._edits.text(file)))
