"""Joins the entries of catalogues to each other and to records.

An import also hands it the entries that the store holds, and it works every link out anew, so
the order in which files were imported makes no difference.
"""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...formats.catalogues import backstage
from ...formats.catalogues.entries import unresolved, with_links
from ...formats.catalogues.oscal_linking import link_oscal
from ...ontology import facts
from ...ontology.documents import Document, Fault
from ...ontology.found_link import FoundLink
from ...ontology.keywords import code_key, name_of, parse_keyword
from ...ontology.vocabulary import LINKS
from ..core import git
from ..core.project import git_root, is_under, relative
from ..finders.options import find_options
from ..sources.reader import Linking
from ..sources.readers import is_record_file
from .owners import add_owners

_TREE_URL = re.compile(
    r"\w+://[^/]+/(?:[^/]+/)*?([^/]+?)(?:\.git)?(?:/(?:-/)?(?:tree|blob)/[^/]+(.*))?/?"
)
_NOTED = ("catalogue-present", "table-row-whole", "table-row-used", "table-cell-readable")
_MOST_NOTED = 10
_RECORD_NUMBER = re.compile(r"adr[-_ ]?0*([0-9]{1,9})", re.IGNORECASE)


def link_catalogues(documents: list[Document], linking: Linking) -> list[Document]:
    finds_fields = "field" in find_options(linking.context.project.settings).finders
    if any(map(_format_of, documents)):
        documents = _without_repeats(link_oscal(documents))
        names = _Names(documents)
        documents = [_with_references(document, names) for document in documents]
        documents = _with_service_folders(documents, linking, finds_fields)
        _pass_on_notes(documents, linking)
    return add_owners(documents, linking) if finds_fields else documents


def _format_of(document: Document) -> str | None:
    return document.origin and document.origin.catalogue


def _memo(document: Document) -> Mapping[str, Any]:
    return (_format_of(document) and document.origin and document.origin.memo) or {}


def _without_repeats(documents: list[Document]) -> list[Document]:
    """Keeps the first of two Backstage entities with one name, as Backstage does."""
    kept: list[Document] = []
    places: dict[str, int] = {}
    for document in documents:
        if not (document.origin and _format_of(document) == backstage.FORMAT):
            kept.append(document)
        elif (place := places.setdefault(document.id, len(kept))) == len(kept):
            faults = (f for f in document.origin.faults if f.invariant != "catalogue-entry-unique")
            kept.append(document._replace(origin=document.origin._replace(faults=(*faults,))))
        elif origin := kept[place].origin:
            message = f"{document.origin.path} states it too, and is passed over."
            fault = Fault("catalogue-entry-unique", message, "Rename one of them.", origin.line)
            kept[place] = kept[place]._replace(
                origin=origin._replace(faults=(*origin.faults, fault))
            )
    return kept


class _Names:
    """Finds what a cell or a reference names: a whole id, a row's id, a code or a record."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.by_id = {document.id: document for document in documents if document.type}
        self._by_code: dict[str, list[Document]] = defaultdict(list)
        for document in self.by_id.values():
            codes = {facts.code_of(document), _memo(document).get("code", "")}
            if _format_of(document) and document.type == "realization":
                codes |= {name_of(document.id), document.fields.get("title", "")}
            if is_record_file(document) and "number" in document.fields:
                codes.add(f"adr-{document.fields['number']}")
            for key in {code_key(code) for code in codes if code}:
                self._by_code[key].append(document)

    def find(self, name: str, link: str, source: Document) -> str | None:
        if keyword := parse_keyword(name) if "/" in name else None:
            # A table that gives a whole id means it. Backstage refers to other repositories.
            return (
                keyword if keyword in self.by_id or _format_of(source) != backstage.FORMAT else None
            )
        number = _RECORD_NUMBER.fullmatch(name)
        types = next(ends for starts, ends in LINKS[link].joins if source.type in starts)
        keys = {code_key(name), f"adr-{number[1]}" if number else ""}
        fitting = {d.id: d for key in keys for d in self._by_code.get(key, ()) if d.type in types}
        path = source.origin and source.origin.path
        near = [id for id, d in fitting.items() if d.origin and d.origin.path == path]
        found = near or list(fitting)
        return found[0] if len(found) == 1 else None

    def domain(self, document: Document) -> str | None:
        """A Backstage entity's domain, or that of the system that it is part of."""
        chain = [document]
        for each in chain:
            if domain := _memo(each).get("domain"):
                return domain
            wholes = (self.by_id.get(id) for id in _memo(each).get("links", {}).get("part_of", ()))
            chain += [whole for whole in wholes if whole and whole not in chain]
        return None


def _with_references(document: Document, names: _Names) -> Document:
    if not (document.origin and (wanted := _memo(document).get("links"))):
        return document
    fields: dict[str, Any] = {}
    faults = []
    for link, written in wanted.items():
        found = {name: names.find(name, link, document) for name in written}
        fields[link] = [id for id in dict.fromkeys(found.values()) if id and id != document.id]
        if absent := [name for name, id in found.items() if id is None]:
            line = document.origin.place(link)["line"]
            faults.append(unresolved(f"Its `{link}` names", absent, line))
    if _format_of(document) == backstage.FORMAT:
        fields["domain"] = names.domain(document)
    return with_links(document, fields, faults)


def _with_service_folders(
    documents: list[Document], linking: Linking, finds_fields: bool
) -> list[Document]:
    """Gives Backstage's components their `paths`, and the records in their `adr-location`."""
    paths: dict[str, list[str]] = {}
    homes: list[tuple[str, Document]] = []
    for service in (d for d in documents if _format_of(d) == backstage.FORMAT):
        assert service.origin
        file, memo = linking.base / service.origin.path, _memo(service)
        source = _local_folder(memo["source"], file.parent) if "source" in memo else file.parent
        # A file that lists many components says nothing of where each one's code is.
        has_own_folder = "source" in memo or file.name.lower() in backstage.USUAL_NAMES
        if service.fields["kind"] == "component":
            paths[service.id] = (
                _globs(source, service, linking) if source and has_own_folder else []
            )
        is_url = "://" in memo.get("records", "")
        start = file.parent if is_url else source
        folder = start and "records" in memo and _local_folder(memo["records"], start)
        if folder and finds_fields:
            homes.append((relative(folder, linking.base), service))

    def updated(document: Document) -> Document:
        if document.id in paths and document.type:
            fields = {key: value for key, value in document.fields.items() if key != "paths"}
            own = {"paths": paths[document.id]} if paths[document.id] else {}
            return document._replace(fields=fields | own)
        if not (document.type and document.origin and is_record_file(document)):
            return document
        services = [s for folder, s in homes if is_under(document.origin.path, [folder])]
        found = [*document.found, *(link for service in services for link in _ties(service))]
        return (
            document._replace(fields=document.fields | {"found": found}) if services else document
        )

    return list(map(updated, documents))


def _local_folder(location: str, start: Path) -> Path | None:
    """The folder that an annotation names. A URL counts only if it is this very repository's."""
    target = re.sub(r"^(?:url|dir|file):(?!//)", "", location.strip())
    root = git_root(start)
    if "://" not in target:
        # As in a URL, a leading slash starts from the top.
        top = (root or start) if target.startswith("/") else start
        return Path(os.path.normpath(top / target.lstrip("/")))
    url = _TREE_URL.fullmatch(target[:2_000])
    if not (url and root and url[1].casefold() == git.repository_name(root).casefold()):
        return None
    return Path(os.path.normpath(root / (url[2] or "").strip("/")))


def _globs(folder: Path, service: Document, linking: Linking) -> list[str]:
    """The pattern of all files in a folder, from the repository that the service lies in."""
    assert service.origin
    inner = relative(folder, linking.context.project.anchor / (service.origin.repository or ""))
    if inner.startswith(".."):
        return []
    return ["**" if inner == "." else re.sub(r"[\[*?]", r"[\g<0>]", inner) + "/**"]


def _ties(service: Document) -> list[FoundLink]:
    assert service.origin
    memo = _memo(service)
    targets = {"realized_by": service.id}
    if service.fields["kind"] == "component":
        targets["services"] = name_of(service.id)
    quote = f"backstage.io/adr-location: {memo['records']}"
    path, line = service.origin.path, memo["records_line"]
    return [
        FoundLink(link=link, target=target, how="field", path=path, line=line, quote=quote)
        for link, target in targets.items()
    ]


def _pass_on_notes(documents: Sequence[Document], linking: Linking) -> None:
    """Tells how a table is understood, which rows are at fault, and which catalogue is absent."""
    told: list[str] = []
    for document in documents:
        origin = document.origin
        if origin and origin.catalogue and origin.path in linking.files:
            reading = _memo(document).get("reading") if linking.options.table else None
            faults = [fault for fault in origin.faults if fault.invariant in _NOTED]
            notes = [reading] if reading else []
            notes += (f"Line {fault.line}: {fault.message}" for fault in faults)
            told += (f"{origin.path}: {note}" for note in notes)
    linking.notes.extend(told[:_MOST_NOTED])
    if len(told) > _MOST_NOTED:
        linking.notes.append("`decisis check --verbose` lists more about these catalogues.")
