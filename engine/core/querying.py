"""Runs a caller's query with the project's saved queries, clock and time limit."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from pyroaring import BitMap

from ...ontology.errors import InputError
from ...queries.graph import Graph
from ...queries.language.parser import parse
from ...queries.language.planner import Planner
from ...queries.language.tree import Query
from .context import Context


def parse_query(
    context: Context, graph: Graph, text: str, parameters: Mapping[str, Any] | None
) -> Query:
    saved = context.project.settings.queries
    read = partial(parse, today=context.today, parameters=parameters, saved=saved)
    try:
        return read(text)
    except InputError as error:
        from ...queries.language.rewriting import with_rewrite

        raise with_rewrite(error, text, graph, read) from None


def entities_of(
    context: Context, graph: Graph, text: str, parameters: Mapping[str, Any] | None = None
) -> tuple[BitMap, list[str]]:
    """Returns the entities that a query gives, and its notes."""
    parsed = parse_query(context, graph, text, parameters)
    if parsed.gives_rows:
        message = "This query must give entities, not rows."
        raise InputError("bad-query", message, "Take `select` or `count` out of it.")
    planner = Planner(graph, context.locate)
    return BitMap(planner.run(parsed).nodes), planner.notes(parsed)
