"""Chooses the backend that holds a map. GitHub is used only when it is asked for."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ....ontology.errors import InputError, error_at
from ...core import git
from ...core.context import Context
from ...core.file_edits import read_text, shown
from ...core.project import StrPath, absolute, git_root
from .. import detect
from ..markdown import MarkdownPage
from ..places import MAPS_FOLDER, map_folder_of
from .local import LocalTracker, short_slug
from .tracker import Tracker

if TYPE_CHECKING:
    from .github import GitHubTracker

TRACKER_FILE = ".docs/agents/issue-tracker.md"
_CHOICE = re.compile(
    r"^[^\w\n]*(?:issue tracker|tracker|backend)\b[\s*]*[:—–-]\W*(\w+)", re.I | re.M
)
_STATED_REPOSITORY = re.compile(
    r"^[^\w\n]*repo(?:sitory)?\W{1,40}([\w.-]+/[\w.-]+)`?\s*$", re.I | re.M
)


class Remote(NamedTuple):
    """What a caller says about GitHub."""

    repository: str | None = None
    api_url: str | None = None
    degraded: bool = False


def existing(context: Context, local: StrPath | None, issue: int | None, remote: Remote) -> Tracker:
    if issue is not None:
        _refuse_both(local)
        return _on_github(context, issue, remote)
    _refuse_remote(remote)
    if local is not None:
        path = absolute(local)
        return LocalTracker(map_folder_of(path) if path.is_file() else path, context.clock)
    if _prefers_github(context.project.root):
        message = f"{TRACKER_FILE} says that maps are on GitHub."
        raise InputError("usage", message, "Name the map's issue with --map N.")
    return LocalTracker(_only_map(context.project.root), context.clock)


def start(
    context: Context,
    name: str,
    title: str,
    body: str,
    local: StrPath | None,
    github: bool,
    remote: Remote,
) -> Tracker:
    root = context.project.root
    if github or (local is None and _prefers_github(root)):
        _refuse_both(local)
        tracker = _on_github(context, 0, remote)
    else:
        _refuse_remote(remote)
        folder = root / MAPS_FOLDER / short_slug(name) if local is None else absolute(local)
        tracker = LocalTracker(folder, context.clock)
    tracker.start(title, body)
    return tracker


def _on_github(context: Context, number: int, remote: Remote) -> "GitHubTracker":
    from ....connectors import github
    from .github import GitHubTracker

    api = github.api_address(remote.api_url)
    repository = remote.repository or _repository(context.project.root, github.site_of(api))
    token = github.find_token(api)
    return GitHubTracker(
        lambda: github.GitHub(api, repository, token), number, remote.degraded, context.clock
    )


def _refuse_both(local: StrPath | None) -> None:
    if local is not None:
        raise InputError("usage", "A map is local or on GitHub, not both.", "Leave one out.")


def _refuse_remote(remote: Remote) -> None:
    if any(remote):
        message = "--repo, --api-url and --degraded apply to a map on GitHub."
        raise InputError("usage", message, "Add --map N, or leave them out.")


def _prefers_github(root: Path) -> bool:
    file = root / TRACKER_FILE
    if not file.is_file():
        return False
    page = MarkdownPage(read_text(file))
    text = page.front + "\n".join(block.text for block in page.blocks if block.kind != "CodeBlock")
    choices = {word.lower() for word in _CHOICE.findall(text)}
    if choices not in ({"github"}, {"local"}):
        message = "it does not name exactly one of the backends `github` and `local`."
        hint = "Write `Backend: github` or `Backend: local`, or choose with --local or --map."
        raise error_at(shown(file), 1, "bad-tracker", message, hint)
    return choices == {"github"}


def _repository(root: Path, site: str) -> str:
    if named := os.environ.get("GH_REPO"):
        return named.removeprefix(f"{site}/")
    file = root / TRACKER_FILE
    if file.is_file() and (stated := _STATED_REPOSITORY.search(read_text(file))):
        return stated[1]
    origin = git.origin(git_root(root) or root)
    if origin and origin.host.lower() == site and origin.path.count("/") == 1:
        return origin.path
    if named := os.environ.get("GITHUB_REPOSITORY"):
        return named
    message = f"The repository is not named, and `origin` is not on {site}."
    raise InputError("usage", message, "Give --repo OWNER/NAME, or set GH_REPO.")


def _only_map(root: Path) -> Path:
    if (Path.cwd() / detect.MAP_FILE).is_file():
        return Path.cwd()
    pages = [
        p for top in (MAPS_FOLDER, ".scratch") for p in root.glob(f"{top}/*/{detect.MAP_FILE}")
    ]
    if len(pages) == 1:
        return pages[0].parent
    if pages:
        names = ", ".join(shown(page.parent) for page in sorted(pages))
        raise InputError("ambiguous-map", f"There are maps in {names}.", "Pick one with --local.")
    hint = "Name one with --local DIR or --map N, or chart one with `decisis map new`."
    raise InputError("no-map", f"There is no map in {shown(root / MAPS_FOLDER)}.", hint)
