"""A rule's table on its page, and the form that tries it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...engine import DecisisError
from ...formats.batches import Untyped
from .site import Site

_FIELD_PREFIX = "input "
# The usual hints name options of the command line.
_HINTS = {
    "missing-input": "Fill in its box.",
    "ambiguous-input": "Rename one of them in the rule.",
}


class InputBox(NamedTuple):
    key: str
    kind: str
    choices: list[str]
    may_be_empty: bool
    needed_by: str
    """The rule that reads it, if that is one which this rule depends on."""


def logic_values(site: Site, entity: Any) -> dict[str, Any]:
    from ...formats.yaml_json import dump_yaml

    logic = entity["logic"]
    tested = (key for row in logic.get("rows", ()) for key in row.get("when") or ())
    body = {key: value for key, value in logic.items() if key != "style"}
    return {
        "columns": list(dict.fromkeys(tested)),
        "boxes": [] if site.is_static else _boxes(site, entity),
        "logic_text": dump_yaml(body),
    }


def _boxes(site: Site, entity: Any) -> list[InputBox]:
    boxes = []
    for key, (domain, rule) in site.browser.inputs_of(entity["id"]).items():
        listed = sorted(value for value in domain.listed or () if isinstance(value, str))
        choices = ["true", "false"] if domain.type == "boolean" else listed
        kind = domain.kind if domain.type else ""
        boxes.append(
            InputBox(key, kind, choices, domain.nullable, "" if rule == entity["id"] else rule)
        )
    return boxes


def try_inputs(
    site: Site, id: str, form: Mapping[str, str], allow_code: Sequence[str]
) -> dict[str, Any]:
    """Runs a rule on a posted form. An empty box is null where the input allows that."""
    typed = {name.removeprefix(_FIELD_PREFIX): text for name, text in form.items()}
    inputs = {
        box.key: Untyped(typed.get(box.key, ""))
        for box in _boxes(site, site.browser.entity(id))
        if box.may_be_empty or typed.get(box.key, "").strip()
    }
    try:
        return {"typed": typed, "answer": site.base.evaluate(id, inputs, allow_code=allow_code)}
    except DecisisError as error:
        hint = _HINTS.get(error.code, error.hint)
        if "--" in hint:
            hint = "This server has not been set up to run it. Ask whoever started the server."
        return {"typed": typed, "failure": {"message": error.message, "hint": hint}}
