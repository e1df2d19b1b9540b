"""The methods of KnowledgeBase that hand its graph to other tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...queries.graph import documented, in_order
from ..core import arguments
from ..core.context import Context
from ..core.paging import Window

if TYPE_CHECKING:
    import networkx

    from ..core.results import Stats
    from .results import SparqlResult

SPARQL_SECONDS = 30.0


class ExchangeOperations:
    _context: Context

    def stats(self, *, limit: int = 10) -> Stats:
        """Counts, orphans, islands, and the decisions that most rests on. `limit` cuts lists."""
        from ...queries.statistics import statistics

        Window(limit)  # refuses a negative limit
        with self._context.reading() as graph:
            return statistics(graph, min(limit, graph.size))

    def sparql(self, text: str, *, timeout: float = SPARQL_SECONDS) -> SparqlResult:
        """Runs a SPARQL query on the RDF export, and stops it after `timeout` seconds.

        SELECT and ASK give the standard's JSON results. CONSTRUCT and DESCRIBE give `triples`,
        each a `subject`, `predicate` and `object` in the same notation.
        """
        from .sparql import run_query

        return run_query(self._context, arguments.text(text, "The query"), timeout)

    def to_networkx(self) -> networkx.MultiDiGraph:
        """A copy of the graph. Nodes are ids and carry their fields; an edge's key is its link."""
        from ...formats.network import to_networkx

        with self._context.reading() as graph:
            return to_networkx([document for _, document in in_order(graph, documented(graph))])
