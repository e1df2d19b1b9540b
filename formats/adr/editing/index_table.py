"""Writes the table of a folder's records into its index page."""

import posixpath
from collections.abc import Mapping, Sequence

from ....ontology.documents import Document
from ....ontology.errors import error_at
from ...markup import ASCIIDOC, MARKDOWN, RESTRUCTURED, markup_of
from ...markup_text import asciidoc_text, markdown_cell, page_link, restructured_text
from ..names import file_name, record_folder
from ..vocabulary import Vocabulary
from .drafting import languages_of, parse_again
from .index_pages import END, START, markers
from .templates import markup_heading
from .wording import capitalised, relative_path, status_term

_ESCAPES = {MARKDOWN: markdown_cell, RESTRUCTURED: restructured_text, ASCIIDOC: asciidoc_text}
_COMMENTS = {MARKDOWN: "<!-- {} -->", RESTRUCTURED: ".. {}", ASCIIDOC: "// {}"}


def with_table(
    text: str | None,
    path: str,
    records: Sequence[Document],
    successors: Mapping[str, Sequence[Document]],
    vocabulary: Vocabulary,
) -> str:
    """Returns the page with a fresh table between its markers, or else at its end.

    None is a new page.
    """
    markup = markup_of(path)
    if text is None:
        text = markup_heading("Decisions", markup) + "\n"
    table = _Table(path, text, records, vocabulary).lines(successors)
    found = markers(text)
    if not found:
        comment = "{{/* {} */}}" if path.lower().endswith(".mdx") else _COMMENTS[markup]
        start = comment.format(f"{START} (written by `decisis index`)")
        gap = "\n" * (2 - min(2, len(text) - len(text.rstrip("\n")))) if text else ""
        return text + gap + "\n".join([start, "", *table, "", comment.format(END), ""])
    if [marker for marker, _ in found] != [START, END]:
        message = "the markers of its table are not one start and then one end."
        hint = f"Keep one line with {START}, and below it one with {END}."
        raise error_at(path, found[0][1], "bad-index", message, hint)
    lines = text.split("\n")
    (_, first), (_, last) = found
    return "\n".join([*lines[:first], "", *table, "", *lines[last - 1 :]])


class _Table:
    def __init__(
        self, path: str, text: str, records: Sequence[Document], vocabulary: Vocabulary
    ) -> None:
        self._folder = posixpath.dirname(path)
        self._markup = markup_of(path)
        self._escape = _ESCAPES[self._markup]
        self._is_sphinx = "toctree::" in text
        self._records = sorted(records, key=self._order)
        self._vocabulary = vocabulary
        models = [parse_again(record, vocabulary) for record in self._records[-3:]]
        self._language = languages_of(models, vocabulary)[0]

    def lines(self, successors: Mapping[str, Sequence[Document]]) -> list[str]:
        records = self._records
        columns = {
            "ADR": [self._escape(self._name(record)) for record in records],
            self._label("title"): [self._link(r.fields["title"], r) for r in records],
            self._label("status"): [self._status(r, successors.get(r.id, ())) for r in records],
            self._label("date"): [record.fields.get("date", "") for record in records],
        }
        rows = list(
            zip(*([name, *cells] for name, cells in columns.items() if any(cells)), strict=True)
        )
        if self._markup == RESTRUCTURED:
            cells = (
                f"   {' ' if position else '*'} - {cell}".rstrip()
                for row in rows
                for position, cell in enumerate(row)
            )
            return [".. list-table::", "   :header-rows: 1", "", *cells]
        if self._markup == ASCIIDOC:
            lines = (" ".join(f"| {cell}" for cell in row).rstrip() for row in rows)
            return ["[%header%autowidth]", "|===", *lines, "|==="]
        rows.insert(1, ("---",) * len(rows[0]))
        return [f"| {' | '.join(row)} |" for row in rows]

    def _label(self, role: str) -> str:
        labels = self._language["labels"].get(role) or self._vocabulary.shipped[0]["labels"][role]
        return capitalised(labels[0])

    def _name(self, record: Document) -> str:
        """Returns a record's number as its file gives it, behind any subfolder."""
        path = self._path(record)
        name, folder = file_name(path), record_folder(path)
        if name.number is not None:
            return posixpath.join(folder, name.prefix + name.digits)
        number = record.fields.get("number")
        return "" if number is None else posixpath.join(folder, str(number))

    def _status(self, record: Document, successors: Sequence[Document]) -> str:
        status, written = record.fields["status"], record.fields.get("status_text", "")
        if term := status_term(written, self._vocabulary, status):
            word = written[term.start : term.end]
        else:
            word = "" if status == "unknown" else self._language["status"][status][0]
        links = [self._link(self._name(s) or s.fields["title"], s) for s in successors]
        cell = self._escape(capitalised(word.lower()))
        return f"{cell} → {', '.join(links)}".lstrip() if links else cell

    def _link(self, text: str, record: Document) -> str:
        return page_link(self._escape(text), self._path(record), self._markup, self._is_sphinx)

    def _path(self, record: Document) -> str:
        return relative_path(record.text_path, self._folder)

    def _order(self, record: Document) -> tuple[str, str, bool, int, str]:
        path = self._path(record)
        name, number = file_name(path), record.fields.get("number")
        return record_folder(path), name.series, number is None, number or 0, path
