"""Sets of small numbers as the bits of an int."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from operator import xor


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def stretch(start: int, stop: int) -> int:
    return (1 << stop) - (1 << start) if stop > start else 0


def stretches(bits: int) -> Iterator[tuple[int, int]]:
    """Each unbroken run, as its start and stop."""
    edges = members(bits ^ (bits << 1))
    return zip(edges, edges, strict=True)


def transpose(rows_by_places: Mapping[int, int], size: int) -> list[int]:
    """The rows at each place, from the rows that cover each set of places."""
    toggles = [0] * (size + 1)
    for places, rows in rows_by_places.items():
        for edge in members(places ^ (places << 1)):
            toggles[edge] ^= rows
    return list(accumulate(toggles[:size], xor))


class RangeUnions:
    """The union of any run of sets, from a segment tree."""

    def __init__(self, sets: Sequence[int]) -> None:
        self._size = len(sets)
        self._tree = tree = [0] * len(sets) + list(sets)
        for node in range(len(sets) - 1, 0, -1):
            tree[node] = tree[2 * node] | tree[2 * node + 1]

    def union(self, start: int, stop: int) -> int:
        tree, found = self._tree, 0
        start, stop = start + self._size, stop + self._size
        while start < stop:
            if start & 1:
                found |= tree[start]
            if stop & 1:
                found |= tree[stop - 1]
            start, stop = (start + 1) >> 1, stop >> 1
        return found
