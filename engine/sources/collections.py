"""Naming the folders of records. The name is part of each id, so it must not drift."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...ontology.keywords import as_name
from ..core.context import ReadOptions
from ..core.git import repository_name
from ..core.project import Project, absolute, git_root


class Named(NamedTuple):
    name: str
    assume_status: str | None


class _Candidate(NamedTuple):
    """The name that a folder gets unless another has it too."""

    parts: list[str]
    parents: list[str]
    """The folders above, nearest first, which can tell it from a namesake."""

    def name(self, depth: int) -> str:
        return ".".join(as_name(part) for part in [*self.parents[:depth][::-1], *self.parts])[-300:]


def name_collections(
    folders: Iterable[Path],
    tops: Sequence[Path],
    project: Project,
    options: ReadOptions,
    remembered: Mapping[Path, Any],
) -> dict[Path, Named]:
    """Returns a name for each folder, distinct from the others and from those a store remembers."""
    folders = sorted(set(folders))
    given = {folder: _given(folder, folders, tops, project, options) for folder in folders}
    kept = {
        folder: memo["name"]
        for folder, memo in remembered.items()
        if not given.get(folder) and (folder in given or folder.is_dir())
    }
    candidates = {
        folder: given[folder] or _derived(folder) for folder in folders if folder not in kept
    }
    names = kept | _tell_apart(candidates, set(kept.values()))
    return {
        folder: Named(names[folder], _assumed(folder, project, options, remembered))
        for folder in folders
    }


def _given(
    folder: Path,
    folders: Sequence[Path],
    tops: Sequence[Path],
    project: Project,
    options: ReadOptions,
) -> _Candidate | None:
    if options.collection:
        top = next((top for top in tops if folder.is_relative_to(top)), folder)
        anchor = Path(os.path.commonpath([f for f in folders if f.is_relative_to(top)]))
        return _candidate(options.collection, anchor, folder)
    for anchor, collection in _configured(folder, project):
        if collection.name:
            return _candidate(collection.name, anchor, folder)
    return None


def _derived(folder: Path) -> _Candidate:
    if root := git_root(folder):
        return _candidate(repository_name(root), root, folder)
    return _candidate(folder.name or "root", folder, folder)


def _candidate(name: str, anchor: Path, folder: Path) -> _Candidate:
    above = [part for part in reversed(anchor.parts[1:]) if part]
    parents = above[1:] if anchor.name == name else above
    return _Candidate([name, *folder.relative_to(anchor).parts], parents)


def _tell_apart(candidates: Mapping[Path, _Candidate], taken: set[str]) -> dict[Path, str]:
    depths = dict.fromkeys(candidates, 0)
    while True:
        names = {folder: candidate.name(depths[folder]) for folder, candidate in candidates.items()}
        uses = Counter([*names.values(), *taken])
        clashing = [folder for folder, name in names.items() if uses[name] > 1]
        deeper = [folder for folder in clashing if depths[folder] < len(candidates[folder].parents)]
        if not deeper:
            # Only folders that differ in nothing but case or punctuation are left.
            return names | {folder: f"{names[folder]}-{n}" for n, folder in enumerate(clashing, 1)}
        for folder in deeper:
            depths[folder] += 1


def _assumed(
    folder: Path, project: Project, options: ReadOptions, remembered: Mapping[Path, Any]
) -> str | None:
    choices = [
        options.assume_status,
        *(collection.assume_status for _, collection in _configured(folder, project)),
        project.settings.assume_status,
        remembered.get(folder, {}).get("assume_status"),
    ]
    return next(filter(None, choices), None)


def _configured(folder: Path, project: Project) -> list[tuple[Path, Any]]:
    """Returns the configured collections that hold a folder, innermost first."""
    anchored = [(absolute(project.root / c.path), c) for c in project.settings.collections]
    holding = [pair for pair in anchored if folder.is_relative_to(pair[0])]
    return sorted(holding, key=lambda pair: -len(pair[0].parts))
