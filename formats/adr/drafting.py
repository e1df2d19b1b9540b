"""The next record of a folder, in the folder's own style."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...ontology.documents import Document
from ...ontology.errors import InputError, quote
from . import front_matter
from .house_style import HouseStyle, house_style, languages_of
from .markups import markup_of
from .outline import one_line
from .page import NotARecord, Page, take_apart
from .reader import read_record
from .rewriting import Filling, Rewriter, markup_heading, renumber
from .vocabulary import Language, Vocabulary

_SYNTAX = re.compile(r"([\\`*_\[\]<>&#~|{}])")


def draft_record(
    title: str,
    today: datetime.date,
    records: Sequence[Document],
    template: tuple[str, str] | None,
    vocabulary: Vocabulary,
    others: Sequence[str] = (),
) -> tuple[str, str]:
    """The file name and text of a proposed record that follows `records`, one folder's.

    It is made from the template `(name, text)`, else a recent record, else a plain form:
    the first of these that reads back with this title, status, date and number. Where each
    record has a folder of its own, the name includes it. Raises InputError for a title that no
    heading can hold. `others` are further files whose numbers are taken.
    """
    title = one_line(title)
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
    sources: list[tuple[Page, list[Page] | None]] = []
    if template and markup_of(template[0]) == markup_of(style.file):
        sources.append((_template_page(*template, vocabulary), None))
    if style.models:
        model = max(style.models, key=_completeness)
        sources.append((model, [page for page in style.models if page is not model]))
    pages = style.models or [page for page, _ in sources]
    language, status_language = languages_of(pages, vocabulary)
    plain = take_apart("", _plain_form(language, markup_of(style.file)), style.file, vocabulary)
    stated = (next((t.prefix for t in page.titles[:2] if t.prefix), "") for page in pages)
    usual = Counter(renumber(prefix, style.number, today) for prefix in stated).most_common(1)
    marked = f"ADR {style.number or today}: "
    prefixes = (usual[0][0] if usual else f"{style.number}. " * bool(style.number), marked)
    proposed = status_language["status"]["proposed"][0]
    labels = language["labels"]["status"][0], language["labels"]["date"][0]
    for page, others in (*sources, (plain, None)):
        # A title such as "3. Try again" survives only behind another prefix.
        for prefix in prefixes:
            for heading in (title, _SYNTAX.sub(r"\\\1", title)):
                filling = Filling(title, heading, prefix, style.number, today, proposed, *labels)
                yield Rewriter(page, filling, others).text()


def _completeness(page: Page) -> int:
    roles = {section.role for section in page.layout.sections if section.parent is None}
    return len(roles & {"context", "decision"}) + page.has_status


def _template_page(name: str, text: str, vocabulary: Vocabulary) -> Page:
    front, body = front_matter.split(text)
    try:
        return take_apart(front, body, name, vocabulary)
    except InputError:
        # A template's front matter need not be YAML until it is filled in.
        return take_apart("\n" * front.count("\n"), body, name, vocabulary)._replace(front=front)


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
