"""A `postgresql://` URL taken apart, so that its password goes to the server and nowhere else."""

import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict

from ....ontology.errors import StoreError

_SCHEMA = "decisis"
_SCHEMA_NAME = re.compile(r"(?!pg_)[a-z_][a-z0-9_]{0,62}")
_SEARCH_PATH = re.compile(r"search_path=(\w+)")
# libpq would read part of a password with a bare @ or / as the host or database, and print it.
_PLAIN = re.compile(
    r"(?P<base>\w+://(?:(?![^@]*\?\w+=)[^@/]*@)?[^@/?]*(?:/[^@?]*)?)"
    r"(?:\?(?P<query>.*))?"
)
# Left to itself, libpq waits for hours on a server that has vanished.
_DEFAULTS = {
    "fallback_application_name": "decisis",
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 120_000,
}
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Address:
    name: str
    """The URL without its password and options."""
    schema: str
    parameters: dict[str, Any] = field(repr=False)


def read_address(url: str) -> Address:
    parts = _PLAIN.fullmatch(url)
    if parts is None or "\0" in url:
        raise _malformed()
    pairs = [pair for pair in (parts["query"] or "").split("&") if pair]
    schemas = [unquote(p.removeprefix("schema=")) for p in pairs if p.startswith("schema=")]
    query = "&".join(p.replace("@", "%40") for p in pairs if not p.startswith("schema="))
    try:
        given = conninfo_to_dict(parts["base"] + (f"?{query}" if query else ""))
    except (psycopg.Error, UnicodeError):
        given = None
    # Raised out here, because libpq's own complaint quotes the URL.
    if given is None or not re.fullmatch(r"[0-9,]*", str(given.get("port", ""))):
        raise _malformed()
    searched = [name.lower() for name in _SEARCH_PATH.findall(str(given.get("options", "")))]
    schema = [_SCHEMA, *searched, *schemas][-1]
    if not _SCHEMA_NAME.fullmatch(schema):
        hint = "Use up to 63 small letters, digits and underscores, as in ?schema=team_a."
        raise StoreError("bad-address", "The PostgreSQL URL names no usable schema.", hint)
    timeout = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT") or _CONNECT_SECONDS}
    parameters = _DEFAULTS | timeout | given | {"client_encoding": "UTF8"}
    return Address(_name(given, schema), schema, parameters)


def _name(given: dict[str, Any], schema: str) -> str:
    user = f"{given['user']}@" if "user" in given else ""
    host = given.get("host", "")
    place = (f"[{host}]" if ":" in host else host.replace("/", "%2F")) + (
        f":{given['port']}" if "port" in given else ""
    )
    name = f"postgresql://{user}{place}/{given.get('dbname', '')}"
    return name if schema == _SCHEMA else f"{name}?schema={schema}"


def _malformed() -> StoreError:
    message = "The PostgreSQL URL cannot be read. It is not shown, since it may hold a password."
    hint = (
        "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with only libpq's options and "
        "`schema` after a ?. In a password, write @ as %40, / as %2F, & as %26 and % as %25."
    )
    return StoreError("bad-address", message, hint)
