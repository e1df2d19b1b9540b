"""Which store is meant, and which project it belongs to."""

import os
from contextlib import suppress
from pathlib import Path

from ..ontology.errors import StoreError
from .project import STORE_FOLDER, Project, StrPath, absolute, relative
from .store.store import Store
from .store.writer import Transaction, recall

_TOPIC = "project"


def open_store(db: StrPath | None, root: StrPath | None, resident: bool) -> tuple[Project, Store]:
    """A store's paths and rules must not depend on the folder that it is opened from."""
    named = os.fspath(db or os.environ.get("DECISIS_DB") or "")
    if root is None and named and absolute(named).parent.name == STORE_FOLDER:
        root = absolute(named).parent.parent
    project = Project.at(absolute(root)) if root else Project.find(Path.cwd())
    store = Store(named or project.store_location(), resident)
    anchor = None if root or not named else _remembered_anchor(store)
    if anchor is None or anchor == project.root:
        return project, store
    return project._replace(anchor=anchor) if project.settings.text else Project.at(anchor), store


def remember_anchor(transaction: Transaction, store: Store, project: Project) -> None:
    """Kept relative to the store, so that the two can be moved or cloned together."""
    transaction.remember(_TOPIC, {"anchor": relative(project.anchor, _folder(store))})


def has_imported(store: Store) -> bool:
    return _memo(store) is not None


def _remembered_anchor(store: Store) -> Path | None:
    with suppress(StoreError):  # its first use will say what is wrong with it
        anchor = (memo := _memo(store)) and absolute(_folder(store) / memo)
        return anchor if anchor and anchor.is_dir() else None
    return None


def _memo(store: Store) -> str | None:
    if not store.exists():
        return None
    with store.snapshot() as graph:
        return recall(graph.connection, _TOPIC).get("anchor")


def _folder(store: Store) -> Path:
    return absolute(Path(store.name).expanduser()).parent
