"""Compares the decisions and findings at a git ref with those of now, for `check --since`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pyroaring import BitMap

from ..formats.adr.editing.decided import decided
from ..formats.decoding import decode
from ..ontology import facts
from ..ontology.documents import Document, headline
from ..ontology.errors import InputError
from ..ontology.findings import Finding
from ..ontology.limits import RECORD_BYTES
from ..ontology.vocabulary import FROM_GIT
from ..queries.governance import ties
from ..queries.graph import Graph, in_order, marked, of_type
from ..queries.in_force import in_force
from ..queries.search.overlap import OverlapFinder
from .core import git
from .core.context import Context
from .core.project import git_root, relative
from .core.revision import Revision
from .core.settings import SETTINGS_FILE, Settings, parse_settings
from .invariants.branch import DECISION_KEPT, DECISION_UNEDITED
from .invariants.registry import Registry, built_in
from .invariants.settings_diff import loosened
from .invariants.waivers import EXPIRED
from .sources.identity import match_records
from .sources.reader import Tools

if TYPE_CHECKING:
    from .core.results import BranchChange, BranchChanges

_DECIDES = ("question", "statement", "chosen", "outcomes", "inputs", "logic", "claims")
_DERIVED = ("found", "former_ids", *FROM_GIT)
_MOST_OVERLAPS = 3
_MOST_COMPARED = 30


class Side(NamedTuple):
    graph: Graph
    findings: list[Finding]


class Branch(NamedTuple):
    new: list[Finding]
    """Those of today's findings that were not there before."""
    findings: list[Finding]
    """Those on the difference itself."""
    details: list[BranchChange]
    loosened: list[str]


def compare(
    context: Context, revision: Revision, paths: Sequence[Path], old: Side, new: Side
) -> Branch:
    """`old` is what `paths` held at the revision, with its findings before any waiver."""
    records = [[d for _, d in in_order(g, marked(g, facts.RECORD))] for g in (old.graph, new.graph)]
    renamed = match_records(*records).new_ids
    files = partial(_differing_files, context, paths, revision)
    details, findings = _differences(context, old.graph, new.graph, renamed, files)
    settings = _settings_at(context, revision)
    earlier = [_renamed(finding, renamed) for finding in _unwaived(context, old, settings)]
    changes = loosened(settings, context.project.settings, built_in(context.extensions))
    return Branch(_not_among(new.findings, earlier), findings, details, list(changes))


def summarise(details: Sequence[BranchChange]) -> BranchChanges:
    changes: BranchChanges = {"added": [], "changed": [], "removed": [], "touched": []}
    for detail in details:
        changes[detail["change"]].append(detail["id"])
    return changes


def _settings_at(context: Context, revision: Revision) -> Settings:
    file = context.project.root / SETTINGS_FILE
    if revision.kind(file) == "file":
        with suppress(InputError):
            text = decode(revision.read(file, SETTINGS_FILE, RECORD_BYTES), SETTINGS_FILE)
            return parse_settings(text, SETTINGS_FILE)
    return Settings()


def _unwaived(context: Context, old: Side, settings: Settings) -> list[Finding]:
    """The earlier findings that stood: a waiver counts only on the side where it is written."""
    project = context.project
    project = project._replace(settings=project.settings._replace(waivers=settings.waivers))
    judged = Registry(replace(context, project=project)).apply_waivers(old.findings, old.graph)
    # An expiry is meant to come up by itself, so it is never old.
    return [*judged.standing, *(f for f in judged.stale if f.invariant != EXPIRED.name)]


def _renamed(finding: Finding, renamed: Mapping[str, str]) -> Finding:
    message = finding.message
    for old, new in renamed.items():
        message = message.replace(old, new)
    return finding._replace(
        entity=renamed.get(finding.entity or "", finding.entity),
        message=message,
        involves=tuple(sorted(renamed.get(id, id) for id in finding.involves)),
    )


def _not_among(findings: list[Finding], earlier: list[Finding]) -> list[Finding]:
    known = Counter(finding.identity for finding in earlier)
    groups = [(finding.invariant, set(finding.involves)) for finding in earlier if finding.involves]
    new = []
    for finding in findings:
        known[finding.identity] -= 1
        # A clash or cycle that has only lost members is the old one still.
        blamed = set(finding.involves)
        is_part = blamed and any(
            name == finding.invariant and blamed <= ids for name, ids in groups
        )
        if known[finding.identity] < 0 and not is_part:
            new.append(finding)
    return new


def _differences(
    context: Context,
    old: Graph,
    new: Graph,
    renamed: Mapping[str, str],
    files: Callable[[], list[str]],
) -> tuple[list[BranchChange], list[Finding]]:
    """`renamed` gives the present id of an earlier one; `files` lists those that differ."""
    before = {renamed.get(d.id, d.id): d for _, d in in_order(old, of_type(old, "decision"))}
    now = {d.id: d for _, d in in_order(new, of_type(new, "decision"))}
    earlier_ids = old.ids(in_force(old, of_type(old, "decision"))).values()
    was_in_force = {renamed.get(id, id) for id in earlier_ids}
    added = [id for id in now if id not in before]
    details, findings = _added(new, [now[id] for id in added]), []
    for id, was in before.items():
        if id not in now:
            details.append(_detail("removed", was))
            if id in was_in_force:
                findings.append(_removal(was))
        elif was.id != id or _stated(was) != _stated(now[id]):
            details.append(detail := _change(context, was, now[id]))
            if id in was_in_force and detail.get("decision_edited"):
                findings.append(_edit(now[id]))
    # A pattern or a folder that holds the records makes none of them code.
    records = {
        relative(context.base / d.origin.path, context.project.anchor)
        for d in (*before.values(), *now.values())
        if d.origin
    }
    for id, names in _touched(old, new, renamed, files).items():
        if id in now and (code := [name for name in names if name not in records]):
            details.append({**_detail("touched", now[id]), "files": code})
    return details, findings


def _differing_files(context: Context, paths: Sequence[Path], revision: Revision) -> list[str]:
    """The files that differ from the revision, in the repositories that hold `paths`."""
    at = context.at
    files: list[Path] = []
    for root in dict.fromkeys(filter(None, map(git_root, [context.project.root, *paths]))):
        if (commit := revision.commit(root)) is None:
            continue
        if at is None:
            files += git.changed_files(root, commit, [])
        else:
            commits = (commit, git.commit_at(root, at))
            listed = git.run(root, "diff", "--name-only", "--no-renames", "-z", *commits, "--")
            files += (root / os.fsdecode(name) for name in listed.split(b"\0") if name)
    return [relative(file, context.project.anchor) for file in files]


def _added(graph: Graph, decisions: list[Document]) -> list[BranchChange]:
    """The new decisions, with the earlier ones that each is about the same thing as."""
    details = [_detail("added", decision) for decision in decisions]
    earlier = of_type(graph, "decision") - BitMap(graph.numbers([d.id for d in decisions]).values())
    if not (decisions and earlier):
        return details
    finder = OverlapFinder(graph)
    others = of_type(graph, "decision") - earlier
    for decision, detail in zip(decisions[:_MOST_COMPARED], details, strict=False):
        similar = finder.similar(decision.merged(), _MOST_OVERLAPS, without=others)
        superseded = decision.merged().get("supersedes", ())
        detail["overlaps"] = [
            {
                "id": other["id"],
                "title": other.get("title") or other["id"],
                "status": other.get("status") or "unknown",
                "replaced": other["id"] in superseded,
            }
            for other in similar
        ]
    return details


def _touched(
    old: Graph, new: Graph, renamed: Mapping[str, str], files: Callable[[], list[str]]
) -> dict[str, list[str]]:
    """The changed files of each live decision. A branch may remove a tie, so both count."""
    if not any(ties(graph, {}, False).known for graph in (new, old)):
        return {}
    paths = {path: path for path in files()}
    touched: dict[str, set[str]] = {}
    for graph in (new, old):
        found = ties(graph, paths, False)
        for node, id in graph.ids(found.in_force | found.unsure).items():
            present_id = renamed.get(id, id) if graph is old else id
            touched.setdefault(present_id, set()).update(m["file"] for m in found.matches[node])
    return {id: sorted(names) for id, names in touched.items()}


def _detail(change: Any, decision: Document) -> BranchChange:
    return {
        "id": decision.id,
        "change": change,
        "title": headline(decision.fields) or decision.id,
        "status": decision.fields["status"],
        "origin": decision.place(),
    }


def _change(context: Context, was: Document, now: Document) -> BranchChange:
    detail = _detail("changed", now)
    detail["decision_edited"] = _decision(context, was) != _decision(context, now)
    if was.fields["status"] != now.fields["status"]:
        detail["old_status"] = was.fields["status"]
    if was.id != now.id:
        detail["old_id"] = was.id
    return detail


def _stated(decision: Document) -> list[Any]:
    """What the decision's own text and its annotations say."""
    fields = {name: value for name, value in decision.fields.items() if name not in _DERIVED}
    if decision.is_record and decision.origin:
        # A record's links also change when the records that it mentions come or go.
        memo = decision.origin.memo or {}
        own = ("body", "status", "status_text", "title", "deciders", "extra")
        references = [list(pointer[:3]) for pointer in memo.get("pointers", ())]
        fields = {name: fields.get(name) for name in own}
        fields |= {"front": memo.get("front_matter"), "references": references}
    return [fields, *(addition.fields for addition in decision.additions)]


def _decision(context: Context, decision: Document) -> list[Any]:
    if decision.is_record:
        vocabulary = Tools(context.project.settings).vocabulary
        return [decided(decision, vocabulary), decision.merged().get("claims")]
    fields = decision.merged()
    return [fields.get(name) for name in _DECIDES]


def _removal(was: Document) -> Finding:
    message = "It was in force, and is removed."
    hint = "Keep it, and end it with `decisis retire --edit` or `decisis supersede --edit`."
    name, severity = DECISION_KEPT.name, DECISION_KEPT.severity
    return Finding(name, severity, was.id, message, hint, was.place())


def _edit(now: Document) -> Finding:
    message = "It was in force, and what it decides is edited."
    hint = "If the meaning changes, write a new one: `decisis new TITLE --supersedes ID`."
    name, severity = DECISION_UNEDITED.name, DECISION_UNEDITED.severity
    return Finding(name, severity, now.id, message, hint, now.place("statement"))
