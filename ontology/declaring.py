"""The terms in which the vocabulary is declared."""

from typing import Any, NamedTuple

from .values import KEYWORDS, LABEL, MAPPING, TEXT, Kind, one_of


class Field(NamedTuple):
    name: str
    kind: Kind
    description: str
    default: Any = None
    indexed: bool = False
    """Its values are facts, so a query or invariant reads them without opening documents."""
    searched: bool = False
    """Its words are in the full-text index."""
    aspect: str | None = None
    """The namespace in which each value is also an aspect."""
    annotatable: bool = False


class EntityType(NamedTuple):
    name: str
    plural: str
    description: str
    fields: dict[str, Field]


class Link(NamedTuple):
    """A link, read in one direction."""

    name: str
    inverse: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    description: str
    forward: bool = True


def declare(name: str, plural: str, description: str, *own: Field) -> EntityType:
    title = Field("title", TEXT, "A short name.", searched=True)
    common = (
        Field("status", LABEL, "Where it stands.", indexed=True),
        Field("aspects", KEYWORDS, "Keywords it answers to.", annotatable=True),
        Field("extra", MAPPING, "Free data, kept as it is."),
    )
    fields = {field.name: field for field in (title, *own)}
    fields |= {field.name: field for field in common if field.name not in fields}
    return EntityType(name, plural, description, fields)


def status(*words: str, **aliases: str) -> Field:
    kind = one_of(*words, aliases=aliases)
    return Field("status", kind, "Its place in the lifecycle.", default=words[0], indexed=True)


def prose(name: str, description: str, annotatable: bool = False) -> Field:
    return Field(name, TEXT, description, searched=True, annotatable=annotatable)
