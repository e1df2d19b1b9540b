"""Drafts a folder's next record, named and worded as the folder's other records are."""

import datetime
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....ontology.documents import Document
from ....ontology.errors import InputError, quote
from ....ontology.keywords import slug
from ... import front_matter
from ...markup import markup_of
from ...markup.outline import single_spaced
from ..names import FileName, file_name, has_own_folder
from ..parsing.detect import NotARecord
from ..parsing.parsed import ParsedRecord, parse_record
from ..phrases import key_of
from ..reader import read_record
from ..vocabulary import Language, Vocabulary
from .templates import Filling, Rewriter, markup_heading, renumber

_MODELS = 5
_LONGEST_SLUG_BYTES = 100
_SYNTAX = re.compile(r"([\\`*_\[\]<>&#~|{}])")


class HouseStyle(NamedTuple):
    file: str
    """The next record's name."""
    number: int | None
    models: list[ParsedRecord]
    """The latest records, newest first."""


def draft_record(
    title: str,
    today: datetime.date,
    records: Sequence[Document],
    template: tuple[str, str] | None,
    vocabulary: Vocabulary,
    others: Sequence[str] = (),
) -> tuple[str, str]:
    """Returns the file name and text of a proposed record that follows `records`, one folder's.

    It is made from the template `(name, text)`, else a recent record, else a plain form:
    the first of these that reads back with this title, status, date and number. Where each
    record has a folder of its own, the name includes it. Raises InputError for a title that no
    heading can hold. `others` are further files whose numbers are taken.
    """
    title = single_spaced(title)
    style = house_style(title, today, records, template[0] if template else "", vocabulary, others)
    wanted = {"title": title, "status": "proposed", "date": str(today), "number": style.number}
    for text in _drafts(title, str(today), style, template, vocabulary):
        if _reads_back(text, style.file, wanted, vocabulary):
            return style.file, text
    message = f"{quote(title)} cannot be the title of a record."
    raise InputError("bad-title", message, "Say in a few words what is being decided.")


def _drafts(
    title: str,
    today: str,
    style: HouseStyle,
    template: tuple[str, str] | None,
    vocabulary: Vocabulary,
) -> Iterator[str]:
    sources: list[tuple[ParsedRecord, list[ParsedRecord] | None]] = []
    if template and markup_of(template[0]) == markup_of(style.file):
        sources.append((_parse_template(*template, vocabulary), None))
    if style.models:
        model = max(style.models, key=_completeness)
        sources.append((model, [parsed for parsed in style.models if parsed is not model]))
    models = style.models or [parsed for parsed, _ in sources]
    language, status_language = languages_of(models, vocabulary)
    plain = parse_record("", _plain_form(language, markup_of(style.file)), style.file, vocabulary)
    stated = (next((t.prefix for t in parsed.titles[:2] if t.prefix), "") for parsed in models)
    usual = Counter(renumber(prefix, style.number, today) for prefix in stated).most_common(1)
    marked = f"ADR {style.number or today}: "
    plain_prefix = f"{style.number}. " if style.number else ""
    prefixes = (usual[0][0] if usual else plain_prefix, marked)
    proposed = status_language["status"]["proposed"][0]
    labels = language["labels"]["status"][0], language["labels"]["date"][0]
    for parsed, others in (*sources, (plain, None)):
        # A title such as "3. Try again" survives only behind another prefix.
        for prefix in prefixes:
            for heading in (title, _SYNTAX.sub(r"\\\1", title)):
                filling = Filling(title, heading, prefix, style.number, today, proposed, *labels)
                yield Rewriter(parsed, filling, others).text()


def _completeness(parsed: ParsedRecord) -> int:
    roles = {section.role for section in parsed.layout.sections if section.parent is None}
    return len(roles & {"context", "decision"}) + parsed.has_status


def _parse_template(name: str, text: str, vocabulary: Vocabulary) -> ParsedRecord:
    front, body = front_matter.split(text)
    try:
        return parse_record(front, body, name, vocabulary)
    except InputError:
        # A template's front matter need not be YAML until it is filled in.
        return parse_record("\n" * front.count("\n"), body, name, vocabulary)._replace(front=front)


def _plain_form(language: Language, markup: str) -> str:
    labels, headings = language["labels"], language["headings"]
    parts = [
        labels["status"],
        *(headings[role] for role in ("context", "decision", "consequences")),
    ]
    sections = [markup_heading(part[0], markup, 2) for part in parts]
    return "\n\n".join([markup_heading("New", markup), f"{labels['date'][0]}: -", *sections])


def _reads_back(text: str, file: str, wanted: dict[str, object], vocabulary: Vocabulary) -> bool:
    try:
        record = read_record(text, file, "draft", vocabulary)
    except InputError:
        return False
    if isinstance(record, NotARecord) or (record.origin and record.origin.faults):
        return False
    return all(record.fields.get(name) == value for name, value in wanted.items())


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
    path, number = kin[0].text_path, kin[0].fields.get("number")
    name = file_name(path)
    if number is not None:
        used = (
            other.number or 0 for other in map(file_name, others) if other.series == name.series
        )
        number = max([number, *used]) + 1
    stem = _next_stem(name, words, number, today)
    taken = {file_name(record.text_path).stem.lower() for record in records}
    free = (stem if count == 1 else f"{stem}-{count}" for count in range(1, len(taken) + 2))
    stem = next(candidate for candidate in free if candidate.lower() not in taken)
    ending = f"/{posixpath.basename(path)}" if has_own_folder(path) else posixpath.splitext(path)[1]
    return HouseStyle(stem + ending, number, [parse_again(r, vocabulary) for r in kin[:_MODELS]])


def parse_again(record: Document, vocabulary: Vocabulary) -> ParsedRecord:
    memo = (record.origin and record.origin.memo) or {}
    front = memo.get("front_matter", "")
    return parse_record(front, record.fields["body"], record.text_path, vocabulary)


def _main_series(records: Sequence[Document]) -> list[Document]:
    """Returns the records that are named in the folder's usual way, newest first."""
    names = [file_name(record.text_path) for record in records]
    ways = [(name.identified, name.date is not None, name.series) for name in names]
    counts = Counter(ways)
    usual = max(counts, key=lambda way: (way[0], counts[way]), default=None)
    kin = [record for record, way in zip(records, ways, strict=True) if way == usual]
    return sorted(kin, key=_age, reverse=True)


def _age(record: Document) -> tuple[int, str, str]:
    day = file_name(record.text_path).date or record.fields.get("date", "")
    return record.fields.get("number", -1), day, record.text_path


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


def languages_of(
    models: Sequence[ParsedRecord], vocabulary: Vocabulary
) -> tuple[Language, Language]:
    """Returns the language of the headings, and that of the status words, which may be another."""
    headings = {key_of(s.heading.text[:60]) for parsed in models for s in parsed.layout.sections}
    statuses = [f" {key_of(parsed.status.text)} " for parsed in models if parsed.status.text]

    def heading_fit(language: Language) -> int:
        tables = (*language.get("headings", {}).values(), *language.get("labels", {}).values())
        return sum(key_of(phrase) in headings for phrases in tables for phrase in phrases)

    def status_fit(language: Language) -> tuple[bool, int]:
        words = [f" {key_of(word)} " for words in language["status"].values() for word in words]
        return any(word in text for word in words for text in statuses), heading_fit(language)

    shipped = vocabulary.shipped
    return max(shipped, key=heading_fit), max(shipped, key=status_fit)
