"""Addresses of files and commits on a repository's host, such as GitHub."""

import posixpath
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from ...formats.markup import SUFFIXES
from ..core.context import Context, FileView
from ..core.project import git_root, relative
from ..sources.attachments import stored_hosts, web_address


class HostedRepository(NamedTuple):
    root: str
    """Its folder, in the form that origins use."""
    address: str | None
    is_at_hand: bool

    def file_address(self, path: str, line: int | None = None) -> str | None:
        """Returns where the host shows a file or folder of its default branch."""
        if not self.address:
            return None
        host = urlsplit(self.address).hostname or ""
        if "bitbucket" in host:
            return f"{self.address}/src/HEAD/{quote(path)}" + (f"#lines-{line}" if line else "")
        address = f"{self.address}/{'-/blob' if 'gitlab' in host else 'blob'}/HEAD/{quote(path)}"
        if not line:
            return address
        return f"{address}{'?plain=1' if path.lower().endswith(SUFFIXES) else ''}#L{line}"

    def commit_address(self, commit: str) -> str | None:
        part = "commits" if "bitbucket" in (self.address or "") else "commit"
        return self.address and f"{self.address}/{part}/{quote(commit)}"


class HostedFile(NamedTuple):
    """A file, as a reader knows it."""

    path: str
    """From the root of its repository."""
    repository: HostedRepository

    def address(self, line: int | None = None) -> str | None:
        return self.repository.file_address(self.path, line)


class Hosts:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_folder: dict[str, HostedRepository] = {}

    def place(self, path: str) -> HostedFile:
        """Locates a path that is in the form that origins use."""
        folder, name = posixpath.split(path)
        if folder not in self._by_folder:
            self._by_folder[folder] = self._repository(folder)
        repository = self._by_folder[folder]
        if repository.root != ".":
            base = self._context.base
            name = relative(base / path, base / repository.root)
        return HostedFile(path if repository.root == "." else name, repository)

    def _repository(self, folder: str) -> HostedRepository:
        base, project = self._context.base, self._context.project.root
        on_disk = (base / folder).resolve()
        if on_disk.is_dir() and (root := git_root(on_disk)):
            return HostedRepository(relative(root, base), web_address(root), is_at_hand=True)
        for root in sorted(self._stored, key=len, reverse=True):
            if on_disk.is_relative_to((base / root).resolve()):
                return HostedRepository(root, self._stored[root], is_at_hand=False)
        # Outside the project, the folders above a record are this machine's own business.
        top = project if on_disk.is_relative_to(project) else on_disk.parent
        return HostedRepository(relative(top, base), None, on_disk.is_dir())

    @cached_property
    def _stored(self) -> dict[str, str]:
        return {} if isinstance(self._context.source, FileView) else stored_hosts(self._context)
