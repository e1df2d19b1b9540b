"""Where the links, images and mentions in one record's text lead."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Protocol
from urllib.parse import quote

from ...formats.adr.fields.references import FOREIGN, NAME, PATH, find_references, link_target
from ...formats.adr.links.linking import resolver_of
from ...formats.markup import SUFFIXES, markup_of
from ...formats.markup.outline import BY_NAME, PARAGRAPH, Block
from ...formats.rendering.article import Article, Destination, anchor, render
from ...formats.rendering.images import Image
from ...ontology.documents import Document, Origin
from ...ontology.vocabulary import LINKS
from ..sources.attachments import local_path
from .browser import Browser


class Addresses(Protocol):
    """How a door addresses what it serves or writes."""

    def entity(self, id: str) -> str: ...

    def image(self, id: str, target: str, image: Image) -> str: ...


def render_record(browser: Browser, id: str, addresses: Addresses) -> Article:
    entity, record = browser.entity(id), browser.document(id)
    linked = browser.entities(other for link in LINKS for other in entity.get(link, ()))
    records = [browser.document(other) for other in linked if "body" in linked[other]]
    references = _References(browser, record, [each for each in records if each.origin], addresses)
    return render(entity["body"], markup_of(record.text_path), entity.get("title", ""), references)


class _References:
    """Resolves references as the reader did, among the records that this one is linked to."""

    def __init__(
        self, browser: Browser, record: Document, linked: Sequence[Document], addresses: Addresses
    ) -> None:
        self._browser = browser
        self._record = record
        self._origin = record.origin or Origin("")
        self._linked = {document.id: document for document in linked}
        self._addresses = addresses

    def link(self, target: str) -> Destination | None:
        fragment = anchor(target.partition("#")[2])
        if reference := link_target(target):
            form, name = reference
            # A wiki link looks like a path, and names a page.
            is_bare = form == PATH and "." not in name and "/" not in name
            found = self._record_at(form, name, fragment)
            if found or (is_bare and (found := self._record_at(NAME, name, fragment))):
                return found
        if image := self.image(target):
            return Destination(image)
        path = None if target.startswith("mailto:") else local_path(target.removeprefix(BY_NAME))
        return self._file(path, target.partition("#")[2]) if path else None

    def image(self, target: str) -> str | None:
        image = self._browser.read_image(self._record, target)
        return image and self._addresses.image(self._record.id, target, image)

    def code(self, text: str) -> Destination | None:
        if text.lower().endswith(SUFFIXES) and (found := self._record_at(NAME, text)):
            return found
        address = self._named_files.get(text.removeprefix("./").strip("/"))
        return Destination(address) if address else None

    def mentions(self, text: str) -> Iterator[tuple[int, int, Destination]]:
        if not self._linked:
            return
        block, series = Block(PARAGRAPH, text, 0), self._origin.series or ""
        for start, end, form, target, _ in find_references(block, series, self._browser.vocabulary):
            id = self._resolve(self._record, form, target) if form != FOREIGN else None
            if id in self._linked:
                yield start, end, self._destination(id, "")

    @cached_property
    def _resolve(self) -> Callable[[Document, str, str], str | None]:
        return resolver_of([self._record, *self._linked.values()])

    def _record_at(self, form: str, name: str, fragment: str = "") -> Destination | None:
        id = self._resolve(self._record, form, name) if self._record.origin else None
        return self._destination(id, fragment, name if form == NAME else "") if id else None

    def _destination(self, id: str, fragment: str, label: str = "") -> Destination:
        record = self._linked.get(id, self._record)
        labels = ((record.origin and record.origin.memo) or {}).get("anchors", ())
        if label.lower() in labels:
            fragment = anchor(label)
        address = self._addresses.entity(id) + (f"#{fragment}" if fragment else "")
        return Destination(address, record.fields.get("title", ""))

    def _file(self, path: str, fragment: str) -> Destination | None:
        """Links another file of the repository to its host, unless it is known to be absent."""
        if not self._record.origin:
            return None
        own = self._browser.hosts.place(self._record.text_path)
        start = "" if path.startswith("/") else posixpath.dirname(own.path)
        path = posixpath.normpath(posixpath.join(start, path.lstrip("/")))
        if path.startswith(".."):
            return None
        for candidate in (path, path + posixpath.splitext(own.path)[1]):
            if self._browser.may_exist(own.repository, candidate):
                address = own.repository.file_address(candidate)
                suffix = f"#{quote(fragment, safe='%')}" if fragment else ""
                return Destination(address + suffix) if address else None
        return None

    @cached_property
    def _named_files(self) -> dict[str, str | None]:
        """The files that a finder saw this record name, by their paths and their names."""
        ids = [each["target"] for each in self._record.found if each["how"] == "named"]
        if not ids:
            return {}
        repository = self._browser.hosts.place(self._origin.path).repository
        named = {}
        for file in self._browser.entities(ids).values():
            for path in file.get("paths", ())[:1]:
                path = path.strip("/")
                name = posixpath.basename(path)
                # A record may also name a file by the type that it is called after.
                spellings = (
                    (path, name, name.partition(".")[0]) if name[:1].isupper() else (path, name)
                )
                named |= dict.fromkeys(spellings, repository.file_address(path))
        return named
