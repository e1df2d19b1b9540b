"""Chooses what a picture shows: its entities, with files folded by folder, and their links."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...formats.edges import Edge
from ...formats.folders import PathGroup, fold_paths
from ...ontology.documents import headline
from ...ontology.keywords import name_of
from ...ontology.vocabulary import LINKS, TYPES
from .layout import Picture, PictureColumn, PictureNode, lay_out
from .site import Site
from .wording import ENDED, label

MOST_NODES = 100
# Reading stops here; the rest is only counted.
MOST_READ = 400
_MOST_WITH_MENTIONS = 12
_MOST_FILE_BOXES = 8
_BETWEEN_NEIGHBOURS = ("supersedes", "amends", "depends_on", "blocked_by", "conflicts_with")


def picture_of(
    site: Site,
    ids: Iterable[str],
    marks: Mapping[str, str],
    in_order: bool = False,
    around: str | None = None,
) -> Picture | None:
    """Draws entities. The first ids are the last to be left out.

    `marks` gives some ids a class, such as `focus`. `in_order` keeps each column as it is given.
    With `around`, the picture is of that entity's neighbours, and leaves out most other links.
    """
    ids = list(dict.fromkeys(ids))
    entities = list(site.browser.entities(ids[:MOST_READ]).values())
    if len(entities) < 2:
        return None
    files = (each for each in entities if is_file(each) and each["id"] not in marks)
    folders = [each for each in by_folder(files, _MOST_FILE_BOXES) if len(each[0].paths) > 1]
    box_of = {file["id"]: group.label for group, members in folders for file in members}
    labels = Counter(map(label, entities))
    sides: dict[str, list[PictureNode]] = {"cause": [], "decision": [], "effect": []}
    for entity in entities:
        if entity["id"] not in box_of:
            node = _node(site, entity, marks, is_namesake=labels[label(entity)] > 1)
            sides[TYPES[entity["type"]].look.column].append(node)
    for group, _ in folders:
        names = "\n".join(group.paths[:30])
        sides["effect"].append(
            PictureNode(group.label, "realization", group.label, names, "", None)
        )
    groups = [nodes for nodes in sides.values() if nodes]
    most = _fair_share([len(nodes) for nodes in groups])
    columns = [PictureColumn(_heading(nodes), nodes[:most], len(nodes[most:])) for nodes in groups]
    shown = {node.id for column in columns for node in column.nodes}
    edges = _edges(entities, box_of, shown, around)
    return lay_out(columns, edges, in_order, has_unread=len(ids) > MOST_READ)


def neighbours_of(entities: Iterable[Any]) -> list[str]:
    return [id for entity in entities for link in LINKS for id in entity.get(link, ())]


def is_file(entity: Any) -> bool:
    """Tells whether an entity is a file or folder that carries out a decision."""
    return bool(entity and entity.get("kind") in ("file", "folder") and entity.get("paths"))


def _node(site: Site, entity: Any, marks: Mapping[str, str], is_namesake: bool) -> PictureNode:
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
    return PictureNode(
        entity["id"], entity["type"], text, tooltip, " ".join(classes).strip(), address
    )


def _heading(nodes: Sequence[PictureNode]) -> str:
    types = dict.fromkeys(node.type for node in nodes)
    return " and ".join(TYPES[name].plural for name in TYPES if name in types).capitalize()


def by_folder(files: Iterable[Any], most: int) -> list[tuple[PathGroup, list[Any]]]:
    """Folds files into about `most` groups, each with its entities."""
    by_path = defaultdict(list)
    for file in files:
        by_path[file["paths"][0].lstrip("/")].append(file)
    groups = fold_paths(by_path, most)
    return [(group, [file for path in group.paths for file in by_path[path]]) for group in groups]


def _fair_share(sizes: list[int]) -> int:
    """Returns the tallest that columns may be. Short ones leave their room to the long."""
    most = MOST_NODES
    while sum(min(size, most) for size in sizes) > MOST_NODES:
        most -= 1
    return most


def _edges(
    entities: Sequence[Any], box_of: Mapping[str, str], shown: set[str], around: str | None
) -> list[Edge]:
    edges = []
    for entity in entities:
        for name, link in LINKS.items():
            # Among many decisions, mentions would hide the links that matter.
            is_drawn = link.forward and (name != "relates_to" or len(shown) <= _MOST_WITH_MENTIONS)
            for target in entity.get(name, ()) if is_drawn else ():
                ends = [box_of.get(end, end) for end in (entity["id"], target)]
                is_aside = around and around not in ends and name not in _BETWEEN_NEIGHBOURS
                if shown.issuperset(ends) and ends[0] != ends[1] and not is_aside:
                    source, end = sorted(ends) if link.inverse == name else ends
                    edges.append(Edge(source, name, end))
    return list(dict.fromkeys(edges))
