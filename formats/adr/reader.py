"""Reads one record as a document. `link_records` later links it to other records."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ...ontology.documents import Document, Fault, Fields, Origin
from ...ontology.errors import quote
from ...ontology.keywords import as_name, name_of, parse_keyword
from ...ontology.normalise import is_structural, normalise
from ..markup.outline import ROW, single_spaced
from .fields.choices import match_option, outcomes_of, read_choice
from .fields.dates import DatedLine, bare_date, first_change, labelled_date, unreadable_date
from .fields.relations import Stated, declared_relations, mentions, read_relations
from .fields.series import unparsed_paragraphs
from .fields.titles import is_real, title_from_name
from .layout import FRONT_MATTER, Layout
from .memo import Memo, NumericDate, pointers_of
from .names import file_name
from .parsing.detect import NotARecord, open_record, parse_records
from .parsing.parsed import ParsedRecord
from .vocabulary import Vocabulary, says_nothing

_LIST_SEPARATOR = re.compile(r"\([^()]*\)|<[^<>]*>|([,;、，\n]| & | and )")
_LONGEST_LIST = 2000
_LONGEST_NAME = 100
_MOST_ANCHORS = 50


Scan = Callable[[ParsedRecord, Document], Any]
"""Finds clues in a record that has just been read. They are kept in its memo, as JSON."""


def read_records(
    text: str, path: str, collection: str, vocabulary: Vocabulary, scan: Scan | None = None
) -> list[Document] | NotARecord:
    """Reads the decision in a file, or each decision of a log, or says why there is none.

    Raises InputError if the file's front matter is broken.
    """
    records = parse_records(text, path, vocabulary)
    if isinstance(records, NotARecord):
        return records
    return [document_of(parsed, collection, scan) for parsed in records]


def read_record(
    text: str, path: str, collection: str, vocabulary: Vocabulary, scan: Scan | None = None
) -> Document | NotARecord:
    """Reads a file that holds one record."""
    parsed = open_record(text, path, vocabulary)
    return parsed if isinstance(parsed, NotARecord) else document_of(parsed, collection, scan)


def document_of(parsed: ParsedRecord, collection: str, scan: Scan | None = None) -> Document:
    document = _Record(parsed).document(collection)
    if scan and document.origin and (clues := scan(parsed, document)):
        document.origin.memo["clues"] = clues
    return document


class _Record:
    """Gathers fields, each from the first source that gives it. Front matter comes first."""

    def __init__(self, parsed: ParsedRecord) -> None:
        self._parsed = parsed
        self._vocabulary = parsed.layout.vocabulary
        self._fields: Fields = dict(parsed.front_fields.fields)
        self._lines = dict(parsed.front_fields.lines)
        self._faults = [*parsed.front_fields.faults, *parsed.status.faults, *parsed.faults]
        self._memo = Memo()

    def document(self, collection: str) -> Document:
        parsed = self._parsed
        line = self._read_title()
        self._read_status()
        self._read_dates()
        self._read_choice()
        self._read_people_and_tags()
        body = parsed.body if parsed.body.strip() else self._fields["title"]
        fields = normalise(
            "decision", self._fields | parsed.front_fields.ids | {"form": "choice", "body": body}
        )
        if parsed.body_line > 1:
            self._lines["body"] = parsed.body_line
        faults = tuple(sorted(self._faults, key=lambda fault: fault.line))
        identifier = parsed.front_fields.id or f"adr.{collection}/{as_name(parsed.name.stem)}"
        if parsed.entry_lines:
            # Each log counts for itself, beside the files of its folder.
            collection = f"{collection}.{as_name(file_name(parsed.path).stem)}"
        memo = self._complete_memo()
        series = parsed.name.series
        origin = Origin(parsed.path, line, self._lines, faults, series, None, memo, collection)
        return Document(identifier, "decision", fields, origin)

    def _set(self, name: str, value: Any, line: int | None = None) -> None:
        if name not in self._fields and (value or value == 0):
            self._fields[name] = value
            if line:
                self._lines[name] = line

    def _complete_memo(self) -> Memo:
        parsed, front, memo = self._parsed, self._parsed.front_fields, self._memo
        if pointers := pointers_of(_references(parsed)):
            memo["pointers"] = pointers
        if front.ids:
            memo["ids"] = front.ids
            memo["id_lines"] = {link: front.lines[link] for link in front.ids}
        if parsed.outline.anchors:
            memo["anchors"] = list(parsed.outline.anchors[:_MOST_ANCHORS])
        if parsed.body_path:
            memo["body_path"] = parsed.body_path
        elif parsed.front:
            memo["front_matter"] = parsed.front
        if parsed.entry_lines:
            memo["log"] = True
        elif parsed.name.series != file_name(parsed.path).series:
            memo["series"] = parsed.name.series
        return memo

    def _read_title(self) -> int:
        parsed = self._parsed
        title = next((t for t in parsed.titles if is_real(t, self._vocabulary)), None)
        line = title.line if title else parsed.first_line
        self._set("title", title.text if title else title_from_name(parsed.name), line)
        stated = [("heading", t.number, t.line) for t in parsed.titles[:2] if t.number is not None]
        if parsed.front_fields.number is not None:
            stated.insert(0, ("front matter", parsed.front_fields.number, self._lines["number"]))
        self._set("number", parsed.name.number)
        for place, number, number_line in stated:
            if parsed.name.number is None:
                self._set("number", number or None, number_line)
            elif number != parsed.name.number:
                message = f"The {place} says {number}, but the file is number {parsed.name.number}."
                hint = f"Change the {place} to {parsed.name.number}, or rename the file."
                self._faults.append(
                    Fault("record-number-matches-title", message, hint, number_line)
                )
                break
        return line

    def _read_status(self) -> None:
        status = self._parsed.status
        line = status.line if status.text else None
        self._set("status", status.value, line)
        self._set("status_text", status.text, line)
        self._set("retirement_reason", status.reason, line)

    def _read_dates(self) -> None:
        layout, status, named = self._parsed.layout, self._parsed.status, self._parsed.name.date
        decided = [labelled_date(layout, "decided"), labelled_date(layout, "date"), status.began]
        created = labelled_date(layout, "created")
        stated = [*decided, created, bare_date(layout)]
        if not named and not self._parsed.body_path and not _with_a_day(stated):
            stated += first_change(layout), labelled_date(layout, "updated")
        began = _with_a_day(stated)
        if named and (not began or (not began.written.day and named in began.written.readings)):
            self._set("date", named)
        elif began := began or next(filter(None, stated), None):
            self._set_date("date", "date_month", began)
            if began is created:
                self._memo["date_is_creation"] = True
        elif fault := unreadable_date(layout):
            self._faults.append(fault)
        ends = [labelled_date(layout, "ended"), status.ended]
        if ended := _with_a_day(ends) or next(filter(None, ends), None):
            self._set_date("ended", "ended_month", ended)

    def _set_date(self, name: str, month_name: str, dated: DatedLine) -> None:
        written = dated.written
        fault = None if written.day or written.month else dated.fault()
        self._set(name, written.day, dated.block.line)
        self._set(month_name, written.month, dated.block.line)
        if fault:
            self._faults.append(fault)
        if written.by_order:
            numeric = NumericDate(by_order=dict(written.by_order), fault=fault and list(fault))
            self._memo.setdefault("numeric_dates", {})[name] = numeric

    def _read_choice(self) -> None:
        choice, fields = read_choice(self._parsed.layout), self._fields
        if self._parsed.body_path:
            choice = choice._replace(line=None, options_line=None)
        self._set("statement", choice.statement, choice.line)
        self._set("rationale", choice.rationale, choice.line)
        self._set("chosen", choice.chosen, choice.line)
        if "outcomes" in fields:
            names = [name_of(outcome) for outcome in fields["outcomes"]]
        else:
            self._set("options", choice.options, choice.options_line)
            names = fields.get("options", [])
            self._set("outcomes", outcomes_of(names), self._lines.get("options"))
        chosen = fields.get("chosen")
        if names and chosen and parse_keyword(chosen) not in fields["outcomes"]:
            position = match_option(chosen, names, self._vocabulary)
            fields["chosen"] = chosen if position is None else fields["outcomes"][position]

    def _read_people_and_tags(self) -> None:
        layout = self._parsed.layout
        for role in ("deciders", "authors"):
            if role in layout.entries:
                names = list(dict.fromkeys(_items(layout, role)))
                self._set("deciders", names, layout.entries[role][0].line)
        aspects = []
        for aspect in self._fields.pop("aspects", ()):
            if not is_structural(aspect):
                aspects.append(aspect)
            elif name_of(aspect) not in ("decision", "choice", self._fields["status"]):
                message = f"The aspect {quote(aspect)} contradicts what the record says it is."
                line = self._lines["aspects"]
                self._faults.append(Fault("record-field-readable", message, "Remove it.", line))
        if "tags" in layout.entries:
            aspects += _tags(layout)
            self._lines.setdefault("aspects", layout.entries["tags"][0].line)
        self._set("aspects", list(dict.fromkeys(aspects)))


def _references(parsed: ParsedRecord) -> Iterator[Stated]:
    layout, status, series = parsed.layout, parsed.status, parsed.name.series
    yield from parsed.front_fields.stated
    if parsed.body_path:
        yield from declared_relations(layout, status, series)
        for block in layout.blocks:
            for stated in mentions(block, series, layout.vocabulary):
                # It stands in the other file, so no finding can point at it.
                yield stated._replace(reference=stated.reference._replace(unmarked=True), line=1)
        return
    yield from read_relations(layout, status, series)
    if parsed.is_excerpt:
        for block in unparsed_paragraphs(parsed.body, parsed.body_line):
            yield from mentions(block, series, layout.vocabulary)


def _with_a_day(candidates: list[DatedLine | None]) -> DatedLine | None:
    """Returns the first date that is more than a month."""
    return next((dated for dated in candidates if dated and not dated.written.month), None)


def _items(layout: Layout, role: str) -> Iterator[str]:
    """Yields the names in a list, or in a line that separates them with commas."""
    for value in layout.values(role):
        text = value.text[:_LONGEST_LIST]
        if value.kind == ROW:
            text = text.partition("\t")[0]
        if says_nothing(text, layout.vocabulary) or layout.field(value):
            continue
        for item in _LIST_SEPARATOR.sub(lambda m: "\0" if m[1] else m[0], text).split("\0"):
            item = single_spaced(item)
            if len(item) <= _LONGEST_NAME and not says_nothing(item, layout.vocabulary):
                yield item


def _tags(layout: Layout) -> Iterator[str]:
    items = list(_items(layout, "tags"))
    # A lone line of words is a list with spaces; in front matter it is one tag.
    spaced = len(items) == 1 and layout.entries["tags"][0].place != FRONT_MATTER
    for item in items:
        for tag in item.split() if spaced or item[0] in "#`" else [item]:
            tag = tag.strip("#`")
            keyword = parse_keyword(tag)
            if keyword and not is_structural(keyword):
                yield keyword
            elif any(map(str.isalnum, tag)):
                yield f"tag/{as_name(tag)}"
