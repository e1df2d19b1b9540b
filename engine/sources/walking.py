"""Walking a folder as git would see it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...queries.globs import Globs
from ..core.filesystem import Tree
from ..core.project import STORE_FOLDER, Project, git_root, relative

# Tools' own folders: large, full of other projects' files, and not always ignored.
_FOREIGN = {".git", ".hg", ".svn", STORE_FOLDER, "node_modules", "site-packages", "__pycache__"}
_IGNORE_FILE_BYTES = 1_000_000


class Folder(NamedTuple):
    path: Path
    name: str
    """Its path as origins and messages give it."""
    files: list[str]
    passed_over: dict[str, str]
    """Entries that are not to be read, and why."""
    is_root: bool
    """Whether it is the top of a repository or project, and so holds all sorts of things."""


class _Rules(NamedTuple):
    folder: Path
    globs: Globs
    reason: str

    def ignores(self, folder: Path, entry: str) -> bool | None:
        """Returns True if a name is ignored, False if it is expressly kept, and else None."""
        if not folder.is_relative_to(self.folder):
            return None
        glob = self.globs.last_match("/".join([*folder.parts[len(self.folder.parts) :], entry]))
        return None if glob is None else not glob.is_negated


def child_name(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def walk(tree: Tree, top: Path, base: Path, project: Project) -> Iterator[Folder]:
    """Yields `top` and the folders below it, each before its children, in name order."""
    excluded = _rules(project.root, project.settings.exclude, "excluded in decisis.toml")
    pending = [(top, relative(top, base), _inherited(tree, top))]
    while pending:
        path, name, rules = pending.pop()
        entries = tree.entries(path, name)
        if "pyvenv.cfg" in entries and path != top:
            continue
        is_repository = ".git" in entries or (path == top and git_root(path) == path)
        rules = _repository_rules(tree, path) if is_repository else rules
        if entries.get(".gitignore") == "file":
            rules = [*rules, *_ignore_file(tree, path, path / ".gitignore")]
        folder = Folder(path, name, [], {}, is_repository or "decisis.toml" in entries)
        below = []
        for entry, kind in sorted(entries.items()):
            if entry in _FOREIGN:
                continue
            if reason := _reason_to_pass(path, entry, kind, [*rules, *excluded]):
                folder.passed_over[entry.encode(errors="replace").decode()] = reason
            elif kind == "folder":
                below.append((path / entry, child_name(name, entry), rules))
            else:
                folder.files.append(entry)
        yield folder
        pending += reversed(below)


def is_excluded(file: Path, project: Project) -> bool:
    rules = _rules(project.root, project.settings.exclude, "")
    return any(rule.ignores(file.parent, file.name) for rule in rules)


def _reason_to_pass(folder: Path, entry: str, kind: str, rules: Sequence[_Rules]) -> str | None:
    name = f"{entry}/" if kind == "folder" else entry
    for rule in reversed(rules):
        if (ignored := rule.ignores(folder, name)) is not None:
            if ignored:
                return rule.reason
            break
    if entry.startswith(("._", ".#", "~$")):
        return "a side file that macOS or an editor left behind"
    if not entry.isprintable() and entry != entry.encode(errors="replace").decode():
        return "its name is not valid Unicode"
    return {"link": "a symbolic link", "other": "not a regular file"}.get(kind)


def _inherited(tree: Tree, top: Path) -> list[_Rules]:
    """Returns the rules from above `top`. None apply if they ignore `top`, which was asked for."""
    root = git_root(top)
    if root is None or root == top:
        return []
    rules = _repository_rules(tree, root)
    for folder in reversed([parent for parent in top.parents if parent.is_relative_to(root)]):
        rules += _ignore_file(tree, folder, folder / ".gitignore")
    return [] if _reason_to_pass(top.parent, top.name, "folder", rules) else rules


def _repository_rules(tree: Tree, root: Path) -> list[_Rules]:
    return _ignore_file(tree, root, root / ".git" / "info" / "exclude")


def _ignore_file(tree: Tree, folder: Path, file: Path) -> list[_Rules]:
    if tree.kind(file) != "file":
        return []
    lines = tree.head(file, _IGNORE_FILE_BYTES).decode("utf-8-sig", "replace").splitlines()
    return _rules(folder, lines, "ignored by git")


def _rules(folder: Path, lines: Iterable[str], reason: str) -> list[_Rules]:
    globs = Globs(lines)
    return [_Rules(folder, globs, reason)] if globs.globs else []
