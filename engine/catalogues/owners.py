"""Gives records, and the source files that realize them, their owners from CODEOWNERS."""

import os
from functools import cache
from pathlib import Path

from ...formats.catalogues.codeowners import NAME, USUAL_PLACES, OwnerRule, parse_codeowners
from ...formats.decoding import decode
from ...ontology.documents import Document
from ...ontology.errors import InputError
from ...ontology.found_link import FoundLink
from ...ontology.limits import RECORD_BYTES
from ...queries.globs import Globs, parse_glob
from ..core import git
from ..core.project import git_root, marked_root, relative
from ..sources.reader import Linking
from ..sources.readers import is_record_file


class OwnersFile:
    """The rules of one CODEOWNERS file."""

    def __init__(self, path: str, rules: list[OwnerRule]) -> None:
        self.path = path
        self._rules = [rule for rule in rules if parse_glob(rule.pattern)]
        self._globs = Globs(rule.pattern for rule in self._rules)

    def deciding(self, path: str, is_folder: bool = False) -> list[OwnerRule]:
        """The last rule of each section that matches a path from the repository's root."""
        names = path.strip("/").split("/")
        last: dict[str, OwnerRule] = {}
        excluded = set()
        for position in self._globs.likely(names):
            rule, glob = self._rules[position], self._globs.globs[position]
            # Unlike in .gitignore, `docs/*` does not reach into the folders of docs.
            is_deep = not rule.pattern.endswith("/*") or rule.pattern == "**/*"
            if glob.matches_itself(names, is_folder) or (is_deep and glob.matches_parent(names)):
                last[rule.section] = rule
                excluded |= {rule.section} if rule.excludes else set()
        return [rule for section, rule in last.items() if rule.owners and section not in excluded]


def owner_of(rules: list[OwnerRule]) -> str:
    return ", ".join(dict.fromkeys(owner for rule in rules for owner in rule.owners))


def add_owners(documents: list[Document], linking: Linking) -> list[Document]:
    """An owner that a record states, or gives in its header, wins."""
    owners_at = cache(lambda root: _read(root, linking))
    root_of = cache(lambda folder: _root(Path(os.path.normpath(folder)), linking))

    def with_owner(document: Document) -> Document:
        is_file = document.implied and document.type == "realization"
        if not (document.origin and document.type and (is_file or is_record_file(document))):
            return document
        file = linking.base / document.origin.path
        if not ((root := root_of(file.parent)) and (owners := owners_at(root))):
            return document
        rules = owners.deciding(relative(file, root), document.fields.get("kind") == "folder")
        if is_file:
            fields = {key: value for key, value in document.fields.items() if key != "owner"}
            return document._replace(fields=fields | ({"owner": owner_of(rules)} if rules else {}))
        if not rules or "owner" in document.merged():
            return document
        line, quote = rules[-1].line, rules[-1].text[:200]
        link = FoundLink(
            link="owner",
            target=owner_of(rules),
            how="field",
            path=owners.path,
            line=line,
            quote=quote,
        )
        return document._replace(fields=document.fields | {"found": [*document.found, link]})

    return list(map(with_owner, documents))


def _root(folder: Path, linking: Linking) -> Path | None:
    """The repository of a folder; outside git, the project, or the path that was asked for."""
    asked = (path for path in (*linking.paths, linking.base) if folder.is_relative_to(path))
    roots = [git_root(folder) or marked_root(folder)]
    roots = roots if roots[0] else list(asked)
    with_owners = (root for root in roots if root and _place(root, linking))
    return next(with_owners, None)


def _place(root: Path, linking: Linking) -> str | None:
    return next((p for p in USUAL_PLACES if linking.tree.kind(root / p) == "file"), None)


def _read(root: Path, linking: Linking) -> OwnersFile | None:
    place = _place(root, linking)
    if not (place and linking.is_wanted(root / place)):
        return None
    path = relative(root / place, linking.base)
    try:
        text = decode(linking.tree.read(root / place, path, RECORD_BYTES), path)
    except InputError as error:
        linking.notes.append(f"No owners are taken from {error.message}")
        return None
    remote = git.origin_url(root) if git_root(root) == root else None
    on_gitlab = place == f".gitlab/{NAME}" or "gitlab" in (remote or "").rpartition("/")[0].lower()
    parsed = parse_codeowners(text, on_gitlab)
    if parsed.bad_lines:
        lines = ", ".join(map(str, parsed.bad_lines[:10]))
        linking.notes.append(f"{path}: as on GitHub, these lines are passed over: {lines}.")
    return OwnersFile(path, parsed.rules)
