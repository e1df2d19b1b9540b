"""The realizations that stand for the files and folders which found links lead to."""

import re
import zlib

from ...ontology.documents import Document, Fault, Origin
from ...ontology.keywords import as_name, is_letter
from ..core.project import Project, relative
from .repository import Repository

_PLAIN_PATH = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_./-]{0,300}")
_GLOB_SIGN = re.compile(r"[*?]| \Z")


class FileEntities:
    """Makes one implied realization for each path, with an id that depends only on the path."""

    def __init__(self, project: Project) -> None:
        self.by_id: dict[str, Document] = {}
        self._project = project
        self._ids: dict[tuple[Repository, str], str] = {}

    def id_of(self, repository: Repository, path: str, kind: str = "file") -> str:
        if (repository, path) not in self._ids:
            id = f"{kind}.{as_name(repository.name)}/{_name(path)}"
            # Two paths may differ only in letter case.
            id = _with_checksum(id, repository.outer(path)) if id in self.by_id else id
            self._ids[repository, path] = id
            self.by_id[id] = self._entity(id, repository, path, kind)
        return self._ids[repository, path]

    def add_fault(self, repository: Repository, path: str, fault: Fault) -> None:
        id = self.id_of(repository, path)
        self.by_id[id] = self.by_id[id].moved(lambda at: at._replace(faults=(*at.faults, fault)))

    def _entity(self, id: str, repository: Repository, path: str, kind: str) -> Document:
        anchor, slash = self._project.anchor, "/" if kind == "folder" else ""
        # Patterns start from the project, or from a repository that lies outside or inside it.
        home, inner = None, path
        if anchor != repository.root:
            if (
                anchor.is_relative_to(repository.root)
                and anchor in (repository.root / path).parents
            ):
                inner = relative(repository.root / path, anchor)
            else:
                home = relative(repository.root, anchor)
        pattern = _GLOB_SIGN.sub(
            r"[\g<0>]", inner if "/" in inner and inner[0] not in "!#" else f"/{inner}"
        )
        pattern = re.sub(r"\[(?![*? ]\])", r"\\[", pattern)
        fields = {"title": path + slash, "kind": kind, "paths": [pattern + slash]}
        origin = Origin(repository.outer(path), repository=home)
        return Document(id, "realization", fields, origin, implied=True)


def _name(path: str) -> str:
    """A keyword has no room for slashes, so they become `--`."""
    if _PLAIN_PATH.fullmatch(path) and "--" not in path:
        return path.lower().replace("/", "--")
    name = "".join(c if is_letter(c) or c in "./-" else "_" for c in path[-300:].lower())
    name = re.sub(r"\A[./-]", "_", name).replace("/", "--")
    return name if _PLAIN_PATH.fullmatch(path.removeprefix(".")) else _with_checksum(name, path)


def _with_checksum(name: str, path: str) -> str:
    return f"{name}-{zlib.crc32(path.encode()):08x}"
