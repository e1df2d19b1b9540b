"""The linker that gives each record its `first_committed`, `last_changed` and `committers`."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from ...formats.display import counted, one_line
from ...ontology.documents import Document, Fields
from ...ontology.errors import InputError
from ...ontology.vocabulary import FROM_GIT
from ..core import git
from ..core.project import git_root, relative
from ..sources.inputs import code_digest
from ..sources.reader import Linking
from ..sources.readers import is_record_file
from .commits import Version, folders_around, read_histories


def add_git_dates(documents: list[Document], linking: Linking) -> list[Document]:
    records = [
        document
        for document in documents
        if is_record_file(document) and document.origin and document.origin.path in linking.files
    ]
    dates: dict[str, Fields] = {record.id: {} for record in records}
    for root, files in by_repository(records, linking.base).items():
        by_path = _dates_by_path(root, files, linking)
        sharing = Counter(path for path, _ in files)
        for path, record in files:
            # The commits of a file that holds many records say nothing about any one of them.
            if sharing[path] == 1:
                dates[record.id] = by_path.get(path, {})
    return [_with_dates(d, dates[d.id]) if d.type and d.id in dates else d for d in documents]


def by_repository(
    records: Iterable[Document], base: Path
) -> dict[Path, list[tuple[str, Document]]]:
    """The records in each git repository, with their paths from its root."""

    @cache
    def locate(folder: str) -> tuple[Path, str] | None:
        path = Path(os.path.normpath(base / folder))
        root = git_root(path)
        return root and (root, "".join(f"{part}/" for part in path.relative_to(root).parts))

    found = defaultdict(list)
    for record in records:
        assert record.origin
        folder, _, name = record.origin.path.rpartition("/")
        if place := locate(folder):
            found[place[0]].append((place[1] + name, record))
    return found


def _dates_by_path(
    root: Path, files: Sequence[tuple[str, Document]], linking: Linking
) -> dict[str, Fields]:
    """Empty if git cannot tell. A note says why, where some record has no date of its own."""
    undated = sum("date" not in record.fields for _, record in files)

    def note(text: str) -> None:
        if undated:
            linking.notes.append(f"{counted(undated, 'record')} without a date: {text}")

    if git.is_shallow(root):
        note(f"git gives none, as {root.name} is a shallow clone. Run `git fetch --unshallow`.")
        return {}
    try:
        head = linking.tree.commit(root) or git.find_commit(root, "HEAD")
        dates = _read_dates(root, head, [path for path, _ in files], linking) if head else {}
    except InputError as error:
        note(f"git gives none. {one_line(error.message, 200)}")
        return {}
    if git.is_partial(root):
        note(
            f"{root.name} is a partial clone, so one that was renamed and edited at once looks new."
        )
    return dates


def _read_dates(root: Path, head: str, paths: list[str], linking: Linking) -> dict[str, Fields]:
    """Returns the dates of the files in the folders of some records, as remembered or from git."""
    memory, key = linking.memory, f"dates {relative(root, linking.base)}"
    folders = folders_around(paths)
    setup = None if memory is None else git.setup_digest(root)
    edition = setup and git.digest((head, folders, setup, code_digest()))
    if memory and edition and key in memory and memory[key]["edition"] == edition:
        return memory[key]["dates"]
    histories = read_histories(root, head, folders).items()
    dates = {path: _dates(versions) for path, versions in histories if versions[0].action != "D"}
    if memory is not None and edition:
        memory[key] = {"edition": edition, "dates": dates}
    return dates


def _dates(versions: Sequence[Version]) -> Fields:
    commits = [version.commit for version in reversed(versions)]
    days = [commit.time[:10] for commit in commits]
    dates: Fields = {"first_committed": min(days), "last_changed": max(days)}
    names = list(dict.fromkeys(filter(None, (one_line(commit.author) for commit in commits))))
    return dates | {"committers": names} if names else dates


def _with_dates(record: Document, dates: Fields) -> Document:
    """A record that comes back from a store still has the dates of its last import."""
    stated = {name: value for name, value in record.fields.items() if name not in FROM_GIT}
    return record._replace(fields=stated | dates)
