"""Notes what one record says about code, standards and technologies, while it is being read.

The notes depend only on the record and the settings. So they are made in the reading processes,
and a re-import keeps those of every unchanged record.
"""

from collections.abc import Iterator
from typing import Any, TypedDict

from ...formats.adr.parsing.parsed import ParsedRecord
from ...ontology.documents import Document
from ...ontology.found_link import FoundLink
from ..core.settings import Settings
from .entries import Code, find_codes, find_codes_in
from .headers import HeaderField, field_targets, find_fields, headers_of
from .named import find_names
from .options import find_options
from .prose import Lines, Prose
from .standards import NAMESPACE, Standards, find_standards, link_under
from .technologies import Technologies, find_technologies


class Clues(TypedDict, total=False):
    """What `Scanner` keeps in a record's memo."""

    found: list[FoundLink]
    """The evidence that needs nothing but the record."""
    names: list[list[Any]]
    """Each a `named.Name`."""
    codes: list[list[Any]]
    """Each an `entries.Code`."""
    front: str
    """The record's front matter, if a code may have to be quoted from it."""


def clues_of(record: Document) -> Clues:
    memo = record.origin.memo if record.origin else None
    return (memo or {}).get("clues") or Clues()


class Scanner:
    def __init__(self, settings: Settings) -> None:
        self._finders = find_options(settings).finders
        self._standards = Standards(settings)
        self._technologies = Technologies(settings)
        self._fields = field_targets(settings)

    def __call__(self, parsed: ParsedRecord, record: Document) -> Clues:
        lines = Lines(record, parsed.front)
        prose, headers = Prose(parsed.layout, lines), list(headers_of(parsed, record, lines))
        # A field in the text is found with the rest of the prose.
        front = [] if parsed.body_path else [each for each in headers if each.is_front_matter]
        listings = [(each, link) for each in front if (link := link_under(each.key))]
        found: list[FoundLink] = []
        codes: list[Code] = []
        if self._finders & {"mentioned", "required"}:
            for header, link in listings:
                found += self._listed_standards(header, link, lines)
                codes += find_codes_in(header, link, lines)
            found += find_standards(prose, self._standards)
            codes += find_codes(prose)
        if "field" in self._finders:
            for header in headers:
                found += find_fields(header, self._fields, parsed.layout.vocabulary)
        if "wording" in self._finders:
            found += find_technologies(record, lines, self._technologies)
        names = list(find_names(prose)) if "named" in self._finders else []
        clues = Clues()
        if found:
            clues["found"] = found
        if names:
            clues["names"] = [list(name) for name in names]
        if codes:
            clues["codes"] = [list(code) for code in codes]
        if parsed.front and codes:
            clues["front"] = parsed.front
        return clues

    def _listed_standards(
        self, header: HeaderField, link: str, lines: Lines
    ) -> Iterator[FoundLink]:
        for text in header.values if link == "mandated_by" else ():
            for start, end, key in self._standards.in_text(text):
                line = lines.locate(text[start:end], header.line, len(header.values))
                if not lines.is_ignored(line):
                    yield lines.evidence(link, f"{NAMESPACE}/{key}", "required", line, text)
