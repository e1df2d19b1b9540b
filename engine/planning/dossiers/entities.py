"""A dossier as a choice, and as a question too if it was put to a person."""

from contextlib import suppress
from typing import Any

from ....formats.adr.fields.choices import outcomes_of
from ....ontology.documents import Document, Fields, Origin
from ....ontology.keywords import as_name, parse_keyword
from ....ontology.normalise import normalise
from ....ontology.values import read_mapping
from ..detect import DOSSIER_SERIES, HAND_OFF
from ..native import NATIVE_KEYS, native_fields
from . import model
from .checklist import faults_of
from .model import TODO, Dossier

_STATUSES = {
    model.DRAFT: "proposed",
    "proposed": "proposed",
    "awaiting-user": "proposed",
    "accepted": "active",
    "superseded": "superseded",
    "abandoned": "rejected",
}
_READ_KEYS = (
    *("skill", "date", "status", "id", "kind", "title", "awaiting_user", "user_question"),
    *("resolved_date", "reversal_cost", "decided_by", "abandoned_reason", *NATIVE_KEYS),
)


def decision_id(dossier: Dossier, collection: str) -> str:
    return parse_keyword(dossier.text("id")) or f"adr.{collection}/{as_name(dossier.name)}"


def dossier_documents(dossier: Dossier, collection: str) -> list[Document]:
    keys = {key: dossier.line(key) for key in dossier.front}
    native, unreadable = native_fields(dossier.front, keys)
    fields = native | _choice(dossier)
    line = dossier.page.title.line if dossier.page.title else 1
    lines = {key: keys[key] for key in fields if key in keys}
    body = dossier.page.body
    blank = body[: len(body) - len(body.lstrip())]
    lines["body"] = f"{dossier.page.front}{blank}".count("\n") + 1
    faults = (*faults_of(dossier), *unreadable)
    origin = Origin(dossier.path, line, lines, faults, f"{collection} {DOSSIER_SERIES}")
    questions = []
    if dossier.status == "awaiting-user" or dossier.text("user_response"):
        id = f"question.{collection}/{as_name(dossier.name)}-question"
        place = Origin(dossier.path, dossier.line("user_question"))
        questions.append(Document(id, "question", _question(dossier), place))
        fields["answers"] = [id]
    fields = normalise("decision", fields)
    return [Document(decision_id(dossier, collection), "decision", fields, origin), *questions]


def _choice(dossier: Dossier) -> Fields:
    options = [option for option in dossier.options if option.name != TODO]
    outcomes, chosen = outcomes_of([option.name for option in options]), dossier.chosen
    took_effect = dossier.status in ("accepted", "superseded")
    response = dossier.text("user_response") if took_effect else None
    return {
        "form": "choice",
        "title": dossier.title,
        "status": _STATUSES.get(dossier.status, "unknown"),
        "status_text": dossier.status,
        "number": dossier.number,
        "kind": dossier.text("kind"),
        "question": dossier.question,
        "statement": chosen.name if chosen in options and chosen else response,
        "rationale": dossier.says(model.RATIONALE).removeprefix(TODO),
        "options": [option.name for option in options],
        "outcomes": outcomes,
        "chosen": outcomes[options.index(chosen)] if chosen in options and chosen else None,
        "deciders": dossier.texts("decided_by"),
        "date": dossier.day("resolved_date" if took_effect else "date"),
        "reversal_cost": dossier.text("reversal_cost"),
        "retirement_reason": dossier.text("abandoned_reason"),
        "body": dossier.page.body.strip() or dossier.title,
        "extra": _extra(dossier),
    }


def _extra(dossier: Dossier) -> dict[str, Any]:
    extra: dict[str, Any] = {}
    for key, value in dossier.front.items():
        with suppress(ValueError):  # what no store can hold stays in the file
            extra |= {} if key in _READ_KEYS or value is None else read_mapping({key: value})
    entries = dossier.entries(model.IMPLICATIONS)
    changes = [block.text for block in entries if block.kind == "Item"]
    return extra | ({"changes": changes} if changes else {})


def _question(dossier: Dossier) -> Fields:
    ended = "invalidated" if dossier.status == "abandoned" else "resolved"
    is_open = dossier.status == "awaiting-user"
    fields = {
        "status": "open" if is_open else ended,
        "question": dossier.question,
        "kind": HAND_OFF,
        "interaction": "hitl",
        "options": [option.name for option in dossier.options],
        "brief": dossier.text("user_question"),
        "resolution": None if is_open else dossier.text("user_response"),
        "resolved_by": dossier.text("decided_by"),
    }
    return normalise("question", fields)
