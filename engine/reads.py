"""The read operations: each asks `queries` and shapes the answer as a page."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from pyroaring import BitMap

from ..ontology.errors import InputError, NotFoundError
from ..ontology.keywords import parse_keyword
from ..ontology.vocabulary import IMPACT_LINKS, WHY_LINKS
from ..queries import aspects, traversal
from ..queries.empty import notes_on_walk
from ..queries.entities import describe
from ..queries.graph import Graph, documented, id_of, in_order
from ..queries.names import resolve
from .core.context import Context, FileView
from .core.paging import Window
from .store import log
from .store.graph import StoredGraph

if TYPE_CHECKING:
    from ..queries.results import Completions
    from .core import results
    from .core.results import Entity, Page, Row


def show(context: Context, name: str) -> Entity:
    with context.reading() as graph:
        return describe(graph, [resolve(graph, name, context.locate)], body=True)[0]


def findings(context: Context, name: str) -> results.FindingPage:
    from .invariants.invariant import Scope
    from .invariants.registry import Registry
    from .invariants.waivers import waived

    registry = Registry(context)
    with context.reading() as graph:
        alone = BitMap([resolve(graph, name, context.locate)])
        found = registry.run(Scope(graph, alone, context.today, alone))
        after_waivers = registry.apply_waivers(found, graph)
        page = Window(None).page_of([finding.to_json() for finding in after_waivers.standing])
        return {**page, "waived": [waived(*pair) for pair in after_waivers.waived]}


def by_aspect(
    context: Context,
    having: Sequence[str],
    without: Sequence[str],
    selected: Sequence[str],
    window: Window,
) -> Page[Entity] | Page[Row]:
    having, without = ([aspects.parse_aspect(a) for a in given] for given in (having, without))
    if not having and not without:
        raise InputError("empty-probe", "No aspect is given.", "Name one, such as domain/payments.")
    with context.reading() as graph:
        found = aspects.by_aspect(graph, having, without)
        notes = aspects.notes_on_unused(graph, without if found else [*having, *without])
        if selected:
            return window.page(found, _selecting(graph, selected), notes)
        return window.page(found, partial(describe, graph), notes)


def _selecting(graph: Graph, selected: Sequence[str]) -> Callable[[list[int]], list[Row]]:
    from ..queries.language.fields import known_fields, select

    return partial(select, graph, known_fields(selected))


def suggest_placement(
    context: Context, intended: Sequence[str], selected: Sequence[str], limit: int
) -> Page[results.Placement] | Page[Row]:
    from ..queries import placement

    probe = placement.telling_aspects([aspects.parse_aspect(a, wildcard=False) for a in intended])
    window = Window(limit)
    with context.reading() as graph:
        best, notes = placement.closest(graph, probe, limit), aspects.notes_on_unused(graph, probe)
        if selected:
            return window.page(best, _selecting(graph, selected), notes)
        return window.page(best, partial(placement.overlaps, graph, probe), notes)


def aspect_anomalies(context: Context) -> results.Anomalies:
    from ..queries.anomalies import aspect_anomalies

    with context.reading() as graph:
        return aspect_anomalies(graph)


def query(
    context: Context, text: str, parameters: Mapping[str, Any] | None, explain: bool, window: Window
) -> results.QueryResult:
    from ..queries.language.fields import select
    from ..queries.language.planner import Planner
    from .core.querying import parse_query

    with context.reading() as graph:
        parsed = parse_query(context, graph, text, parameters)
        planner = Planner(graph, context.locate)
        answer = planner.run(parsed)
        notes = planner.notes(parsed)
        if not (answer.nodes or notes):
            notes = planner.notes_on_empty(parsed)
        result: results.QueryResult
        if answer.counted:
            result = {**Window(0).page(answer.nodes, list, notes), "kind": "count"}
        elif answer.rows is not None:
            result = {**window.page_of(answer.rows, notes), "kind": "rows"}
        elif answer.fields:
            page = window.page(answer.nodes, partial(select, graph, answer.fields), notes)
            result = {**page, "kind": "rows"}
        else:
            entities = cast("Callable[[list[int]], list[Row]]", partial(describe, graph))
            result = {**window.page(answer.nodes, entities, notes), "kind": "entities"}
        if explain:
            result["plan"] = planner.plan
        return result


def complete_query(context: Context, before: str, limit: int) -> Completions:
    from ..queries.language.completion import complete

    Window(limit)  # refuses a negative limit
    with context.reading() as graph:
        return complete(graph, before, context.project.settings.queries, limit)


def impact(
    context: Context, name: str, selected: Sequence[str], window: Window
) -> results.Impact | results.SelectedImpact:
    with context.reading() as graph:
        walk = traversal.Walk(graph, resolve(graph, name, context.locate), IMPACT_LINKS)
        unmitigated = traversal.unguarded(graph, BitMap([walk.start, *walk.reached]))
        id = id_of(graph, walk.start)
        notes = [] if walk.reached else notes_on_walk(graph, IMPACT_LINKS)
        if selected:
            rows = window.page(walk.reached, _selecting(graph, selected), notes)
            return {**rows, "id": id, "unmitigated": unmitigated}
        return {
            **window.page(walk.reached, walk.describe, notes),
            "id": id,
            "unmitigated": unmitigated,
        }


def why(context: Context, name: str, window: Window) -> results.Background:
    with context.reading() as graph:
        walk = traversal.Walk(graph, resolve(graph, name, context.locate), WHY_LINKS)
        notes = [] if walk.reached else notes_on_walk(graph, WHY_LINKS)
        return {**window.page(walk.reached, walk.describe, notes), "id": id_of(graph, walk.start)}


def path(context: Context, first: str, second: str) -> results.Chain:
    with context.reading() as graph:
        ends = [resolve(graph, name, context.locate) for name in (first, second)]
        steps = traversal.shortest_path(graph, *ends)
        apart = "No chain of links joins {} and {}.".format(*(id_of(graph, end) for end in ends))
        page = Window(None).page_of(steps, [] if steps else [apart])
        return {**page, "path": [step["id"] for step in steps]}


def trace(context: Context, key: str, window: Window) -> Page[results.DataUse]:
    from ..queries import dataflow

    with context.reading() as graph:
        items, notes = dataflow.trace(graph, key)
        return window.page_of(items, notes)


def history(context: Context, name: str | None, window: Window) -> Page[results.LoggedChange]:
    if isinstance(context.source, FileView):
        from .history import versions

        return versions.history(context, context.source, name, window)
    with context.store("History").snapshot(context.as_of) as graph:
        nodes = None if name is None else _lineage(context, graph, name)
        return window.page(log.versions(graph, nodes), partial(log.describe_versions, graph))


def _lineage(context: Context, graph: StoredGraph, name: str) -> list[int]:
    """The nodes of an entity's present and former ids. A removed one goes by its whole id."""
    removed = list(graph.numbers([parse_keyword(name) or ""]).values())
    removed = removed if removed and log.versions(graph, removed) else []
    try:
        node = resolve(graph, name, context.locate, suggest=not removed)
    except NotFoundError:
        if not removed:
            raise
        return removed
    former = graph.values("former_ids", BitMap([node])).get(node, ())
    return [node, *graph.numbers(former).values()]


def diff(
    context: Context, first: log.Moment, second: log.Moment, window: Window
) -> Page[results.Change]:
    if isinstance(context.source, FileView):
        from .history import versions

        return versions.diff(context, context.source, str(first), str(second), window)
    with context.store("A diff").snapshot(first) as graph:
        return window.page_of(log.difference(graph, second))


def export(
    context: Context, format: str, text: str | None, parameters: Mapping[str, Any] | None
) -> str:
    from ..formats.exports import writer_for

    with context.reading() as graph:
        nodes = None if text is None else _exported(context, graph, text, parameters)
        if format.lower() == "oscal":
            from .catalogues.export import export_oscal

            return export_oscal(context, graph, nodes)
        write = writer_for(format)
        if nodes is not None:
            from ..queries.subgraph import subgraph

            return write(subgraph(graph, nodes))
        return write(document for _, document in in_order(graph, documented(graph)))


def _exported(
    context: Context, graph: Graph, text: str, parameters: Mapping[str, Any] | None
) -> BitMap:
    from .core.querying import entities_of

    nodes, notes = entities_of(context, graph, text, parameters)
    if not nodes:
        hint = " ".join(notes) or "Try it with `decisis query`."
        raise InputError("nothing-found", "The query finds nothing to export.", hint)
    return nodes
