"""What is remembered between two readings of the same files that have no store.

There are two entries. One holds the finished documents, and is used while nothing that the reading
looked at has changed. The other holds what a store would remember from an import, so that after a
change only the changed files are read.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ...ontology.documents import Document
from ...ontology.errors import StoreError
from ...queries.memory import MemoryGraph
from ..core import git
from ..core.context import Context, FileView, ReadOptions
from ..core.project import absolute, git_root, marked_root
from ..store.codec import MALFORMED, decode_all, encode, to_text
from .cache_folder import find_cache_folder, read_entry, write_entry
from .inputs import ObservedDisk, are_unchanged, code_digest


class Parts(NamedTuple):
    """What single files said, and what the linkers learned."""

    files: Mapping[str, Any]
    """The entries of a `FileCache`."""
    documents: Mapping[str, list[Document]]
    memory: dict[str, Any]
    """`Linking.memory`."""
    roots: list[str]
    """`ObservedDisk.roots`."""


class ViewCache:
    def __init__(
        self, folder: Path, context: Context, paths: Sequence[Path], options: ReadOptions
    ) -> None:
        self._folder, self._paths, self._options = folder, paths, options
        self._clock = context.clock
        self.disk = ObservedDisk()
        project = context.project
        asked = Path.cwd(), project.root, project.anchor, list(paths)
        self._view_key = git.digest(("view", asked, options))
        self._parts_key = git.digest(("parts", asked, options._replace(reports_malformed=False)))
        # Settings name files by way of links, and the folders above say what a file belongs to.
        tops = {path if path.is_dir() else path.parent for path in (*paths, project.root)}
        above = [(git_root(top), marked_root(top)) for top in sorted(tops)]
        self._repositories = {root for root, _ in above if root}
        places = above, project.paths
        self._edition = git.digest((code_digest(), context.extensions, project.settings, places))

    @classmethod
    def open(
        cls, context: Context, paths: Sequence[Path], options: ReadOptions
    ) -> "ViewCache | None":
        """Returns None where nothing is to be remembered."""
        folder = None if options.at else find_cache_folder()
        if folder is None:
            return None
        owned = (*paths, *map(git_root, paths), marked_root(context.project.root))
        if any(top and folder.is_relative_to(absolute(top)) for top in owned):
            return None
        return cls(folder, context, paths, options)

    def clock(self) -> datetime:
        """Returns the time. A reading that asks for it may come out otherwise a moment later."""
        self.disk.is_repeatable = False
        return self._clock()

    def recall_view(self) -> FileView | None:
        entry = self._read(self._view_key, lambda header: are_unchanged(header["inputs"]))
        if entry is None:
            return None
        header, documents = entry
        return FileView(
            MemoryGraph.of(documents),
            Path.cwd(),
            self._paths,
            self._options,
            header["skipped"],
            header["notes"],
            [],
            header["near_misses"],
        )

    def keep_view(self, view: FileView) -> None:
        inputs = self.disk.inputs()
        # A file may be unreadable for a passing reason that leaves no trace on it.
        if inputs and not view.unreadable:
            header = {"inputs": inputs, "skipped": view.skipped, "notes": view.notes}
            header["near_misses"] = view.near_misses
            self._write(self._view_key, header, list(view.graph.by_node.values()))

    def recall_parts(self) -> Parts:
        """Also starts observing the repositories, whose names go into ids."""
        for root in self._repositories:
            self.disk.commit(root)
        entry = self._read(self._parts_key, lambda header: True)
        if entry is None:
            return Parts({}, {}, {}, [])
        header, documents = entry[0], iter(entry[1])
        by_file = {path: list(islice(documents, n)) for path, n in header["counts"].items()}
        return Parts(header["files"], by_file, header["memory"], header["roots"])

    def keep_parts(self, parts: Parts) -> None:
        counts = {path: len(documents) for path, documents in parts.documents.items()}
        # How a table was read before is for a store to remember; here only this call counts.
        files = {
            path: {"state": memo["state"], "answers": memo["answers"]}
            for path, memo in parts.files.items()
        }
        header = {"files": files, "counts": counts, "memory": parts.memory, "roots": parts.roots}
        self._write(self._parts_key, header, list(chain.from_iterable(parts.documents.values())))

    def _read(
        self, key: str, is_usable: Callable[[Any], bool]
    ) -> tuple[Any, list[Document]] | None:
        lines = read_entry(self._folder, key)
        if lines[:1] != [self._edition]:
            return None
        try:
            header = json.loads(lines[1])
            return (header, decode_all(lines[2:])) if is_usable(header) else None
        except (*MALFORMED, StoreError):
            return None

    def _write(self, key: str, header: Mapping[str, Any], documents: list[Document]) -> None:
        try:
            lines = list(map(encode, documents))
            # JSON would turn a number that is a key into text, for one.
            if decode_all(lines) == documents:
                write_entry(self._folder, key, [self._edition, to_text(header), *lines])
        except (*MALFORMED, StoreError, RecursionError):
            return
