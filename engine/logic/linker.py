"""Tells apart the decisions of DMN models that still have their modeller's default name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...formats import dmn
from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.keywords import slug
from ...ontology.vocabulary import LINKS
from ...queries.graph import in_order, marked
from ..sources.reader import Linking

_UNNAMED = re.compile(r"(?:decision|authority)\.(?:definitions|drd)(?=/)")


def separate_unnamed_models(documents: list[Document], linking: Linking) -> list[Document]:
    """Where such files state one id, the ids of each gain the name of its file."""
    files = defaultdict(set)
    for document in documents:
        if path := _unnamed_model(document):
            files[document.id].add(path)
    for id, path in _stored_models(linking) if files else ():
        if id in files:
            files[id].add(path)
    clashing = {path for paths in files.values() if len(paths) > 1 for path in paths}
    if not clashing:
        return documents
    names = _names(clashing)
    linking.notes.append(
        f"The DMN models in {', '.join(sorted(clashing))} share a default name, "
        "so their ids have the names of their files. Name each model to keep its ids stable."
    )
    return [
        _renamed(document, names[path]) if (path := _unnamed_model(document)) in names else document
        for document in documents
    ]


def _unnamed_model(document: Document) -> str:
    """The file of an entity that comes from such a model; otherwise empty."""
    path = document.origin.path if document.origin and _UNNAMED.match(document.id) else ""
    return path if path.lower().endswith(dmn.SUFFIXES) else ""


def _stored_models(linking: Linking) -> Iterator[tuple[str, str]]:
    """The plain ids and files of such models that an import of other files leaves in the store."""
    if linking.stored is None:
        return
    for _, document in in_order(linking.stored, marked(linking.stored, facts.LOGIC)):
        plain = document._replace(id=re.sub(r"^(\w+\.\w+)\.[^/]+", r"\1", document.id))
        path = _unnamed_model(plain)
        if path and path not in linking.files and linking.tree.kind(linking.base / path):
            yield plain.id, path


def _names(paths: set[str]) -> dict[str, str]:
    """Each file's name, with as many of its folders as it takes to tell them all apart."""
    parts = {path: PurePosixPath(path).with_suffix("").parts for path in paths}
    names = {}
    for depth in range(1, max(map(len, parts.values())) + 1):
        names = {path: slug("-".join(each[-depth:])) for path, each in parts.items()}
        if len(set(names.values())) == len(names):
            break
    return names


def _renamed(document: Document, name: str) -> Document:
    def qualified(id: str) -> str:
        return _UNNAMED.sub(lambda found: f"{found[0]}.{name}", id, count=1)

    links = {key: list(map(qualified, ids)) for key, ids in document.fields.items() if key in LINKS}
    return document._replace(id=qualified(document.id), fields=document.fields | links)
