"""How a folder names and words its records, as far as its next one must follow."""

import datetime
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...ontology.documents import Document
from ...ontology.keywords import slug
from .names import FileName, file_name, has_own_folder
from .page import Page, take_apart
from .phrases import key_of
from .vocabulary import Language, Vocabulary

_MODELS = 5
_LONGEST_SLUG_BYTES = 100


class HouseStyle(NamedTuple):
    file: str
    """The next record's name."""
    number: int | None
    models: list[Page]
    """The latest records, newest first."""


def house_style(
    title: str,
    today: datetime.date,
    records: Sequence[Document],
    template_name: str,
    vocabulary: Vocabulary,
    others: Sequence[str] = (),
) -> HouseStyle:
    kin = _main_series(records)
    words = slug(title).encode()[:_LONGEST_SLUG_BYTES].decode(errors="ignore").rstrip("-")
    if not kin:
        suffix = posixpath.splitext(template_name)[1] or ".md"
        if template_name.lower().startswith("yyyy"):
            return HouseStyle(f"{today}-{words}{suffix}", None, [])
        return HouseStyle(f"0001-{words}{suffix}", 1, [])
    path, number = _path(kin[0]), kin[0].fields.get("number")
    name = file_name(path)
    if number is not None:
        used = (
            other.number or 0 for other in map(file_name, others) if other.series == name.series
        )
        number = max([number, *used]) + 1
    stem = _next_stem(name, words, number, today)
    taken = {file_name(_path(record)).stem.lower() for record in records}
    free = (stem if count == 1 else f"{stem}-{count}" for count in range(1, len(taken) + 2))
    stem = next(candidate for candidate in free if candidate.lower() not in taken)
    ending = f"/{posixpath.basename(path)}" if has_own_folder(path) else posixpath.splitext(path)[1]
    return HouseStyle(stem + ending, number, [_page(r, vocabulary) for r in kin[:_MODELS]])


def _path(record: Document) -> str:
    return record.origin.path if record.origin else ""


def _page(record: Document, vocabulary: Vocabulary) -> Page:
    memo = (record.origin and record.origin.memo) or {}
    front = memo.get("front_matter", "")
    return take_apart(front, record.fields["body"], _path(record), vocabulary)


def _main_series(records: Sequence[Document]) -> list[Document]:
    """The records that are named in the folder's usual way, newest first."""
    names = [file_name(_path(record)) for record in records]
    ways = [(name.identified, name.date is not None, name.series) for name in names]
    counts = Counter(ways)
    usual = max(counts, key=lambda way: (way[0], counts[way]), default=None)
    kin = [record for record, way in zip(records, ways, strict=True) if way == usual]
    return sorted(kin, key=_age, reverse=True)


def _age(record: Document) -> tuple[int, str, str]:
    day = file_name(_path(record)).date or record.fields.get("date", "")
    return record.fields.get("number", -1), day, _path(record)


def _next_stem(name: FileName, words: str, number: int | None, today: datetime.date) -> str:
    subject = name.subject.lstrip("-_. ")
    if "_" in subject and "-" not in subject:
        words = words.replace("-", "_")
    if not name.identified:
        return words
    gap = re.match(r"[-_. ]*", name.subject)
    tail = f"{(gap and gap[0]) or '-'}{words}" if subject else ""
    if name.date:
        mark = name.digits[4].strip("0123456789")
        return name.prefix + today.isoformat().replace("-", mark) + (tail or f"-{words}")
    return f"{name.prefix}{number:0{len(name.digits)}}{tail}"


def languages_of(pages: Sequence[Page], vocabulary: Vocabulary) -> tuple[Language, Language]:
    """The language of the headings, and that of the status words, which may be another."""
    headings = {key_of(s.heading.text[:60]) for page in pages for s in page.layout.sections}
    statuses = [f" {key_of(page.status.text)} " for page in pages if page.status.text]

    def heading_fit(language: Language) -> int:
        tables = (*language.get("headings", {}).values(), *language.get("labels", {}).values())
        return sum(key_of(phrase) in headings for phrases in tables for phrase in phrases)

    def status_fit(language: Language) -> tuple[bool, int]:
        words = [f" {key_of(word)} " for words in language["status"].values() for word in words]
        return any(word in text for word in words for text in statuses), heading_fit(language)

    shipped = vocabulary.shipped
    return max(shipped, key=heading_fit), max(shipped, key=status_fit)
