"""Settles what one record leaves open by the habits of the others in its folder."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ....ontology.documents import Document, Fault
from ....ontology.text import stems
from ..fields.dates import shared_order
from ..memo import NumericDate
from ..names import record_folder


def settle_by_folder(records: Sequence[Document]) -> list[Document]:
    """Returns the records in the same order, with their series and ambiguous dates settled."""
    folders: defaultdict[str, list[int]] = defaultdict(list)
    for position, record in enumerate(records):
        if record.origin:
            path = record.origin.path
            folders[path if _memo(record).get("log") else record_folder(path)].append(position)
    settled = list(records)
    for positions in folders.values():
        folder = _with_shared_dates(_with_shared_series([records[at] for at in positions]))
        for position, record in zip(positions, folder, strict=True):
            settled[position] = record
    return settled


def repeating_logs(files: Mapping[str, Sequence[Document]]) -> list[str]:
    """Returns the files that look like logs, but only sum up records that have their own files."""
    logs = {
        path: entries for path, entries in files.items() if entries and _memo(entries[0]).get("log")
    }
    by_number = defaultdict(list)
    for path, records in files.items() if logs else ():
        for record in records if path not in logs else ():
            if "number" in record.fields:
                by_number[record.fields["number"]].append((record_folder(path), record))

    def is_repeated(entry: Document, folder: str) -> bool:
        words = set(stems(entry.fields["title"]))
        return any(
            home == folder
            or 2 * len(words & set(stems(other.fields.get("title", "")))) >= len(words) > 0
            for home, other in by_number.get(entry.fields.get("number"), ())
        )

    return [
        path
        for path, entries in logs.items()
        if 2 * sum(is_repeated(entry, posixpath.dirname(path)) for entry in entries) >= len(entries)
    ]


def _memo(record: Document) -> Mapping[str, Any]:
    memo = record.origin and record.origin.memo
    return memo if isinstance(memo, dict) else {}


def _with_shared_series(records: list[Document]) -> list[Document]:
    """Gives records the series of their folder.

    If most of a folder calls itself `RFC 7`, then so is `0008-x.md`, which does not say.
    """
    stated = Counter(_memo(record).get("series") for record in records)
    series, count = stated.most_common(1)[0]
    if not series or 2 * count < len(records):
        return records
    return [
        record._replace(origin=record.origin._replace(series=series))
        if record.origin and not record.origin.series and "number" in record.fields
        else record
        for record in records
    ]


def _with_shared_dates(records: list[Document]) -> list[Document]:
    """Reads ambiguous dates in the order of their folder.

    Beside 23/01/2024, the date 05/02/2024 is day first too.
    """
    dates = [date for record in records for date in _memo(record).get("numeric_dates", {}).values()]
    if not any(date["fault"] for date in dates):
        return records
    order = shared_order([date["by_order"] for date in dates])
    return [_in_order(record, order) for record in records]


def _in_order(record: Document, order: str | None) -> Document:
    """Reads a record's ambiguous dates in an order, or with None makes each a fault again."""
    dates: dict[str, NumericDate] = _memo(record).get("numeric_dates", {})
    for name, date in dates.items():
        if not (date["fault"] and record.origin):
            continue
        fault = Fault(*date["fault"])
        fields = {key: value for key, value in record.fields.items() if key != name}
        faults = [other for other in record.origin.faults if other != fault]
        if order:
            fields[name] = date["by_order"][order]
        else:
            faults.append(fault)
        lines = {**record.origin.lines, name: fault.line}
        origin = record.origin._replace(lines=lines, faults=tuple(faults))
        record = record._replace(fields=fields, origin=origin)
    return record
