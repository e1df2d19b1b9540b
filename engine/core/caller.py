"""The terms of one request. The write path enforces them, so no door can forget to."""

from typing import NamedTuple

from ...ontology.errors import RefusedError

ROLES = ("reader", "author", "reviewer")
"""Each may do all that those before it may."""


class Retry(NamedTuple):
    key: str
    fingerprint: str
    """Of the request, so that a key used for something else is noticed."""


class Caller(NamedTuple):
    role: str = "reviewer"
    """Whoever can open the store itself has every right."""
    if_match: tuple[str, ...] | None = None
    retry: Retry | None = None
    query_timeout: float | None = None

    def require(self, role: str, action: str) -> None:
        if ROLES.index(self.role) < ROLES.index(role):
            message = f"{action} needs the role {role}, and this token's is {self.role}."
            hint = f"Ask for another: decisis token create NAME --role {role}."
            raise RefusedError("forbidden", message, hint, findings=[])
