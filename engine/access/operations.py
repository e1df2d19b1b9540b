"""The methods of KnowledgeBase that a shared server needs."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from ...ontology.values import one_of
from ..core import arguments
from ..core.caller import ROLES, Caller, Retry
from ..core.context import Context
from ..core.paging import LIMIT, Window

if TYPE_CHECKING:
    from ..core.results import NewToken, Page, Token


class AccessOperations:
    _context: Context

    def create_token(self, owner: str, role: str = "reader") -> NewToken:
        """Makes a bearer token for the server. Its secret is in this result and nowhere else."""
        from .tokens import create

        return create(self._context, owner, role)

    def tokens(self, *, limit: int | None = LIMIT, cursor: str | None = None) -> Page[Token]:
        """Every token there has been. While there is none, the server asks for none."""
        from .tokens import listed

        return Window(limit, cursor).page_of(listed(self._context))

    def revoke_token(self, id: str) -> Token:
        """Ends a token at once. Its owner's name will do if they have just one."""
        from .tokens import revoke

        return revoke(self._context, id)

    def identify(self, token: str) -> Token | None:
        """Whose a secret is; None if it is unknown or revoked."""
        from .tokens import identify

        return identify(self._context, token)

    @staticmethod
    def etag(entity: Mapping[str, Any]) -> str:
        """Names one version of what `show` gave, for `if_match`."""
        from ..writes.conditions import etag

        return etag(entity)

    def acting_as(
        self,
        actor: str | None,
        *,
        role: str = "reviewer",
        if_match: Sequence[str] | None = None,
        idempotency: tuple[str, str] | None = None,
        query_timeout: float | None = None,
    ) -> Self:
        """The same knowledge base for one caller, whom the history names.

        A write is refused beyond `role`, or unless an entity that it names has an etag in
        `if_match`. Repeated with the same `idempotency`, a key and a fingerprint of the request,
        it gives its first result again. A read or write is stopped after `query_timeout` seconds.
        """
        caller = Caller(
            arguments.read_as(one_of(*ROLES).read, role, "The role"),
            None if if_match is None else tuple(arguments.many(if_match)),
            idempotency and Retry(*idempotency),
            query_timeout,
        )
        other = copy.copy(self)
        other._context = replace(self._context, actor=actor or self._context.actor, caller=caller)
        return other
