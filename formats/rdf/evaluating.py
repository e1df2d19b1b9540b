"""The process that runs SPARQL queries. rdflib cannot be interrupted, but a process can be ended.

It answers each line of JSON with one: a result, or an error in its JSON form. `query` prepares a
query and `run` runs it. After `load` come the descriptions of changed subjects, then an empty line.
"""

import faulthandler
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate, takewhile
from typing import Any

import rdflib
import rdflib.plugins.sparql
from pyparsing import ParseBaseException, ParseResults
from rdflib.plugins.sparql.algebra import translateQuery, traverse
from rdflib.plugins.sparql.evaluate import evalQuery
from rdflib.plugins.sparql.parser import parseQuery, parseUpdate
from rdflib.plugins.sparql.parserutils import CompValue

from ...ontology.errors import InputError, quote
from ...ontology.limits import MB, NESTING, query_too_deep
from . import corrections
from .terms import IRI, PREFIXES, STRING, expand

MEMORY_BYTES = 4_096 * MB
MOST_ROWS = 1_000_000
_REFUSED = {"DatasetClause": "FROM", "ServiceGraphPattern": "SERVICE"}
_NO_SYNTAX = re.compile(
    r'"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"'
    r"|'''(?:\\.|[^\\])*?'''|'(?:\\.|[^'\\\n])*'|<[^<>\s]*>|#.*|\\."
)
# pyparsing takes dozens of frames for each level of a query.
_FRAMES = 100 * NESTING


def main() -> None:
    _confine()
    graph, query = rdflib.Graph("SimpleMemory", bind_namespaces="none"), None
    for request in map(json.loads, sys.stdin.buffer):
        result = {}
        # The parent ends this process on time. This is for when the parent is gone.
        if "seconds" in request:
            faulthandler.dump_traceback_later(request["seconds"] + 5, exit=True)
        try:
            if "query" in request:
                query = prepare(request["query"])
            elif "load" in request:
                _load(graph, map(json.loads, takewhile(bytes.strip, sys.stdin.buffer)))
            else:
                result = _evaluate(query, graph)
        except InputError as error:
            result = error.to_json()
        except MemoryError:
            print(json.dumps(_too_much(f"{MEMORY_BYTES // MB:,} MB of memory").to_json()))
            return
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(result), flush=True)


def _confine() -> None:
    sys.setrecursionlimit(_FRAMES)
    corrections.install()
    rdflib.plugins.sparql.SPARQL_LOAD_GRAPHS = False
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


def prepare(text: str) -> Any:
    """Prepares a query, unless it is broken, writes, or reaches outside the graph."""
    steps = ((mark in "([{") - (mark in ")]}") for mark in _NO_SYNTAX.sub("", text))
    if max(accumulate(steps), default=0) > NESTING:
        raise query_too_deep()
    try:
        tree: Any = parseQuery(text)
        # The tree is asked, not the text, in which a keyword can hide behind escapes.
        for name in _names(tree):
            if name in _REFUSED:
                message = f"{_REFUSED[name]} is refused: a query sees this knowledge base alone."
                raise InputError("sparql-refused", message, f"Leave out {_REFUSED[name]}.")
        _expand_prefixes(tree)
        tree[1] = corrections.corrected(tree[1])
        query = translateQuery(tree)
        if query.algebra.name == "SelectQuery" and not tree[1].projection:
            query.algebra.PV.sort(key=lambda name: _position(name, text))
        return query
    except (InputError, MemoryError):
        raise
    except ParseBaseException as error:
        raise _unparsed(text, error) from None
    except RecursionError:
        message = "The query is too long or too deeply nested to be parsed."
        raise InputError("too-deep", message, "Simplify it.") from None
    except Exception:  # rdflib raises plain exceptions, whose text speaks of its own insides
        message = "The query is broken, or uses a part of SPARQL that is not supported."
        raise InputError("bad-sparql", message, "Check its aggregates and paths.") from None


def _names(tree: Any) -> Iterator[str]:
    if isinstance(tree, CompValue):
        yield tree.name
        tree = list(dict.values(tree))
    if isinstance(tree, list | tuple | ParseResults):
        for branch in tree:
            yield from _names(branch)


def _expand_prefixes(tree: Any) -> None:
    """Expands the prefixed names of a query.

    Left to itself, rdflib forgets a prefix once a second one names the same namespace.
    """
    declared = {each.prefix or "": each.iri for each in tree[0] if each.name == "PrefixDecl"}
    prefixes = PREFIXES | declared

    def expanded(node: Any) -> Any:
        if not (isinstance(node, CompValue) and node.name == "pname"):
            return None
        if (prefix := node.prefix or "") not in prefixes:
            message = f"Broken SPARQL: the prefix {quote(prefix)} is not declared."
            hint = f"Add a PREFIX line. These need none: {', '.join(PREFIXES)}."
            raise InputError("bad-sparql", message, hint)
        return rdflib.URIRef(f"{prefixes[prefix]}{node.localname or ''}".replace("\\", ""))

    tree[1] = traverse(tree[1], visitPost=expanded)


def _position(variable: str, text: str) -> int:
    """Returns where a variable is first written, which orders the columns of `SELECT *`."""
    found = re.search(rf"[?$]{re.escape(variable)}\b", text)
    return found.start() if found else len(text)


def _unparsed(text: str, error: ParseBaseException) -> InputError:
    with suppress(Exception):
        if "request" in (update := parseUpdate(text)) and update.request:
            message = "SPARQL here only reads: LOAD, INSERT, DELETE and other updates are refused."
            return InputError("sparql-refused", message, "Write with `decisis add` or `import`.")
    found = quote(error.line[error.column - 1 :][:40])
    message = f"Broken SPARQL at or after line {error.lineno}, column {error.column}: {found}."
    return InputError("bad-sparql", message, "Give one SELECT, ASK, CONSTRUCT or DESCRIBE query.")


def _load(graph: rdflib.Graph, descriptions: Iterable[Any]) -> None:
    @cache
    def node(text: str, datatype: str) -> Any:
        if datatype == IRI:
            return rdflib.URIRef(text)
        datatype_iri = None if datatype == STRING else expand(datatype)
        return rdflib.Literal(text, datatype=datatype_iri, normalize=False)

    for subject, properties in descriptions:
        graph.remove((node(subject, IRI), None, None))
        for predicate, terms in properties.items():
            for term in terms:
                graph.add((node(subject, IRI), node(expand(predicate), IRI), node(*term)))


def _evaluate(query: Any, graph: rdflib.Graph) -> dict[str, Any]:
    try:
        result: Any = evalQuery(graph, query)
        if result["type_"] == "ASK":
            return {"head": {}, "boolean": result["askAnswer"]}
        if result["type_"] != "SELECT":
            parts = ("subject", "predicate", "object")
            triples = sorted(filter(_is_triple, result["graph"]), key=lambda t: [*map(str, t)])
            return {"triples": _rows(parts, (dict(zip(parts, t, strict=True)) for t in triples))}
        names = [name for name in result["vars_"] if not corrections.hidden(name)]
        rows = _rows(names, result["bindings"])
        return {"head": {"vars": [*map(str, names)]}, "results": {"bindings": rows}}
    except (InputError, MemoryError):
        raise
    except re.error as error:
        message = f"The query has a broken regular expression: {error.msg}."
        raise InputError("bad-sparql", message, "Correct it.") from None
    except Exception:  # as in `prepare`
        message = "The query could not be evaluated."
        hint = "Check that its functions and aggregates get values of the right type."
        raise InputError("bad-sparql", message, hint) from None


def _is_triple(triple: Any) -> bool:
    """Whether three terms make a triple.

    CONSTRUCT leaves out what is no RDF, which rdflib does not see to.
    """
    return not isinstance(triple[0], rdflib.Literal) and isinstance(triple[1], rdflib.URIRef)


def _rows(names: Any, solutions: Iterable[Any]) -> list[dict[str, Any]]:
    rows = []
    for solution in solutions:
        bound = ((name, solution.get(name)) for name in names)
        rows.append({str(name): _term(node) for name, node in bound if isinstance(node, str)})
        if len(rows) > MOST_ROWS:
            raise _too_much(f"{MOST_ROWS:,} rows")
    return rows


def _term(node: Any) -> dict[str, str]:
    if not isinstance(node, rdflib.Literal):
        return {"type": "uri" if isinstance(node, rdflib.URIRef) else "bnode", "value": str(node)}
    more = {"datatype": node.datatype, "xml:lang": node.language}
    return {"type": "literal", "value": str(node)} | {k: str(v) for k, v in more.items() if v}


def _too_much(limit: str) -> InputError:
    message = f"The query needs more than the limit of {limit}."
    return InputError("result-too-large", message, "Narrow it, or add a LIMIT.")


if __name__ == "__main__":
    main()
