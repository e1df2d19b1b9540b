"""The git commits that a report stands on."""

from typing import NamedTuple

from ...ontology.errors import InputError
from ..core import git
from ..core.context import Context, FileView
from ..core.project import STORE_FOLDER, git_root


class Checkout(NamedTuple):
    repository: str
    commit: str
    date: str
    is_modified: bool
    """Whether files differ from that commit."""


def checkouts(context: Context) -> list[Checkout]:
    """The repositories of the files that were read, or of a store's project."""
    source, project = context.source, context.project
    if isinstance(source, FileView):
        paths, at = source.paths, source.options.at
    else:
        # Which commit an earlier state of the store came from is not known.
        paths, at = [project.root, *project.paths] if context.as_of is None else [], None
    found = []
    for root in dict.fromkeys(filter(None, map(git_root, paths))):
        try:
            commit = git.commit_at(root, at or "HEAD")
            date = git.run(root, "show", "-s", "--no-show-signature", "--format=%cs", commit, "--")
            changed = [] if at else git.changed_files(root, "HEAD", [])
        except InputError:
            continue  # It has no commit yet.
        is_modified = any(STORE_FOLDER not in f.parts and f.suffix != ".html" for f in changed)
        found.append(
            Checkout(git.repository_name(root), commit, date.decode().strip(), is_modified)
        )
    return found
