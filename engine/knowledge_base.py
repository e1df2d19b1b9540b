"""KnowledgeBase: the one facade that every door calls."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from . import reads
from .access.operations import AccessOperations
from .catalogues.operations import AuditOperations
from .conflicts.operations import ConflictOperations
from .core import arguments
from .core.context import Context, Progress, ReadOptions
from .core.opening import open_store
from .core.paging import LIMIT, Window
from .core.project import StrPath, absolute, git_root, marked_root
from .core.settings import read_status
from .exchange.operations import ExchangeOperations
from .extensions import EXTENSIONS
from .logic.operations import LogicOperations
from .planning.operations import PlanningOperations
from .sources import catch_up
from .store.log import Moment
from .store.store import Store
from .upkeep.operations import UpkeepOperations
from .writes.operations import WriteOperations

if TYPE_CHECKING:
    from ..queries.results import Completions
    from .core import results
    from .core.results import Entity, Page, Row
    from .editing.results import Indexed, Renumbered
    from .writes.transaction import Write


class KnowledgeBase(
    WriteOperations,
    AuditOperations,
    ConflictOperations,
    LogicOperations,
    PlanningOperations,
    ExchangeOperations,
    AccessOperations,
    UpkeepOperations,
):
    """Decisions and what they are linked to, in a store or read straight from files.

    Results are plain JSON values, the same that the commands print with `--json`. An id may be
    given in any unambiguous short form. A list takes `limit` (None for all) and `cursor`.
    A write is one transaction; it takes a `message` for the history, and `dry_run` to learn its
    result without making it. Failures raise a DecisisError and change nothing.

    One instance may be shared between threads.
    """

    def __init__(
        self,
        db: StrPath | None = None,
        *,
        root: StrPath | None = None,
        actor: str | None = None,
        clock: Callable[[], datetime] | None = None,
        progress: Progress | None = None,
        resident: bool = False,
    ) -> None:
        """Opens a store, which the first write creates.

        `db` defaults to `DECISIS_DB`, then to the nearest `.decisis/store.db`. `root` is the
        project's folder. `resident` suits a server: it keeps the index in memory, and takes a
        store that is yet to be created for an empty one.
        """
        self._context = Context(
            *open_store(db, root, resident),
            clock or (lambda: datetime.now().astimezone()),
            actor or arguments.default_actor(),
            progress or (lambda stage, done, total: None),
            EXTENSIONS,
            catch_up,
        )

    @classmethod
    def from_files(
        cls,
        *paths: StrPath,
        collection: str | None = None,
        assume_status: str | None = None,
        root: StrPath | None = None,
        clock: Callable[[], datetime] | None = None,
        progress: Progress | None = None,
        report_malformed: bool = False,
        at: str | None = None,
    ) -> Self:
        """Reads files and folders, by default those in decisis.toml, and writes nothing.

        A file that cannot be read is left out, and `unreadable_files` and `check` name it. It is
        an error only if no other file can be read.

        With `report_malformed`, a malformed file of a map is no error, but a finding of `check`.
        `at` is a git ref or a date: the files are then read as git had them.
        """
        from .sources.view import view_files

        if root is None:
            here = Path.cwd()
            root = marked_root(here) or (marked_root(absolute(paths[0])) if paths else None)
            root = root or git_root(here) or here
        base = cls(os.devnull, root=root, clock=clock, progress=progress)
        context = base._context
        chosen = arguments.paths_or_configured(paths, context.project)
        at = at if at is None else arguments.required(at, "The git ref", "Name a ref or a date.")
        options = _options(collection, assume_status)._replace(
            reports_malformed=report_malformed, at=at
        )
        context.source = view_files(context, chosen, options)
        return base

    def as_of(self, moment: Moment) -> Self:
        """A view of what the store held after a transaction, or at a time."""
        self._context.store("--as-of")
        return self._with(as_of=moment)

    @property
    def root(self) -> Path:
        """The project's folder."""
        return self._context.project.root

    def exists(self) -> bool:
        """False until the first write has created the store."""
        source = self._context.source
        return not isinstance(source, Store) or source.exists()

    def close(self) -> None:
        """Closes the connections to the store. A `with` block does so at its end."""
        if isinstance(self._context.source, Store):
            self._context.source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Asking

    def show(self, id: str) -> Entity:
        """One entity, with its links in both directions and a record's whole text."""
        return reads.show(self._context, id)

    @overload
    def by_aspect(
        self,
        *aspects: str,
        without: str | Sequence[str] = (),
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> Page[Entity]: ...

    @overload
    def by_aspect(
        self,
        *aspects: str,
        without: str | Sequence[str] = (),
        select: str | Sequence[str],
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> Page[Row]: ...

    def by_aspect(
        self,
        *aspects: str,
        without: str | Sequence[str] = (),
        select: str | Sequence[str] = (),
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> Page[Entity] | Page[Row]:
        """The entities that have all of `aspects` and none of `without`, in creation order.

        `select` keeps only those fields of each.
        """
        without, select = arguments.many(without), arguments.many(select)
        return reads.by_aspect(self._context, aspects, without, select, Window(limit, cursor))

    @overload
    def suggest_placement(
        self, *aspects: str, like: StrPath | None = None, text: str | None = None, limit: int = 10
    ) -> Page[results.Placement]: ...

    @overload
    def suggest_placement(
        self,
        *aspects: str,
        like: StrPath | None = None,
        text: str | None = None,
        select: str | Sequence[str],
        limit: int = 10,
    ) -> Page[Row]: ...

    def suggest_placement(
        self,
        *aspects: str,
        like: StrPath | None = None,
        text: str | None = None,
        select: str | Sequence[str] = (),
        limit: int = 10,
    ) -> Page[results.Placement] | Page[Row]:
        """The decisions that overlap most with one that is meant to have these aspects.

        With a draft, its words count too. That is a `text`, or `like`: a string names a decision,
        and a Path is read from disk. `select` gives those fields, instead of how each overlaps.
        """
        if like is None and text is None:
            return reads.suggest_placement(self._context, aspects, arguments.many(select), limit)
        from .search import placement_like

        draft = like if like is None or isinstance(like, str) else Path(like)
        return placement_like(self._context, draft, text, aspects, arguments.many(select), limit)

    def search(
        self,
        text: str = "",
        aspects: str | Sequence[str] = (),
        *,
        on: arguments.Day = None,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> results.SearchResult:
        """Entities by the starts of words and by aspects, with the aspects that narrow them.

        The best come first, each with a `passage`. With `on`, only the decisions in force that day.
        """
        from .search import search

        text, day = arguments.text(text, "The search"), arguments.day(on)
        return search(self._context, text, arguments.many(aspects), day, Window(limit, cursor))

    def ask(
        self,
        text: str,
        *,
        files: StrPath | Sequence[StrPath] = (),
        within: StrPath | None = None,
        embedding_model: str | None = None,
        limit: int | None = 5,
        cursor: str | None = None,
    ) -> results.Answers:
        """The decisions that answer a plain question, best first, each with a quoted passage.

        Those that govern `files`, given from `within`, are favoured. `embedding_model`, by default
        DECISIS_EMBEDDING_MODEL, lets meaning count besides words.
        """
        from .search import ask

        named = [files] if isinstance(files, str | os.PathLike) else files
        governing = None
        if named:
            governing = [d["id"] for d in self.governs(*named, within=within, limit=None)["items"]]
        return ask(self._context, text, governing, embedding_model, Window(limit, cursor))

    def findings(self, id: str) -> results.FindingPage:
        """What `check` finds on one entity, without checking the rest."""
        return reads.findings(self._context, id)

    def aspect_anomalies(self) -> results.Anomalies:
        """Near-duplicate keywords, and keywords used once."""
        return reads.aspect_anomalies(self._context)

    def query(
        self,
        text: str,
        params: Mapping[str, Any] | None = None,
        *,
        explain: bool = False,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> results.QueryResult:
        """Runs the query language. A parameter is always a value, never syntax."""
        return reads.query(self._context, text, params, explain, Window(limit, cursor))

    def complete_query(
        self, text: str, position: int | None = None, *, limit: int = 20
    ) -> Completions:
        """What can be typed at a position in a query, by default at its end."""
        return reads.complete_query(self._context, text[:position], limit)

    @overload
    def impact(
        self, id: str, *, limit: int | None = LIMIT, cursor: str | None = None
    ) -> results.Impact: ...

    @overload
    def impact(
        self,
        id: str,
        *,
        select: str | Sequence[str],
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> results.SelectedImpact: ...

    def impact(
        self,
        id: str,
        *,
        select: str | Sequence[str] = (),
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> results.Impact | results.SelectedImpact:
        """What rests on an entity, and the risks that would lose their last guard with it.

        `select` gives those fields of each, instead of the way to it.
        """
        return reads.impact(self._context, id, arguments.many(select), Window(limit, cursor))

    def why(
        self, id: str, *, limit: int | None = LIMIT, cursor: str | None = None
    ) -> results.Background:
        """The authorities, risks, predecessors and questions behind an entity."""
        return reads.why(self._context, id, Window(limit, cursor))

    def path(self, a: str, b: str) -> results.Chain:
        """A shortest chain of links between two entities."""
        return reads.path(self._context, a, b)

    def trace(
        self, key: str, *, limit: int | None = LIMIT, cursor: str | None = None
    ) -> Page[results.DataUse]:
        """Who produces and who consumes an input."""
        return reads.trace(self._context, key, Window(limit, cursor))

    def governs(
        self,
        *files: StrPath,
        changed: str | None = None,
        budget: int | None = None,
        within: StrPath | None = None,
        limit: int | None = LIMIT,
        cursor: str | None = None,
    ) -> results.Governing:
        """The decisions in force for files, and for those changed since the git ref `changed`.

        `ended` and `unsure` hold those that are tied to the files but not in force. `known` is
        false if no decision is tied to any file, so that an empty answer means nothing.

        With a `budget`, `brief` tells of them all in at most that many characters. Relative
        paths start from `within`, by default the current folder.
        """
        from .governs import governs

        names = [arguments.text(os.fspath(file), "A file") for file in files]
        start = absolute(within or Path.cwd())
        return governs(self._context, names, start, changed, budget, Window(limit, cursor))

    def check(
        self,
        *,
        strict: bool = False,
        only: str | Sequence[str] = (),
        since: str | None = None,
        with_files: bool = False,
        fail_on_loosening: bool = False,
    ) -> results.CheckReport:
        """Checks every invariant, or `only` those named.

        `since` keeps only what is new against a git ref, and reports what has changed since.
        With `fail_on_loosening`, settings that are looser than they were then fail the check.
        `with_files` checks a store as it would be after importing the project's files.
        """
        from .check import check

        return check(
            self._context, strict, arguments.many(only), since, with_files, fail_on_loosening
        )

    def format_report(self, report: results.CheckReport, format: str) -> str:
        """A report of `check` as `sarif`, `github`, `junit` or `markdown`."""
        from .check import format_report

        return format_report(self._context, report, format)

    def invariants(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[results.InvariantEntry]:
        """What `check` checks, the team's own invariants and severities included."""
        from .invariants.registry import Registry

        known = Registry(self._context).invariants.values()
        return Window(limit, cursor).page_of(
            [{"name": i.name, "severity": i.severity, "holds_when": i.holds_when} for i in known]
        )

    def history(
        self, id: str | None = None, *, limit: int | None = LIMIT, cursor: str | None = None
    ) -> Page[results.LoggedChange]:
        """The changes to one entity or to all, newest first."""
        return reads.history(self._context, id, Window(limit, cursor))

    def diff(
        self, before: Moment, after: Moment, *, limit: int | None = LIMIT, cursor: str | None = None
    ) -> Page[results.Change]:
        """What differs between the states at two transactions or times."""
        return reads.diff(self._context, before, after, Window(limit, cursor))

    def export(
        self,
        format: str = "yaml",
        *,
        query: str | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> str:
        """The knowledge base as one document, in a format that `decisis export` lists.

        With `query`, it holds the entities that the query finds and the links between them.
        """
        return reads.export(self._context, format, query, params)

    # The project's own files

    def import_files(
        self,
        *paths: StrPath,
        collection: str | None = None,
        assume_status: str | None = None,
        as_: str | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
        date_order: str | None = None,
        message: str | None = None,
        dry_run: bool = False,
    ) -> results.Imported:
        """Mirrors files, by default those in decisis.toml. They still own what they say.

        With `as_`, the files are tables of `risks`, `authorities`, `realizations` or `decisions`.
        `columns` gives the header for a field. The store remembers how each table is read.
        """
        from .catalogues.tables import with_table
        from .sources.importer import import_files

        chosen = arguments.paths_or_configured(paths, self._context.project)
        options = _options(collection, assume_status)
        options = with_table(options, paths, as_, columns, sheet, date_order)
        return import_files(self._context, chosen, options, message, dry_run)

    def unreadable_files(self) -> list[results.Finding]:
        """A finding for each file that `from_files` left out because it cannot be read."""
        source = self._context.source
        return [] if isinstance(source, Store) else [f.to_json() for f in source.unreadable]

    def unimported_files(self) -> list[str]:
        """The project's files that were added, edited or removed since the last import.

        Reads answer from the store, so they leave these out. Writes and dry runs take them in.
        """
        return catch_up.unimported_files(self._context)

    def init(self, *, dry_run: bool = False) -> results.NewSettings:
        """Finds the project's decision folders and native files, and writes decisis.toml."""
        from .editing.init import init

        return init(self._context, dry_run)

    def new_record(
        self,
        title: str,
        *,
        folder: StrPath | None = None,
        supersedes: str | Sequence[str] = (),
        dry_run: bool = False,
    ) -> results.NewRecord:
        """Starts the next record in a folder's own style, and names similar decisions.

        What it `supersedes` is marked by `activate` with `edit`, and until then stays in force.
        """
        from .editing.new import new_record

        place = absolute(folder) if folder else None
        return new_record(self._context, title, place, arguments.many(supersedes), dry_run)

    def renumber(self, id: str, *, to: int | None = None, dry_run: bool = False) -> Renumbered:
        """Gives a record the next free number, or `to`, and updates the references to it."""
        from .editing.renumber import renumber

        return renumber(self._context, id, to, dry_run)

    def index(self, *, check: bool = False, dry_run: bool = False) -> Indexed:
        """Writes a table of each folder's records in its README or index.

        With `check` it writes nothing, and `ok` is false if a table is missing or stale.
        """
        from .editing.index import write_index

        return write_index(self._context, check, dry_run)

    def _write_to_files(self, request: Write, dry_run: bool, day: str | None) -> results.Written:
        from .editing.write import write_to_files

        return write_to_files(self._context, request, dry_run, day)

    def _with(self, **changes: Any) -> Self:
        other = copy.copy(self)
        other._context = replace(self._context, **changes)
        return other


def _options(collection: str | None, assume_status: str | None) -> ReadOptions:
    return ReadOptions(
        collection and arguments.text(collection, "The collection"),
        assume_status and arguments.read_as(read_status, assume_status, "The assumed status"),
    )
