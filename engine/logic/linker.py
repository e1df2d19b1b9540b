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
from ..sources.reader import MAY_REPEAT, Linking

# A file that has not changed comes back from the store with the ids that it was given here.
_MODEL = re.compile(r"^(\w+\.(?:definitions|drd))(?:\.[^/]+)?(?=/)")


def separate_unnamed_models(documents: list[Document], linking: Linking) -> list[Document]:
    """Where such files state one id, the ids of each gain the name of its file."""
    unnamed = list(filter(_unnamed_model, documents))
    if not unnamed:
        return documents
    files = defaultdict(set)
    for document in [*unnamed, *_stored_models(linking)]:
        files[_qualified(document.id, None)].add(_unnamed_model(document))
    names = _names({path for paths in files.values() if len(paths) > 1 for path in paths})
    if names:
        linking.notes.append(
            f"The DMN models in {', '.join(sorted(names))} share a default name, "
            "so their ids have the names of their files. Name each model to keep its ids stable."
        )
    return [
        _renamed(document, names.get(path)) if (path := _unnamed_model(document)) else document
        for document in documents
    ]


def _unnamed_model(document: Document) -> str:
    """The file of an entity that comes from such a model; otherwise empty."""
    origin = document.origin
    if origin and origin.path.lower().endswith(dmn.SUFFIXES) and origin.memo == {MAY_REPEAT: True}:
        return origin.path
    return ""


def _stored_models(linking: Linking) -> Iterator[Document]:
    """The decisions of such models that an import of other files leaves in the store."""
    if linking.stored is None:
        return
    for _, document in in_order(linking.stored, marked(linking.stored, facts.LOGIC)):
        path = _unnamed_model(document)
        if path and path not in linking.files and linking.tree.kind(linking.base / path):
            yield document


def _names(paths: set[str]) -> dict[str, str]:
    """Each file's name, with as many of its folders as it takes to tell them all apart."""
    parts = {path: PurePosixPath(path).with_suffix("").parts for path in paths}
    names = {}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        names = {path: slug("-".join(each[-depth:])) for path, each in parts.items()}
        if len(set(names.values())) == len(names):
            break
    return names


def _qualified(id: str, name: str | None) -> str:
    return _MODEL.sub(lambda found: f"{found[1]}.{name}" if name else found[1], id)


def _renamed(document: Document, name: str | None) -> Document:
    links = {
        link: [_qualified(id, name) for id in ids]
        for link, ids in document.fields.items()
        if link in LINKS
    }
    return document._replace(id=_qualified(document.id, name), fields=document.fields | links)
