"""The `named` finder: the files, folders and types that a record names."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from .addresses import parse_address
from .code import SOURCE_SUFFIXES, is_code_path, looks_like_file_name
from .prose import Prose
from .repository import Repository

PATH, LINK, TYPE = "path", "link", "type"

_CODE_SPAN = re.compile(r"`([^`\n]{2,400})`")
_PATH = re.compile(r"[\w.@()\[\]$+/-]{2,300}")
# It starts at a slash, which `re` finds quickly. `_BARE_START` then looks back from there.
_BARE_END = re.compile(r"/[\w./-]{0,200}\w\.[a-z]{1,6}(?![\w/-])")
_BARE_START = re.compile(r"(?:\A|(?<=[\s(（\"']))[\w.-]{1,100}\Z")
_PLACE_IN_FILE = re.compile(r"(?::\d[\d:,–-]*|#.*|::.*|/\*\*?(?:/\*)?)\Z")
_TYPE = re.compile(
    r"(?=\w{0,40}[a-z]\d{0,4}[A-Z]|I[A-Z][a-z])([A-Z][A-Za-z\d]{4,80})(?:<.*>|\(.*\)|\.[A-Za-z]\w*(?:\(.*\))?)?"
)
_SEVERAL_WORDS = re.compile(r"[a-z][A-Z]|[a-z\d][-_][A-Za-z\d]")
_SAMPLE = re.compile(r"(?:foo|bar|baz|spam|path/to)[./]|(?:example|sample|test)\.\w+\Z")
_MAX_NAMES = 2_000


class Name(NamedTuple):
    """Something in a record that may name a file or folder. It is stored as a list."""

    written: str
    line: int
    form: str


class Resolved(NamedTuple):
    path: str
    kind: str
    """`file` or `folder`."""


def find_names(prose: Prose) -> Iterator[Name]:
    """Yields the first place of each path, link and type name."""
    seen: set[str] = set()
    for position, written, form in sorted(_candidates(prose)):
        if written not in seen and written.isprintable() and len(seen) < _MAX_NAMES:
            line = prose.line_of(position, written)
            if not prose.lines.is_ignored(line):
                seen.add(written)
                yield Name(written, line, form)


def _candidates(prose: Prose) -> Iterator[tuple[int, str, str]]:
    text, links = prose.text, []
    for start, end, destination in prose.links():
        # The text of a link means what the link leads to, which may be another project's file.
        links.append((start, end))
        path = destination.partition("#")[0].partition("?")[0]
        is_file = parse_address(path) if "://" in path else ":" not in path
        if path and is_file and is_code_path(path.rstrip("/")):
            yield start, path, LINK
    if links:
        text = _blank(text, links)
    spans = []
    for span in _CODE_SPAN.finditer(text):
        spans.append(span.span())
        words = span[1].split()
        for word in words if len(words) == 1 else (word for word in words if "/" in word):
            path = _PLACE_IN_FILE.sub(lambda end: "/" if end[0][0] == "/" else "", word)
            path = path.replace("\\", "/")
            if ("/" in path or looks_like_file_name(path)) and _PATH.fullmatch(path):
                yield span.start(), path, PATH
        if name := _TYPE.fullmatch(span[1]):
            yield span.start(), name[1], TYPE
    text = _blank(text, spans)
    for end in islice(_BARE_END.finditer(text), 5 * _MAX_NAMES):
        if start := _BARE_START.search(text, max(end.start() - 100, 0), end.start()):
            yield start.start(), start[0] + end[0], PATH


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        if start >= position:
            pieces += text[position:start], " " * (end - start)
            position = end
    return "".join([*pieces, text[position:]])


class NameResolver:
    """Resolves the names in the records of one folder."""

    def __init__(self, repository: Repository, folder: str, home: str) -> None:
        """`home` is the folder of the project that the records are about."""
        self._repository = repository
        self._folder = folder
        self._home = home
        self._resolved: dict[tuple[str, str], Resolved | None] = {}

    def resolve(self, name: Name) -> Resolved | None:
        key = name.written, name.form
        if key not in self._resolved:
            self._resolved[key] = self._resolve(name)
        return self._resolved[key]

    def _resolve(self, name: Name) -> Resolved | None:
        repository = self._repository
        if name.form == TYPE:
            files = repository.named(name.written)
            return self._only([f for f in files if f.endswith(SOURCE_SUFFIXES)])
        for path in self._whole_paths(name):
            if repository.is_file(path):
                return Resolved(path, "file") if repository.is_code(path) else None
            if inside := repository.under(path):
                if "/" not in name.written and "." not in name.written:
                    return None
                is_telling = not repository.holds_most_code(path) and not self._holds_records(path)
                if is_telling and repository.has_code(inside):
                    return Resolved(path, "folder")
                return None
        return self._by_end(name.written) if name.form == PATH else None

    def missing_paths(self, name: Name) -> list[str]:
        """Returns the whole paths that a name can mean, if nothing is at any of them."""
        if name.form == TYPE or _SAMPLE.match(name.written) or self.resolve(name):
            return []
        if (address := parse_address(name.written)) and address.is_pinned:
            return []
        repository, paths = self._repository, self._whole_paths(name)
        for path in paths:
            if path in repository.not_checked_out or repository.tree.kind(repository.root / path):
                return []
            is_sparse = not repository.not_checked_out.isdisjoint(repository.under(path))
            if is_sparse or repository.is_beyond(path):
                return []
        return [path for path in paths if repository.is_code(path)]

    def _whole_paths(self, name: Name) -> list[str]:
        written = name.written
        if "://" in written:
            address = parse_address(written)
            is_ours = address and address.repository == self._repository.name.lower()
            return [address.path] if address and is_ours and address.path.isprintable() else []
        if name.form == LINK:
            written = unquote(written)
        if written.startswith("/"):
            # In code font, /users is more often a route than a folder.
            is_route = name.form == PATH and written.count("/") == 1 and "." not in written
            starts = [] if is_route else [""]
        elif name.form == LINK or written.startswith("../"):
            starts = [self._folder]
        else:
            starts = [self._home, ""]
        paths = (posixpath.normpath(posixpath.join(s, written.lstrip("/"))) for s in starts)
        return [
            p for p in dict.fromkeys(paths) if p.strip(".") and p[:3] != "../" and p.isprintable()
        ]

    def _by_end(self, written: str) -> Resolved | None:
        """Finds the one file that a file name, or the end of a path, fits."""
        name = written.rpartition("/")[2]
        stem = name.rpartition(".")[0]
        # Any project has a main.go or a config.toml, and the record may mean another's.
        if not stem or written[0] in "./" or not ("/" in written or _SEVERAL_WORDS.search(stem)):
            return None
        return self._only([f for f in self._repository.named(stem) if f.endswith(f"/{written}")])

    def _only(self, files: list[str]) -> Resolved | None:
        repository = self._repository
        files = [
            file for file in files[:50] if repository.is_code(file) and repository.is_file(file)
        ]
        if len(files) > 1 and self._home:
            files = [file for file in files if file.startswith(f"{self._home}/")]
        return Resolved(files[0], "file") if len(files) == 1 else None

    def _holds_records(self, folder: str) -> bool:
        """A folder around the records is their project or its documents, which says nothing."""
        return f"{self._folder}/".startswith(f"{folder}/")
