"""Entities by the aspects they answer to."""

from collections.abc import Iterable, Sequence

from ..ontology import facts
from ..ontology.errors import InputError, did_you_mean, quote
from ..ontology.keywords import name_of, parse_keyword
from ..ontology.vocabulary import STRUCTURAL, TYPE_ALIASES
from .graph import Graph, Nodes, entities, of_type, union

_ALIASES = TYPE_ALIASES | {
    "status/accepted": "status/active",
    "status/deprecated": "status/retired",
}


def parse_aspect(text: str, wildcard: bool = True) -> str:
    """An aspect in canonical spelling. `domain/*` stands for a whole namespace."""
    whole_namespace = wildcard and text.endswith(("/*", "--*"))
    keyword = parse_keyword(text[:-1] + "x" if whole_namespace else text)
    if keyword is None:
        hint = "An aspect is namespace/name, such as domain/payments."
        raise InputError("bad-keyword", f"{quote(text)} is not a keyword.", hint)
    return keyword[:-1] + "*" if whole_namespace else TYPE_ALIASES.get(keyword, keyword)


def with_aspect(graph: Graph, aspect: str) -> Nodes:
    namespace, _, name = aspect.partition("/")
    if name == "*":
        return union(with_aspect(graph, known) for known in known_aspects(graph, namespace))
    holders = graph.postings(facts.ASPECT, aspect)
    if namespace == "atlas":
        # Any other Atlas type is the kind of a realization.
        kinds = [name, "computation"] if name == "execution-function" else [name]
        of_kind = union(graph.postings("kind", kind) for kind in kinds)
        return holders | (of_kind & of_type(graph, "realization"))
    if namespace in STRUCTURAL:
        return holders | graph.postings(namespace, name_of(_ALIASES.get(aspect, aspect)))
    return holders


def by_aspect(graph: Graph, aspects: Sequence[str], without: Sequence[str] = ()) -> Nodes:
    """The entities that have every one of `aspects` and none of `without`."""
    required = sorted((with_aspect(graph, aspect) for aspect in aspects), key=len)
    found = required[0] if required else entities(graph)
    for holders in required[1:]:
        found = found & holders
    for aspect in without:
        found = found - with_aspect(graph, aspect)
    return found


def known_aspects(graph: Graph, namespace: str | None = None) -> list[str]:
    known = list(graph.counts(facts.ASPECT, f"{namespace}/" if namespace else ""))
    for structural in STRUCTURAL:
        if namespace in (None, structural):
            known += (f"{structural}/{name}" for name in graph.counts(structural))
    return sorted(known)


def notes_on_unused(graph: Graph, aspects: Iterable[str]) -> list[str]:
    """A note for each aspect that nothing has, since an empty answer may hide a typo."""
    notes = []
    for aspect in aspects:
        if not with_aspect(graph, aspect):
            known = known_aspects(graph)
            namesakes = [other for other in known if name_of(other) == name_of(aspect)]
            hint = did_you_mean(aspect, namesakes or known, " ")
            notes.append(f"Nothing has the aspect {aspect}. {hint}".strip())
    return notes
