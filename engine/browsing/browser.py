"""The reads behind the explorer's pages, remembered for as long as one page or one site takes."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyroaring import BitMap

from ...formats.adr import Vocabulary
from ...formats.markup import markup_of
from ...formats.rendering.images import Image, may_name_image
from ...formats.rendering.safe_html import image_targets
from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.errors import InputError
from ...ontology.keywords import namespace_of
from ...ontology.rules.domains import Domain
from ...queries.entities import describe
from ...queries.graph import edges, entities, marked, of_type, with_status
from ...queries.in_force import in_force
from ...queries.names import resolve_id
from ...queries.search.overlap import OverlapFinder, SimilarToEach
from ..core.context import Context, FileView
from ..core.filesystem import Disk
from ..core.git import commit_at, repository_name
from ..core.project import git_root
from ..core.revision import tree_at
from ..history.commits import Commit, histories_around
from ..sources import attachments
from ..sources.reader import Tools
from .hosts import HostedFile, HostedRepository, Hosts

if TYPE_CHECKING:
    from ...queries.results import SimilarDecision
    from ..finders.technologies import Technologies

_MOST_SIMILAR = 4


class Browser:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._entities: dict[str, Any] = {}
        self._documents: dict[str, Document] = {}
        self._asked: set[str] = set()
        self._heads: dict[Path, str] = {}
        self._similar: SimilarToEach | None = None
        self.hosts = Hosts(context)

    @property
    def reads_files(self) -> bool:
        return isinstance(self._context.source, FileView)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Tools(self._context.project.settings).vocabulary

    @cached_property
    def project_name(self) -> str:
        """The name of the repository that the decisions are in, or else of the project's folder."""
        source, root = self._context.source, self._context.project.root
        roots = {git_root(path) for path in source.paths} if isinstance(source, FileView) else ()
        repository = roots.pop() if roots and len(roots) == 1 else git_root(root)
        is_whole = repository and not (root != repository and root.is_relative_to(repository))
        return repository_name(repository) if repository and is_whole else root.name

    def resolve(self, name: str) -> str:
        with self._context.reading() as graph:
            return resolve_id(graph, name, self._context.locate)

    def entities(self, ids: Iterable[str]) -> dict[str, Any]:
        """Returns those of these entities that exist, in the order given."""
        ids = list(ids)
        if missing := [id for id in ids if id not in self._asked]:
            self._asked.update(missing)
            with self._context.reading() as graph:
                nodes = BitMap(graph.numbers(missing).values()) & entities(graph)
                self._documents |= {each.id: each for each in graph.documents(nodes).values()}
                self._entities |= {each["id"]: each for each in describe(graph, [*nodes], True)}
        return {id: self._entities[id] for id in ids if id in self._entities}

    def entity(self, id: str) -> Any:
        return self.entities([id]).get(id)

    def all_entities(self) -> dict[str, Any]:
        with self._context.reading() as graph:
            ids = list(graph.listed([*entities(graph)]))
        return self.entities(ids)

    @cached_property
    def replaced(self) -> frozenset[str]:
        """The decisions whose status says active, and which are out of force all the same."""
        with self._context.reading() as graph:
            active = with_status(graph, "decision", "active")
            return frozenset(graph.ids(active - in_force(graph, active)).values())

    def count(self, type_name: str, status: str | None = None) -> int:
        with self._context.reading() as graph:
            return len(
                with_status(graph, type_name, status) if status else of_type(graph, type_name)
            )

    def values(self, field: str) -> dict[str, str]:
        """Returns each decision's value of an indexed field, without opening its document."""
        with self._context.reading() as graph:
            found = graph.values(field, of_type(graph, "decision"))
            ids = graph.ids(BitMap(found))
        return {ids[node]: values[0] for node, values in found.items()}

    @cached_property
    def days(self) -> dict[str, str]:
        """The day that places each decision in the log: its date, or else its first commit."""
        return self.values("first_committed") | self.values("date")

    def lately_changed(self, most: int) -> list[tuple[str, Any]]:
        """Returns the decisions whose files changed last, each after the day of that change."""
        changed = self.values("last_changed")
        ids = heapq.nlargest(most, changed, key=lambda id: (changed[id], id))
        return [(changed[id], entity) for id, entity in self.entities(ids).items()]

    def most_linked(self, links: Sequence[str], most: int) -> list[tuple[Any, int]]:
        """Returns the authorities that these links tie to most decisions, with their counts."""
        with self._context.reading() as graph:
            decisions: dict[int, set[int]] = {}
            for link in links:
                for node, ends in edges(graph, link, of_type(graph, "authority")).items():
                    decisions.setdefault(node, set()).update(ends)
            top = heapq.nlargest(most, decisions, key=lambda node: len(decisions[node]))
            ids = list(graph.listed(top))
        return [(self.entity(id), len(decisions[node])) for id, node in zip(ids, top, strict=True)]

    def similar(self, id: str, is_one_of_all: bool = False) -> list[SimilarDecision]:
        """Returns the decisions that are about the same thing, with the words that show it.

        `is_one_of_all` says that every record will be asked about, so that an index pays.
        """
        with self._context.reading() as graph:
            node = graph.numbers([id])[id]
            if is_one_of_all:
                self._similar = self._similar or SimilarToEach(graph)
                return self._similar.similar(node, _MOST_SIMILAR)
            fields = self.document(id).merged()
            return OverlapFinder(graph).similar(fields, _MOST_SIMILAR, without=BitMap([node]))

    def aspect_name(self, aspect: str) -> str:
        """Returns an aspect without its namespace, and a technology as it spells itself."""
        namespace, _, name = aspect.partition("/")
        return self._technologies.name_of(name) if namespace in ("tech", "rejected") else name

    @cached_property
    def _technologies(self) -> Technologies:
        from ..finders.technologies import Technologies

        return Technologies(self._context.project.settings)

    def inputs_of(self, id: str) -> dict[str, tuple[Domain, str]]:
        """Returns what must be given to run a rule, each with the rule that reads it."""
        from ..logic.evaluate import needed_inputs

        with self._context.reading() as graph:
            return needed_inputs(graph, graph.numbers([id])[id])

    def neighbours_in_log(self, id: str) -> tuple[str | None, str | None]:
        """Returns the records before and after this one in its collection."""
        return self._sequence.get(id, (None, None))

    @cached_property
    def _sequence(self) -> dict[str, tuple[str | None, str | None]]:
        with self._context.reading() as graph:
            records = list(graph.ids(marked(graph, facts.RECORD)).values())
        numbers, dates = self.values("number"), self.values("date")
        records.sort(key=lambda id: (float(numbers.get(id, "inf")), dates.get(id, ""), id))
        collections: dict[str, list[str | None]] = {}
        for id in records:
            collections.setdefault(namespace_of(id), []).append(id)
        return {
            id: (before, after)
            for ids in collections.values()
            for before, id, after in zip([None, *ids], ids, [*ids[1:], None], strict=False)
            if id
        }

    def document(self, id: str) -> Document:
        self.entity(id)
        return self._documents[id]

    def image(self, id: str, target: str) -> Image | None:
        """Returns an image only if this record refers to it by this target."""
        record = self._documents[id] if self.entity(id) else None
        if record and target in image_targets(record.fields.get("body", ""), _markup(record)):
            return self.read_image(record, target)
        return None

    def read_image(self, record: Document, target: str) -> Image | None:
        context, path = self._context, record.text_path
        if not path or not may_name_image(target):
            return None
        if isinstance(context.source, FileView):
            with tree_at(context.source.options.at, context.source.paths) as tree:
                return attachments.read_image(
                    tree, context.base / path, target, context.project.root
                )
        return attachments.stored_image(context, path, target)

    def text_place(self, id: str) -> HostedFile | None:
        """Returns the file that states an entity, or that holds a record's text."""
        path = self._documents[id].text_path if self.entity(id) else ""
        return self.hosts.place(path) if path else None

    def commits(self, id: str) -> list[Commit]:
        """Returns the commits to a record's file, newest first, if its checkout is at hand."""
        place = self.text_place(id)
        if not (place and "last_changed" in self.entity(id)):
            return []
        root = (self._context.base / place.repository.root).resolve()
        with suppress(InputError):
            if root not in self._heads:
                self._heads[root] = commit_at(root, self._context.at or "HEAD")
            versions = histories_around(root, self._heads[root], [place.path]).get(place.path, ())
            return [version.commit for version in versions]
        return []

    def may_exist(self, repository: HostedRepository, path: str) -> bool:
        file = self._context.base / repository.root / path
        return not repository.is_at_hand or Disk().kind(file) is not None


def _markup(record: Document) -> str:
    return markup_of(record.text_path)
