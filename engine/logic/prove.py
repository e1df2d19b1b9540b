"""Proves one rule, two rules against each other, or a rule against another version of it."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from ...ontology.documents import Document
from ...ontology.errors import InputError, NotFoundError
from ...queries.graph import Graph, document_of
from ...queries.names import resolve_id
from ..core.context import Context, ReadOptions
from ..core.project import absolute
from ..store.log import Moment
from .compare import compare
from .problems import find_problems
from .space import BUDGET

if TYPE_CHECKING:
    from .results import Proof


def prove(
    context: Context,
    name: str,
    other: str | None,
    against: Moment | os.PathLike[str] | None,
    budget: int | None,
) -> Proof:
    if other and against is not None:
        message = "A rule is compared with another rule or with another version, not with both."
        raise InputError("usage", message, "Leave one of them out.")
    budget = BUDGET if budget is None else budget
    with context.reading() as graph:
        rules = [_with_logic(context, graph, each) for each in (name, other) if each is not None]
    id, sides = rules[0].id, [rule.merged() for rule in rules]
    if against is not None:
        label, version = _other_version(context, id, against)
        names = ("the present version", f"the version {label}")
        return {"id": id, **compare([*sides, version.merged()], names, True, budget)}
    if other is not None:
        return {"id": id, "other": rules[1].id, **compare(sides, [id, rules[1].id], False, budget)}
    return {"id": id, **find_problems(sides[0], budget)}


def _with_logic(context: Context, graph: Graph, name: str) -> Document:
    document = document_of(graph, resolve_id(graph, name, context.locate))
    assert document
    if "logic" not in document.fields:
        hint = "Give it a predicate or a table under `logic`."
        raise InputError("no-logic", f"{document.id} has no logic to prove.", hint)
    return document


def _other_version(
    context: Context, id: str, against: Moment | os.PathLike[str]
) -> tuple[str, Document]:
    if isinstance(against, os.PathLike):
        from ..sources.view import view_files

        label = f"in {os.fspath(against)}"
        view = view_files(context, [absolute(against)], ReadOptions())
        version = document_of(view.graph, id)
    else:
        label = f"at transaction {against}" if str(against).isdecimal() else f"at {against}"
        context.store("Proving against a transaction")
        with replace(context, as_of=against).reading() as graph:
            version = document_of(graph, id)
    if version is None or "logic" not in version.fields:
        hint = f"Name a file that states it, or a transaction from `decisis history {id}`."
        raise NotFoundError("unknown-id", f"{id} has no logic {label}.", hint)
    return label, version
