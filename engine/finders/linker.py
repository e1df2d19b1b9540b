"""The linker that gives each record its found links, and adds the entities that they lead to.

Only the repositories that are being read are searched. Evidence from any other repository stays
as the store has it, since this checkout cannot tell whether it still holds.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from ...formats.display import counted, one_line
from ...ontology import facts
from ...ontology.documents import Addition, Document, Fault, Origin
from ...ontology.errors import InputError
from ...ontology.evidence import FINDERS
from ...ontology.found_link import FoundLink
from ...ontology.keywords import name_of, namespace_of
from ...queries.graph import documents_by_id, in_order, marked, of_type
from ..core import git
from ..core.filesystem import Disk
from ..core.project import git_root, relative
from ..sources.reader import Linking
from ..sources.readers import is_record_file
from . import drift
from .citations import Citations, CodeSearch
from .cited import CitationResolver, Record, home_of, search_for
from .entries import Code, Entries
from .files import FileEntities
from .named import Name, NameResolver
from .options import find_options
from .prose import Lines
from .repository import Repository
from .scanner import clues_of
from .standards import NAMESPACE, Standards

_PATTERN_FIELDS = ("governs", "paths")


def find_links(documents: list[Document], linking: Linking) -> list[Document]:
    has_work = (is_record_file(d) or any(_patterns(s) for s in d.statements()) for d in documents)
    return _Linker(documents, linking).link() if any(has_work) else documents


class _Linker:
    def __init__(self, documents: list[Document], linking: Linking) -> None:
        self._documents = documents
        self._linking = linking
        self._options = find_options(linking.context.project.settings)
        self._root_of_folder = cache(self._find_root)
        self._name_of = cache(git.repository_name)
        self._records = {d.id: d for d in documents if d.type and is_record_file(d)}
        self._known = [self._describe(record) for record in self._records.values()]
        self._repositories: dict[Path, Repository] = {}
        """Those that were searched."""
        self._files = FileEntities(linking.context.project)
        self._found: dict[str, list[FoundLink]] = defaultdict(list)
        self._faults: dict[str, list[Fault]] = defaultdict(list)

    def link(self) -> list[Document]:
        has_patterns = any(_patterns(s) for d in self._documents for s in d.statements())
        needs_git = has_patterns or not self._options.finders.isdisjoint(("cited", "named"))
        for root in self._roots() if needs_git else ():
            self._search(root)
        self._keep_from_elsewhere()
        self._add_from_records()
        linked = [self._checked(self._with_evidence(document)) for document in self._documents]
        stated = {document.id for document in linked if document.type}
        return [*linked, *(entity for entity in self._entities() if entity.id not in stated)]

    def _roots(self) -> list[Path]:
        """Returns the repositories of the given paths and of the files that were read."""
        linking = self._linking
        roots = [git_root(path) for path in linking.paths]
        roots += map(self._root_of, linking.files)
        for folder in (path for path in linking.paths if path.is_dir() and not git_root(path)):
            roots += sorted(mark.parent for mark in folder.glob("*/.git"))
        at_hand = (root for root in dict.fromkeys(roots) if root)
        return [r for r in at_hand if isinstance(linking.tree, Disk) or linking.tree.commit(r)]

    def _search(self, root: Path) -> None:
        repository = Repository(root, self._linking, self._options.exclude)
        search, memory = search_for(self._known), self._linking.memory
        cites = bool(self._records) and "cited" in self._options.finders
        try:
            repository.list_files()
            self._repositories[root] = repository
            if not cites:
                self._find_named(repository)
                return
            code = CodeSearch(repository, search, memory)
            # git searches the code while it reads the history.
            with ThreadPoolExecutor(1) as pool:
                candidates = pool.submit(code.candidates)
                self._find_named(repository)
            self._find_cited(repository, code.citations(candidates.result()))
        except InputError as error:
            reason = one_line(error.message, 200)
            self._note(f"The code of {repository.name} was not searched in full. {reason}")

    def _find_named(self, repository: Repository) -> None:
        resolver_for = cache(lambda folder: NameResolver(repository, folder, home_of(folder)))
        absent = []
        for known in self._known if "named" in self._options.finders else ():
            record = self._records[known.id]
            if known.root != repository.root or not (names := clues_of(record).get("names")):
                continue
            resolver, lines = resolver_for(posixpath.dirname(known.path)), Lines(record, "")
            for name in map(Name._make, names):
                if resolved := resolver.resolve(name):
                    target = self._files.id_of(repository, *resolved)
                    link = lines.evidence("realized_by", target, "named", name.line, name.written)
                    self._found[record.id].append(link)
                    continue
                paths, text = resolver.missing_paths(name), lines.text(name.line)
                if paths and not drift.says_it_is_gone(text, name.written):
                    absent.append(drift.Absent(record.id, name.line, text, paths))
        for id, fault in drift.gone_paths(repository, absent, self._linking.memory):
            self._faults[id].append(fault)
        if absent and git.is_shallow(repository.root):
            self._note(
                f"{repository.name} is a shallow clone, so paths that records name may be gone "
                "without a finding. Run `git fetch --unshallow`."
            )

    def _find_cited(self, repository: Repository, citations: Citations) -> None:
        code = {path: rows for path, rows in citations.by_file.items() if repository.is_code(path)}
        resolver, outer = CitationResolver(repository, self._known), cache(repository.outer)
        for path, citation, (record, is_broken) in resolver.resolve(code):
            if is_broken:
                self._files.add_fault(repository, path, drift.broken_citation(citation, record))
            if record:
                self._found[record.id].append(
                    FoundLink(
                        link="realized_by",
                        target=self._files.id_of(repository, path),
                        how="cited",
                        path=outer(path),
                        line=citation.line,
                        quote=citation.quote,
                    )
                )
        if unread := [path for path in citations.unread if repository.is_code(path)]:
            self._note(
                f"Not searched for citations: {counted(len(unread), 'file')} over 1 MB or "
                f"unreadable, such as {outer(unread[0])}."
            )
        if absent := len(repository.not_checked_out):
            self._note(f"Not searched for citations: {counted(absent, 'file')} not checked out.")

    def _keep_from_elsewhere(self) -> None:
        """Keeps what the store knows from the repositories that were not searched."""
        stored = self._linking.stored
        if stored is None:
            return
        for id, earlier in documents_by_id(stored, self._records).items():
            self._found[id] += (
                link
                for link in earlier.found
                if link["how"] in ("cited", "named") and not self._was_searched(link["path"])
            )
            if earlier.origin and not self._was_searched(earlier.origin.path):
                faults = earlier.origin.faults
                self._faults[id] += (f for f in faults if f.invariant == drift.PATH_EXISTS)

    def _add_from_records(self) -> None:
        """Adds the evidence that the scanner noted, with that for catalogue entries."""
        own_rfcs = {
            (known.root, f"{NAMESPACE}/rfc-{known.number}")
            for known in self._known
            if known.marker == "rfc"
        }
        entries = cache(lambda: Entries(self._catalogued()))
        for known in self._known:
            record = self._records[known.id]
            assert record.origin
            clues, found = clues_of(record), self._found[known.id]
            for link in clues.get("found", ()):
                is_ietf = "ietf" in link["quote"].lower() or "rfc-editor" in link["quote"]
                if is_ietf or (known.root, link["target"]) not in own_rfcs:
                    found.append(link)
            lines = cache(partial(Lines, record, clues.get("front", "")))
            for code in map(Code._make, clues.get("codes", ())):
                if resolved := entries().resolve(code):
                    how = "mentioned" if resolved[0] == "cites" else "required"
                    found.append(lines().evidence(*resolved, how, code.line, code.written))
            self._found[known.id] = self._tidied(found)

    def _tidied(self, found: list[FoundLink]) -> list[FoundLink]:
        """Drops repeats and the weaker of two links, and puts the rest in a fixed order."""
        finders = self._options.finders
        kept: dict[tuple[object, ...], FoundLink] = {}
        for link in found:
            if link["how"] == "required" and "required" not in finders:
                if link["link"] == "mitigates":
                    continue
                link = link.copy()
                link["link"], link["how"] = "cites", "mentioned"
            # Every citing line is evidence. A record's first word on a target is enough.
            place = (link["path"], link["line"]) if link["how"] == "cited" else None
            if link["how"] in finders:
                kept.setdefault((link["link"], link["target"], place), link)
        links = [
            link
            for link in kept.values()
            if link["link"] != "cites"
            or all(
                (name, link["target"], None) not in kept for name in ("mandated_by", "mitigates")
            )
        ]
        return sorted(links, key=lambda k: (FINDERS.index(k["how"]), k["path"], k["line"]))

    def _catalogued(self) -> Iterable[Document]:
        """Returns the stated authorities and risks, those of the store included."""
        documents = {}
        if stored := self._linking.stored:
            nodes = of_type(stored, "authority", "risk") - marked(stored, facts.IMPLIED)
            for _, document in in_order(stored, nodes):
                # What a file that was read again still states is among the documents.
                if not (document.origin and self._linking.covers(document.origin.path)):
                    documents[document.id] = document
        documents |= {d.id: d for d in self._documents if d.type in ("authority", "risk")}
        return documents.values()

    def _entities(self) -> Iterator[Document]:
        """Yields every implied entity that is needed now. An import drops all others."""
        yield from self._files.by_id.values()
        targets = {link["target"] for found in self._found.values() for link in found}
        if keys := {name_of(id) for id in targets if namespace_of(id) == NAMESPACE}:
            standards = Standards(self._linking.context.project.settings)
            yield from (standards.entity(key, keys) for key in sorted(keys))
        if stored := self._linking.stored:
            files = of_type(stored, "realization") & marked(stored, facts.IMPLIED)
            for _, file in in_order(stored, files):
                assert file.origin
                is_needed = file.id in targets or (
                    file.origin.faults and not self._was_searched(file.origin.path)
                )
                if is_needed and file.id not in self._files.by_id:
                    yield file._replace(additions=())

    def _with_evidence(self, document: Document) -> Document:
        if self._records.get(document.id) is not document:
            return document
        assert document.origin
        fields = {name: value for name, value in document.fields.items() if name != "found"}
        if found := self._found[document.id]:
            fields["found"] = found
        origin = _with_faults(document.origin, drift.PATH_EXISTS, self._faults[document.id])
        return document._replace(fields=fields, origin=origin)

    def _checked(self, document: Document) -> Document:
        """Returns a document with a fault for each of its patterns that matches no file."""
        statements = list(document.statements())
        checked = [each._replace(origin=self._with_pattern_faults(each)) for each in statements]
        if checked == statements:
            return document
        return document._replace(origin=checked[0].origin, additions=tuple(checked[1:]))

    def _with_pattern_faults(self, statement: Addition) -> Origin | None:
        origin, patterns = statement.origin, _patterns(statement)
        if not (origin and (patterns or origin.faults)):
            return origin
        anchor = self._linking.context.project.anchor
        start = Path(os.path.normpath(anchor / (origin.repository or "")))
        root = self._root_of(origin.path)
        if not (root in self._repositories and start.is_relative_to(root)):
            return origin
        repository, folder = self._repositories[root], "/".join(start.relative_to(root).parts)
        faults = [
            drift.unmatched_pattern(field, pattern, line or origin.place(field)["line"])
            for field, pattern, line in patterns
            if drift.matches_nothing(repository, folder, pattern)
        ]
        return _with_faults(origin, drift.PATTERN_MATCHES, faults)

    def _describe(self, record: Document) -> Record:
        assert record.origin
        path, root = record.origin.path, self._root_of(record.origin.path)
        if root is None:
            return Record.of(record, None, path, "")
        inner = relative(self._linking.base / path, root)
        return Record.of(record, root, inner, self._name_of(root))

    def _root_of(self, path: str) -> Path | None:
        return self._root_of_folder(posixpath.dirname(path))

    def _find_root(self, folder: str) -> Path | None:
        path = Path(os.path.normpath(self._linking.base / folder))
        return git_root(path)

    def _was_searched(self, path: str) -> bool:
        return self._root_of(path) in self._repositories

    def _note(self, text: str) -> None:
        self._linking.notes.append(text)


def _patterns(statement: Addition) -> list[tuple[str, str, int | None]]:
    """Returns each stated or found pattern, with its field, and the line of a found one."""
    fields = statement.fields
    stated = [(name, each, None) for name in _PATTERN_FIELDS for each in fields.get(name, ())]
    found = [link for link in fields.get("found", ()) if link["link"] == "governs"]
    return [*stated, *(("governs", link["target"], link["line"]) for link in found)]


def _with_faults(origin: Origin, invariant: str, faults: list[Fault]) -> Origin:
    """Replaces the faults of one invariant, which a document from a store still has."""
    kept = [fault for fault in origin.faults if fault.invariant != invariant]
    if not faults and len(kept) == len(origin.faults):
        return origin
    return origin._replace(faults=tuple(sorted([*kept, *faults], key=lambda fault: fault[:1])))
