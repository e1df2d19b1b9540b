"""Parses the address of a file on GitHub, GitLab, Bitbucket and the like."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_FILE_URL = re.compile(
    r"https?://[^/]+/(?:[^/]+/){0,5}?(?P<owner>[^/]+)/(?P<name>[^/]+)/(?:-/)?"
    r"(?:blob|tree|raw|src(?:/branch)?)/(?P<ref>[^/]+)/(?P<path>[^?#]+)"
)
_RAW_URL = re.compile(
    r"https://raw\.githubusercontent\.com/(?P<owner>[^/]+)/(?P<name>[^/]+)/(?:refs/heads/)?"
    r"(?P<ref>[^/]+)/(?P<path>[^?#]+)"
)
_MAIN_BRANCHES = ("main", "master", "trunk", "develop", "HEAD")


class FileAddress(NamedTuple):
    owner: str
    repository: str
    """Like `owner`, in lower case."""
    path: str
    is_pinned: bool
    """Whether it names a commit, tag or side branch, and so outlives a rename."""


def parse_address(url: str) -> FileAddress | None:
    if not (match := _RAW_URL.match(url) or _FILE_URL.match(url)):
        return None
    path, is_pinned = unquote(match["path"]).rstrip("/"), match["ref"] not in _MAIN_BRANCHES
    return FileAddress(match["owner"].lower(), match["name"].lower(), path, is_pinned)
