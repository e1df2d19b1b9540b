"""Which decisions are in force, now or on a date."""

from collections.abc import Mapping, Sequence

from pyroaring import BitMap

from .graph import Graph, Nodes, edges, targets, with_status


def took_effect(graph: Graph) -> Nodes:
    return with_status(graph, "decision", "active", "superseded", "retired")


def in_force(graph: Graph, nodes: Nodes) -> Nodes:
    """The active decisions among `nodes` that no decision which took effect supersedes."""
    active = nodes & with_status(graph, "decision", "active")
    successors = graph.ends("superseded_by", active)
    if not successors:
        return active
    return active - graph.ends("supersedes", successors & took_effect(graph))


def in_force_on(
    graph: Graph, nodes: Nodes, day: str, last: str | None = None
) -> tuple[Nodes, Nodes]:
    """The decisions in force on `day`, and those whose dates are too incomplete to tell.

    With `last`, any one day from `day` to `last` is enough.
    """
    effective = took_effect(graph)
    nodes = nodes & effective
    successors = edges(graph, "superseded_by", nodes)
    starts = _starts(graph, nodes | (targets(successors) & effective))
    ends = _days(graph, "ended", "ended_month", nodes)
    living = in_force(graph, nodes)
    holding, undated = BitMap(), BitMap()
    for node in nodes:
        handovers = [starts[later][0] for later in successors.get(node, ()) if later in starts]
        end = min([*ends.get(node, ()), *handovers], default=None)
        if node not in starts or (end is None and node not in living):
            undated.add(node)
        elif starts[node][0] <= (last or day) and (end is None or max(day, starts[node][0]) < end):
            holding.add(node)
    return holding, undated


def notes_on_dates(graph: Graph, nodes: Nodes) -> list[str]:
    """Says how many of these decisions `in_force_on` places by something less than a date."""
    effective = nodes & took_effect(graph)
    dateless = effective - BitMap(graph.values("date", effective))
    by_month = BitMap(graph.values("date_month", dateless))
    notes = []
    if count := len(by_month | BitMap(graph.values("ended_month", effective))):
        notes.append(f"{_state(count)} only a month, so the first day of that month is used.")
    if count := len(graph.values("first_committed", dateless - by_month)):
        notes.append(f"{_state(count)} no date, so the day of the first commit is used.")
    return notes


def _state(count: int) -> str:
    return "1 decision states" if count == 1 else f"{count:,} decisions state"


def _starts(graph: Graph, nodes: Nodes) -> Mapping[int, Sequence[str]]:
    """The day on which each decision took effect; failing that, when it was first committed."""
    stated = _days(graph, "date", "date_month", nodes)
    return {**graph.values("first_committed", nodes - BitMap(stated)), **stated}


def _days(graph: Graph, day: str, month: str, nodes: Nodes) -> Mapping[int, Sequence[str]]:
    """The values of the field `day`, or else the first day of the field `month`."""
    days = graph.values(day, nodes)
    months = graph.values(month, nodes - BitMap(days))
    return {**{node: [f"{values[0]}-01"] for node, values in months.items()}, **days}
