"""How far decisions, and through them realizations, answer the authorities and risks.

An authority or a risk is called an entry here. Only `mandated_by` and `mitigates` answer one.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from pyroaring import BitMap

from ..ontology import facts
from ..ontology.documents import Document, headline
from ..ontology.keywords import name_of
from ..ontology.vocabulary import LINKS
from .entities import summarise
from .exceptions import exceptions, wholes
from .graph import Graph, Nodes, edges, marked, neighbours, of_type, targets, with_status
from .in_force import in_force, in_force_on, notes_on_dates

if TYPE_CHECKING:
    from .results import (
        CoverageCounts,
        CoverageGroup,
        CoverageState,
        Covered,
        Covering,
        Exemption,
        Realizing,
        Reference,
    )

Grouping = Literal["family", "owner"]
_ANSWERED_BY = {"authority": "mandated_by", "risk": "mitigates"}


class Group(NamedTuple):
    """A family or an owner."""

    name: str
    id: str | None = None


def entries(graph: Graph) -> Nodes:
    """All that can be covered: the risks, and the authorities that do more than group controls."""
    authorities = of_type(graph, "authority")
    controls = authorities & graph.postings("kind", "control")
    headings = graph.postings("kind", "family") | graph.postings("kind", "baseline")
    headings = headings | (neighbours(graph, "part_of", controls | headings) - controls)
    return (authorities - headings) | of_type(graph, "risk")


class Assessment:
    """The state of some entries, today or on a given day."""

    def __init__(
        self,
        graph: Graph,
        nodes: Nodes,
        today: str,
        day: str | None,
        find_missing: Callable[[Nodes], Nodes],
    ) -> None:
        """`find_missing` picks the realizations whose files are known not to exist."""
        self._graph = graph
        self._nodes = nodes
        self._answers = {**edges(graph, "mandates", nodes), **edges(graph, "mitigated_by", nodes)}
        decisions = targets(self._answers) & of_type(graph, "decision")
        self._unsure = decisions & with_status(graph, "decision", "unknown")
        self.notes = notes_on_dates(graph, decisions) if day else []
        if day:
            self._in_force, undated = in_force_on(graph, decisions, day)
            self._unsure = self._unsure | undated
        else:
            self._in_force = in_force(graph, decisions)
        self._out_of_force = decisions - self._in_force - self._unsure
        self._realized_by = edges(graph, "realized_by", self._in_force)
        self._implemented_by = edges(graph, "implemented_by", nodes)
        linked = targets(self._realized_by) | targets(self._implemented_by)
        self._realizations = linked & of_type(graph, "realization")
        self._missing = find_missing(self._realizations)
        self._exceptions = exceptions(graph, nodes, day or today)
        self.states = self._states()

    def _states(self) -> dict[int, CoverageState]:
        graph, present = self._graph, self._realizations - self._missing
        realized = BitMap(d for d, ends in self._realized_by.items() if present & BitMap(ends))
        revoked = with_status(graph, "authority", "revoked")
        closed = with_status(graph, "risk", "closed")
        # Nobody chose to answer for a standard that a record only mentions.
        mentioned = marked(graph, facts.IMPLIED) - BitMap(self._answers)

        def state(node: int) -> CoverageState:
            if node in revoked or node in closed:
                return "revoked" if node in revoked else "closed"
            if node in mentioned:
                return "cited"
            decisions = BitMap(self._answers.get(node, ()))
            if decisions & self._in_force:
                return "realized" if decisions & realized else "decided"
            if node in self._exceptions:
                return "excepted"
            return "unknown" if decisions & self._unsure else "open"

        return {node: state(node) for node in self._nodes}

    def ordered(self, only_gaps: bool) -> list[int]:
        """Authorities, then risks. Controls that nothing answers come last, for they are many."""
        graph = self._graph
        risks, controls = of_type(graph, "risk"), graph.postings("kind", "control")

        def rank(node: int) -> int:
            if node in controls and node not in risks and self.states[node] in ("open", "revoked"):
                return 2 if self.states[node] == "open" else 3
            return 3 if self.states[node] == "cited" else 1 if node in risks else 0

        listed = (n for n in self._nodes if not only_gaps or self.states[n] in ("open", "unknown"))
        return sorted(listed, key=rank)

    def counts(self, nodes: Iterable[int]) -> CoverageCounts:
        states = Counter(self.states[node] for node in nodes)
        counts: CoverageCounts = {
            "total": states.total() - states["revoked"] - states["closed"] - states["cited"],
            "realized": states["realized"],
            "decided": states["decided"],
            "excepted": states["excepted"],
            "open": states["open"] + states["unknown"],
        }
        if states["unknown"]:
            counts["unknown"] = states["unknown"]
        return counts

    def groups(self, by: Grouping) -> list[CoverageGroup]:
        """The counts of each family or owner. Entries that have none form a group with no name."""
        risks = of_type(self._graph, "risk")
        members: dict[tuple[bool, Group | None], list[int]] = defaultdict(list)
        keys = self._owners if by == "owner" else self._families
        for node in self._nodes:
            members[node in risks, keys.get(node)].append(node)
        groups: list[CoverageGroup] = []
        for is_risk, key in sorted(members, key=lambda pair: (pair[0], pair[1] is None)):
            nodes = members[is_risk, key]
            kind = "risk" if is_risk else "authority"
            group: CoverageGroup = {
                "type": kind,
                "name": key.name if key else None,
                **self.counts(nodes),
            }
            if key and key.id:
                group["id"] = key.id
            if group["total"]:
                groups.append(group)
        return groups

    @cached_property
    def _wholes(self) -> dict[int, list[int]]:
        return wholes(self._graph, self._nodes)

    @cached_property
    def _families(self) -> dict[int, Group]:
        """Each entry's outermost family; else its aspect `family/NAME`, or its outermost whole."""
        authorities = of_type(self._graph, "authority")
        families = self._graph.postings("kind", "family")
        chosen = {}
        for node, above in self._wholes.items():
            above = [whole for whole in above if whole in authorities]
            if above:
                chosen[node] = ([whole for whole in above if whole in families] or above)[-1]
        documents = self._graph.documents(BitMap(chosen.values()))
        named = {node: Group(headline(d.fields) or d.id, d.id) for node, d in documents.items()}
        groups = {node: named[whole] for node, whole in chosen.items()}
        without = self._nodes - BitMap(node for node, whole in chosen.items() if whole in families)
        for aspect in self._graph.counts(facts.ASPECT, "family/") if without else ():
            for node in self._graph.postings(facts.ASPECT, aspect) & without:
                groups[node] = Group(name_of(aspect), aspect)
        return groups

    @cached_property
    def _owners(self) -> dict[int, Group]:
        """Each entry's own owner, or that of the nearest thing it is part of."""
        owned = BitMap(self._graph.values("owner", self._nodes | targets(self._wholes)))
        spelled: dict[str, str] = {}
        stated = {}
        for node, document in sorted(self._graph.documents(owned).items()):
            owner = document.merged()["owner"]
            stated[node] = spelled.setdefault(owner.casefold(), owner)
        nearest = {
            node: next((stated[each] for each in (node, *above) if each in stated), None)
            for node, above in self._wholes.items()
        }
        return {node: Group(owner) for node, owner in nearest.items() if owner}

    def describe(self, nodes: Sequence[int]) -> list[Covered]:
        """Each entry with its chain of evidence."""
        decisions = BitMap(end for node in nodes for end in self._answers.get(node, ()))
        holders = BitMap(self._exceptions[node] for node in nodes if node in self._exceptions)
        realizations = targets({d: self._realized_by.get(d, ()) for d in decisions})
        realizations |= targets({node: self._implemented_by.get(node, ()) for node in nodes})
        documents = self._graph.documents(BitMap(nodes) | decisions | holders | realizations)
        return [self._entry(node, documents) for node in nodes]

    def _entry(self, node: int, documents: Mapping[int, Document]) -> Covered:
        entry, answers = documents[node], self._answers.get(node, ())
        item: Covered = {
            **summarise(entry),
            "state": self.states[node],
            "decisions": [
                self._decision(d, entry, documents) for d in answers if d in self._in_force
            ],
        }
        if "code" in entry.fields:
            item["code"] = entry.fields["code"]
        if node in self._families:
            item["family"] = self._families[node].name
        if node in self._owners:
            item["owner"] = self._owners[node].name
        if entry.origin:
            item["origin"] = entry.origin.place()
        if "revocation_reason" in entry.fields:
            item["revocation_reason"] = entry.fields["revocation_reason"]
        if node in self._exceptions:
            item["exception"] = _exemption(documents[self._exceptions[node]])
        if unsure := [summarise(documents[d]) for d in answers if d in self._unsure]:
            item["unsure"] = unsure
        if others := [summarise(documents[d]) for d in answers if d in self._out_of_force]:
            item["not_in_force"] = others
        implementing = self._implemented_by.get(node, ())
        if found := self._realizing(implementing, entry, "implemented_by", documents):
            item["implemented_by"] = found
        return item

    def _decision(self, node: int, entry: Document, documents: Mapping[int, Document]) -> Covering:
        decision, ends = documents[node], self._realized_by.get(node, ())
        item: Covering = {
            **summarise(decision),
            "realizations": self._realizing(ends, decision, "realized_by", documents),
            "evidence": _references(decision, _ANSWERED_BY[entry.type or ""], entry),
        }
        if decision.origin:
            item["origin"] = decision.origin.place()
        return item

    def _realizing(
        self, nodes: Sequence[int], source: Document, link: str, documents: Mapping[int, Document]
    ) -> list[Realizing]:
        """Services and the like come first, then the files that cite the decision."""
        items: list[Realizing] = [
            {
                **summarise(documents[node]),
                "kind": documents[node].fields.get("kind"),
                "paths": list(documents[node].fields.get("paths", ())),
                "missing": node in self._missing,
                "evidence": _references(source, link, documents[node]),
            }
            for node in nodes
            if node in self._realizations
        ]

        def rank(item: Realizing) -> tuple[bool, bool]:
            is_file = item["kind"] in ("file", "folder")
            return is_file, is_file and all(each["how"] != "cited" for each in item["evidence"])

        return sorted(items, key=rank)


def _exemption(holder: Document) -> Exemption:
    fields = holder.merged()
    return {
        "on": holder.id,
        "kind": fields["excepted"],
        "reason": fields.get("exception_reason"),
        "owner": fields.get("exception_owner"),
        "expires": fields.get("exception_expires"),
    }


def _references(source: Document, link: str, target: Document) -> list[Reference]:
    """The lines that make a link: where either end states it, and where it was found."""
    references: list[Reference] = []
    for end, name, other in ((source, link, target), (target, LINKS[link].inverse, source)):
        for fields, origin in end.statements():
            if origin and other.id in fields.get(name, ()):
                references.append({**origin.place(name), "how": "stated"})
    for found in source.found:
        if (found["link"], found["target"]) == (link, target.id):
            path, line, how, quote = found["path"], found["line"], found["how"], found["quote"]
            references.append({"path": path, "line": line, "how": how, "quote": quote})
    return references
