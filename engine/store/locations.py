"""Which database a path or URL names."""

from pathlib import Path

from ...ontology.errors import StoreError
from .database import Database
from .sqlite import Sqlite


def database_at(location: str) -> Database:
    scheme, is_url, rest = location.partition("://")
    if is_url and scheme != "sqlite":
        message = f"A store cannot be kept at a {scheme}:// address."
        raise StoreError("unsupported-store", message, "Give --db the path of a file.")
    path = rest.removeprefix("/") if is_url else location
    return Sqlite(Path(path).expanduser().absolute(), path)
