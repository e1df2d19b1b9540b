"""Which store is meant, and which project it belongs to."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...ontology.errors import InputError, StoreError
from ..store.database import Connection
from ..store.store import Store
from ..store.writer import Transaction, read_memos
from .project import STORE_FOLDER, Project, StrPath, absolute, git_root, relative

_TOPIC = "project"


def open_store(db: StrPath | None, root: StrPath | None, resident: bool) -> tuple[Project, Store]:
    """Opens a store and finds its project.

    A store's paths and rules must not depend on the folder that it is opened from.
    """
    named = os.fspath(db or os.environ.get("DECISIS_DB") or "")
    store = Store(named, resident) if named else None
    folder = store and _folder(store)
    if root is None and folder and folder.name == STORE_FOLDER:
        root = folder.parent
    project = Project.at(absolute(root)) if root else Project.find(Path.cwd())
    if store is None:
        return project, Store(project.store_location(), resident)
    anchor = None if root else _remembered_anchor(store, project.root)
    if anchor is None or anchor == project.root:
        return project, store
    return project._replace(anchor=anchor) if project.settings.text else Project.at(anchor), store


def remember_anchor(transaction: Transaction, store: Store, project: Project) -> None:
    """Stores the project's place relative to the store, so that the two can be moved together."""
    if folder := _folder(store):
        place = {"anchor": relative(project.anchor, folder), "repository": None}
        transaction.write_memos(_TOPIC, place)
        return
    first = read_memos(transaction.connection, _TOPIC).get("repository")
    if first and not _is_checkout(project.anchor, first):
        # This project's docs/adr would be taken for that one's, and replace its records.
        message = f"The paths in {store.name} start from the repository {first}, which is not here."
        hint = (
            f"Check {first} out beside this project, "
            "or give this one a store of its own: add ?schema=NAME to the URL."
        )
        raise InputError("other-project", message, hint)
    transaction.write_memos(_TOPIC, _place(project.anchor))


def portable_anchor(store: Store, connection: Connection) -> dict[str, dict[str, Any]]:
    """Returns the memos by which a copy of the store finds the project from anywhere."""
    folder, anchor = _folder(store), read_memos(connection, _TOPIC).get("anchor")
    if folder and anchor and _is_folder(folder / anchor):
        return {_TOPIC: _place(absolute(folder / anchor))}
    return {}


def has_imported(store: Store) -> bool:
    return "anchor" in _memos(store)


def _remembered_anchor(store: Store, here: Path) -> Path | None:
    memos = {}
    with suppress(StoreError):  # its first use will say what is wrong with it
        memos = _memos(store)
    if "anchor" not in memos:
        return None
    last = absolute((_folder(store) or here) / memos["anchor"])
    if name := memos.get("repository"):
        # Each machine has the repository in a place of its own.
        places = (here, last, (git_root(here) or here).parent / name)
        return next((place for place in places if _is_checkout(place, name)), None)
    return last if _is_folder(last) else None


def _place(anchor: Path) -> dict[str, Any]:
    return {"anchor": anchor.as_posix(), "repository": _repository(anchor)}


def _is_checkout(folder: Path, name: str) -> bool:
    """Whether a folder is a checkout of the store's repository.

    A folder of that name counts too, which lets a renamed repository carry on.
    """
    return _is_folder(folder) and (
        folder.as_posix().endswith(f"/{name}") or _repository(folder) == name
    )


def _is_folder(path: Path) -> bool:
    with suppress(OSError):  # it may lie in another user's home
        return path.is_dir()
    return False


def _repository(folder: Path) -> str | None:
    """Returns a folder by its repository's name and its path in there, which every clone shares."""
    from .git import repository_name

    root = git_root(folder)
    return root and Path(repository_name(root), folder.relative_to(root)).as_posix()


def _memos(store: Store) -> dict[str, Any]:
    if not store.exists():
        return {}
    with store.snapshot() as graph:
        return read_memos(graph.connection, _TOPIC)


def _folder(store: Store) -> Path | None:
    """Returns the store's folder, or None for a store on a server."""
    file = store.database.file
    return file and absolute(file).parent
