"""One entity, and what rests on it."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response

from ...engine import DecisisError, InputError
from ...formats.batches import Untyped
from ...formats.yaml_json import dump_yaml
from ...ontology.vocabulary import LINKS
from ..http.parameters import Present
from .forms import Form
from .picture import neighbours_of, picture_of
from .rendering import page
from .summaries import by_id

router = APIRouter()

_PROSE = ("question", "statement", "description", "destination", "rationale", "resolution")
_PROSE += ("retirement_reason", "revocation_reason")
_SHOWN_ELSEWHERE = {"id", "type", "title", "status", "aspects", "body", "origin", "logic"}
_SHOWN_ELSEWHERE |= {"outcomes", "options", "chosen", *_PROSE, *LINKS}
_MOST_LINKS = 25


@router.get("/entity/{id:path}")
def entity_page(request: Request, base: Present, id: str) -> Response:
    return page(request, "entity.html", **entity_values(base, id))


@router.post("/entity/{id:path}")
def try_inputs(request: Request, base: Present, id: str, form: Form) -> Response:
    given = {key.removeprefix("input "): Untyped(text) for key, text in form.items()}
    values = entity_values(base, id) | {"given": given}
    try:
        answer = base.evaluate(id, given, allow_code=request.app.state.allow_code)
    except DecisisError as error:
        return page(request, "entity.html", 400, failure=error, **values)
    return page(request, "entity.html", answer=answer, **values)


def _logic(entity: Any) -> dict[str, Any]:
    logic = entity.get("logic", {})
    tested = (key for row in logic.get("rows", ()) for key in row.get("when") or ())
    columns = list(dict.fromkeys(tested))
    inputs = (
        entity.get("inputs") or entity.get("consumes") or columns or [logic.get("key", "input")]
    )
    body = {key: value for key, value in logic.items() if key != "style"}
    return {"columns": columns, "inputs": inputs, "logic_text": dump_yaml(body)}


def entity_values(base: Any, id: str) -> dict[str, Any]:
    entity = base.show(id)
    id = entity["id"]
    links = {name: entity[name] for name in LINKS if name in entity}
    listed = [target for targets in links.values() for target in targets[:_MOST_LINKS]]
    findings = base.findings(id)
    history = None
    with suppress(InputError):  # files read without a store have none
        history = base.history(id, limit=20)
    # A record's own text says all that its fields were drawn from.
    prose = () if "body" in entity else _PROSE
    return {
        "entity": entity,
        **_logic(entity),
        "in_force": bool(base.query("$id | where in force", {"id": id}, limit=0)["total"]),
        "prose": {key: entity[key] for key in prose if key in entity},
        "fields": {key: value for key, value in entity.items() if key not in _SHOWN_ELSEWHERE},
        "links": links,
        "most_links": _MOST_LINKS,
        "known": by_id(base, listed),
        "findings": findings["items"],
        "waived": findings["waived"],
        "history": history,
        "picture": picture_of(base, [id, *neighbours_of([entity])], {id: "focus"}),
    }


@router.get("/impact/{id:path}")
def impact_page(request: Request, base: Present, id: str) -> Response:
    impact = base.impact(id, limit=None)
    ids = [impact["id"], *impact["unmitigated"], *(item["id"] for item in impact["items"])]
    marks = {impact["id"]: "focus"} | dict.fromkeys(impact["unmitigated"], "alarm")
    picture = picture_of(base, ids, marks)
    values = {"entity": base.show(id), "unguarded": by_id(base, impact["unmitigated"]).values()}
    return page(request, "impact.html", impact=impact, picture=picture, **values)
