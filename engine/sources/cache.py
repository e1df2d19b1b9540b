"""The cache of what each file said when it was last read, valid while the file stays as it was."""

import zlib
from collections.abc import Callable, Mapping
from typing import Any

from ...ontology.limits import RECORD_BYTES
from ..core.filesystem import Tree
from .inputs import code_digest
from .reader import Source
from .stamps import content_digest


class FileCache:
    def __init__(self, tree: Tree, known: Mapping[str, Any] | None, settings: object) -> None:
        """With nothing `known`, not even an empty mapping, nothing is remembered either."""
        self.learned: dict[str, Any] = {}
        """The entry of each file that was asked about."""
        self._tree = tree
        self._known = known
        self._version = known is not None and zlib.crc32(repr(settings).encode(), code_digest())

    def answer(self, source: Source, question: str, find: Callable[[], Any]) -> Any:
        """Returns the cached answer about a file, or else calls `find` and caches that."""
        answers = self.answers(source)
        if question not in answers:
            answers[question] = find()
        return answers[question]

    def keep_pending(self, source: Source) -> None:
        """Makes a file that cannot be read count as changed, until it is mended or removed."""
        self.learned[source.path] = {"state": None, "answers": {"read": [None, 1]}}
        if table := self.table(source.path):
            self.learned[source.path]["table"] = table

    def table(self, path: str) -> dict[str, Any]:
        """Returns how an earlier import read a file's rows.

        Unlike an answer, this outlasts an edit.
        """
        return (self._known or {}).get(path, {}).get("table", {})

    def keep_table(self, source: Source, table: dict[str, Any]) -> None:
        self.answers(source)
        self.learned[source.path]["table"] = table

    def companion_digest(self, source: Source) -> list[int] | None:
        """Watches the file that holds a record's text, as if it stated the record itself."""
        if self._known is None or not (source.companion and source.companion_path):
            return None
        file = source.file.with_name(source.companion)
        answers = self.answers(Source(file, source.companion_path))
        if "digest" not in answers:
            answers |= {
                "read": [None, 1],
                "digest": content_digest(self._tree.head(file, RECORD_BYTES)),
            }
        return answers["digest"]

    def answers(self, source: Source) -> dict[str, Any]:
        if source.path not in self.learned:
            stamp = None if self._known is None else self._tree.stamp(source.file)
            state = stamp and [*stamp, self._version]
            old = (self._known or {}).get(source.path)
            answers = dict(old["answers"]) if state and old and old["state"] == state else {}
            self.learned[source.path] = {"state": state, "answers": answers}
        return self.learned[source.path]["answers"]
