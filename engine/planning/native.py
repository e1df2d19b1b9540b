"""The native fields that a bundle item or a dossier may state about its decision."""

from collections.abc import Mapping
from typing import Any

from ...ontology.documents import Fault, Fields
from ...ontology.errors import quote
from ...ontology.normalise import is_structural
from ...ontology.vocabulary import KEYS

NATIVE_KEYS = (
    *("domain", "layer", "services", "aspects", "claims", "governs", "review_by"),
    *("mandated_by", "mitigates", "realized_by"),
)


def native_fields(
    values: Mapping[str, Any], lines: Mapping[str, int]
) -> tuple[Fields, list[Fault]]:
    fields: Fields = {}
    faults = []
    for key in NATIVE_KEYS:
        try:
            if values.get(key) not in (None, ""):
                fields[key] = KEYS["decision"][key].kind.read(values[key])
        except ValueError as error:
            message = f"The key {quote(key)} cannot be read: {error}."
            faults.append(Fault("record-field-readable", message, "Mend it.", lines.get(key, 1)))
    if "aspects" in fields:
        fields["aspects"] = [aspect for aspect in fields["aspects"] if not is_structural(aspect)]
    return fields, faults
