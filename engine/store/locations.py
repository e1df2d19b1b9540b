"""Which database a path or URL names."""

import re
from pathlib import Path

from ...ontology.errors import StoreError
from .database import Database
from .sqlite import Sqlite

# Taken for a file's name, these would put a password on the disk and in every message.
_MISTAKEN = re.compile(r"(^|/)postgres(ql)?:|(^|[\s?&;])(password|dbname|host)\s*=", re.IGNORECASE)
_HINT = "Give the path of a file, or postgresql://USER@HOST/DATABASE."


def database_at(location: str) -> Database:
    scheme, is_url, rest = location.partition("://")
    if is_url and scheme in ("postgresql", "postgres"):
        from ...connectors.extras import optional

        optional("psycopg", "postgres")
        from .postgres.database import Postgres

        return Postgres(location)
    if is_url and scheme != "sqlite":
        kind = f"a {scheme}://" if re.fullmatch(r"[\w+.:-]+", scheme) else "such an"
        raise StoreError("unsupported-store", f"A store cannot be kept at {kind} address.", _HINT)
    if _MISTAKEN.search(location):
        message = "The store's name looks like PostgreSQL's settings, but is no URL."
        raise StoreError("bad-address", message, _HINT)
    path = rest.removeprefix("/") if is_url else location
    return Sqlite(Path(path).expanduser().absolute(), path)
