"""What a record needs beside its text to be shown: its images, and its repository's web address.

Both are read from the checkout. An import keeps them in the store, for a server that has none.
"""

import base64
import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...formats.markup import markup_of
from ...formats.rendering.images import SUFFIXES, Image, may_name_image, safe_image
from ...ontology.documents import Document
from ...ontology.errors import InputError
from ..core.context import Context
from ..core.filesystem import Disk, Tree
from ..core.git import origin
from ..core.project import git_root, is_under, relative
from ..store.writer import Transaction, read_memo, read_memos

LARGEST_IMAGE = 10 * 2**20

_CONTENTS, _RECORDS, _HOSTS = "image", "record-images", "repository-host"
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*://|//|data:")
# Where site generators keep what an address from the site's root leads to.
_SITE_FOLDERS = ("", "static", "public")


def web_address(root: Path) -> str | None:
    """Returns where a repository's `origin` is browsed, without any user name or token."""
    remote = origin(root)
    # A host without a dot is an alias in someone's SSH settings.
    if not (remote and "." in remote.host):
        return None
    scheme = "http" if remote.scheme == "http" else "https"
    port = remote.port if remote.scheme in ("http", "https") else ""
    return f"{scheme}://{remote.host}{port}/{remote.path}"


def local_path(target: str) -> str | None:
    """Returns the path in a link's target, or None if it leads to another site."""
    path = unquote(target.partition("#")[0].partition("?")[0]).strip().replace("\\", "/")
    return path if path and path.isprintable() and not _SCHEME.match(path) else None


def read_image(tree: Tree, record: Path, target: str, project: Path) -> Image | None:
    """Reads the image that a record's file refers to, if it lies inside the record's repository.

    Outside git, the bound is the project's folder, or else the record's own.
    """
    path = local_path(target)
    if not path or not path.lower().endswith(SUFFIXES):
        return None
    folder = record.parent.resolve()
    bound = git_root(folder) or (project if folder.is_relative_to(project) else folder)
    for candidate in _candidates(folder, path, bound):
        with suppress(InputError, OSError, RuntimeError):
            file = candidate.resolve()
            is_inside = file.is_relative_to(bound) and ".git" not in file.relative_to(bound).parts
            if is_inside and tree.kind(file) == "file":
                return safe_image(tree.read(file, path, LARGEST_IMAGE))
    return None


def _candidates(folder: Path, path: str, bound: Path) -> Iterator[Path]:
    above = [each for each in (folder, *folder.parents) if each.is_relative_to(bound)]
    if path.startswith("/"):
        yield from (top / site / path.lstrip("/") for top in above[::-1] for site in _SITE_FOLDERS)
    else:
        yield folder / path
        # Antora keeps the images of a module's pages in a folder of their own.
        yield from (top / "images" / path for top in above if (top / "pages").is_dir())


def keep_attachments(
    transaction: Transaction,
    context: Context,
    tops: Sequence[str],
    documents: Iterable[Document],
) -> None:
    """Makes the store hold what the records under `tops` refer to now, and nothing unused."""
    texts: dict[str, list[str]] = {}
    for document in documents:
        if document.is_record and document.origin:
            texts.setdefault(document.text_path, []).append(document.fields["body"])
    before = read_memos(transaction.connection, _RECORDS)
    after = {path: memo for path, memo in before.items() if not is_under(path, tops)}
    had, stored = _image_names(before), _image_names(before)
    for path, bodies in texts.items():
        if not any(map(may_name_image, bodies)):
            continue
        memo = after[path] = _with_targets(path, bodies, before.get(path))
        for target in memo["images"]:
            image = read_image(Disk(), context.base / path, target, context.project.root)
            name = memo["images"][target] = image and image.name
            if image and name and name not in stored:
                transaction.write_memos(_CONTENTS, {name: base64.b64encode(image.content).decode()})
                stored.add(name)
    transaction.write_memos(_CONTENTS, dict.fromkeys(had - _image_names(after)))
    changed = [path for path in before | after if before.get(path) != after.get(path)]
    transaction.write_memos(_RECORDS, {path: after.get(path) for path in changed})
    roots = {git_root(context.base / folder) for folder in set(map(posixpath.dirname, texts))}
    hosts = {relative(root, context.base): web_address(root) for root in roots if root}
    transaction.write_memos(_HOSTS, hosts)


def _with_targets(path: str, bodies: list[str], earlier: Mapping[str, Any] | None) -> Any:
    """Starts a record's memo. Its text is parsed only if it has changed."""
    digest = hashlib.sha256("\0".join(bodies).encode(errors="replace")).hexdigest()
    if earlier and earlier["text"] == digest:
        return {"text": digest, "images": dict.fromkeys(earlier["images"])}
    from ...formats.rendering.safe_html import image_targets

    targets = (target for body in bodies for target in image_targets(body, markup_of(path)))
    return {"text": digest, "images": dict.fromkeys(filter(local_path, targets))}


def _image_names(memos: Mapping[str, Any]) -> set[str]:
    return {name for memo in memos.values() for name in memo["images"].values() if name}


def stored_image(context: Context, record_path: str, target: str) -> Image | None:
    with context.store("An image").snapshot() as graph:
        memo = read_memo(graph.connection, _RECORDS, record_path)
        name = memo and memo["images"].get(target)
        content = name and read_memo(graph.connection, _CONTENTS, name)
    return Image(name.rpartition(".")[2], base64.b64decode(content)) if content else None


def stored_hosts(context: Context) -> dict[str, str]:
    """Returns the web address of each imported repository, by the path of its root."""
    store = context.store("A repository's address")
    if not store.exists():
        return {}
    with store.snapshot() as graph:
        return read_memos(graph.connection, _HOSTS)
