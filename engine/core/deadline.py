"""A time limit on a query. All of its work is reads of the graph, so the graph keeps the time."""

import time
from typing import Any, cast

from ...ontology.errors import InputError
from ...queries.graph import Graph


class _Hurried:
    def __init__(self, graph: Graph, seconds: float) -> None:
        self._graph = graph
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def __getattr__(self, name: str) -> Any:
        if time.monotonic() >= self._deadline:
            message = f"The query ran past this server's limit of {self._seconds:g} seconds."
            raise InputError("time-limit", message, "Narrow it with an aspect or an id.")
        return getattr(self._graph, name)


def within(graph: Graph, seconds: float | None) -> Graph:
    return graph if seconds is None else cast("Graph", _Hurried(graph, seconds))
