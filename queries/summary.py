"""What a graph holds in a few figures, and what most limits the answers that it can give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology import facts
from ..ontology.keywords import name_of
from .graph import Graph, Nodes, edges, in_order, marked, of_type, with_status
from .in_force import in_force

if TYPE_CHECKING:
    from .results import GraphSummary, Limit

_OUT_OF_FORCE = ("proposed", "superseded", "retired", "rejected", "unknown")


def summary(graph: Graph) -> GraphSummary:
    decisions = of_type(graph, "decision")
    living = in_force(graph, decisions)
    records = decisions & marked(graph, facts.RECORD)
    statuses = Counter({name: len(with_status(graph, "decision", name)) for name in _OUT_OF_FORCE})
    statuses["superseded"] += len(with_status(graph, "decision", "active") - living)
    realizations = of_type(graph, "realization")
    files, folders = (realizations & graph.postings("kind", kind) for kind in ("file", "folder"))
    technologies = Counter(graph.counts(facts.ASPECT, "tech/"))
    return {
        "decisions": len(decisions),
        "records": len(records),
        "in_force": len(living),
        "not_in_force": dict(+statuses),
        "files": len(files),
        "folders": len(folders),
        "standards": _standards(graph),
        "technologies": [name_of(aspect) for aspect, _ in _most_used(technologies)],
        "limits": list(_limits(graph, records)),
    }


def _standards(graph: Graph) -> list[str]:
    """The titles of the standards that records cite, the most cited first."""
    found = of_type(graph, "authority") & marked(graph, facts.IMPLIED)
    found -= graph.linked("part_of", found)
    citing = Counter[int]()
    for link in ("cited_by", "mandates"):
        citing.update({node: len(ends) for node, ends in edges(graph, link, found).items()})
    titles = {
        each.fields.get("title", each.id): citing[node] for node, each in in_order(graph, found)
    }
    return [title for title, _ in _most_used(Counter(titles))]


def _most_used(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _limits(graph: Graph, records: Nodes) -> Iterator[Limit]:
    """The worst first. Unknown statuses are left to the reader, which knows their folder."""
    if not records:
        return

    def most(some: Nodes) -> str | None:
        is_most = len(some) > 1 and 2 * len(some) >= len(records)
        return f"{len(some):,} of {len(records):,} records" if is_most else None

    if some := most(records & with_status(graph, "decision", "proposed")):
        yield {
            "message": f"{some} are only proposed, so they do not count as in force.",
            "hint": "Where one was carried out, run `decisis activate ID --edit`.",
        }
    if not (graph.linked("realized_by", records) or graph.values("governs", records)):
        others = of_type(graph, "decision") - records
        outcome = "will name none" if others else "cannot answer"
        yield {
            "message": f"No record is tied to any file, so `decisis governs` {outcome}.",
            "hint": "Cite a record in a comment, or name a path in one. Code must be in git.",
        }
    undated = records - BitMap(graph.values("date", records))
    if some := most(undated - BitMap(graph.values("first_committed", undated))):
        yield {
            "message": f"{some} have no date, so `in force on` leaves them out.",
            "hint": "State one, or read them in a git clone that has its whole history.",
        }
