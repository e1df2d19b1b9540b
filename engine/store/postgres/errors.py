"""What each of PostgreSQL's failures means to the user, and what to do about it."""

import psycopg

from ....ontology.errors import StoreError
from ..schema import DAMAGE_HINT
from .address import Address

_UNUSABLE = ("store-unavailable", "cannot be used")
_DAMAGED = ("store-damaged", "is damaged", DAMAGE_HINT)
_BY_STATE = {
    "25006": (*_UNUSABLE, "Write to the primary server, as a role that may write."),
    "42501": (
        *_UNUSABLE,
        "Have the role granted its tables. For a new store, have its schema made: "
        "CREATE SCHEMA {schema} AUTHORIZATION role.",
    ),
    "42P01": _DAMAGED,
    "53100": (*_UNUSABLE, "Free some disk space on the server and try again. Nothing was written."),
    "54000": (*_UNUSABLE, "Shorten the longest id, aspect or file path. Nothing was written."),
    "55P03": ("store-busy", "is busy", "Try again when the other write has ended."),
    "XX001": _DAMAGED,
    "XX002": _DAMAGED,
}
# libpq gives a failure to connect no code, only words.
_BY_WORDS = {
    "password": "Check the user and the password, which may also be in PGPASSWORD or ~/.pgpass.",
    'database "': "Check the database's name and its access rules. `createdb` makes one.",
    "too many": "Raise the server's max_connections, or run fewer replicas.",
}


def unreachable(address: Address, error: psycopg.Error) -> StoreError:
    reason = _reason(error).rpartition("failed: ")[2].removeprefix("FATAL: ")
    usual = "Check that the server is running, and the host, port and user. Then try again."
    hint = next((hint for words, hint in _BY_WORDS.items() if words in reason), usual)
    message = f"The store {address.name} cannot be reached: {reason}."
    return StoreError("store-unavailable", message, hint)


def failed(address: Address, error: psycopg.Error, is_lost: bool) -> StoreError:
    usual = (*_UNUSABLE, "See the server's log. Nothing was written.")
    code, state, hint = _BY_STATE.get(error.sqlstate or "", usual)
    if is_lost:
        state, hint = "lost its connection", "Try again. Nothing was written."
    message = f"The store {address.name} {state}: {_reason(error)}."
    return StoreError(code, message, hint.format(schema=address.schema))


def in_doubt(address: Address) -> StoreError:
    message = (
        f"The store {address.name} went away during a commit and has not come back. "
        "The write was made either whole or not at all."
    )
    hint = "When it is back, look in `decisis history` before you repeat the write."
    return StoreError("write-in-doubt", message, hint)


def _reason(error: psycopg.Error) -> str:
    text = error.diag.message_primary or str(error).partition("\n")[0]
    return " ".join(text.split()).rstrip(".")
