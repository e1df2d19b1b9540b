"""A site whose pages are files: their names, and the relative addresses between them."""

import copy
import hashlib
import re
from collections import defaultdict
from functools import cache, cached_property
from typing import Any
from urllib.parse import quote, urlencode

from ...engine import KnowledgeBase
from ...formats.rendering.images import Image
from . import summaries, wording
from .entity_page import has_impact
from .site import Site

_TOP_PAGES = ("/", "/search", "/findings", "/matrix", "/conflicts", "/maps")
# What every file system and static host takes as it is.
_PORTABLE = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[\w+-][\w.+-]{0,99}(?<!\.)")
_LONGEST_NAME_BYTES = 200


class PublishedSite(Site):
    """It shows nothing of a store's own history, such as who wrote in which transaction."""

    is_static = True

    def __init__(self, base: KnowledgeBase) -> None:
        super().__init__(base)
        self.entities = self.browser.all_entities()
        self.images: dict[str, bytes] = {}
        """The images that pages have asked for, by file name."""
        self._root = ""
        self.impacts = {id for id, entity in self.entities.items() if _is_worth_a_page(entity)}
        self._findings = defaultdict(lambda: ([], []))
        for position, found in enumerate((self.review.get("findings", ()), self.review["waived"])):
            for finding in found:
                self._findings[finding["entity"]][position].append(finding)
        is_empty = {
            "/matrix": self.totals.keys().isdisjoint(("authority", "risk")),
            "/conflicts": "conflict" not in self.totals,
            "/maps": self.totals.keys().isdisjoint(("map", "question")),
        }
        self.sections = [
            (path, name)
            for path, name in wording.SECTIONS
            if path in _TOP_PAGES and not is_empty.get(path)
        ]

    def seen_from(self, file: str) -> "PublishedSite":
        """Returns the site with addresses that are relative to one of its files."""
        site = copy.copy(self)
        site._root, site.images = "../" * file.count("/"), {}
        return site

    def file_of(self, path: str, id: str = "", **query: Any) -> str | None:
        """Returns the file that stands for a page of the served explorer, if there is one."""
        if path.startswith("/static/"):
            return path[1:]
        if path == "/":
            return f"log-{query['standing']}.html" if query.get("standing") else "index.html"
        if path in _TOP_PAGES:
            status = query.get("status", "open")
            return f"{path[1:]}.html" if status == "open" else f"{path[1:]}-{status}.html"
        if path == "/conflicts/":
            id = f"conflict/{id}"
        known = self.impacts if path == "/impact/" else self.entities
        return f"{path[1:]}{_file_name(id)}.html" if id in known else None

    def address(self, path: str, id: str = "", **query: Any) -> str | None:
        file = self.file_of(path, id, **query)
        if file is None:
            return None
        address = self._root + (file if file.isascii() else quote(file))
        if path == "/search" and query.get("aspect"):
            return f"{address}?{urlencode({'aspect': query['aspect']}, doseq=True)}"
        return f"{address}#{quote(query['invariant'])}" if query.get("invariant") else address

    def image(self, id: str, target: str, image: Image) -> str:
        name = image.name
        self.images[name] = image.content
        return f"{self._root}images/{name}"

    @cached_property
    def review(self) -> dict[str, Any]:
        return summaries.review(self.base)

    def similar_to(self, id: str) -> list[Any]:
        return self.browser.similar(id, is_one_of_all=True)

    def findings_on(self, id: str) -> tuple[list[Any], list[Any]]:
        return self._findings[id]

    def changes_to(self, id: str) -> list[Any]:
        return []


def _is_worth_a_page(entity: Any) -> bool:
    """Tells whether more rests on an entity than its own page lists."""
    return "required_by" in entity or (entity["type"] == "authority" and has_impact(entity))


@cache
def _file_name(id: str) -> str:
    return "/".join(map(_portable, id.split("/")))


def _portable(part: str) -> str:
    if _PORTABLE.fullmatch(part) and len(part.encode()) <= _LONGEST_NAME_BYTES:
        return part
    readable = re.sub(r"\W+", "-", part)[:40]
    return f"{readable}-{hashlib.sha256(part.encode()).hexdigest()[:12]}"
