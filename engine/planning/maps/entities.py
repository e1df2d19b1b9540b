"""Turns a map and its tickets into entities."""

from posixpath import basename

from ....ontology.documents import Document, Fault, Fields, Origin
from ....ontology.keywords import as_name, name_of, namespace_of
from ....ontology.normalise import normalise
from .audit import audit
from .model import Chart, MapPage, Ticket


def map_id(home: str) -> str:
    """`home` is the keyword-safe place of a map's folder, its parts joined by `/`."""
    return ".".join(["map", *home.split("/")[:-1]]) + f"/{name_of(home)}"


def ticket_id(home: str, file: str) -> str:
    scope = namespace_of(map_id(home)).removeprefix("map")
    return f"question{scope}.{name_of(home)}/{as_name(basename(file)[: -len('.md')])}"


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


def chart_documents(chart: Chart, home: str) -> dict[str, Document]:
    """The entity of each file, with all that depends on the other files."""
    faults: dict[str, list[Fault]] = {}
    for flaw in audit(chart):
        faults.setdefault((flaw.ticket or chart.page).path, []).append(flaw.fault)
    state: Fields = {"state": chart.state()[0]}
    stated = [(map_document(chart.page, home), state)]
    for ticket in chart.tickets:
        blockers = (b for number in ticket.blockers for b in chart.by_number.get(number, ()))
        derived = {
            "unknown_blockers": chart.unknown_blockers(ticket),
            "blocked_by": [ticket_id(home, blocker.link) for blocker in blockers],
        }
        stated.append((ticket_document(ticket, home), {k: v for k, v in derived.items() if v}))
    documents = {}
    for document, derived in stated:
        assert document.origin
        origin = document.origin._replace(faults=tuple(faults.get(document.origin.path, ())))
        documents[origin.path] = document._replace(fields=document.fields | derived, origin=origin)
    return documents
