"""What every page is made from: a knowledge base, and the addresses of the other pages."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ...engine import KnowledgeBase
from ...engine.private_api import browser_of, freshness_note
from ...formats.rendering.images import Image
from ...ontology.vocabulary import TYPES
from . import summaries, wording
from .templating import address


class Site:
    """The served explorer, for the length of one request. A published site overrides parts."""

    is_static = False
    sections: Sequence[tuple[str, str]] = wording.SECTIONS

    def __init__(self, base: KnowledgeBase, unimported: Callable[[], list[str]] = list) -> None:
        self.base = base
        self._unimported = unimported
        self.browser = browser_of(base)

    @property
    def name(self) -> str:
        return self.browser.project_name

    def address(self, path: str, id: str = "", **query: Any) -> str | None:
        """Returns the address of a page, or None if this site has no such page."""
        return address(path, id, **query)

    def entity(self, id: str) -> str:
        return self.address("/entity/", id) or ""

    def image(self, id: str, target: str, image: Image) -> str:
        return address("/image/", id, src=target)

    def aspect_name(self, aspect: str) -> str:
        return self.browser.aspect_name(aspect)

    def standing(self, entity: Any) -> wording.Standing | None:
        return wording.standing(entity, self.browser.replaced)

    @cached_property
    def totals(self) -> dict[str, int]:
        """How many entities there are of each type."""
        return {name: count for name in TYPES if (count := self.browser.count(name))}

    @cached_property
    def review(self) -> dict[str, Any]:
        return summaries.review(self.base, most=2)

    @cached_property
    def unimported_files(self) -> list[str]:
        """The files that have changed since the store last read them."""
        return self._unimported()

    @cached_property
    def unreadable_note(self) -> str | None:
        """What to say of the files that are left out because they cannot be read."""
        places = [finding["origin"] for finding in self.base.unreadable_files()]
        if not (places and (first := places[0])):
            return None
        return f"{freshness_note(self.base)} See {first['path']}:{first['line']}."

    def similar_to(self, id: str) -> list[Any]:
        return self.browser.similar(id)

    def findings_on(self, id: str) -> tuple[list[Any], list[Any]]:
        """Returns the findings that stand, and those that are waived."""
        found = self.base.findings(id)
        return found["items"], found["waived"]

    def changes_to(self, id: str) -> list[Any]:
        """Returns what the store's history says of an entity."""
        return [] if self.browser.reads_files else self.base.history(id, limit=20)["items"]
