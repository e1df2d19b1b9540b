"""`check`: every invariant over the whole graph, less what is waived or was there before."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..ontology import facts
from ..ontology.errors import InputError
from ..ontology.findings import Finding
from ..queries.graph import Graph, documented, entities, marked
from ..queries.memory import Overlay
from ..queries.summary import summary
from .core.context import Context, FileView, ReadOptions
from .core.filesystem import Disk, Tree
from .core.git import FAILED, commit_at, fork_point, is_unborn, repository_of
from .core.opening import has_imported
from .core.project import git_root, is_under, relative
from .core.revision import Revision, tree_at
from .core.settings import SETTINGS_FILE
from .invariants.invariant import Scope
from .invariants.records import READABLE
from .invariants.registry import Registry
from .invariants.team import CHECKABLE
from .invariants.waivers import UNUSED, waived
from .sources.catch_up import find_backlog
from .sources.neighbours import WithNeighbours, neighbours, read_with_neighbours
from .sources.view import graph_of

if TYPE_CHECKING:
    from .changes import Branch
    from .core.results import BranchChange, CheckReport, NearMiss, Skipped


class _State(NamedTuple):
    graph: Graph
    skipped: list[Skipped]
    notes: list[str]
    part: WithNeighbours | None = None
    """Set if the graph also holds files that were not asked for."""
    unreadable: Sequence[Finding] = ()
    near_misses: Sequence[NearMiss] = ()


def check(
    context: Context,
    strict: bool,
    only: Sequence[str],
    since: str | None,
    with_files: bool,
    fail_on_loosening: bool = False,
) -> CheckReport:
    """`with_files` lays the project's files, as they are now, over a store."""
    if fail_on_loosening and not since:
        message = "--fail-on-loosening needs a git ref to compare the settings with."
        raise InputError("usage", message, "Add --since REF.")
    registry = Registry(context)
    names = registry.chosen(only)
    # Before a repository's first commit, everything is new.
    if since == "HEAD" and all(is_unborn(repository_of(path)) for path in _paths(context)):
        since = None
    with _present(context, with_files, since) as state:
        graph, part = state.graph, state.part
        checked = len(part.ids if part else entities(graph) - marked(graph, facts.IMPLIED))
        if not checked:
            hint = "Add decisions with `decisis import PATH`, or check files: `decisis check PATH`."
            raise InputError("nothing-found", "There is nothing to check.", hint)
        context.progress("Checking", 0, None)
        # These two depend on what all the others do.
        run = None if UNUSED.name in names or CHECKABLE.name in names else names
        scope = Scope(graph, documented(graph), context.today)
        found = [f for f in registry.run(scope, run) if not part or part.concerns(f)]
        found += registry.ranked(state.unreadable)
        after_waivers = registry.apply_waivers(found, graph)
        # In a part of the project, a waiver that matches nothing may be meant for another part.
        stale = [f for f in after_waivers.stale if f.invariant != UNUSED.name or _is_whole(context)]
        findings = registry.ranked([*after_waivers.standing, *stale])
        # A rule that could not be checked must never seem to hold.
        shown = {*names, CHECKABLE.name, READABLE.name}
        findings = [finding for finding in findings if finding.invariant in shown]
        overview = None if only or part else summary(graph)
        notes = list(state.notes)
        branch = _since(context, since, graph, findings, notes) if since else None
        new, existing = findings, 0
        if branch:
            own = [f for f in branch.findings if f.invariant in names]
            own = [f for f in own if not part or part.concerns(f)]
            judged = registry.apply_waivers(own, graph)
            after_waivers.waived.extend(judged.waived)
            new = registry.ranked([*branch.new, *judged.standing])
            existing = len(findings) - len(branch.new)
    failing = ("error", "warning") if strict else ("error",)
    report: CheckReport = {
        "ok": not any(finding.severity in failing for finding in new),
        "strict": strict,
        "checked": checked,
        "findings": [finding.to_json() for finding in new],
        "waived": [waived(f, waiver) for f, waiver in after_waivers.waived if f.invariant in names],
        "skipped": state.skipped,
        "near_misses": list(state.near_misses),
    }
    if since and branch:
        from .changes import summarise

        details = [d for d in branch.details if not part or _is_asked_for(d, part)]
        report["since"], report["existing"] = since, existing
        report["changes"], report["change_details"] = summarise(details), details
        report["loosened"] = branch.loosened
        notes += (f"Since {since}, {SETTINGS_FILE} {change}." for change in branch.loosened)
        if fail_on_loosening and branch.loosened:
            report["ok"] = False
            notes.append("The check fails for that, because of --fail-on-loosening.")
    if overview:
        report["summary"] = overview
    if notes:
        report["notes"] = notes
    return report


def format_report(context: Context, report: Any, format: str) -> str:
    from ..formats.reports import ReportedRule, formatter

    # Code hosts place a finding by its path from the repository's root.
    root = git_root(Path.cwd()) or git_root(context.base) or context.base

    def rebased(finding: dict[str, Any]) -> dict[str, Any]:
        origin = finding["origin"]
        place = origin and origin | {"path": relative(context.base / origin["path"], root)}
        return finding | {"origin": place}

    rules = [
        ReportedRule(i.name, i.severity, i.holds_when)
        for i in Registry(context).invariants.values()
    ]
    findings = {key: list(map(rebased, report[key])) for key in ("findings", "waived")}
    # What the store states has no file, so it is shown on one that stands for the project.
    files = [context.project.root / name for name in (SETTINGS_FILE, "README.md")]
    home = relative(next(filter(Path.is_file, files), files[0]), root)
    return formatter(format)(report | findings | {"home": home}, rules)


def _is_asked_for(detail: BranchChange, part: WithNeighbours) -> bool:
    origin = detail["origin"]
    return detail["id"] in part.ids or bool(origin and is_under(origin["path"], part.paths))


def _is_whole(context: Context) -> bool:
    checked = _paths(context)
    return all(any(map(path.is_relative_to, checked)) for path in context.project.paths)


def _paths(context: Context) -> Sequence[Path]:
    if isinstance(context.source, FileView):
        return context.source.paths
    project = context.project
    return project.paths or [project.root if git_root(project.root) else Path.cwd()]


@contextmanager
def _present(context: Context, with_files: bool, since: str | None) -> Iterator[_State]:
    """The state that is being checked."""
    source = context.source
    if not isinstance(source, FileView):
        paths = _paths(context) if since else []
        if with_files and not since:
            paths = [*dict.fromkeys([*context.project.paths, *find_backlog(context).paths])]
            paths = paths or ([] if has_imported(source) else _paths(context))
        with _store_state(context, Disk(), paths) as state:
            yield state
        return
    part = None
    if around := neighbours(source.paths, context.project):
        from .sources.loader import Loader

        with tree_at(source.options.at, source.paths) as tree:
            loader = Loader(context, tree, source.base, source.options)
            part = read_with_neighbours(loader, source.paths, around)
    graph = part.graph if part else source.graph
    yield _State(graph, source.skipped, source.notes, part, source.unreadable, source.near_misses)


@contextmanager
def _earlier(context: Context, revision: Revision) -> Iterator[_State]:
    """The state with its files as they were."""
    from .sources.loader import Loader

    source = context.source
    if isinstance(source, FileView):
        loader = Loader(context, revision, source.base, source.options)
        around = neighbours(source.paths, context.project)
        if around and (part := read_with_neighbours(loader, source.paths, around)):
            yield _State(part.graph, [], [], unreadable=part.unreadable)
        else:
            loaded = loader.load(source.paths)
            yield _State(graph_of(loader, loaded), [], [], unreadable=loaded.findings)
    else:
        with _store_state(context, revision, _paths(context)) as state:
            yield state


@contextmanager
def _store_state(context: Context, tree: Tree, paths: Sequence[Path]) -> Iterator[_State]:
    """The store, as it would be after importing `paths` from `tree`."""
    if not paths:
        with context.reading() as graph:
            yield _State(graph, [], [])
    else:
        from .sources.importer import Importer
        from .writes.transaction import apply

        importer = Importer(context, tree, paths, ReadOptions(reports_malformed=True))
        if not isinstance(tree, Revision):
            importer.require_readable()
        with context.reading(or_empty=True) as graph:
            draft = apply(context, importer.apply, graph, dry_run=True)
            loaded, overlay = importer.loaded, Overlay(graph, draft.change)
            yield _State(
                overlay, loaded.skipped, importer.notes, None, loaded.findings, loaded.near_misses
            )


def _since(
    context: Context, ref: str, graph: Graph, findings: list[Finding], notes: list[str]
) -> Branch:
    """Compares the graph and its findings with those at the point where this branch left `ref`."""
    from .changes import Side, compare

    def base_of(root: Path, ref: str) -> str:
        at = context.at
        return fork_point(root, ref, notes, commit_at(root, at) if at else "HEAD")

    with Revision.of(ref, _paths(context), base_of) as revision, ExitStack() as stack:
        try:
            old = stack.enter_context(_earlier(context, revision))
        except InputError as error:
            message = f"The files at {ref} cannot be compared with: {error.message}"
            hint = error.hint if error.code == FAILED else "Check without --since this once."
            raise InputError(error.code, message, hint) from None
        # Today's rules apply to both sides.
        everything = documented(old.graph)
        found = Registry(context).run(Scope(old.graph, everything, context.today, everything))
        before = Side(old.graph, [*found, *old.unreadable])
        return compare(context, revision, _paths(context), before, Side(graph, findings))
