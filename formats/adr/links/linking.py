"""Resolves the references that records keep into links between them."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ....ontology.documents import Document, Fault, Origin
from ....ontology.errors import quote
from ....ontology.vocabulary import LINKS
from ...markup import SUFFIXES
from ..fields.references import DATE, FOREIGN, NAME, NUMBER, PATH, URL, number_in
from ..fields.relations import MENTION
from ..fields.series import is_usual_prefix
from ..memo import Memo, Pointer
from ..names import UNREAD_SUFFIXES, is_decision_folder_name, is_template_name, name_in
from .conventions import settle_by_folder
from .record_index import IndexedRecord, RecordIndex

_INVARIANT = "record-link-resolves"
_WHOLE = {"amends": "supersedes", "amended_by": "superseded_by"}
_SAMPLE = re.compile(r"[-_ ]*(?:example|x{3,})", re.I)


class _Resolved(NamedTuple):
    targets: list[IndexedRecord]
    broken: bool = False
    """It is meant to lead to a record and does not, even if one is plainly meant."""


def link_records(records: Sequence[Document], exists: Callable[[str], bool]) -> list[Document]:
    """Returns the records in the same order, with their links and link faults made afresh.

    `exists` says whether a file that is no record is there. Linking twice changes nothing.
    """
    placed = [(record, record.origin or Origin("")) for record in settle_by_folder(records)]
    index = RecordIndex(placed)
    resolver = _Resolver(index, exists)
    resolved = [
        resolver.links(origin.memo or Memo(), source)
        for (_, origin), source in zip(placed, index.entries, strict=True)
    ]
    joined = {
        frozenset((record.id, target))
        for record, (links, _) in zip(records, resolved, strict=True)
        for relation, targets in links.items()
        if relation != MENTION
        for target in targets
    }
    return [
        _linked(record, origin, links, faults, joined) if origin.memo else record
        for (record, origin), (links, faults) in zip(placed, resolved, strict=True)
    ]


def resolver_of(records: Sequence[Document]) -> Callable[[Document, str, str], str | None]:
    """Returns a function from a record, and a reference's form and target, to the id it means."""
    placed = [(record, record.origin or Origin("")) for record in records]
    index = RecordIndex(placed)
    resolver = _Resolver(index, lambda path: False)
    sources = {entry.id: entry for entry in index.entries}

    def resolve(source: Document, form: str, target: str) -> str | None:
        if form == FOREIGN or source.id not in sources:
            return None
        pointer = Pointer(MENTION, form, target, "", 1, 0, 1)
        found = resolver.resolve(pointer, sources[source.id]).targets
        return found[0].id if len(found) == 1 else None

    return resolve


def _linked(
    record: Document,
    origin: Origin,
    links: dict[str, dict[str, int]],
    faults: list[Fault],
    joined: set[frozenset[str]],
) -> Document:
    fields = {name: value for name, value in record.fields.items() if name not in LINKS}
    lines = {name: line for name, line in origin.lines.items() if name not in LINKS}
    for relation, targets in links.items():
        if relation == MENTION:
            targets = {t: n for t, n in targets.items() if frozenset((record.id, t)) not in joined}
        if targets:
            fields[relation], lines[relation] = list(targets), min(targets.values())
    kept = [fault for fault in origin.faults if fault.invariant != _INVARIANT]
    ordered = tuple(sorted(kept + faults, key=lambda fault: fault.line))
    return record._replace(fields=fields, origin=origin._replace(lines=lines, faults=ordered))


class _Resolver:
    def __init__(self, index: RecordIndex, exists: Callable[[str], bool]) -> None:
        self._index = index
        self._exists = exists

    def links(
        self, memo: Memo, source: IndexedRecord
    ) -> tuple[dict[str, dict[str, int]], list[Fault]]:
        """Returns each link's targets with their lines, and the references that lead nowhere."""
        links = {
            relation: dict.fromkeys(ids, memo.get("id_lines", {})[relation])
            for relation, ids in memo.get("ids", {}).items()
        }
        faults: dict[str, Fault] = {}
        declared = set()
        for pointer in map(Pointer._make, memo.get("pointers", ())):
            targets, broken = self.resolve(pointer, source)
            if broken and not pointer.tentative:
                faults.setdefault(pointer.target, _fault(pointer, targets, source))
            elif len(targets) == 1 and (fault := _contradiction(pointer, targets[0], source)):
                faults.setdefault(pointer.target, fault)
            if len(targets) == 1 and (target := targets[0].id) != source.id:
                links.setdefault(pointer.relation, {}).setdefault(target, pointer.line)
                if pointer.declared:
                    declared.add((pointer.relation, target))
        # A record that says both "supersedes X" and "supersedes part of X" means the part,
        # unless its header says the former.
        for part, whole in _WHOLE.items():
            for target in links.get(part, {}).keys() & links.get(whole, {}).keys():
                del links[part if (whole, target) in declared else whole][target]
        return links, list(faults.values())

    def resolve(self, pointer: Pointer, source: IndexedRecord) -> _Resolved:
        index, target = self._index, pointer.target
        if pointer.form == PATH:
            return self._by_path(pointer, source)
        if pointer.form == NAME:
            return self._by_name(pointer, source)
        if pointer.form == URL:
            # A name such as adr-001.md could be any repository's.
            telling = name_in(target).subject
            anywhere = is_usual_prefix(source.series)
            return _Resolved(index.named(target, source.folder, anywhere) if telling else [])
        if pointer.form == NUMBER:
            return self._by_number(pointer, source)
        found = index.dated(target, source.folder)
        return _Resolved(found, len(found) != 1 and _must_resolve(pointer))

    def _by_number(self, pointer: Pointer, source: IndexedRecord) -> _Resolved:
        series, _, digits = pointer.target.rpartition("/")
        number = int(digits)
        if is_usual_prefix(series) and not self._index.has_series(series):
            return _Resolved([])  # somebody else's series, such as the IETF's RFCs
        if not series and is_usual_prefix(source.series) and "adr" in pointer.written.lower():
            found = self._index.in_series("", number)
        else:
            found = self._index.numbered(series, number, source)
        broken = len(found) != 1 and _must_resolve(pointer)
        return _Resolved(found, broken and (bool(found) or not self._has_file(number, source)))

    def _has_file(self, number: int, source: IndexedRecord) -> bool:
        """Whether `eip-20.md` is beside `eip-1559.md`, though it is only a stub or unreadable."""
        name = source.name
        if name.subject or name.number is None:
            return False
        width = len(name.digits) if name.digits[0] == "0" else 1
        stem = _join(source, f"{name.prefix}{number:0{width}}")
        suffixes = (posixpath.splitext(source.path)[1], *UNREAD_SUFFIXES)
        return any(self._exists(stem + suffix) for suffix in suffixes)

    def _by_name(self, pointer: Pointer, source: IndexedRecord) -> _Resolved:
        index, target = self._index, pointer.target
        path = _join(source, target)
        found = index.page(path) or index.named(target, source.folder)
        name = name_in(target)
        if not found and name.number is not None and not name.subject:
            found = index.numbered(name.series, name.number, source)
        if len(found) == 1 or _is_sample(target):
            return _Resolved(found)
        meant = _must_resolve(pointer) or (name.marked and "adr" in target.lower())
        endings = ("", posixpath.splitext(source.path)[1])
        paths = (place + end for place in _places(source, target) for end in endings)
        return _Resolved(found, meant and not any(map(self._exists, paths)))

    def _by_path(self, pointer: Pointer, source: IndexedRecord) -> _Resolved:
        index, (target, _, entry) = self._index, pointer.target.partition("#")
        path = _join(source, target)
        if found := index.at(path):
            if not found[0].is_log_entry:
                return _Resolved(found)
            found = index.in_log(path, int(entry)) if entry.isdecimal() else []
            return _Resolved(found, bool(entry) and len(found) != 1 and _must_resolve(pointer))
        name, folder = name_in(target), posixpath.dirname(path)
        if target.startswith("/") or not target.lower().endswith(SUFFIXES):
            # An address on a built site, or one from a root that is not known here.
            found = index.page(path)
            if not found and name.identified:
                found = index.named(target, source.folder)
            missing = not found and name.marked and _must_resolve(pointer)
            return _Resolved(found, missing and not any(map(self._exists, _places(source, target))))
        if _is_sample(target) or self._exists(path):
            return _Resolved([])
        found = index.page(path)
        among_records = index.holds_records(folder)
        if not found and (name.identified or among_records):
            found = index.named(target, source.folder)
        if not found and name.number is not None and among_records:
            found = index.numbered(name.series, name.number, source._replace(folder=folder))
        nearby = among_records or is_decision_folder_name(posixpath.basename(folder))
        meant = name.identified and (nearby or "adr" in (name.prefix + pointer.written).lower())
        return _Resolved(
            found, bool(found or meant or (pointer.declared and _must_resolve(pointer)))
        )


def _places(source: IndexedRecord, target: str) -> Iterator[str]:
    """Where a link may lead. The root of `/keps/storage/12-volumes` is a folder above."""
    yield _join(source, target)
    if target.startswith("/"):
        for folder in PurePosixPath(source.path).parents:
            yield posixpath.normpath(folder / target.lstrip("/"))


def _join(source: IndexedRecord, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source.path), target.lstrip("/")))


def _must_resolve(pointer: Pointer) -> bool:
    """Whether it is a fault if a reference leads nowhere.

    A mere mention of "ADR 90" may be of another project's record.
    """
    return pointer.relation != MENTION


def _is_sample(target: str) -> bool:
    """Whether a template left this link behind, as with `0005-example.md`."""
    return bool(_SAMPLE.fullmatch(name_in(target).subject)) or is_template_name(target)


def _contradiction(pointer: Pointer, target: IndexedRecord, source: IndexedRecord) -> Fault | None:
    """Finds the slip in a link such as `[ADR 1](0002-cafe.md)`."""
    said = number_in(pointer.written, source.series) if pointer.form == PATH else None
    if said is None or target.number is None:
        return None
    series, _, number = said.rpartition("/")
    if series not in ("", target.series) or int(number) == target.number:
        return None
    message = f"The link says {quote(pointer.written)}, but leads to record {target.number}."
    return Fault(_INVARIANT, message, "Correct its text or its target.", pointer.line)


def _fault(pointer: Pointer, candidates: list[IndexedRecord], source: IndexedRecord) -> Fault:
    shown = quote(pointer.written if pointer.form in (NUMBER, DATE) else pointer.target)
    names = [posixpath.basename(candidate.path) for candidate in candidates]
    if len(names) > 1 and pointer.form != PATH:
        message = f"The reference to {shown} fits several records: {', '.join(sorted(names))}."
        hint = "Link to the file that is meant."
    else:
        message = f"The reference to {shown} leads to no record."
        if pointer.form == PATH:
            message = f"The link to {quote(pointer.target.partition('#')[0])} leads to no file."
            if "#" in pointer.target:
                message = f"The link {quote(pointer.written)} leads to no record."
        hint = "Point it at a record that exists, or remove it."
        if len(names) == 1:
            meant = posixpath.relpath(candidates[0].path, posixpath.dirname(source.path) or ".")
            hint = f"Point it at {meant}, which seems to be meant."
    return Fault(_INVARIANT, message, hint, pointer.line)
