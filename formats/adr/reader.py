"""One record file as a document. Links to other records are made later, by `link_records`."""

import re
from collections.abc import Iterator
from typing import Any

from ...ontology.documents import Document, Fault, Fields, Origin
from ...ontology.errors import quote
from ...ontology.keywords import as_name, name_of, parse_keyword
from ...ontology.normalise import is_structural, normalise
from .choices import match_option, outcomes_of, read_choice
from .dates import Dated, bare_date, first_change, labelled_date, unreadable_date
from .layout import FRONT_MATTER, Layout
from .memo import Memo, pointers_of
from .outline import ROW, one_line
from .page import NotARecord, Page, open_record
from .placeholders import says_nothing
from .relations import read_relations
from .titles import is_real, title_from_name
from .vocabulary import Vocabulary

_LIST_SEPARATOR = re.compile(r"\([^()]*+\)|<[^<>]*+>|([,;、，\n]| & | and )")
_LONGEST_LIST = 2000
_LONGEST_NAME = 100
_MOST_ANCHORS = 50


def read_record(
    text: str, path: str, collection: str, vocabulary: Vocabulary
) -> Document | NotARecord:
    """The decision in a file's text, or why it holds none.

    Raises InputError if its front matter is broken.
    """
    page = open_record(text, path, vocabulary)
    if isinstance(page, NotARecord):
        return page
    return _Record(page).document(collection)


class _Record:
    """Gathers fields, each from the first source that gives it. Front matter comes first."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._vocabulary = page.layout.vocabulary
        self._fields: Fields = dict(page.native.fields)
        self._lines = dict(page.native.lines)
        self._faults = [*page.native.faults, *page.status.faults]

    def document(self, collection: str) -> Document:
        page = self._page
        line = self._read_title()
        self._read_status()
        self._read_dates()
        self._read_choice()
        self._read_people_and_tags()
        body = page.body if page.body.strip() else self._fields["title"]
        fields = normalise(
            "decision", self._fields | page.native.ids | {"form": "choice", "body": body}
        )
        faults = tuple(sorted(self._faults, key=lambda fault: fault.line))
        origin = Origin(
            page.path,
            line,
            self._lines,
            faults,
            page.name.series,
            memo=self._memo(),
            collection=collection,
        )
        identifier = page.native.id or f"adr.{collection}/{as_name(page.name.stem)}"
        return Document(identifier, "decision", fields, origin)

    def _set(self, name: str, value: Any, line: int | None = None) -> None:
        if name not in self._fields and (value or value == 0):
            self._fields[name] = value
            if line:
                self._lines[name] = line

    def _memo(self) -> Memo:
        page, native = self._page, self._page.native
        stated = [*native.stated, *read_relations(page.layout, page.status, page.name.series)]
        memo = Memo()
        if stated:
            memo["pointers"] = pointers_of(stated)
        if native.ids:
            memo["ids"] = native.ids
            memo["id_lines"] = {link: native.lines[link] for link in native.ids}
        if page.outline.anchors:
            memo["anchors"] = list(page.outline.anchors[:_MOST_ANCHORS])
        if page.front:
            memo["front_matter"] = page.front
        return memo

    def _read_title(self) -> int:
        page = self._page
        title = next((t for t in page.titles if is_real(t, self._vocabulary)), None)
        line = title.line if title else 1
        self._set("title", title.text if title else title_from_name(page.name), line)
        stated = [("heading", t.number, t.line) for t in page.titles[:2] if t.number is not None]
        if page.native.number is not None:
            stated.insert(0, ("front matter", page.native.number, self._lines["number"]))
        self._set("number", page.name.number)
        for place, number, number_line in stated:
            if page.name.number is None:
                self._set("number", number or None, number_line)
            elif number != page.name.number:
                message = f"The {place} says {number}, but the file is number {page.name.number}."
                hint = f"Change the {place} to {page.name.number}, or rename the file."
                self._faults.append(
                    Fault("record-number-matches-title", message, hint, number_line)
                )
                break
        return line

    def _read_status(self) -> None:
        status = self._page.status
        line = status.line if status.text else None
        self._set("status", status.value, line)
        self._set("status_text", status.text, line)
        self._set("retirement_reason", status.reason, line)

    def _read_dates(self) -> None:
        layout, status, named = self._page.layout, self._page.status, self._page.name.date
        began = (
            labelled_date(layout, "date")
            or status.began
            or labelled_date(layout, "created")
            or bare_date(layout)
        )
        if not began and not named:
            began = first_change(layout) or labelled_date(layout, "updated")
        if began and not (len(began.written.readings) > 1 and named in began.written.readings):
            self._set_date("date", began)
        else:
            self._set("date", named)
            if not named and (fault := unreadable_date(layout)):
                self._faults.append(fault)
        if ended := labelled_date(layout, "ended") or status.ended:
            self._set_date("ended", ended)

    def _set_date(self, name: str, dated: Dated) -> None:
        if day := dated.written.day:
            self._set(name, day, dated.block.line)
        else:
            self._faults.append(dated.fault())

    def _read_choice(self) -> None:
        choice, fields = read_choice(self._page.layout), self._fields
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
        layout = self._page.layout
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


def _items(layout: Layout, role: str) -> Iterator[str]:
    """The names in a list, or in a line that separates them with commas."""
    for value in layout.values(role):
        text = value.text[:_LONGEST_LIST]
        if value.kind == ROW:
            text = text.partition("\t")[0]
        if says_nothing(text, layout.vocabulary) or layout.field(value):
            continue
        for item in _LIST_SEPARATOR.sub(lambda m: "\0" if m[1] else m[0], text).split("\0"):
            item = one_line(item)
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
