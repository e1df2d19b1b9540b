"""Which decisions are tied to which files, and why."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pyroaring import BitMap

from ..ontology.documents import Document, Origin
from .entities import describe, summarise
from .globs import Globs, PathIndex, normalise_pattern
from .graph import Graph, Nodes, edges, in_order, of_type, reachable, with_status
from .in_force import in_force, took_effect

if TYPE_CHECKING:
    from ..ontology.found_link import FoundLink
    from .results import EndedDecision, FileMatch, GoverningDecision, GoverningReason


class Ties(NamedTuple):
    """The decisions that are tied to some files, by their standing."""

    matches: Mapping[int, list[FileMatch]]
    in_force: Nodes
    ended: Nodes
    unsure: Nodes
    """Those that are only proposed, or of unknown status."""
    known: bool
    """Whether any decision is tied to any file at all."""


def ties(graph: Graph, files: Mapping[str, str], elsewhere: bool) -> Ties:
    """`files` maps each file's path from the project's root to its name as it was given.

    With `elsewhere`, a path may also be meant as one of a repository outside the project.
    """
    ruling = BitMap(graph.values("governs", of_type(graph, "decision")))
    located = BitMap(graph.values("paths", of_type(graph, "realization")))
    located &= graph.linked("realizes", located)
    matches = _matches(graph, "governs", ruling, files, elsewhere)
    by_realization = _matches(graph, "paths", located, files, elsewhere)
    realized = edges(graph, "realizes", BitMap(by_realization))
    ids = graph.ids(BitMap(realized))
    for node, decisions in sorted(realized.items()):
        for decision in decisions:
            for match in by_realization[node]:
                matches[decision].append({**match, "through": ids[node]})
    tied = BitMap(matches) & of_type(graph, "decision")
    living = in_force(graph, tied)
    unsure = tied & with_status(graph, "decision", "unknown", "proposed")
    unsure -= graph.ends("supersedes", graph.ends("superseded_by", unsure) & took_effect(graph))
    return Ties(matches, living, tied - living - unsure, unsure, bool(ruling or located))


def describe_tied(graph: Graph, found: Ties, nodes: Sequence[int]) -> list[GoverningDecision]:
    """Decisions, each with what matched and the lines that tie it to those files."""
    documents = graph.documents(BitMap(nodes))
    through = {m["through"] for node in nodes for m in found.matches[node] if "through" in m}
    stating = graph.documents(BitMap(graph.numbers(through).values()))
    realizations = {document.id: document for document in stating.values()}
    return [
        {
            **entity,
            "matched": found.matches[node],
            "reasons": list(_reasons(documents[node], found.matches[node], realizations)),
        }
        for node, entity in zip(nodes, describe(graph, nodes), strict=True)
    ]


def describe_ended(graph: Graph, found: Ties) -> list[EndedDecision]:
    """The decisions that have ended, each with those in force that took its place."""
    nodes = list(found.ended)
    described: list[EndedDecision] = []
    for node, decision in zip(nodes, describe_tied(graph, found, nodes), strict=True):
        later = in_force(graph, reachable(graph, "superseded_by", BitMap([node])))
        successors = [summarise(each) for _, each in in_order(graph, later)]
        described.append({**decision, "successors": successors})
    return described


def _reasons(
    decision: Document, matches: Sequence[FileMatch], realizations: Mapping[str, Document]
) -> Iterator[GoverningReason]:
    """The evidence of a found link. For a stated one, the line that states it."""
    evidence: dict[tuple[str, str], list[FoundLink]] = defaultdict(list)
    for found in decision.found:
        evidence[found["link"], found["target"]].append(found)
    patterns = {
        ("realized_by", m["through"]) if "through" in m else ("governs", m["pattern"]): m["pattern"]
        for m in matches
    }
    for (link, target), pattern in patterns.items():
        is_stated = any(target in fields.get(link, ()) for fields, _ in decision.statements())
        if is_stated or (link, target) not in evidence:
            stating = decision if is_stated else realizations[target]
            place = stating.place(link, target) if is_stated else stating.place("realizes")
            path, line = (place["path"], place["line"]) if place else (None, None)
            yield {
                "link": link,
                "target": target,
                "how": "stated",
                "path": path,
                "line": line,
                "quote": pattern,
            }
        for found in evidence[link, target]:
            yield {**found}


def _matches(
    graph: Graph, field: str, nodes: Nodes, files: Mapping[str, str], elsewhere: bool
) -> dict[int, list[FileMatch]]:
    @cache
    def seen_from(repository: str | None) -> tuple[dict[str, str], PathIndex]:
        inner = ((_path_in_repository(repository, path, elsewhere), path) for path in files)
        names = {seen: files[path] for seen, path in inner if seen}
        return names, PathIndex(names)

    matches: dict[int, list[FileMatch]] = defaultdict(list)
    for node, document in in_order(graph, nodes):
        for patterns, origin in _globs(document, field):
            names, index = seen_from(origin.repository if origin else None)
            as_written = {normalise_pattern(pattern): pattern for pattern in patterns}
            matching = index.matching(Globs(map(normalise_pattern, patterns)))
            # A folder is also tied to what is tied to anything inside it.
            inside = {path: p for p in as_written for path in _folders_of(p) if path in names}
            for path, pattern in (inside | dict(matching)).items():
                matches[node].append({"file": names[path], "pattern": as_written[pattern]})
    return matches


def _globs(document: Document, field: str) -> Iterator[tuple[Sequence[str], Origin | None]]:
    for fields, origin in document.statements():
        if field in fields:
            yield fields[field], origin
    if found := [each["target"] for each in document.found if each["link"] == field]:
        yield found, document.origin


def _folders_of(pattern: str) -> Iterator[str]:
    """The folders above what a pattern names, as they may be typed."""
    if not pattern.startswith("!"):
        yield from (".", "./")
        parts = pattern.lstrip("/").split("/")
        for depth in range(1, len(parts)):
            yield from ("/".join(parts[:depth]), "/".join([*parts[:depth], ""]))


def _path_in_repository(repository: str | None, path: str, elsewhere: bool) -> str | None:
    """`path` as the repository that holds the globs sees it; None if it lies elsewhere."""
    outside = path.startswith("../")
    if repository is None:
        return None if outside else path
    if path.startswith(f"{repository}/"):
        return path[len(repository) + 1 :]
    return path if elsewhere and repository.startswith("..") and not outside else None
