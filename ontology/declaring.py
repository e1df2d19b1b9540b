"""The classes and helpers with which `vocabulary` declares entity types, fields and links."""

from typing import Any, Literal, NamedTuple

from .values import KEYWORDS, LABEL, MAPPING, TEXT, Kind, one_of


class Field(NamedTuple):
    """A field of an entity type."""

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


class Look(NamedTuple):
    """How pictures draw the entities of one type."""

    column: Literal["cause", "decision", "effect"]
    """What requires decisions is on the left, and what follows from them on the right."""
    colour: str = "#f3f4f6"
    shape: Literal["box", "note", "octagon", "component"] = "box"


class EntityType(NamedTuple):
    """A type of entity, such as decision or risk."""

    name: str
    plural: str
    description: str
    fields: dict[str, Field]
    look: Look


class Link(NamedTuple):
    """A link, read in one direction."""

    name: str
    inverse: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    description: str
    impact: str | None = None
    """The name, its own or its inverse, under which `impact` follows it."""
    why: str | None = None
    """The name under which `why` follows it."""
    rank: int = 0
    """Where two links lead to an entity in as few steps, the lower rank is given as the way."""
    line: Literal["solid", "dashed", "dotted"] = "solid"
    """How pictures draw it."""
    within: tuple[str, ...] = ()
    """Further types that it joins, but each only to its own type."""
    forward: bool = True

    @property
    def joins(self) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """Each group of source types, with the target types that fit it."""
        return [(self.sources, self.targets), *(((name,), (name,)) for name in self.within)]


def declare(name: str, plural: str, description: str, *own: Field, look: Look) -> EntityType:
    """Declares an entity type with its own fields and those that every type has."""
    title = Field("title", TEXT, "A short name.", searched=True)
    common = (
        Field("status", LABEL, "Where it stands.", indexed=True),
        Field("aspects", KEYWORDS, "Keywords it answers to.", annotatable=True),
        Field("extra", MAPPING, "Free data, kept as it is."),
    )
    fields = {field.name: field for field in (title, *own)}
    fields |= {field.name: field for field in common if field.name not in fields}
    return EntityType(name, plural, description, fields, look)


def status(*words: str, **aliases: str) -> Field:
    """Declares a status field. The first word is the default."""
    kind = one_of(*words, aliases=aliases)
    return Field("status", kind, "Its place in the lifecycle.", default=words[0], indexed=True)


def prose(name: str, description: str, annotatable: bool = False) -> Field:
    """Declares a text field that full-text search covers."""
    return Field(name, TEXT, description, searched=True, annotatable=annotatable)
