"""`coverage`: totals, gaps and the chain of evidence for the authorities and risks."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ...formats.display import counted
from ...ontology.errors import InputError
from ...queries.coverage import Assessment, Grouping, entries
from ...queries.graph import (
    Graph,
    Nodes,
    documents_by_id,
    of_type,
    reachable,
    with_status,
)
from ...queries.in_force import in_force
from ..core.context import Context
from ..core.paging import Window
from .missing import missing_realizations

if TYPE_CHECKING:
    from ...queries.results import Covered
    from .results import Coverage


def coverage(
    context: Context,
    where: str | None,
    gaps: bool,
    suggest: bool,
    by: Grouping,
    day: str | None,
    window: Window,
) -> Coverage:
    with context.reading() as graph:
        nodes, notes = _selected(context, graph, where)
        assessment = assess(context, graph, nodes, day)
        notes += assessment.notes + _notes_on_left_out(assessment)
        risks = nodes & of_type(graph, "risk")
        page = window.page(assessment.ordered(gaps), assessment.describe, notes)
        if suggest:
            _add_suggestions(context, graph, page["items"])
        return {
            **page,
            "summary": {
                "authorities": assessment.counts(nodes - risks),
                "risks": assessment.counts(risks),
            },
            "groups": assessment.groups(by),
        }


def assess(context: Context, graph: Graph, nodes: Nodes, day: str | None) -> Assessment:
    return Assessment(
        graph, nodes, context.today, day, partial(missing_realizations, context, graph)
    )


def _add_suggestions(context: Context, graph: Graph, items: list[Covered]) -> None:
    from ...queries.search.suggestions import suggest_decisions

    undecided = with_status(graph, "decision", "proposed", "unknown")
    live = in_force(graph, of_type(graph, "decision")) | undecided
    gaps = [item for item in items if item["state"] in ("open", "unknown")]
    documents = documents_by_id(graph, [item["id"] for item in gaps])
    for done, item in enumerate(gaps):
        context.progress("Ranking decisions", done, len(gaps))
        item["suggestions"] = suggest_decisions(graph, documents[item["id"]].fields, live)


def _selected(context: Context, graph: Graph, where: str | None) -> tuple[Nodes, list[str]]:
    """The entries that a condition or a whole query gives. A family stands for its controls."""
    everything = entries(graph)
    if where is None:
        return everything, []
    from ...queries.language.parser import STARTS
    from ..core.querying import entities_of

    first = where.replace("|", " ").lower().split()[:1] or [""]
    is_query = first[0] in STARTS or first[0].startswith("@") or "|" in where
    try:
        found, notes = entities_of(context, graph, where if is_query else f"entities where {where}")
    except InputError as error:
        if is_query or len(where.split()) > 1:
            raise
        # One word that is no aspect may be the name of a family or a control.
        try:
            found, notes = entities_of(context, graph, where)
        except InputError:
            raise error from None
    if not (found or is_query) and (named := graph.numbers([where.strip().lower()])):
        found, notes = BitMap(named.values()), []
    headings = (found & of_type(graph, "authority")) - everything
    if headings and not found & everything:
        found = reachable(graph, "includes", headings)
    if not found & everything:
        notes.append("The condition selects no authority and no risk.")
    return found & everything, notes


def _notes_on_left_out(assessment: Assessment) -> list[str]:
    states = list(assessment.states.values())
    parts = []
    if revoked := states.count("revoked"):
        parts.append(counted(revoked, "revoked authority", "revoked authorities"))
    if closed := states.count("closed"):
        parts.append(counted(closed, "closed risk"))
    if cited := states.count("cited"):
        parts.append(f"{counted(cited, 'standard')} that no decision is mandated by")
    return [f"Left out of the totals: {', '.join(parts)}."] if parts else []
