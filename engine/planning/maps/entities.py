"""Turns a map and its tickets into entities."""

from pathlib import Path
from posixpath import basename

from ....ontology.documents import Document, Fault, Fields, Origin
from ....ontology.keywords import as_name, name_of, namespace_of
from ....ontology.normalise import normalise
from .. import detect
from ..places import Files, home_of, map_folder_of
from .audit import audit
from .model import MapPage, MapSnapshot, Ticket


def map_id(home: str) -> str:
    """`home` is the keyword-safe place of a map's folder, its parts joined by `/`."""
    return ".".join(["map", *home.split("/")[:-1]]) + f"/{name_of(home)}"


def ticket_id(home: str, file: str) -> str:
    scope = namespace_of(map_id(home)).removeprefix("map")
    return f"question{scope}.{name_of(home)}/{as_name(basename(file)[: -len('.md')])}"


def ticket_cited(files: Files, name: str, start: Path) -> str | None:
    """The id of the local ticket that a path leads to."""
    file = files.cited(name, start)
    if not file or not detect.TICKET_NAME.fullmatch(file.name):
        return None
    folder = map_folder_of(file)
    return (
        ticket_id(home_of(folder), file.name) if files.is_file(folder / detect.MAP_FILE) else None
    )


def map_document(page: MapPage, home: str) -> Document:
    fields = {
        "title": page.title,
        "destination": page.destination,
        "fog": list(dict.fromkeys(page.fog)),
        "contradictions": list(dict.fromkeys(page.contradictions)),
        "claim_ttl_seconds": int(page.ttl.total_seconds()),
    }
    return Document(map_id(home), "map", normalise("map", fields), Origin(page.path))


def ticket_document(ticket: Ticket, home: str) -> Document:
    claim = ticket.claim if ticket.is_open else None
    fields = {
        "title": ticket.title,
        "status": "resolved" if ticket.status == "closed" else ticket.status,
        "question": ticket.question,
        "kind": ticket.type,
        "interaction": ticket.interaction,
        "owner": ticket.owner,
        "resolution": ticket.resolution,
        "resolved_by": None if ticket.is_open else ticket.answered_by,
        "ticket": ticket.number,
        "claimed": True if claim or ticket.marked_claimed else None,
        "claimed_by": claim and claim.session,
        "claimed_at": claim and claim.at.isoformat(),
        "part_of": [map_id(home)],
    }
    origin = Origin(ticket.path, ticket.lines["title"], dict(ticket.lines))
    return Document(ticket_id(home, ticket.link), "question", normalise("question", fields), origin)


def map_documents(snapshot: MapSnapshot, home: str) -> dict[str, Document]:
    """The entity of each file, with all that depends on the other files."""
    faults: dict[str, list[Fault]] = {}
    for problem in audit(snapshot):
        faults.setdefault((problem.ticket or snapshot.page).path, []).append(problem.fault)
    state: Fields = {"state": snapshot.state()[0]}
    stated = [(map_document(snapshot.page, home), state)]
    for ticket in snapshot.tickets:
        blockers = (b for number in ticket.blockers for b in snapshot.by_number.get(number, ()))
        derived = {
            "unknown_blockers": snapshot.unknown_blockers(ticket),
            "blocked_by": [ticket_id(home, blocker.link) for blocker in blockers],
        }
        stated.append((ticket_document(ticket, home), {k: v for k, v in derived.items() if v}))
    documents = {}
    for document, derived in stated:
        assert document.origin
        origin = document.origin._replace(faults=tuple(faults.get(document.origin.path, ())))
        documents[origin.path] = document._replace(fields=document.fields | derived, origin=origin)
    return documents
