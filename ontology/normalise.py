"""The rules that span several fields of an entity, applied once each field has been read."""

from functools import lru_cache

from .documents import Fields
from .keywords import name_of, namespace_of, parse_keyword
from .vocabulary import TYPE_ALIASES, TYPES

_DEFAULTS = {
    name: {field.name: field.default for field in entity_type.fields.values() if field.default}
    for name, entity_type in TYPES.items()
}


def normalise(type_name: str, fields: Fields) -> Fields:
    """Drops empty fields, fills in defaults, and turns aspects such as `status/x` into fields.

    Raises ValueError if an aspect contradicts a field.
    """
    fields = dict(fields)
    if any(map(is_structural, fields.get("aspects") or ())):
        fields = _lift_structural_aspects(type_name, fields)
    chosen = parse_keyword(fields.get("chosen") or "")
    if chosen in (fields.get("outcomes") or ()):
        fields["chosen"] = chosen
    fields = without_empty(fields)
    for name, default in _DEFAULTS[type_name].items():
        fields.setdefault(name, default)
    return fields


def without_empty(fields: Fields) -> Fields:
    """Drops None, blank text and empty lists and mappings. Zero and false say something."""
    return {
        name: value
        for name, value in fields.items()
        if (value.strip() if isinstance(value, str) else value or value not in (None, [], {}))
    }


@lru_cache(maxsize=4_096)
def is_structural(aspect: str) -> bool:
    """Whether an aspect is another spelling of an entity's type, form or status."""
    namespace, _, name = TYPE_ALIASES.get(aspect, aspect).partition("/")
    if namespace == "type":
        return name in TYPES
    return namespace == "status" or aspect in ("form/rule", "form/choice")


def _lift_structural_aspects(type_name: str, fields: Fields) -> Fields:
    declared = TYPES[type_name].fields
    kept = []
    aspects: list[str] = fields.get("aspects") or []
    for written in aspects:
        aspect = TYPE_ALIASES.get(written, written)
        name = namespace_of(aspect)
        if not is_structural(aspect):
            kept.append(aspect)
        elif name in declared:
            value = declared[name].kind.read(name_of(aspect))
            if (fields.get(name) or value) != value:
                raise ValueError(f"the aspect {written} contradicts {name}: {fields[name]}")
            fields[name] = value
        elif aspect != f"type/{type_name}":
            raise ValueError(f"the aspect {written} does not fit an entity of type {type_name}")
    fields["aspects"] = kept
    return fields
