"""Browser sessions. Each is a secret of its own, which the store knows only by its hash.

A session stands for the token that began it. It ends at sign-out, when it expires, or when that
token is revoked, and every replica sees that at its next request.
"""

from __future__ import annotations

import secrets
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.context import Context
from ..store.log import timestamp
from ..store.schema import SESSIONS
from ..store.store import Store
from ..store.writer import read_memos
from . import tokens

if TYPE_CHECKING:
    from ..core.results import Token

LIFETIME = timedelta(hours=12)
_MOST_PER_TOKEN = 20


class Credentials(NamedTuple):
    """The tokens and unexpired sessions of a store at one moment."""

    tokens: dict[str, Any]
    sessions: dict[str, Any]

    @property
    def realm(self) -> str | None:
        """A name that a store's replicas share and other stores do not: its first token's id."""
        return min(self.tokens, key=lambda id: (self.tokens[id]["created"], id), default=None)

    def of_token(self, secret: str) -> Token | None:
        return tokens.find(self.tokens, secret)

    def of_session(self, secret: str) -> Token | None:
        session = self.sessions.get(tokens.digest(secret))
        entry = session and self.tokens.get(session["token"])
        if session and entry and not entry["revoked"]:
            return tokens.without_hash(session["token"], entry)
        return None


def read_credentials(context: Context, with_sessions: bool) -> Credentials:
    store = context.source
    if not (isinstance(store, Store) and store.exists()):
        return Credentials({}, {})
    with store.snapshot() as graph:
        known = read_memos(graph.connection, tokens.TOPIC)
        sessions = read_memos(graph.connection, SESSIONS) if with_sessions else {}
    now = timestamp(context.clock())
    return Credentials(known, {key: s for key, s in sessions.items() if s["expires"] > now})


def begin(context: Context, token_secret: str) -> str | None:
    """Begins a session and returns its secret; None if the token is unknown or revoked."""
    token = tokens.identify(context, token_secret)
    if token is None:
        return None
    secret, now = secrets.token_urlsafe(32), context.clock()
    session = {"token": token["id"], "expires": timestamp(now + LIFETIME)}
    with context.store("A session").writing() as transaction:
        stored = read_memos(transaction.connection, SESSIONS)
        oldest_first = sorted(stored, key=lambda key: stored[key]["expires"])
        expired = [key for key in oldest_first if stored[key]["expires"] <= timestamp(now)]
        own = [key for key in oldest_first if stored[key]["token"] == token["id"]]
        ended = dict.fromkeys([*expired, *own[: 1 - _MOST_PER_TOKEN]])
        transaction.write_memos(SESSIONS, {**ended, tokens.digest(secret): session})
    return secret


def end(context: Context, secret: str) -> None:
    with context.store("A session").writing() as transaction:
        transaction.write_memos(SESSIONS, {tokens.digest(secret): None})
