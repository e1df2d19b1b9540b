"""`history` and `diff` on files: earlier versions of records, read from git."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...formats import adr
from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.errors import InputError
from ...ontology.keywords import name_of
from ...queries.graph import documented, in_order
from ...queries.names import resolve_id
from ..core import git
from ..core.context import Context, FileView
from ..core.filesystem import Disk
from ..core.paging import Window
from ..core.revision import Revision
from ..sources.identity import match_records
from ..sources.loader import Loader
from ..sources.readers import is_record_file
from ..sources.view import graph_of
from ..store.changes import describe_change, kind_of_change
from ..store.log import timestamp
from ..writes.renames import redirect
from .commits import Commit, histories_around
from .linker import by_repository

if TYPE_CHECKING:
    from ..core.results import Page
    from ..store.results import Change, CommitSummary, LoggedChange

_Read = Callable[[], Document | None]


class _Step(NamedTuple):
    """One change to one entity. Its versions are read only if it is shown."""

    id: str
    commit: Commit | None
    """None for what is not committed yet."""
    before: _Read
    after: _Read


def history(
    context: Context, view: FileView, name: str | None, window: Window
) -> Page[LoggedChange]:
    graph = view.graph
    stated = [d for _, d in in_order(graph, documented(graph)) if d.stated and d.origin]
    asked = None if name is None else resolve_id(graph, name, context.locate)
    with _open(context, view, stated, view.options.at) as (repositories, notes):
        steps = [step for repository in repositories for step in repository.steps(asked)]
        if asked is None:
            steps.sort(key=lambda step: _time(step.commit) if step.commit else "~", reverse=True)
        return window.page(steps, lambda shown: [_logged(step, context) for step in shown], notes)


def diff(context: Context, view: FileView, first: str, second: str, window: Window) -> Page[Change]:
    before, after = (_documents_at(context, view, ref) for ref in (first, second))
    renamed = match_records(before.values(), after.values()).new_ids
    before = {renamed.get(id, id): redirect(old, renamed) for id, old in before.items()}
    changes = []
    for id in after | before:
        old, new = before.get(id), after.get(id)
        if kind_of_change(old, new) or (old and new and old.id != id):
            changes.append(change := describe_change(old, new))
            if old and new and old.id != id:
                change["fields"] = {"id": {"before": old.id, "after": id}, **change["fields"]}
    page = window.page_of(changes)
    restated = [c for c in page["items"] if c["change"] == "changed" and "status" in c["fields"]]
    if restated:
        stated = [document for document in after.values() if document.stated and document.origin]
        with _open(context, view, stated, second) as (repositories, _):
            for change in restated:
                steps = (step for each in repositories for step in each.steps(change["id"]))
                if commit := next((step.commit for step in steps if _sets_status(step)), None):
                    change["status_changed_in"] = _summary(commit)
    return page


class _Repository:
    """The files of one git repository, read as each commit left them."""

    def __init__(
        self,
        context: Context,
        view: FileView,
        root: Path,
        files: Sequence[tuple[str, Document]],
        revision: Revision,
        with_uncommitted: bool,
    ) -> None:
        self._root, self._revision = root, revision
        self._loader = Loader(context, revision, view.base, view.options)
        self._disk = Loader(context, Disk(), view.base, view.options)
        self._stated: dict[str, list[Document]] = defaultdict(list)
        for path, document in files:
            self._stated[path].append(document)
        head = revision.commit(root)
        assert head
        self._histories = histories_around(root, head, self._stated)
        self._uncommitted = set(git.changed_files(root, "HEAD", []) if with_uncommitted else ())
        self._read = cache(self._read_file)

    def steps(self, id: str | None) -> Iterator[_Step]:
        """The changes to one entity; with no id, to all, and to the records that were removed."""
        for path, documents in self._stated.items():
            for document in documents:
                if id in (None, document.id):
                    yield from self._steps(path, document, is_alone=len(documents) == 1)
        for path, versions in self._histories.items() if id is None else ():
            is_page = path.lower().endswith(tuple(adr.SUFFIXES))
            if is_page and path not in self._stated and not (self._root / path).exists():
                last = next((version for version in versions if version.action != "D"), None)
                stated = self._read(last.commit.id, last.path) if last else {}
                # A file that is named is taken for a record on little evidence.
                for record in (each for each in stated.values() if facts.slot_of(each)):
                    yield from self._steps(path, record, is_alone=len(stated) == 1)

    def _steps(self, path: str, document: Document, is_alone: bool) -> Iterator[_Step]:
        def version(commit: str | None, path: str) -> Document | None:
            stated = self._read(commit, path)
            if is_alone and len(stated) == 1 and is_record_file(document):
                return next(iter(stated.values()))
            return stated.get(_key(document))

        states: list[tuple[Commit | None, _Read, _Read]] = []
        if self._root / path in self._uncommitted:
            states.append((None, partial(version, "HEAD", path), partial(version, None, path)))
        for commit, name, _, old_name in self._histories.get(path, ()):
            before = partial(version, f"{commit.id}^", old_name)
            states.append((commit, before, partial(version, commit.id, name)))
        for commit, before, after in states:
            if (is_alone and is_record_file(document)) or kind_of_change(before(), after()):
                yield _Step(document.id, commit, before, after)

    def _read_file(self, commit: str | None, path: str) -> dict[str, Document]:
        """What a file stated, without what is derived from other files. None is the disk."""
        if commit is not None and not self._revision.move_to(self._root, commit):
            return {}
        loaded = (self._disk if commit is None else self._loader).load([self._root / path])
        return {_key(each): each for stated in loaded.files.values() for each in stated}


@contextmanager
def _open(
    context: Context, view: FileView, documents: Sequence[Document], ref: str | None
) -> Iterator[tuple[list[_Repository], list[str]]]:
    """The repositories that hold some documents, and notes on the history that they lack."""
    by_root = by_repository(documents, view.base)
    heads = {root: git.find_commit(root, "HEAD") for root in by_root}
    if not any(heads.values()):
        message = (
            "History needs a store or git, and these files have no commit in a git repository."
        )
        raise InputError("needs-store", message, "Commit them, or run `decisis import PATH`.")
    repositories, notes = [], []
    with ExitStack() as stack:
        for root, head in heads.items():
            if head is None:
                notes.append(f"{root.name} has no commit yet.")
                continue
            revision = (
                Revision.of(ref, [root], git.commit_at) if ref else Revision("HEAD", {root: head})
            )
            stack.enter_context(revision)
            repositories.append(_Repository(context, view, root, by_root[root], revision, not ref))
            if git.is_shallow(root):
                notes.append(
                    f"{root.name} is a shallow clone, so its oldest commit seems to add every "
                    "record. `git fetch --unshallow` brings the rest."
                )
        yield repositories, notes


def _documents_at(context: Context, view: FileView, ref: str) -> dict[str, Document]:
    with Revision.of(ref, view.paths, git.commit_at) as revision:
        loader = Loader(context, revision, view.base, view.options)
        loaded = loader.load(view.paths)
        if loaded.errors:
            error = loaded.errors[0]
            raise InputError(
                error.code, f"At {ref}: {error.message}", "Compare with another commit."
            )
        graph = graph_of(loader, loaded)
    return {document.id: document for _, document in in_order(graph, documented(graph))}


def _key(document: Document) -> str:
    """What tells the entities of one file apart, wherever that file has been."""
    return name_of(document.id) if is_record_file(document) else document.id


def _sets_status(step: _Step) -> bool:
    before, after = step.before(), step.after()
    return bool(before and after and before.fields.get("status") != after.fields.get("status"))


def _logged(step: _Step, context: Context) -> LoggedChange:
    before, after = step.before(), step.after()
    change: Change = {"id": step.id, "type": "decision", "change": "changed", "fields": {}}
    if before or after:
        change = describe_change(before, after)
    if (
        before
        and after
        and before.origin
        and after.origin
        and before.origin.path != after.origin.path
    ):
        change["fields"]["path"] = {"before": before.origin.path, "after": after.origin.path}
    change["id"] = step.id
    if step.commit:
        return {"tx": None, "action": "commit", **_summary(step.commit), **change}
    now = timestamp(context.clock())
    return {
        "tx": None,
        "time": now,
        "actor": context.actor,
        "action": "uncommitted",
        "message": None,
        **change,
    }


def _summary(commit: Commit) -> CommitSummary:
    return {
        "commit": commit.id,
        "time": _time(commit),
        "actor": commit.author,
        "message": commit.subject,
    }


def _time(commit: Commit) -> str:
    return timestamp(datetime.fromisoformat(commit.time))
