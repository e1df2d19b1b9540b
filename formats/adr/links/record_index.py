"""Finds the record that a path, name, number or date refers to."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ....ontology.documents import Document, Origin
from ..names import FileName, file_name, has_own_folder, name_in, record_folder, stem_of

_MOST_CANDIDATES = 16


class IndexedRecord(NamedTuple):
    id: str
    path: str
    folder: str
    name: FileName
    series: str
    number: int | None
    is_log_entry: bool


class RecordIndex:
    """Every look-up returns all that fit equally well, so one result is an answer."""

    def __init__(self, records: Sequence[tuple[Document, Origin]]) -> None:
        self.entries: list[IndexedRecord] = []
        self._index: defaultdict[tuple[object, ...], list[IndexedRecord]] = defaultdict(list)
        self._numbers: defaultdict[str, set[int]] = defaultdict(set)
        self._series: set[str] = set()
        self._disjoint: dict[tuple[str, str], bool] = {}
        for record, origin in records:
            self._enter(record, origin)

    def _enter(self, record: Document, origin: Origin) -> None:
        path, memo = posixpath.normpath(origin.path), origin.memo or {}
        is_entry, number = bool(memo.get("log")), record.fields.get("number")
        # A log numbers its entries as a folder numbers its files.
        folder, name = path if is_entry else record_folder(path), file_name(path)
        entry = IndexedRecord(record.id, path, folder, name, origin.series or "", number, is_entry)
        self.entries.append(entry)
        self._series.add(entry.series)
        keys: list[tuple[object, ...]] = []
        for file in filter(None, (path, memo.get("body_path"))):
            keys += ("path", file), ("page", stem_of(file).lower())
        if has_own_folder(path) and not is_entry:
            keys.append(("page", posixpath.dirname(path).lower()))
        names = {record.fields.get("title", "").lower()}
        if not is_entry:
            names.add(name.stem.lower())
        for known_as in names.union(memo.get("anchors", ())):
            keys += ("name", folder, known_as), ("name", known_as)
        if name.date:
            keys.append(("date", folder, name.date))
        numbers = self._numbers[folder]
        if number is not None:
            numbers.add(number)
            keys += ("number", folder, number), ("below", posixpath.dirname(folder), number)
            keys.append(("series", entry.series, number))
        for key in dict.fromkeys(keys):
            self._index[key].append(entry)

    def _get(self, *key: object) -> list[IndexedRecord]:
        return self._index.get(key, [])[:_MOST_CANDIDATES]

    def holds_records(self, folder: str) -> bool:
        return folder in self._numbers

    def has_series(self, series: str) -> bool:
        return series in self._series

    def in_series(self, series: str, number: int) -> list[IndexedRecord]:
        return self._get("series", series, number)

    def in_log(self, path: str, number: int) -> list[IndexedRecord]:
        return self._get("number", path, number)

    def at(self, path: str) -> list[IndexedRecord]:
        return self._get("path", path)

    def page(self, path: str) -> list[IndexedRecord]:
        """Finds a record by a path in another case, or with a built site's ending or none."""
        return self._get("page", stem_of(path.removesuffix(".html")).lower())

    def named(self, target: str, folder: str, anywhere: bool = True) -> list[IndexedRecord]:
        """Finds records by the last part of a path, a label or a title."""
        name = name_in(target).stem.lower()
        for known_as in dict.fromkeys((target.lower(), name)):
            if found := self._get("name", folder, known_as):
                return found
        return self._get("name", name) if anywhere else []

    def dated(self, date: str, folder: str) -> list[IndexedRecord]:
        return self._get("date", folder, date)

    def numbered(self, series: str, number: int, source: IndexedRecord) -> list[IndexedRecord]:
        """Finds a number in the source's folder, or in one nearby that shares its numbering."""
        parent = posixpath.dirname(source.folder)
        own = self._get("number", source.folder, number)
        if series:
            near = own + self._get("number", parent, number)
            words = set(series.split("-"))
            return (
                [entry for entry in own if entry.series == series]
                or self._get("series", series, number)
                or [entry for entry in near if words <= set(entry.series.split("-"))]
            )
        if own:
            plain = [entry for entry in own if not entry.series]
            return [entry for entry in own if entry.series == source.series] or plain or own
        for key in (("number", parent), ("below", source.folder), ("below", parent)):
            nearby = self._get(*key, number)
            if found := [n for n in nearby if self._count_together(source.folder, n.folder)]:
                return found
        return []

    def _count_together(self, first: str, second: str) -> bool:
        """Folders such as `adr` and `adr/superseded` have no number in common."""
        if (first, second) not in self._disjoint:
            self._disjoint[first, second] = self._numbers[first].isdisjoint(self._numbers[second])
        return self._disjoint[first, second]
