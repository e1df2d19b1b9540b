"""Groups of decisions that contradict each other about one claim's key, or one question.

A thousand rival claims make half a million pairs. A clash names each decision once, and looks
for only one rival of each.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from pyroaring import BitMap, FrozenBitMap

from ...queries.graph import Graph, Nodes, union
from ...queries.in_force import in_force
from . import lookup
from .contradictions import KINDS, ContradictionKind, Evidence, evidence_of, suspects_of
from .detection import StoredConflicts


class Clash(NamedTuple):
    node: int
    """The member with the last id, so that it is the same whichever was written or read first."""
    rival: str
    """The first by id of those that it contradicts."""
    evidence: Evidence
    sides: tuple[tuple[str, ...], ...]
    """The ids of all members. Those on one side do not contradict each other."""


def find_clashes(graph: Graph, nodes: Nodes) -> Iterator[Clash]:
    """The unsettled clashes between `nodes` and the decisions in force."""
    seen: set[FrozenBitMap] = set()
    for kind in KINDS:
        topics: dict[Hashable, dict[int, Nodes]] = defaultdict(dict)
        for node, others, topic in suspects_of(graph, kind, nodes, in_force):
            if others:
                topics[topic][node] = others
        if not topics:
            continue
        search = _Search(graph, kind, union(map(_involved, topics.values())))
        for suspects in topics.values():
            members = search.members(suspects)
            # The same decisions may disagree in several ways, of which the strongest is told.
            if members and members not in seen:
                seen.add(members)
                yield search.clash(members, suspects)


def _involved(suspects: dict[int, Nodes]) -> Nodes:
    return union([BitMap(suspects), *suspects.values()])


class _Search:
    def __init__(self, graph: Graph, kind: ContradictionKind, involved: Nodes) -> None:
        self._kind = kind
        self._said = lookup.contents(graph, involved)
        self._stored = StoredConflicts.among(graph, list(map(self._id, self._said)))

    def members(self, suspects: dict[int, Nodes]) -> FrozenBitMap:
        """The suspects that have a rival, and their rivals."""
        members, innocent, searched = BitMap(), BitMap(), BitMap(suspects)
        for node, others in suspects.items():
            # In a write, the older decisions are not searched themselves, so all are tried here.
            older = others - searched - members
            found = [other for other in older if self._evidence(node, other)]
            if not found and node not in members:
                rivals = (o for o in others - older - innocent if self._evidence(node, o))
                found = list(islice(rivals, 1))
            if found:
                members.update([node, *found])
            elif node not in members:
                innocent.add(node)
        return FrozenBitMap(members)

    def clash(self, members: Nodes, suspects: dict[int, Nodes]) -> Clash:
        by_id = sorted(members, key=self._id)
        node = by_id[-1]
        rival, evidence = next(
            (other, evidence)
            for other in by_id
            if other in suspects.get(node, ()) or node in suspects.get(other, ())
            if (evidence := self._evidence(node, other))
        )
        # Decisions that have the same rivals are none of each other's.
        sides: dict[Hashable, list[str]] = defaultdict(list)
        for member in by_id:
            rivals = FrozenBitMap(suspects[member] & members) if member in suspects else member
            sides[rivals].append(self._id(member))
        return Clash(node, self._id(rival), evidence, tuple(map(tuple, sides.values())))

    def _evidence(self, one: int, other: int) -> Evidence | None:
        """What shows that two contradict each other, the later id first, unless it is settled."""
        b, a = (self._said[node] for node in sorted((one, other), key=self._id))
        found = evidence_of(self._kind, a, b)
        return found if found and not self._stored.is_settled(a, b, [found]) else None

    def _id(self, node: int) -> str:
        return self._said[node]["id"]
