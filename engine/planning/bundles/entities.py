"""A bundle's items as questions, and those that are answered as choices."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ....formats.adr.fields.choices import outcomes_of
from ....ontology.documents import Document, Fault, Origin
from ....ontology.keywords import as_name
from ....ontology.normalise import normalise
from ....ontology.values import read_date
from ..native import native_fields
from .model import BundleFile, Item


def item_id(home: str, id: str) -> str:
    return f"question.{home.replace('/', '.')}/{as_name(id)}"


def choice_id(home: str, id: str) -> str:
    return f"decision.{home.replace('/', '.')}/{as_name(id)}-answer"


def bundle_documents(bundle: BundleFile, path: str, home: str) -> Iterator[Document]:
    for item in bundle.items:
        id = item_id(home, item.id)
        native, unreadable = native_fields(item.data, getattr(item.data, "lines", {}))
        memo = {"planning": {"ticket": item.ticket, "question": id}}
        origin = Origin(path, item.line, memo=memo)
        faults = (*_faults(item), *unreadable)
        yield Document(id, "question", _question(item), origin._replace(faults=faults))
        answer = item.resolution or (item.proposed_default if item.status == "assumed" else "")
        if answer and item.status in ("resolved", "assumed") and not item.recorded_in:
            fields = normalise("decision", native | _choice(item, answer) | {"answers": [id]})
            yield Document(choice_id(home, item.id), "decision", fields, origin)


def options_with(item: Item, answer: str) -> tuple[list[str], int]:
    """The options, with an answer in other words as one more, and the answer's position."""
    chosen = item.option_meant(answer) or answer
    options = item.choices if chosen in item.choices else [*item.choices, chosen]
    return options, options.index(chosen)


def _question(item: Item) -> dict[str, Any]:
    is_open = item.needs_person or item.status == "pending"
    status = "open" if is_open else "deferred" if item.status == "deferred" else "resolved"
    fields = {
        "status": status,
        "question": item.question,
        "interaction": "hitl" if item.kind == "must_confirm" else None,
        "category": item.kind,
        "resolution": item.resolution if status == "resolved" else None,
        "resolved_by": item.resolved_by,
        "options": list(item.options),
        "risk_if_wrong": item.risk_if_wrong,
        "brief": "\n\n".join(filter(None, (item.context, item.why_now))),
    }
    return normalise("question", fields)


def _choice(item: Item, answer: str) -> dict[str, Any]:
    options, position = options_with(item, answer)
    outcomes, day = outcomes_of(options), None
    with suppress(ValueError):
        day = read_date(item.resolved_at) if item.is_confirmed else None
    return {
        "form": "choice",
        "status": "active" if item.is_confirmed else "proposed",
        "status_text": "confirmed" if item.is_confirmed else "assumed",
        "question": item.question,
        "statement": answer,
        "options": options,
        "outcomes": outcomes,
        "chosen": outcomes[position],
        "deciders": [item.resolved_by] if item.resolved_by else None,
        "date": day,
    }


def _faults(item: Item) -> Iterator[Fault]:
    name, hint = "bundle-must-confirm-asked", "Ask a person: `decisis bundle packet`."
    if item.kind == "must_confirm" and item.status == "assumed":
        yield Fault(name, f"{item.id} must be confirmed, but is only assumed.", hint, item.line)
    if item.kind != "must_confirm" and (item.irreversible or item.regulated):
        message = f"{item.id} is irreversible or regulated, but is {item.kind}."
        yield Fault(name, message, "Make it `must_confirm`.", item.line)
    if item.is_risky_assumption:
        message = f"{item.id} is only assumed, though its risk is {item.risk_if_wrong}."
        hint = "Have a person answer it, or `decisis bundle reclassify` it as must_confirm."
        yield Fault("bundle-risk-confirmed", message, hint, item.line)
    if item.status == "resolved" and not item.resolution:
        message, hint = f"{item.id} is resolved, but has no resolution.", "Give its `resolution`."
        yield Fault("bundle-resolution-recorded", message, hint, item.line)
