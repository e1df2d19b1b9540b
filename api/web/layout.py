"""Lays boxes out in columns, and routes the lines between them.

A link within a column is a straight arrow between neighbours. Any other runs in a lane beside
the column, which it shares with no line that it would touch.
"""

import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...formats.edges import Edge
from ...ontology.vocabulary import LINKS

# A box fits a phone's screen, so a picture can scroll there and need not shrink.
BOX_WIDTH = 264
_TEXT_WIDTH = BOX_WIDTH - 32
_ONE_LINE, _TWO_LINES = 30, 46
_TOP, _ROW_GAP, _ARROW_GAP, _COLUMN_GAP, _MARGIN = 30, 8, 22, 84, 4
_LANE, _WIDEST_LANES = 10, 120
# The browser chooses the font, so letters are reckoned as in DejaVu Sans, the widest usual one.
_EM = 12.5
_EMS = dict.fromkeys("iljI.,:;'|/ ", 0.33) | dict.fromkeys("ftr()[]-!", 0.42)
_EMS |= dict.fromkeys("mMW@%", 1.0) | dict.fromkeys("w&#+=<>", 0.84)


class PictureNode(NamedTuple):
    id: str
    type: str
    text: str
    tooltip: str
    classes: str
    address: str | None


class PictureColumn(NamedTuple):
    heading: str
    nodes: list[PictureNode]
    left_out: int


class Box(NamedTuple):
    node: PictureNode
    lines: list[str]
    x: int
    y: int
    height: int


class DrawnEdge(NamedTuple):
    edge: Edge
    path: str


class Picture(NamedTuple):
    boxes: list[Box]
    lines: list[DrawnEdge]
    headings: list[tuple[PictureColumn, int]]
    """Each column, and where it starts."""
    width: int
    height: int
    has_unread: bool
    box_width: int = BOX_WIDTH

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys(box.node.type for box in self.boxes))

    @property
    def has_ended(self) -> bool:
        return any("dead" in box.node.classes.split() for box in self.boxes)

    @property
    def links(self) -> dict[str, tuple[str, bool]]:
        """The kinds of link that are drawn, each with its stroke and whether it has an arrow."""
        names = {line.edge.link for line in self.lines}
        return {n: (link.line, link.inverse != n) for n, link in LINKS.items() if n in names}


def lay_out(
    columns: list[PictureColumn], edges: list[Edge], in_order: bool, has_unread: bool
) -> Picture:
    orders = [[node.id for node in column.nodes] for column in columns]
    if not in_order:
        orders = _untangled(orders, edges)
    nodes = {node.id: node for column in columns for node in column.nodes}
    routes = [_Routes(order, edges) for order in orders]
    stacks = [_stack([nodes[id] for id in route.order], route.is_joined) for route in routes]
    tallest = max(stack[-1].y + stack[-1].height for stack in stacks)
    boxes: dict[str, Box] = {}
    lines, headings, x = [], [], _MARGIN
    for column, stack, route in zip(columns, stacks, routes, strict=True):
        x += route.width
        boxes |= {box.node.id: box._replace(x=x) for box in _spread(stack, tallest, route)}
        lines += route.lines(boxes)
        headings.append((column, x))
        x += BOX_WIDTH + _COLUMN_GAP
    across = [edge for edge in edges if boxes[edge.source].x != boxes[edge.target].x]
    lines += [DrawnEdge(edge, _curve(boxes[edge.source], boxes[edge.target])) for edge in across]
    height = tallest + (30 if any(column.left_out for column in columns) else 4)
    width = x - _COLUMN_GAP + _MARGIN
    return Picture(list(boxes.values()), lines, headings, width, height, has_unread)


def _stack(nodes: list[PictureNode], is_joined: bool) -> list[Box]:
    boxes, y = [], _TOP
    for node in nodes:
        lines = _wrapped(node.text)
        boxes.append(Box(node, lines, 0, y, _ONE_LINE if len(lines) == 1 else _TWO_LINES))
        y += boxes[-1].height + (_ARROW_GAP if is_joined else _ROW_GAP)
    return boxes


def _spread(stack: list[Box], tallest: int, route: "_Routes") -> list[Box]:
    """Spreads a short column out beside a long one, which keeps the lines short."""
    spare = tallest - stack[-1].y - stack[-1].height
    if route.is_joined:
        return [box._replace(y=box.y + spare // 2) for box in stack]
    step = spare / len(stack)
    return [box._replace(y=round(box.y + step * (row + 0.5))) for row, box in enumerate(stack)]


def _untangled(orders: list[list[str]], edges: list[Edge]) -> list[list[str]]:
    """Keeps chains together, and moves each towards the middle of its neighbours."""
    near = defaultdict(list)
    for source, _, target in edges:
        near[source].append(target)
        near[target].append(source)
    columns = [_chains(order, edges) for order in orders]
    for column in columns * 3:
        rows = [[id for chain in each for id in chain] for each in columns]
        height = {id: (row + 0.5) / len(ids) for ids in rows for row, id in enumerate(ids)}
        column.sort(
            key=lambda chain, height=height: statistics.fmean(
                height[other] for id in chain for other in (id, *near[id])
            )
        )
    return [[id for chain in column for id in chain] for column in columns]


def _chains(order: list[str], edges: list[Edge]) -> list[list[str]]:
    """Splits a column into runs in which each box points at the one above it."""
    members = set(order)
    chain_of = {id: [id] for id in order}
    inside = [edge for edge in edges if members.issuperset((edge.source, edge.target))]
    for source, link, target in sorted(inside, key=lambda edge: edge.link != "supersedes"):
        upper, lower = chain_of[target], chain_of[source]
        if (
            link != "relates_to"
            and upper is not lower
            and (upper[-1], lower[0]) == (target, source)
        ):
            upper += lower
            chain_of |= dict.fromkeys(lower, upper)
    return [chain_of[id] for id in order if chain_of[id][0] == id]


class _Routes:
    """The links that start and end in one column."""

    def __init__(self, order: list[str], edges: Sequence[Edge]) -> None:
        self.order = order
        self._rows = rows = {id: row for row, id in enumerate(order)}
        self._straight: dict[int, Edge] = {}
        inside = [edge for edge in edges if edge.source in rows and edge.target in rows]
        # Undirected links of one kind that meet in one box share a trunk.
        trunks: dict[object, list[Edge]] = defaultdict(list)
        degree = defaultdict(int)
        for edge in inside:
            degree[edge.source, edge.link] += 1
            degree[edge.target, edge.link] += 1
        for edge in inside:
            upper, lower = sorted((rows[edge.source], rows[edge.target]))
            if LINKS[edge.link].inverse == edge.link:
                hub = max((edge.source, edge.target), key=lambda id, e=edge: degree[id, e.link])
                trunks[hub, edge.link].append(edge)
            elif lower - upper == 1 and upper not in self._straight:
                self._straight[upper] = edge
            else:
                trunks[edge].append(edge)
        self._lanes = self._assign_lanes(list(trunks.values()))
        count = max((lane for lane, _ in self._lanes), default=-1) + 1
        self._step = min(_LANE, _WIDEST_LANES / max(count, 1))
        self.width = round(count * self._step) + 10 if count else 0
        self.is_joined = bool(self._straight)

    def _assign_lanes(self, trunks: list[list[Edge]]) -> list[tuple[int, list[Edge]]]:
        def span(trunk: list[Edge]) -> set[int]:
            rows = [self._rows[id] for edge in trunk for id in (edge.source, edge.target)]
            return set(range(min(rows), max(rows) + 1))

        taken: list[set[int]] = []
        lanes = []
        for trunk in sorted(trunks, key=lambda trunk: len(span(trunk))):
            rows = span(trunk)
            lane = next((n for n, used in enumerate(taken) if used.isdisjoint(rows)), len(taken))
            if lane == len(taken):
                taken.append(set())
            taken[lane] |= rows
            lanes.append((lane, trunk))
        return lanes

    def lines(self, boxes: dict[str, Box]) -> list[DrawnEdge]:
        lines = []
        for edge in self._straight.values():
            source, target = boxes[edge.source], boxes[edge.target]
            start = source.y if source.y > target.y else source.y + source.height
            end = target.y + target.height if source.y > target.y else target.y
            lines.append(DrawnEdge(edge, f"M{source.x + BOX_WIDTH // 2},{start} V{end}"))
        ports = defaultdict(list)
        for lane, trunk in self._lanes:
            for id in {id for edge in trunk for id in (edge.source, edge.target)}:
                ports[id].append(lane)
        for lane, trunk in self._lanes:
            for edge in trunk:
                ends = [_port(boxes[id], ports[id], lane) for id in (edge.source, edge.target)]
                x = boxes[edge.source].x
                lines.append(DrawnEdge(edge, _elbow(x, round(x - 14 - lane * self._step), *ends)))
        return lines


def _port(box: Box, lanes: list[int], lane: int) -> int:
    """Gives each lane that meets a box a height of its own."""
    return round(box.y + box.height * (lanes.index(lane) + 1) / (len(lanes) + 1))


def _elbow(x: int, lane: int, start: int, end: int) -> str:
    turn = 5 if end > start else -5
    return (
        f"M{x},{start} H{lane + 5} Q{lane},{start} {lane},{start + turn} "
        f"V{end - turn} Q{lane},{end} {lane + 5},{end} H{x}"
    )


def _curve(source: Box, target: Box) -> str:
    top, bottom = source.y + source.height // 2, target.y + target.height // 2
    if source.x < target.x:
        start, end = source.x + BOX_WIDTH, target.x
    else:
        start, end = source.x, target.x + BOX_WIDTH
    middle = (start + end) // 2
    return f"M{start},{top} C{middle},{top} {middle},{bottom} {end},{bottom}"


def _wrapped(text: str) -> list[str]:
    """Breaks a text into at most two lines that fit a box."""
    end = _fitting(text)
    if end == len(text):
        return [text]
    gap = max(text.rfind(" ", 0, end), text.rfind("/", 0, end)) + 1
    end = gap if gap > end // 2 else end
    first, rest = text[:end].rstrip(), text[end:]
    end = _fitting(rest)
    if end == len(rest):
        return [first, rest]
    # The end of a path tells more than its middle.
    is_path = " " not in first and "/" in first
    return [
        first,
        f"…{rest[2 - _fitting(rest[::-1]) :]}" if is_path else f"{rest[: end - 2].rstrip()}…",
    ]


def _fitting(text: str) -> int:
    used = 0.0
    for position, letter in enumerate(text):
        is_wide = unicodedata.east_asian_width(letter) in "WF"
        used += _EM * _EMS.get(letter, 1.1 if is_wide else 0.75 if letter.isupper() else 0.64)
        if used > _TEXT_WIDTH:
            return position
    return len(text)
