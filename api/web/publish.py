"""Writes the explorer's pages as a static site, over nothing but an earlier one."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...engine import KnowledgeBase
from ...engine.core.file_edits import replace_file, shown
from ...engine.core.outputs import is_own_output, require_replaceable, stamped
from ...engine.sources.parallel import spread
from ...ontology.errors import error_at
from ...ontology.keywords import name_of
from ...ontology.text import STOP_WORDS
from . import wording
from .decision_log import log_values, overview_values
from .entity_page import aspects_of, entity_values, impact_values
from .published import PublishedSite
from .templating import STATIC, TEMPLATES

_COMMAND = "publish"
_FOLDERS = ("entity", "impact", "conflicts", "maps", "static", "images")
_IMAGE_NAME = re.compile(r"([0-9a-f]{24})\.\w+")
_MOST_FINDINGS = 200
_CONFLICT_STATUSES = ("open", "resolved", "dismissed")

_Gather = Callable[[PublishedSite], dict[str, Any]]


class _Page(NamedTuple):
    file: str
    path: str
    """Its address in the served explorer, by which the header marks where the reader is."""
    template: str
    gather: _Gather


class _Written(NamedTuple):
    images: dict[str, bytes]
    search_entry: str | None


def publish(base: KnowledgeBase, folder: Path) -> int:
    """Writes the site, and returns how many pages it has."""
    _require_own_folder(folder)
    site = PublishedSite(base)
    pages = list(_pages(site))
    assets = {f"static/{f.name}": f.read_text(encoding="utf-8") for f in sorted(STATIC.iterdir())}
    files = {*(page.file for page in pages), *assets, "static/search-index.js"}
    _prepare(folder, files)
    write = partial(_write_page, site, folder)
    # The front page marks the folder as a site. With the next it also fills what workers inherit.
    first, rest = pages[:2], pages[2:]
    written = [*map(write, first)]
    # Workers would share the connections of a store.
    written += spread(write, rest) if site.browser.reads_files else map(write, rest)
    images = {name: content for page in written for name, content in page.images.items()}
    for name, content in images.items():
        if not os.path.lexists(folder / "images" / name):
            replace_file(folder / "images" / name, content)
    entries = ",\n".join(page.search_entry for page in written if page.search_entry)
    assets["static/search-index.js"] = (
        f"const stopWords = new Set({json.dumps(sorted(STOP_WORDS))});\n"
        f"const searchIndex = [\n{entries}];\n"
    )
    for file, text in assets.items():
        _write(folder / file, text)
    # Without it, GitHub Pages would run Jekyll over the site.
    if not os.path.lexists(folder / ".nojekyll"):
        replace_file(folder / ".nojekyll", b"")
    _remove_stale(folder, files | {f"images/{name}" for name in images})
    return len(pages)


def _pages(site: PublishedSite) -> Iterator[_Page]:
    def page(path: str, template: str, gather: _Gather, id: str = "", **query: str) -> _Page:
        return _Page(site.file_of(path, id, **query) or "", path, template, gather)

    overview = overview_values(site)
    whole_log = log_values(site)
    yield page("/", "log.html", lambda _: whole_log | overview)
    for id in site.entities:
        yield page("/entity/", "entity.html", partial(entity_values, id=id), id)
    for standing in whole_log["counts"]:
        values = log_values(site, standing=standing.key) | overview
        yield page("/", "log.html", lambda _, values=values: values, standing=standing.key)
    yield page("/search", "published_search.html", lambda _: {})
    yield page(
        "/findings", "findings.html", lambda site: {"review": site.review, "most": _MOST_FINDINGS}
    )
    for id in sorted(site.impacts):
        yield page("/impact/", "impact.html", partial(impact_values, name=id), id)
    sections = dict(site.sections)
    if "/matrix" in sections:
        from .matrix_page import matrix_values

        yield page("/matrix", "matrix.html", matrix_values)
    if "/conflicts" in sections:
        from .conflict_page import conflict_values, inbox_values

        for status in _CONFLICT_STATUSES:
            gather = partial(inbox_values, status=status)
            yield page("/conflicts", "inbox.html", gather, status=status)
        for id in _of_type(site, "conflict"):
            yield page("/conflicts/", "conflict.html", partial(conflict_values, id=id), name_of(id))
    if "/maps" in sections:
        from .map_page import board_values, maps_values

        yield page("/maps", "maps.html", maps_values)
        for id in _of_type(site, "map"):
            yield page("/maps/", "board.html", partial(board_values, id=id), id)


def _of_type(site: PublishedSite, type_name: str) -> list[str]:
    return [id for id, entity in site.entities.items() if entity["type"] == type_name]


def _write_page(whole: PublishedSite, folder: Path, page: _Page) -> _Written:
    site = whole.seen_from(page.file)
    values = page.gather(site)
    shared = {"site": site, "address": site.address, "path": page.path}
    _write(folder / page.file, TEMPLATES.get_template(page.template).render(shared | values))
    entry = _search_entry(whole, values) if page.path == "/entity/" else None
    return _Written(site.images, entry)


def _search_entry(site: PublishedSite, values: dict[str, Any]) -> str:
    entity, standing = values["entity"], values["standing"]
    text = values["article"].text if "article" in values else "\n".join(values["prose"].values())
    aspects = [f"type/{entity['type']}", *aspects_of(entity), *entity.get("outcomes", ())]
    entry = {
        "address": site.entity(entity["id"]),
        "title": wording.label(entity),
        "number": entity.get("number"),
        "day": wording.day_in_words(entity.get("date", "")),
        "standing": standing,
        "aspects": aspects,
        "gist": wording.gist(entity),
        "text": text,
    }
    return json.dumps(entry, separators=(",", ":"))


def _write(file: Path, text: str) -> None:
    content = stamped(file, text, _COMMAND).encode(errors="replace")
    # A new file has no reader yet, so it is spared the temporary one.
    with suppress(OSError), file.open("xb") as stream:
        stream.write(content)
        stream.flush()
        return
    replace_file(file, content)


def _require_own_folder(folder: Path) -> None:
    """Admits a new folder, an earlier site, or a branch that is ready for GitHub Pages."""
    if not os.path.lexists(folder) or is_own_output(folder / "index.html", _COMMAND):
        return
    with suppress(OSError):
        if all(name.startswith(".") or name == "CNAME" for name in os.listdir(folder)):  # noqa: PTH208
            return
    message = "is neither empty nor a site that `decisis publish` wrote. It is left as it is."
    raise error_at(shown(folder), None, "not-own-output", message, "Name a new folder.")


def _prepare(folder: Path, files: set[str]) -> None:
    """Makes the folders, once it is certain that no file of somebody else's is in the way."""
    for file in sorted(files) if folder.exists() else ():
        require_replaceable(folder / file, _COMMAND)
    for inner in {"images", *(file.rpartition("/")[0] for file in files)}:
        try:
            (folder / inner).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message, hint = f"cannot be made: {error.strerror}.", "Check the folder above it."
            raise error_at(shown(folder / inner), None, "unwritable-file", message, hint) from None


def _remove_stale(folder: Path, kept: set[str]) -> None:
    """Removes the pages and images of the earlier site that this one lacks."""
    candidates = [file.name for file in folder.glob("*.html")]
    emptied = []
    for top in _FOLDERS:
        for parent, _, names in os.walk(folder / top, topdown=False):
            inner = Path(parent).relative_to(folder).as_posix()
            candidates += (f"{inner}/{name}" for name in names)
            emptied.append(Path(parent))
    for file in (folder / name for name in candidates if name not in kept):
        if is_own_output(file, _COMMAND) or _is_own_image(file):
            file.unlink()
    for parent in emptied:
        with suppress(OSError):
            parent.rmdir()


def _is_own_image(file: Path) -> bool:
    """An image can bear no mark, but is named after the hash of its content."""
    name = _IMAGE_NAME.fullmatch(file.name)
    return bool(
        name and file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest()[:24] == name[1]
    )
