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
# Fewer records than this share are a matter for findings, not for the first lines of a report.
_NOTABLE_SHARE = 0.2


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
    """The worst first."""
    if not records:
        return

    def share(some: Nodes, least: float = _NOTABLE_SHARE) -> str | None:
        is_notable = len(some) > 1 and len(some) >= least * len(records)
        return f"{len(some):,} of {len(records):,} records" if is_notable else None

    unknown = records & with_status(graph, "decision", "unknown")
    worded = BitMap(node for node, each in in_order(graph, unknown) if "status_text" in each.fields)
    if some := share(unknown - worded):
        yield {
            "message": f"{some} state no status, so they do not count as in force.",
            "hint": "If they were accepted, add --assume-status accepted, or run `decisis init`.",
        }
    if some := share(worded):
        yield {
            "message": f"{some} have a status that is not understood, and are not in force.",
            "hint": "Add the words that --verbose lists to [vocabulary.status] in decisis.toml.",
        }
    if some := share(records & with_status(graph, "decision", "proposed"), 0.5):
        yield {
            "message": f"{some} are only proposed, so they do not count as in force.",
            "hint": "Where one was carried out, run `decisis activate ID --edit`.",
        }
    if not (graph.linked("realized_by", records) or graph.values("governs", records)):
        yield {
            "message": "No record is tied to any file, so `decisis governs` cannot answer.",
            "hint": "In a git repository, cite a record in a comment or name a path in a record.",
        }
    undated = records - BitMap(graph.values("date", records))
    if some := share(undated - BitMap(graph.values("first_committed", undated)), 0.5):
        yield {
            "message": f"{some} have no date, so `in force on` leaves them out.",
            "hint": "State one, or read them in a git clone that has its whole history.",
        }
