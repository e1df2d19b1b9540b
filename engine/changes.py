"""Compares the decisions at a git ref with those of now, for `check --since`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pyroaring import BitMap

from ..formats.adr.editing.decided import decided
from ..ontology.documents import Document, headline
from ..ontology.findings import Finding
from ..ontology.vocabulary import FROM_GIT
from ..queries.governance import ties
from ..queries.graph import Graph, in_order, of_type
from ..queries.in_force import in_force
from ..queries.search.overlap import OverlapFinder
from .core import git
from .core.context import Context
from .core.project import git_root, relative
from .core.revision import Revision
from .invariants.branch import DECISION_KEPT, DECISION_UNEDITED
from .sources.reader import Tools

if TYPE_CHECKING:
    from .core.results import BranchChange, BranchChanges

_DECIDES = ("question", "statement", "chosen", "outcomes", "inputs", "logic", "claims")
_DERIVED = ("found", "former_ids", *FROM_GIT)
_MOST_OVERLAPS = 3
_MOST_COMPARED = 30


class BranchComparison(NamedTuple):
    details: list[BranchChange]
    findings: list[Finding]


def compare(
    context: Context,
    old: Graph,
    new: Graph,
    renamed: Mapping[str, str],
    files: Callable[[], list[str]],
) -> BranchComparison:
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

    return BranchComparison(details, findings)


def summarise(details: Sequence[BranchChange]) -> BranchChanges:
    changes: BranchChanges = {"added": [], "changed": [], "removed": [], "touched": []}
    for detail in details:
        changes[detail["change"]].append(detail["id"])
    return changes


def differing_files(context: Context, paths: Sequence[Path], revision: Revision) -> list[str]:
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
