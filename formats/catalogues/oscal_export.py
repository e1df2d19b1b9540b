"""Writes an OSCAL component definition: which controls each realization meets, and by what."""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from ...ontology.documents import Document, headline
from ...ontology.keywords import name_of, namespace_of
from ..display import one_line, printable, to_json

_OSCAL_VERSION = "1.1.2"
_PROPERTIES = "urn:decisis"
_COMPONENT_TYPES = ("service", "software", "hardware", "policy", "plan", "interconnection")


class ControlClaim(NamedTuple):
    """That a realization meets a control, by these decisions or by its own word."""

    realization: Document
    control: Document
    decisions: Sequence[Document]


def write_component_definition(
    claims: Iterable[ControlClaim], catalogues: Mapping[str, Document], project: str, now: str
) -> str:
    """Writes a component definition.

    `catalogues` gives the standard that each control's id belongs to, where there is one.
    """
    grouped: dict[str, dict[str, list[ControlClaim]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        grouped[claim.realization.id][namespace_of(claim.control.id)].append(claim)
    resources: dict[str, Any] = {}
    components = []
    for by_source in grouped.values():
        for source, (first, *_) in by_source.items():
            resources[source] = _resource(source, first.control, catalogues.get(first.control.id))
        components.append(_component(by_source, project))
    content = {"components": components, "back-matter": {"resources": [*resources.values()]}}
    metadata = {
        "title": _line(f"Components of {project}, and the controls that they meet"),
        "last-modified": now,
        "version": now[:10],
        "oscal-version": _OSCAL_VERSION,
    }
    # OSCAL wants a new uuid whenever the content changes, and the same one while it does not.
    definition = {"uuid": _uuid(to_json(content)), "metadata": metadata, **content}
    return to_json({"component-definition": definition}, indent=2) + "\n"


def _uuid(*names: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, " ".join([_PROPERTIES, *names])))


def _line(text: str) -> str:
    """OSCAL's titles and descriptions are Markdown, in which a user's text must stay text."""
    return re.sub(r"([\\`*_\[\]<>{}~^!])", r"\\\1", printable(one_line(text)))


def _property(name: str, value: str) -> dict[str, str]:
    return {"name": name, "ns": _PROPERTIES, "value": printable(one_line(value))}


def _resource(source: str, control: Document, catalogue: Document | None) -> dict[str, Any]:
    title = headline(catalogue.fields) if catalogue else None
    resource: dict[str, Any] = {"uuid": _uuid(source), "title": _line(title or source)}
    if control.origin:
        resource["rlinks"] = [{"href": quote(control.origin.path)}]
    return resource


def _component(by_source: Mapping[str, Sequence[ControlClaim]], project: str) -> dict[str, Any]:
    realization = next(iter(by_source.values()))[0].realization
    id, fields = realization.id, realization.merged()
    kinds = (fields.get("kind"), fields.get("extra", {}).get("type"))
    title = _line(fields.get("title") or name_of(id))
    properties = [_property("id", id), *(_property("path", p) for p in fields.get("paths", ()))]
    if "owner" in fields:
        properties.append(_property("owner", fields["owner"]))
    return {
        "uuid": _uuid(project, id),
        "type": next((kind for kind in kinds if kind in _COMPONENT_TYPES), "software"),
        "title": title,
        "description": _line(fields.get("description", "")) or title,
        "props": properties,
        "control-implementations": [
            {
                "uuid": _uuid(project, id, source),
                "source": f"#{_uuid(source)}",
                "description": f"The controls that {title} meets.",
                "implemented-requirements": [_requirement(claim, project) for claim in claims],
            }
            for source, claims in by_source.items()
        ],
    }


def _requirement(claim: ControlClaim, project: str) -> dict[str, Any]:
    requirement: dict[str, Any] = {
        "uuid": _uuid(project, claim.realization.id, claim.control.id),
        "control-id": _control_id(claim.control),
        "description": "\n\n".join(map(_account, claim.decisions))
        or "It is stated to implement this control. No decision in force says how.",
    }
    if claim.decisions:
        requirement["props"] = [_property("decision", decision.id) for decision in claim.decisions]
    return requirement


def _control_id(control: Document) -> str:
    """Returns its id in its own catalogue, as an OSCAL token, which cannot start with a digit."""
    memo = (control.origin and control.origin.memo) or {}
    token = re.sub(r"[^\w.-]", "-", memo.get("oscal_id") or name_of(control.id))
    return token if re.match(r"[^\W\d]", token) else f"_{token}"


def _account(decision: Document) -> str:
    title = one_line(headline(decision.fields) or name_of(decision.id)).rstrip(".")
    place = f", {decision.origin.path}" if decision.origin else ""
    statement = one_line(decision.fields.get("statement", ""), 1_000)
    statement = "" if statement.rstrip(".") == title else statement
    return _line(f"Decided in {decision.id}{place}: {title}. {statement}")
