"""The shape of a rule's `logic`: a style, and the body which that style needs."""

from typing import Any

from .values import Kind, one_of, read_mapping

# The key that a body given as a bare value (`logic_body: "..."`) stands for.
_MAIN_KEY = {"predicate": None, "table": "rows", "llm": "instruction", "code": "function"}
_STYLE = one_of(*_MAIN_KEY)


def read_logic(value: Any) -> dict[str, Any]:
    logic = read_mapping(value)
    if "style" not in logic:
        raise ValueError(f"logic needs a style: one of {', '.join(_MAIN_KEY)}")
    logic["style"] = style = _STYLE.read(logic["style"])
    if (key := _MAIN_KEY[style]) and key not in logic:
        raise ValueError(f"logic of style {style} needs `{key}`")
    return logic


def join_logic(style: Any, body: Any) -> dict[str, Any]:
    """`logic`, from its other spelling as `logic_style` and `logic_body`."""
    style = _STYLE.read(style)
    if isinstance(body, dict):
        return {"style": style, **body}
    if body is None or (key := _MAIN_KEY[style]) is None:
        raise ValueError(f"logic_style {style} needs a logic_body that says how to decide")
    return {"style": style, key: body}


LOGIC = Kind(
    "mapping",
    read_logic,
    {"type": "object", "required": ["style"], "properties": {"style": _STYLE.schema}},
)
