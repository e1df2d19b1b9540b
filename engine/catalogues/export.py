"""`export --format oscal`: the realized part of coverage, as a component definition."""

from collections.abc import Iterator
from datetime import UTC

from pyroaring import BitMap

from ...formats.catalogues.oscal_export import ControlClaim, write_component_definition
from ...ontology.errors import InputError
from ...queries.exceptions import wholes
from ...queries.graph import Graph, Nodes, documents_by_id, of_type, with_status
from ..core.context import Context
from .coverage import assess


def export_oscal(context: Context, graph: Graph, among: Nodes | None) -> str:
    """`among` narrows the controls, and the realizations, if it has any of them."""
    controls = with_status(graph, "authority", "active") & graph.postings("kind", "control")
    realizations = of_type(graph, "realization")
    if among is not None:
        controls, realizations = (part & among or part for part in (controls, realizations))
    claims = list(_claims(context, graph, controls, set(graph.ids(realizations).values())))
    if not claims:
        message = "No realization meets a control, so there is no component to export."
        hint = "`decisis coverage` shows which controls have a decision, and what realizes it."
        raise InputError("nothing-found", message, hint)
    met = BitMap(graph.numbers({claim.control.id for claim in claims}).values())
    outermost = {node: above[-1] for node, above in wholes(graph, met).items() if above}
    ids, standards = graph.ids(met), graph.documents(BitMap(outermost.values()))
    catalogues = {ids[node]: standards[top] for node, top in outermost.items() if top in standards}
    now = context.clock().astimezone(UTC).isoformat(timespec="seconds")
    return write_component_definition(claims, catalogues, context.project.root.name, now)


def _claims(
    context: Context, graph: Graph, controls: Nodes, wanted: set[str]
) -> Iterator[ControlClaim]:
    answered = graph.linked("mandates", controls) | graph.linked("implemented_by", controls)
    for control in assess(context, graph, answered, None).describe(list(answered)):
        own = [(each, None) for each in control.get("implemented_by", ())]
        decided = [(each, d["id"]) for d in control["decisions"] for each in d["realizations"]]
        decisions: dict[str, list[str]] = {}
        for realization, decision in (*decided, *own):
            if realization["id"] in wanted and not realization["missing"]:
                decisions.setdefault(realization["id"], []).extend([decision] if decision else [])
        ids = [control["id"], *decisions, *(id for each in decisions.values() for id in each)]
        documents = documents_by_id(graph, ids)
        for id, reasons in decisions.items():
            yield ControlClaim(
                documents[id], documents[control["id"]], [documents[d] for d in reasons]
            )
