"""The shape of a rule's `logic`: a style, and the body which that style needs."""

from typing import Any

from .values import Kind, one_of, read_mapping, read_text, spelling_key

# The key that a body given as a bare value (`logic_body: "..."`) stands for.
_MAIN_KEY = {
    "predicate": None,
    "table": "rows",
    "llm": "instruction",
    "code": "function",
    "expression": "text",
}
_OTHER_KEYS = {
    "predicate": ("key", "op", "value", "all", "any", "not", "then", "else", "domains"),
    "table": ("hit", "default", "domains", "outputs", "values"),
    "llm": ("domains",),
    "code": ("domains",),
    "expression": ("language", "outputs"),
}
_SHAPES = {"rows": list, "outputs": list, "domains": dict, "values": dict}
_STYLE = one_of(*_MAIN_KEY)


def read_logic(value: Any) -> dict[str, Any]:
    """Validates a rule's logic, parsing every cell, and returns it in stored form."""
    from .rules.scalars import exact
    from .rules.tables import HIT, LogicReader

    logic = {spelling_key(key): item for key, item in read_mapping(exact(value)).items()}
    if "style" not in logic:
        raise ValueError(f"logic needs a style: one of {', '.join(_MAIN_KEY)}")
    logic["style"] = style = _STYLE.read(logic["style"])
    _check_keys(logic, style)
    if "hit" in logic:
        logic["hit"] = HIT.read(logic["hit"])
    for key in logic.keys() & {"instruction", "function", "text", "language"}:
        logic[key] = read_text(logic[key])
    lines = [getattr(row, "line", None) for row in value.get("rows", ())]
    reader = LogicReader({"logic": logic}, lines)
    if style == "table":
        reader.table()
    elif style == "predicate":
        reader.predicate()
    return logic


def _check_keys(logic: dict[str, Any], style: str) -> None:
    from .rules.domains import refuse_unknown_keys

    main = _MAIN_KEY[style]
    if main and logic.get(main) is None:
        raise ValueError(f"logic of style {style} needs `{main}`")
    refuse_unknown_keys(logic, filter(None, ("style", main, *_OTHER_KEYS[style])))
    for key, shape in _SHAPES.items():
        if key in logic and not isinstance(logic[key], shape):
            raise ValueError(f"`{key}` must be a {'list' if shape is list else 'mapping'}")
    outputs = logic.get("outputs", ())
    names = [output.get("name") if isinstance(output, dict) else None for output in outputs]
    if len({name for name in names if name and isinstance(name, str)}) < len(names):
        raise ValueError("each of `outputs` needs a name of its own, as in {name: rate}")


def join_logic(style: Any, body: Any) -> dict[str, Any]:
    """Builds `logic` from its other spelling, `logic_style` and `logic_body`."""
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
