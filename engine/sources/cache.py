"""The cache of what each file said at the last import, valid while the file stays as it was."""

import zlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ... import formats, ontology
from ..core.filesystem import Tree
from .reader import Source


class FileCache:
    def __init__(self, tree: Tree, known: Mapping[str, Any] | None, settings: object) -> None:
        """With nothing `known`, not even an empty mapping, nothing is remembered either."""
        self.learned: dict[str, Any] = {}
        """The entry of each file that was asked about."""
        self._tree = tree
        self._known = known
        self._version = known is not None and zlib.crc32(repr(settings).encode(), code_digest())

    def answer(self, source: Source, question: str, find: Callable[[], Any]) -> Any:
        """The remembered answer about a file, or else what `find` gives, which is remembered."""
        answers = self.answers(source)
        if question not in answers:
            answers[question] = find()
        return answers[question]

    def answers(self, source: Source) -> dict[str, Any]:
        if source.path not in self.learned:
            stamp = None if self._known is None else self._tree.stamp(source.file)
            state = stamp and [*stamp, self._version]
            old = (self._known or {}).get(source.path)
            answers = dict(old["answers"]) if state and old and old["state"] == state else {}
            self.learned[source.path] = {"state": state, "answers": answers}
        return self.learned[source.path]["answers"]


@cache
def code_digest() -> int:
    """A new release may read the same file better, so its code is part of what must not change."""
    digest = 0
    for folder in (*formats.__path__, *ontology.__path__, Path(__file__).parents[1]):
        for file in sorted(Path(folder).rglob("*.*")):
            if file.suffix in (".py", ".toml", ".lark"):
                digest = zlib.crc32(file.read_bytes(), digest)
    return digest
