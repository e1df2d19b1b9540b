"""Name resolution: finds the entity that an id, number, title or file name means."""

import re
from collections.abc import Callable, Iterator

from pyroaring import BitMap

from ..ontology import facts
from ..ontology.errors import InputError, NotFoundError, did_you_mean, nearest, quote
from ..ontology.keywords import code_key, name_of, namespace_of, parse_keyword
from ..ontology.values import read_text
from .graph import Graph, Nodes, entities, id_of, marked, union

_RECORD_NUMBER = re.compile(r"(?:(?:adr|d)[-_ ]?)?#?0*([0-9]{1,18})")
_SERIES_NUMBER = re.compile(r"([a-z]{1,12}(?:-[a-z]{1,12}){0,2})[-_ ]?#?0*([0-9]{1,18})")
_MOST_CANDIDATES = 10
_FILE_ENDINGS = (".md", ".rst", ".adoc")

Locate = Callable[[str], str]
"""Turns a file path as typed into the form that origins use."""


def resolve(graph: Graph, name: str, locate: Locate = str, suggest: bool = True) -> int:
    """Returns the entity with this id, former id, name part, title, record number or file.

    Suggesting the nearest reads every id, so a caller that expects a miss turns it off.
    """
    try:
        name = read_text(name).strip()
    except ValueError as error:
        raise InputError("bad-value", f"{quote(name)}: {error}.", "Remove it.") from None
    for candidates in _candidate_sets(graph, name, locate):
        candidates = candidates & entities(graph)
        if len(candidates) > 1:
            # An outcome that nobody declared yields to an entity that shares its name.
            candidates = candidates - graph.postings(facts.MARK, facts.IMPLIED) or candidates
        if len(candidates) == 1:
            return candidates[0]
        if candidates:
            raise _ambiguous(graph, name, candidates)
    if suggest and (aspects := _aspects_called(graph, name)):
        hint = f"It is an aspect. For what has it, use: decisis by-aspect {aspects[0]}"
        raise NotFoundError("unknown-id", f"Nothing is called {quote(name)}.", hint)
    raise _unknown(name, sorted(graph.ids(entities(graph)).values()) if suggest else [])


def named(graph: Graph, name: str) -> Nodes:
    """The entities that `resolve` would choose among."""
    readings = (nodes & entities(graph) for nodes in _candidate_sets(graph, name, str))
    return next(filter(None, readings), BitMap())


def resolve_id(graph: Graph, name: str, locate: Locate = str, suggest: bool = True) -> str:
    return id_of(graph, resolve(graph, name, locate, suggest))


def _candidate_sets(graph: Graph, name: str, locate: Locate) -> Iterator[Nodes]:
    if keyword := parse_keyword(name):
        yield BitMap(graph.numbers([keyword]).values())
        yield graph.postings("former_ids", keyword)
    folded = facts.fold(name)
    yield _in_series(graph, folded)
    if number := _RECORD_NUMBER.fullmatch(folded):
        yield graph.postings("number", number[1])
    yield graph.postings(facts.NAME, folded[:400])
    yield graph.postings(facts.NAME, code_key(folded[:400])) & marked(graph, facts.CATALOGUED)
    yield _in_collection(graph, folded)
    if "." in name:
        path = locate(name)
        mentioned = graph.documents(graph.postings(facts.FILE, path)).items()
        stated = BitMap(node for node, doc in mentioned if doc.origin and doc.origin.path == path)
        # A dossier's file also states the question that it put to a person.
        yield stated & graph.postings(facts.MARK, facts.RECORD) or stated
        yield graph.postings(facts.NAME, folded.rpartition(".")[0])
    former = (id for id in graph.counts("former_ids") if name_of(id) == folded)
    yield union(graph.postings("former_ids", id) for id in former)


def _in_series(graph: Graph, name: str) -> Nodes:
    """`PEP 8` is number 8 of the series with that prefix."""
    if not (code := _SERIES_NUMBER.fullmatch(name)):
        return BitMap()
    numbered = graph.documents(graph.postings("number", code[2])).items()
    return BitMap(node for node, d in numbered if d.origin and d.origin.series == code[1])


def _in_collection(graph: Graph, name: str) -> Nodes:
    """`billing/7` and `billing/0007-x` are in the collection with that part in its name."""
    collection, _, rest = name.rpartition("/")
    if not collection:
        return BitMap()
    if number := _RECORD_NUMBER.fullmatch(rest):
        ids = graph.ids(graph.postings("number", number[1]))
    else:
        ids = graph.ids(graph.postings(facts.NAME, rest[:400]) & marked(graph, facts.RECORD))
    return BitMap(n for n, id in ids.items() if f".{collection}." in f".{namespace_of(id)}.")


def _aspects_called(graph: Graph, name: str) -> list[str]:
    """`redis` is no entity, but `check` lists it among the technologies, as `tech/redis`."""
    folded = facts.fold(name)
    return sorted(
        aspect for aspect in graph.counts(facts.ASPECT) if folded in (aspect, name_of(aspect))
    )


def _ambiguous(graph: Graph, name: str, candidates: Nodes) -> InputError:
    ids = [*graph.listed([*candidates[:_MOST_CANDIDATES]])]
    more = f" and {len(candidates) - len(ids)} more" if len(candidates) > len(ids) else ""
    message = f"{quote(name)} is ambiguous: it fits {', '.join(ids)}{more}."
    hint = "Give the whole id."
    if _RECORD_NUMBER.fullmatch(facts.fold(name)):
        hint = f"Give the whole id, or its collection too: {namespace_of(ids[0])}/{name}."
    return InputError("ambiguous-id", message, hint)


def _unknown(name: str, ids: list[str]) -> NotFoundError:
    hint = "Find it by its words, with `decisis search WORD`."
    close = nearest(name_of(name.lower()), {name_of(id) for id in ids})
    if name.lower().endswith(_FILE_ENDINGS):
        hint = "If that file is new, `decisis import` it first, or read the files: --from PATH."
    elif namesakes := [id for id in ids if name_of(id) in close]:
        best = nearest(name.lower(), namesakes) or namesakes[:3]
        hint = f"Did you mean {' or '.join(best)}?"
    elif "/" in name:
        hint = did_you_mean(name.lower(), ids, hint)
    return NotFoundError("unknown-id", f"Nothing is called {quote(name)}.", hint)
