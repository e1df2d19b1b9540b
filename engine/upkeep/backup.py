"""Backing up and copying. Both write one snapshot into another database."""

from contextlib import AbstractContextManager, closing
from pathlib import Path

from ...ontology.errors import InputError, StoreError
from ...queries.graph import entities
from ..core.context import Context
from ..core.opening import portable_anchor
from ..core.project import STORE_FOLDER
from ..store import schema
from ..store.copying import copy_store, exists_already, new_database_file, require_no_log
from ..store.database import Database
from ..store.events import last_seq
from ..store.sqlite import is_live_store
from ..store.store import Store, database_at
from .results import Copied

_FORCE_HINT = "--force replaces only an earlier backup. Choose another name."


def copy(context: Context, location: str) -> Copied:
    store, target = _source(context, "A copy"), _target(location)
    if target.file and not target.file.exists():
        new_file = new_database_file(target.file, target.name, replace=False)
        copied = _copy_into(context, store, new_file)
        with closing(target), target.writing():
            return copied  # A first write marks it as a live store, which no backup may replace.
    return _copy_into(context, store, closing(target))


def backup(context: Context, location: str, force: bool) -> Copied:
    store, target = _source(context, "A backup"), _target(location)
    if target.file is None:
        hint = "Name a file. `decisis copy` writes to PostgreSQL."
        raise InputError("usage", f"A backup is a file, and {target.name} is none.", hint)
    if target.file.exists():
        _require_replaceable(target, target.file, store.database.file, force)
    return _copy_into(context, store, new_database_file(target.file, target.name, force))


def _source(context: Context, action: str) -> Store:
    context.caller.require("reviewer", action)
    if context.as_of is not None:
        raise InputError("usage", f"{action} holds the whole history.", "Leave out --as-of.")
    return context.store(action)


def _target(location: str) -> Database:
    if not location.strip() or "\0" in location:
        raise InputError("bad-value", "The target has no usable name.", "Name a file or a URL.")
    return database_at(location)


def _require_replaceable(target: Database, file: Path, own: Path | None, force: bool) -> None:
    if own and own.exists() and file.samefile(own):
        raise InputError("usage", f"{target.name} is the store itself.", "Choose another name.")
    if not force:
        raise exists_already(target.name)
    try:
        with closing(target), target.reading() as connection:
            schema.format_of(connection, target.name)
    except StoreError as error:
        if error.code != "store-damaged":
            error.hint = _FORCE_HINT
            raise
    require_no_log(file, target.name)
    if is_live_store(file) or file.absolute().parts[-2:] == (STORE_FOLDER, "store.db"):
        message = f"{target.name} is a store that has been written to, and not a backup."
        raise StoreError("not-own-output", message, _FORCE_HINT)


def _copy_into(context: Context, store: Store, opening: AbstractContextManager[Database]) -> Copied:
    with store.snapshot() as graph, opening as target:
        copied = Copied(
            source=store.name,
            target=target.name,
            transactions=graph.tx,
            entities=len(entities(graph)),
            events=last_seq(graph.connection, graph.tx),
        )
        memos = portable_anchor(store, graph.connection)
        copy_store(graph.connection, target, memos, context.progress)
    return copied
