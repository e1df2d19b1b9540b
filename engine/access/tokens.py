"""Bearer tokens. Only their hashes are kept, and a revoked one stays on the list."""

from __future__ import annotations

import hashlib
import hmac
import secrets
from typing import TYPE_CHECKING, Any

from ...ontology.errors import InputError, NotFoundError, quote
from ...ontology.values import one_of
from ..core import arguments
from ..core.caller import ROLES
from ..core.context import Context
from ..store.log import timestamp
from ..store.store import Store
from ..store.writer import read_memos

if TYPE_CHECKING:
    from ..core.results import NewToken, Token

TOPIC = "token"


def create(context: Context, owner: str, role: str) -> NewToken:
    context.caller.require("reviewer", "Making a token")
    hint = "Name whom the history should name."
    owner = " ".join(arguments.required(owner, "The owner", hint).split())
    entry = {
        "owner": owner,
        "role": arguments.read_as(one_of(*ROLES).read, role, "The role"),
        "created": timestamp(context.clock()),
        "revoked": None,
    }
    id = secrets.token_hex(6)
    token = f"dcs_{id}_{secrets.token_hex(32)}"
    with context.writable_store().writing() as transaction:
        transaction.write_memos(TOPIC, {id: entry | {"hash": digest(token)}})
    return {**without_hash(id, entry), "token": token}


def revoke(context: Context, name: str) -> Token:
    context.caller.require("reviewer", "Revoking a token")
    stored = _read_tokens(context)
    matches = [
        id for id, entry in stored.items() if entry["owner"] == name and not entry["revoked"]
    ]
    matches = [id for id in stored if id == name] or matches
    if not matches:
        message = f"No token has the id or owner {quote(name)}."
        raise NotFoundError("unknown-token", message, "`decisis token list` lists them.")
    if len(matches) > 1:
        message = f"{quote(name)} has several tokens: {', '.join(matches)}."
        raise InputError("ambiguous-id", message, "Give the id of one.")
    entry = stored[matches[0]]
    entry["revoked"] = entry["revoked"] or timestamp(context.clock())
    with context.writable_store().writing() as transaction:
        transaction.write_memos(TOPIC, {matches[0]: entry})
    return without_hash(matches[0], entry)


def listed(context: Context) -> list[Token]:
    entries = [without_hash(id, entry) for id, entry in _read_tokens(context).items()]
    return sorted(entries, key=lambda entry: entry["created"])


def identify(context: Context, token: str) -> Token | None:
    return find(_read_tokens(context), token)


def find(entries: dict[str, Any], token: str) -> Token | None:
    """The valid token that has a secret."""
    id = token.removeprefix("dcs_").partition("_")[0]
    entry = entries.get(id)
    if entry and not entry["revoked"] and hmac.compare_digest(entry["hash"], digest(token)):
        return without_hash(id, entry)
    return None


def _read_tokens(context: Context) -> dict[str, Any]:
    store = context.source
    if not (isinstance(store, Store) and store.exists()):
        return {}
    with store.snapshot() as graph:
        return read_memos(graph.connection, TOPIC)


def digest(token: str) -> str:
    """Hashes a secret. It has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def without_hash(id: str, entry: dict[str, Any]) -> Token:
    return {
        "id": id,
        "owner": entry["owner"],
        "role": entry["role"],
        "created": entry["created"],
        "revoked": entry["revoked"],
    }
