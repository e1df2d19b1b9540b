"""Says what a reading of files left out: those that cannot be read, and the near misses."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ...formats import adr
from ...formats.display import counted
from ...ontology.documents import Document
from ...ontology.errors import InputError, first_few, quote
from ...ontology.findings import Finding
from ..core.project import is_under
from ..invariants.records import READABLE
from .readers import is_record_file

if TYPE_CHECKING:
    from ..core.results import NearMiss, Skipped

_MEANT_TO_BE_SKIPPED = ("template", "moved stub", "excluded", "ignored", "index")
_FEWEST = 3
_NAMED = 3


def unreadable_finding(path: str, error: InputError) -> Finding:
    """Makes one finding of all that is wrong with a file, placed at the first fault."""
    first, *others = error.message.split("\n")
    place = re.match(rf"{re.escape(path)}(?::([0-9]+))?: ", first)
    said, hint = first[place.end() :] if place else first, error.hint
    if others:
        hint = f"Then mend the others, which `decisis check {path}` lists."
    # The place was the subject of a sentence such as "is larger than the limit".
    is_predicate = said.startswith(("is ", "holds ", "cannot "))
    message = f"{path} {said}" if is_predicate else f"{path} cannot be read: {said}"
    line = int(place[1]) if place and place[1] else 1
    return Finding(
        READABLE.name, READABLE.severity, None, message, hint, {"path": path, "line": line}
    )


def describe_unreadable(findings: Sequence[Finding]) -> str:
    """Returns a sentence that names the files, for a door to show beside an answer."""
    if len(findings) == 1:
        return f"One file is left out. {findings[0].message}"
    paths = [finding.origin["path"] for finding in findings if finding.origin]
    named = first_few(paths, _NAMED)
    return f"{len(paths):,} files cannot be read, and are left out: {named}. `check` says why."


def near_misses(
    files: Mapping[str, list[Document]], skipped: Sequence[Skipped], folders: Collection[str]
) -> list[NearMiss]:
    """Finds signs that a collection was misread. `folders` are those that the user named."""
    return [
        *_mostly_skipped(files, skipped, folders),
        *_unsplit_logs(skipped),
        *_unknown_statuses(files),
    ]


def _unsplit_logs(skipped: Sequence[Skipped]) -> Iterator[NearMiss]:
    hint = "Start each entry's heading with a number or a date, or give each a Status line."
    for path in (skip["path"] for skip in skipped if skip["reason"] == adr.UNSPLIT_LOG):
        message = f"{path} is named as a log of decisions, but no entries were found in it."
        yield _near_miss("documents-skipped", path, 1, 1, message, hint)


def _mostly_skipped(
    files: Collection[str], skipped: Sequence[Skipped], named: Collection[str]
) -> Iterator[NearMiss]:
    missed = [
        skip["path"]
        for skip in skipped
        if _is_numbered_document(skip["path"])
        and not skip["reason"].startswith(_MEANT_TO_BE_SKIPPED)
    ]
    homes = {path: adr.record_folder(path) or "." for path in (*files, *missed)}
    with_records = {homes[path] for path in files if adr.is_numbered_or_dated(path)}
    likely = (
        home
        for home in map(homes.__getitem__, missed)
        if home in with_records or adr.is_decision_folder_name(posixpath.basename(home))
    )
    for folder in dict.fromkeys([*named, *likely]):
        # A folder that was not named may be a repository's root, with all sorts below it.
        is_named = folder in named
        own = {
            p for p, home in homes.items() if home == folder or (is_named and is_under(p, [folder]))
        }
        inside = [path for path in missed if path in own]
        read = sum(path in own and adr.is_numbered_or_dated(path) for path in files)
        if len(inside) < _FEWEST or len(inside) <= read:
            continue
        missed = [path for path in missed if path not in own]
        suffix = Counter(posixpath.splitext(path)[1].lower() for path in inside).most_common(1)[0][
            0
        ]
        if suffix in adr.UNREAD_SUFFIXES:
            hint = f"decisis does not read {suffix} files. Convert them to Markdown."
        else:
            hint = "If they are decisions, list their folder under [[collections]] in decisis.toml."
        total = len(inside) + read
        message = (
            f"{len(inside):,} of {total:,} numbered documents in {folder} were skipped, "
            f"such as {inside[0]}."
        )
        yield _near_miss("documents-skipped", folder, len(inside), total, message, hint)


def _is_numbered_document(path: str) -> bool:
    stem, suffix = posixpath.splitext(path)
    is_document = suffix.lower() in (*adr.SUFFIXES, *adr.UNREAD_SUFFIXES)
    return is_document and adr.is_numbered_or_dated(f"{stem}.md")


def _unknown_statuses(files: Mapping[str, list[Document]]) -> Iterator[NearMiss]:
    collections = defaultdict(list)
    for path, documents in files.items():
        records = [d for d in documents if d.type == "decision" and is_record_file(d)]
        collections[path if len(records) > 1 else adr.record_folder(path) or "."] += records
    for place, records in collections.items():
        unknown = [record for record in records if record.fields.get("status") == "unknown"]
        if len(unknown) < _FEWEST or 4 * len(unknown) < len(records):
            continue
        words = Counter(r.fields["status_text"] for r in unknown if "status_text" in r.fields)
        if 2 * words.total() >= len(unknown):
            usual = ", ".join(quote(word[:30]) for word, _ in words.most_common(_NAMED))
            lack = "have a status that is not understood"
            hint = f"Add words such as {usual} under [vocabulary.status] in decisis.toml."
        else:
            lack = "state no status"
            hint = "If they are in force, add --assume-status active, or run `decisis init`."
        message = (
            f"{len(unknown):,} of {counted(len(records), 'record')} in {place} {lack}, "
            "so they do not count as in force."
        )
        yield _near_miss("statuses-unknown", place, len(unknown), len(records), message, hint)


def _near_miss(kind: str, path: str, count: int, total: int, message: str, hint: str) -> NearMiss:
    return {
        "kind": kind,
        "path": path,
        "count": count,
        "total": total,
        "message": message,
        "hint": hint,
    }
