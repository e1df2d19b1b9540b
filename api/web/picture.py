"""Laying entities out in columns: what requires, what decides, and what follows from it."""

import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import networkx

from ...engine import KnowledgeBase
from ...ontology.documents import headline
from ...ontology.keywords import name_of
from ...ontology.vocabulary import LINKS, TYPES
from .rendering import label

MOST_NODES = 100
# Reading stops here; the rest is only counted.
MOST_READ = 400
_WIDTH, _ROW, _BOX, _TOP, _GAP, _MARGIN = 1130, 38, 30, 30, 96, 52
# The browser chooses the font, so letters are reckoned as in DejaVu Sans, the widest usual one.
_EM = 12.5
_EMS = dict.fromkeys("iljI.,:;'|/ ", 0.33) | dict.fromkeys("ftr()[]-!", 0.42)
_EMS |= dict.fromkeys("mMW@%", 1.0) | dict.fromkeys("w&#+=<>", 0.84)
_HEADINGS = {"cause": "Authorities", "decision": "Decisions", "effect": "Realizations and risks"}
_DEAD = {"superseded", "retired", "rejected", "revoked"}


class Box(NamedTuple):
    entity: Any
    text: str
    classes: str
    x: int
    y: int


class Line(NamedTuple):
    source: str
    link: str
    target: str
    path: str


class Heading(NamedTuple):
    text: str
    x: int
    folded: int
    bottom: int


class Picture(NamedTuple):
    boxes: list[Box]
    lines: list[Line]
    headings: list[Heading]
    box_width: int
    width: int
    height: int
    unread: int


def picture_of(base: KnowledgeBase, ids: Iterable[str], marks: Mapping[str, str]) -> Picture | None:
    """The first ids are the last to be folded away."""
    ids = list(dict.fromkeys(ids))
    found = base.query("entities where id in $ids", {"ids": ids[:MOST_READ]}, limit=None)["items"]
    rank = {id: position for position, id in enumerate(ids)}
    entities = sorted(found, key=lambda entity: rank[entity["id"]])
    return draw(entities, marks, max(len(ids) - MOST_READ, 0))


def neighbours_of(entities: Iterable[Any]) -> list[str]:
    return [id for entity in entities for link in LINKS for id in entity.get(link, ())]


def draw(entities: Sequence[Any], marks: Mapping[str, str], unread: int = 0) -> Picture | None:
    """`marks` gives some ids a class, such as `focus`. None if there is nothing to join."""
    groups = {
        heading: [entity for entity in entities if TYPES[entity["type"]].look.column == column]
        for column, heading in _HEADINGS.items()
    }
    groups = {name: group for name, group in groups.items() if group}
    if len(entities) < 2:
        return None
    most = _fair_share([len(group) for group in groups.values()])
    columns = [group[:most] for group in groups.values()]
    links = _links([entity for column in columns for entity in column])
    _untangle(columns, links)

    width = min((_WIDTH - 2 * _MARGIN - _GAP * (len(columns) - 1)) // len(columns), 460)
    rows = max(map(len, columns))
    boxes, headings = {}, []
    labels = Counter(map(label, entities))
    for number, ((name, group), column) in enumerate(zip(groups.items(), columns, strict=True)):
        x = _MARGIN + number * (width + _GAP)
        # A short column is spread out beside a long one, which keeps the lines short.
        step = _ROW * rows / len(column)
        for row, entity in enumerate(column):
            dead = "dead" if entity.get("status") in _DEAD else ""
            classes = " ".join(filter(None, (entity["type"], dead, marks.get(entity["id"]))))
            y = round(_TOP + step * (row + 0.5) - _BOX / 2)
            # Rival rules often have one question for a title.
            text = label(entity)
            text = (
                f"{name_of(entity['id'])}: {text}"
                if labels[text] > 1 and headline(entity)
                else text
            )
            boxes[entity["id"]] = Box(entity, _fitted(text, width - 26), classes, x, y)
        headings.append(Heading(name, x, len(group) - len(column), _TOP + _ROW * rows + 18))
    lines = [Line(a, link, b, _curve(boxes[a], boxes[b], width)) for a, link, b in links]
    height = _TOP + _ROW * rows + (30 if any(heading.folded for heading in headings) else 4)
    whole = 2 * _MARGIN + len(columns) * (width + _GAP) - _GAP
    return Picture(list(boxes.values()), lines, headings, width, whole, height, unread)


def _fair_share(sizes: list[int]) -> int:
    """The tallest that columns may be. Short ones leave their room to the long."""
    most = MOST_NODES
    while sum(min(size, most) for size in sizes) > MOST_NODES:
        most -= 1
    return most


def _links(entities: Sequence[Any]) -> list[tuple[str, str, str]]:
    shown = {entity["id"] for entity in entities}
    return [
        (entity["id"], name, target)
        for entity in entities
        for name, link in LINKS.items()
        for target in entity.get(name, ())
        if link.forward and target in shown and (link.inverse != name or entity["id"] < target)
    ]


def _untangle(columns: list[list[Any]], links: list[tuple[str, str, str]]) -> None:
    """Moves each entity towards the middle of its neighbours, which undoes most crossings."""
    near: dict[str, list[str]] = {entity["id"]: [] for column in columns for entity in column}
    for source, _, target in links:
        near[source].append(target)
        near[target].append(source)
    # Start with what is joined side by side, and what is joined to nothing at the foot.
    joined: dict[str, Iterable[str]] = dict(near)
    order = list(networkx.dfs_preorder_nodes(networkx.from_dict_of_lists(joined)))
    for column in columns:
        column.sort(key=lambda entity: (not near[entity["id"]], order.index(entity["id"])))
    for column in columns * 3:
        height = {e["id"]: (row + 0.5) / len(c) for c in columns for row, e in enumerate(c)}
        middle = {id: statistics.fmean(height[n] for n in [id, *near[id]]) for id in height}
        column.sort(key=lambda entity, middle=middle: middle[entity["id"]])


def _curve(source: Box, target: Box, width: int) -> str:
    top, bottom = source.y + _BOX // 2, target.y + _BOX // 2
    if source.x == target.x:
        x, bulge = source.x, min(18 + abs(top - bottom) // 8, _MARGIN + 8)
        return f"M{x},{top - 4} C{x - bulge},{top - 4} {x - bulge},{bottom + 4} {x},{bottom + 4}"
    start, end = (
        (source.x + width, target.x) if source.x < target.x else (source.x, target.x + width)
    )
    middle = (start + end) // 2
    return f"M{start},{top} C{middle},{top} {middle},{bottom} {end},{bottom}"


def _fitted(text: str, width: int) -> str:
    used = 0.0
    for position, letter in enumerate(text):
        is_wide = unicodedata.east_asian_width(letter) in "WF"
        used += _EM * _EMS.get(letter, 1.1 if is_wide else 0.75 if letter.isupper() else 0.64)
        if used > width:
            return text[: position - 2].rstrip() + "…"
    return text
