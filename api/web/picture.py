"""Chooses what a picture shows: its entities, with files folded by folder, and their links."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...formats.plain import counted
from ...ontology.documents import headline
from ...ontology.keywords import name_of
from ...ontology.vocabulary import LINKS, TYPES
from .layout import Column, Edge, Node, Picture, lay_out
from .site import Site
from .wording import ENDED, label

MOST_NODES = 100
# Reading stops here; the rest is only counted.
MOST_READ = 400
_MOST_FILE_BOXES = 8


def picture_of(
    site: Site, ids: Iterable[str], marks: Mapping[str, str], in_order: bool = False
) -> Picture | None:
    """Draws entities. The first ids are the last to be left out.

    `marks` gives some ids a class, such as `focus`. `in_order` keeps each column as it is given.
    """
    ids = list(dict.fromkeys(ids))
    entities = list(site.browser.entities(ids[:MOST_READ]).values())
    if len(entities) < 2:
        return None
    folders = _folders([each for each in entities if is_file(each) and each["id"] not in marks])
    box_of = {file["id"]: f"{folder}/" for folder, files in folders.items() for file in files}
    labels = Counter(map(label, entities))
    sides: dict[str, list[Node]] = {"cause": [], "decision": [], "effect": []}
    for entity in entities:
        if entity["id"] not in box_of:
            node = _node(site, entity, marks, is_namesake=labels[label(entity)] > 1)
            sides[TYPES[entity["type"]].look.column].append(node)
    for folder, files in folders.items():
        text = f"{folder}/ ({counted(len(files), 'file')})"
        names = "\n".join(file["paths"][0] for file in files[:30])
        sides["effect"].append(Node(f"{folder}/", "realization", text, names, "", None))
    groups = [nodes for nodes in sides.values() if nodes]
    most = _fair_share([len(nodes) for nodes in groups])
    columns = [Column(_heading(nodes), nodes[:most], len(nodes[most:])) for nodes in groups]
    shown = {node.id for column in columns for node in column.nodes}
    edges = _edges(entities, box_of, shown, marks)
    return lay_out(columns, edges, in_order, has_unread=len(ids) > MOST_READ)


def neighbours_of(entities: Iterable[Any]) -> list[str]:
    return [id for entity in entities for link in LINKS for id in entity.get(link, ())]


def is_file(entity: Any) -> bool:
    """Tells whether an entity is a file or folder that carries out a decision."""
    return bool(entity and entity.get("kind") in ("file", "folder") and entity.get("paths"))


def _node(site: Site, entity: Any, marks: Mapping[str, str], is_namesake: bool) -> Node:
    text = label(entity)
    if "number" in entity:
        text = f"{entity['number']}. {text}"
    elif is_file(entity):
        text = entity["paths"][0].strip("/")
    elif is_namesake and headline(entity):
        # Rival rules often have one question for a title.
        text = f"{name_of(entity['id'])}: {text}"
    standing = site.standing(entity)
    classes = [marks.get(entity["id"], ""), "dead" if standing and standing.key in ENDED else ""]
    tooltip = f"{text} ({standing.text})" if standing else text
    address = site.entity(entity["id"])
    return Node(entity["id"], entity["type"], text, tooltip, " ".join(classes).strip(), address)


def _heading(nodes: Sequence[Node]) -> str:
    types = dict.fromkeys(node.type for node in nodes)
    return " and ".join(TYPES[name].plural for name in TYPES if name in types).capitalize()


def _folders(files: list[Any]) -> dict[str, list[Any]]:
    """Groups files by folder, going up from the deepest until few boxes are left."""
    paths = [file["paths"][0].strip("/") for file in files]
    groups: dict[str, list[Any]] = {}
    depth = max((path.count("/") for path in paths), default=0)
    boxes = len(files)
    while boxes > _MOST_FILE_BOXES and depth > 0:
        groups = defaultdict(list)
        for path, file in zip(paths, files, strict=True):
            groups["/".join(posixpath.dirname(path).split("/")[:depth]) or "."].append(file)
        boxes, depth = len(groups), depth - 1
    return {folder: members for folder, members in groups.items() if len(members) > 1}


def _fair_share(sizes: list[int]) -> int:
    """Returns the tallest that columns may be. Short ones leave their room to the long."""
    most = MOST_NODES
    while sum(min(size, most) for size in sizes) > MOST_NODES:
        most -= 1
    return most


def _edges(
    entities: Sequence[Any], box_of: Mapping[str, str], shown: set[str], marks: Mapping[str, str]
) -> list[Edge]:
    edges = []
    for entity in entities:
        for name, link in LINKS.items():
            for target in entity.get(name, ()) if link.forward else ():
                ends = [box_of.get(end, end) for end in (entity["id"], target)]
                # Mentions among the subject's neighbours would hide the links that matter.
                is_aside = name == "relates_to" and marks and marks.keys().isdisjoint(ends)
                if shown.issuperset(ends) and ends[0] != ends[1] and not is_aside:
                    source, end = sorted(ends) if link.inverse == name else ends
                    edges.append(Edge(source, name, end))
    return list(dict.fromkeys(edges))
