"""The JSON shapes of an entity and of a finding, which every layer shares.

A read imports shapes only for type checking, because making the classes takes time.
"""

from typing import NotRequired

from typing_extensions import TypedDict

from .entity_fields import EntityFields
from .findings import Severity


class Place(TypedDict):
    """A line of a file."""

    path: str
    line: int


class Entity(EntityFields):
    """An entity with its links in both directions. What it does not have is left out."""

    origin: NotRequired[Place]
    in_force: NotRequired[bool]
    """Of a decision: true while it is active and has no successor that came into effect."""


class Finding(TypedDict):
    """One place where an invariant does not hold."""

    invariant: str
    severity: Severity
    entity: str | None
    message: str
    hint: str
    origin: Place | None
    involves: NotRequired[list[str]]
    target: NotRequired[str]
    """What it is about besides its entity, such as a path."""
    moved_to: NotRequired[str]


class WaivedFinding(Finding):
    reason: str
    owner: str
    expires: str
