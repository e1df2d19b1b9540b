"""Makes rdflib answer as SPARQL 1.1 says, in the places where it is known not to."""

from collections.abc import Iterator
from typing import Any

import rdflib
from rdflib.plugins.sparql import CUSTOM_EVALS, operators
from rdflib.plugins.sparql.algebra import traverse
from rdflib.plugins.sparql.evaluate import evalAggregateJoin, evalPart
from rdflib.plugins.sparql.parserutils import CompValue

from ...ontology.errors import InputError

_NO_ROWS = rdflib.Variable("no rows")


def hidden(variable: Any) -> bool:
    """Whether a variable was added here, and so is no column of `SELECT *`."""
    return variable == _NO_ROWS


def install() -> None:
    """Changes rdflib for the whole process, so only the process that runs queries calls it."""
    CUSTOM_EVALS["decisis"] = _evaluate


def corrected(tree: Any) -> Any:
    """Returns a parsed query in a form that rdflib translates rightly."""
    return traverse(tree, visitPost=_corrected)


def _corrected(node: Any) -> None:
    if not isinstance(node, CompValue):
        return
    if node.name == "Filter":
        node["expr"] = _never_falsy(node.expr)
    elif node.name == "HavingClause":
        node["condition"] = [_never_falsy(condition) for condition in node.condition]
    elif node.name in ("InlineData", "ValuesClause") and not node.value:
        # rdflib cannot translate a table without rows. One that is marked is emptied later.
        names = node.var or []
        row = [*["UNDEF"] * len(names), rdflib.Literal(True)]
        node["var"], node["value"] = [*names, _NO_ROWS], [row if names else row[0]]
    elif node.name == "InversePath":
        message = "`^` inside `!( )` is not supported."
        raise InputError("sparql-refused", message, "Write !(p|^q) as (!p|^(!q)).")


def _never_falsy(expression: Any) -> Any:
    """Keeps a constant condition in force.

    rdflib drops a condition that is a constant which Python takes for false.
    """
    simple = operators.simplify(expression)
    is_text = isinstance(simple, CompValue) and simple.name == "literal"
    if is_text or isinstance(simple, rdflib.Literal):
        return operators.not_(operators.not_(simple))
    return expression


def _evaluate(context: Any, part: Any) -> Iterator[Any]:
    if part.name == "Graph":  # there is no named graph
        return iter(())
    if part.name == "ToMultiSet" and part.p.name == "values" and _NO_ROWS in part.p.res[0]:
        return iter(())
    if part.name == "AggregateJoin" and part.p.expr:
        return _groups(context, part)
    raise NotImplementedError


def _groups(context: Any, part: Any) -> Iterator[Any]:
    """Groups solutions. No solutions make no groups, where rdflib gives an empty one."""
    for row in evalAggregateJoin(context, part):
        if len(row) or next(iter(evalPart(context, part.p)), None) is not None:
            yield row
