"""What every operation works with: the project, where its graph is, the clock and the actor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ...ontology.deadline import check_deadline, time_limit
from ...ontology.errors import InputError
from ...ontology.findings import Finding
from ...queries.graph import Graph
from ...queries.memory import MemoryGraph
from ..store.log import Moment
from ..store.store import Store
from .caller import Caller
from .extension import Extension
from .project import Project, relative

if TYPE_CHECKING:
    from .results import NearMiss, Skipped

Progress = Callable[[str, int, int | None], None]
"""Told the stage of long work, how much is done, and how much there is if that is known."""


class ReadOptions(NamedTuple):
    """What the caller says about the records under the given paths."""

    collection: str | None = None
    assume_status: str | None = None
    reports_malformed: bool = False
    """Whether a map's malformed files become findings, and stop nothing."""
    at: str | None = None
    """A git ref or a date, to read the files as they were then."""
    table: Mapping[str, Any] | None = None
    """For the files that are named, the keys of a `TableFile` that the caller gives."""


class FileView(NamedTuple):
    """Files that were read straight into a graph, with no store."""

    graph: MemoryGraph
    base: Path
    paths: Sequence[Path]
    options: ReadOptions
    skipped: list[Skipped]
    notes: list[str]
    """What the linkers could not find out, and why."""
    unreadable: Sequence[Finding] = ()
    """One finding for each file that is left out because it cannot be read."""
    near_misses: Sequence[NearMiss] = ()


class ProjectFiles(Protocol):
    """How a write takes in files that are newer than the store. See `sources/catch_up.py`."""

    def import_changed(self, context: Context, action: str, required: bool) -> list[str]: ...

    def lay_over(
        self, context: Context, graph: Graph, required: bool
    ) -> tuple[Graph, list[str]]: ...


@dataclass(repr=False, eq=False)
class Context:
    project: Project
    source: Store | FileView
    clock: Callable[[], datetime]
    actor: str
    progress: Progress
    extensions: Sequence[Extension]
    files: ProjectFiles
    as_of: Moment | None = None
    caller: Caller = field(default_factory=Caller)

    @property
    def today(self) -> str:
        return self.clock().date().isoformat()

    @property
    def base(self) -> Path:
        """The folder that origins are relative to."""
        return self.project.anchor if isinstance(self.source, Store) else self.source.base

    @property
    def at(self) -> str | None:
        """The git ref or day at which files are read, if one was given."""
        return self.source.options.at if isinstance(self.source, FileView) else None

    def locate(self, name: str) -> str:
        """Returns a path as a person types it here, in the form that origins use."""
        return relative(Path.cwd() / name, self.base)

    @contextmanager
    def reading(self, or_empty: bool = False) -> Iterator[Graph]:
        with time_limit(self.caller.query_timeout):
            if not isinstance(self.source, Store):
                yield self.source.graph
            elif (or_empty or self.source.is_resident) and not self.source.exists():
                yield MemoryGraph.of([])
            else:
                with self.source.reading(self.as_of) as graph:
                    yield graph
            # Code that catches errors of input may have taken the deadline's for one, and gone on.
            check_deadline()

    @contextmanager
    def reading_with_files(
        self, required: bool = True, or_empty: bool = False
    ) -> Iterator[tuple[Graph, list[str]]]:
        """Yields the graph with the project's files as they are now, and notes on any left out.

        Files that cannot be read are an error if they are `required`.
        """
        with self.reading(or_empty or bool(self.project.paths)) as graph:
            yield self.files.lay_over(self, graph, required)

    def store(self, need: str) -> Store:
        if not isinstance(self.source, Store):
            message = f"{need} needs a store; files read with --from have none."
            raise InputError("needs-store", message, "Run `decisis import PATH` first.")
        return self.source

    def writable_store(self) -> Store:
        self.caller.require("author", "A write")
        if self.as_of is not None:
            raise InputError("read-only", "The past cannot be written to.", "Leave out --as-of.")
        return self.store("A write that is no dry run")
