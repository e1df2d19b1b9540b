"""Documents: everything that is stated about one id, and where it was stated.

A document is immutable by convention; an edit makes a new one with `_replace`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from .evidence import found_fields
from .findings import Severity
from .keywords import name_of, namespace_of
from .vocabulary import KEYS, LINKS

if TYPE_CHECKING:
    from .found_link import FoundLink
    from .results import Place

Fields = dict[str, Any]


class Fault(NamedTuple):
    """A problem that only the reader of a file can see. `check` reports it as a finding."""

    invariant: str
    message: str
    hint: str
    line: int
    target: str | None = None
    """What it is about, such as a path."""
    severity: Severity | None = None
    """Only where it differs from the invariant's own."""
    moved_to: str | None = None
    """Where a path that was renamed is now."""
    path: str | None = None
    """The file that the line is in, if that is not the one that states the entity."""


class Origin(NamedTuple):
    """The place in a file that states an entity or annotation."""

    path: str
    line: int = 1
    lines: Mapping[str, int] = MappingProxyType({})
    """The line of each field or link, where known."""
    faults: tuple[Fault, ...] = ()
    series: str | None = None
    """Records of one collection and series count together. None if this is no record file."""
    repository: str | None = None
    """The git repository that its globs are relative to, if that is not the project."""
    memo: Any = None
    """JSON that the file's reader keeps, to link it again without reading it again."""
    collection: str | None = None
    catalogue: str | None = None
    """The format of the catalogue that it is an entry of, such as `oscal`."""

    def place(self, field: str | None = None) -> Place:
        return {"path": self.path, "line": self.lines.get(field or "", self.line)}

    def describe(self, field: str | None = None) -> str:
        return "{path}:{line}".format(**self.place(field))


class Addition(NamedTuple):
    """The fields that one annotation adds to an entity. The store owns one without an origin."""

    fields: Fields
    origin: Origin | None = None


class Document(NamedTuple):
    """One entity as its owner states it, with the annotations that others have added."""

    id: str
    type: str | None
    """None while only annotations speak of this id."""
    fields: Fields
    """Fields and links as the entity's owner states them, in stored form."""
    origin: Origin | None = None
    """None if the store owns it."""
    additions: tuple[Addition, ...] = ()
    implied: bool = False
    """Whether nobody declared the entity, which exists only because a decision uses it."""

    @property
    def stated(self) -> bool:
        """Whether somebody declared the entity."""
        return self.type is not None and not self.implied

    @property
    def is_found(self) -> bool:
        """Whether it is a file or standard that exists only because a found link leads to it."""
        return self.implied and self.type != "outcome"

    @property
    def text_path(self) -> str:
        """The file with a record's text, which may not be the one with its header."""
        if self.origin is None:
            return ""
        return (self.origin.memo or {}).get("body_path") or self.origin.path

    @property
    def is_record(self) -> bool:
        """Whether it was read from prose, perhaps by way of an export."""
        return "body" in self.fields

    @property
    def found(self) -> list[FoundLink]:
        """The evidence for each link and value that was found, not stated."""
        return self.fields.get("found", [])

    def merged(self) -> Fields:
        """Returns the fields with annotations and found values applied.

        Lists are joined. For any other value the owner wins, and a found value comes last.
        """
        fields = dict(self.fields)
        if self.additions or "found" in fields:
            known = KEYS.get(self.type or "", {})
            layers = [*(addition.fields for addition in self.additions), found_fields(self.found)]
            kept = ({k: v for k, v in each.items() if k in known or k in LINKS} for each in layers)
            fields = merge(fields, *kept)
        if self.type == "decision" and "domain" not in fields:
            domains = [a for a in fields.get("aspects", ()) if namespace_of(a) == "domain"]
            if domains:
                fields["domain"] = name_of(domains[0])
        return fields

    def statements(self) -> Iterator[Addition]:
        """Yields the owner's fields, then those of each annotation."""
        yield Addition(self.fields, self.origin)
        yield from self.additions

    def origins(self) -> list[Origin]:
        """Returns where files state the entity, and then where they annotate it."""
        origins = [self.origin] if self.origin else []
        for addition in self.additions:
            if addition.origin:
                origins.append(addition.origin)
        return origins

    def links(self) -> list[tuple[str, str]]:
        """Returns each link that is stated or found at this end, as its name and its target."""
        links = self.stated_links()
        for evidence in self.fields.get("found", ()):
            if evidence["link"] in LINKS:
                links.append((evidence["link"], evidence["target"]))
        return links

    def stated_links(self) -> list[tuple[str, str]]:
        """Returns the links that somebody wrote at this end."""
        links = _links_in(self.fields)
        for addition in self.additions:
            links += _links_in(addition.fields)
        return links

    def place(self, field: str | None = None, value: str | None = None) -> Place | None:
        """Returns the file and line that give a field, or one value of a list field."""
        for fields, origin in self.statements():
            if origin and field in fields and (value is None or value in fields[field]):
                return origin.place(field)
        for evidence in self.found:
            if evidence["link"] == field and value in (None, evidence["target"]):
                return {"path": evidence["path"], "line": evidence["line"]}
        return next((origin.place(field) for _, origin in self.statements() if origin), None)

    def moved(self, move: Callable[[Origin], Origin]) -> Document:
        """Returns the document with `move` applied to each of its origins."""
        additions = tuple(a._replace(origin=a.origin and move(a.origin)) for a in self.additions)
        return self._replace(origin=self.origin and move(self.origin), additions=additions)


def _links_in(fields: Fields) -> list[tuple[str, str]]:
    return [(name, target) for name in fields if name in LINKS for target in fields[name]]


def merge(first: Fields, *later: Fields) -> Fields:
    """Returns all sets of fields in one. Lists are joined; on any other value the earliest wins."""
    merged = dict(first)
    lists: dict[str, list[Any]] = {}
    mappings: dict[str, list[dict[str, Any]]] = {}
    for fields in later:
        for name, value in fields.items():
            if name not in merged:
                merged[name] = value
            elif isinstance(value, list):
                lists.setdefault(name, []).extend(value)
            elif isinstance(value, dict):
                mappings.setdefault(name, []).append(value)
    for name, added in lists.items():
        merged[name] = list(dict.fromkeys([*merged[name], *added]))
    for name, others in mappings.items():
        layers = [*reversed(others), merged[name]]
        merged[name] = {key: value for layer in layers for key, value in layer.items()}
    return merged


def headline(fields: Mapping[str, Any]) -> str | None:
    """Returns an entity's title, or else the first of its texts that can stand for one."""
    names = ("title", "question", "statement", "description", "destination")
    return next((fields[name] for name in names if name in fields), None)
