"""Reads the threats of an OWASP Threat Dragon model, version 1 or 2, as risks."""

import re
from collections.abc import Iterator

from ...ontology.documents import Document, Fields, Origin
from ...ontology.keywords import as_name, slug
from ...ontology.normalise import without_empty
from ..display import one_line
from .entries import CheckedMapping, entry, unused_name

FORMAT = "threat-dragon"
_TRAITS = tuple(re.compile(rf'"{key}"\s*:') for key in ("detail", "diagrams"))
_MORE_TRAITS = re.compile(r'"(?:diagramType|diagramJson|threats)"\s*:|"tm\.[A-Z]')
_STATUSES = {"notapplicable": "open", "avoided": "closed", "eliminated": "closed"}
_EXCEPTIONS = {
    "notapplicable": "not-applicable",
    "accepted": "accepted",
    "transferred": "inherited",
}
_UUID = re.compile(r"([0-9a-f]{8})-[0-9a-f-]{27}")


def is_threat_model(text: str) -> bool:
    return all(trait.search(text) for trait in (*_TRAITS, _MORE_TRAITS))


def read_threat_model(text: str, path: str, name: str) -> list[Document]:
    """`name` goes into the namespace of the risks' ids."""
    from ..yaml_json import load_json

    root, used = CheckedMapping(load_json(text, path), path), set[str]()
    owner = root.child("summary").text("owner")
    risks = []
    for diagram in root.child("detail").children("diagrams"):
        for id, element, threat in _threats(diagram):
            extra = without_empty({"diagram": diagram.text("title"), "element": element})
            fields = _fields(threat) | {"owner": owner, "extra": extra}
            origin = Origin(path, threat.line, catalogue=FORMAT)
            risks.append(
                entry(f"risk.{slug(name)}/{unused_name(id, used)}", "risk", fields, origin)
            )
    return risks


def _threats(diagram: CheckedMapping) -> Iterator[tuple[str, str, CheckedMapping]]:
    """Yields each threat, with a name that outlasts its title and the name of its element."""
    for cell in diagram.children("cells") or diagram.child("diagramJson").children("cells"):
        data = cell.child("data") if "data" in cell else cell
        threats = data.children("threats")
        element = one_line(_element_name(cell, data)) if threats else ""
        for position, threat in enumerate(threats, 1):
            own = threat.text("id") or threat.text("threatId")
            yield _short(own) if own else f"{_short(cell.text('id'))}-{position}", element, threat


def _element_name(cell: CheckedMapping, data: CheckedMapping) -> str:
    if data is not cell:
        return data.text("name")
    labelled = [*cell.children("labels"), cell][0]
    return labelled.child("attrs", "text").text("text")


def _short(id: str) -> str:
    return uuid[1] if (uuid := _UUID.fullmatch(id)) else as_name(id or "threat")


def _fields(threat: CheckedMapping) -> Fields:
    written, severity = threat.text("status"), threat.text("severity")
    status = re.sub("[^a-z]", "", written.lower())
    status = "notapplicable" if status == "na" else status
    fields: Fields = {
        "title": one_line(threat.text("title")),
        "description": threat.text("description"),
        "mitigation": threat.text("mitigation"),
        "severity": None if severity in ("TBA", "TBD") else severity,
        "status": _STATUSES.get(status, written),
        "aspects": [f"threat/{slug(kind)}" for kind in [threat.text("type")] if kind],
    }
    if kind := _EXCEPTIONS.get(status):
        fields |= {"excepted": kind, "exception_reason": fields["mitigation"]}
    return fields
