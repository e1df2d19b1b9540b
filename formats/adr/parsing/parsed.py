"""Parses one record into its header, layout, titles and status, wherever its text stands."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ....ontology.documents import Fault
from ....ontology.limits import too_deep
from ... import front_matter
from ...front_matter import FrontMatter
from ...markup import RESTRUCTURED, markup_of, parse_outline
from ...markup.outline import Outline
from ..fields.front_fields import FrontFields
from ..fields.series import (
    Series,
    excerpt,
    read_header,
    series_in_header,
    series_in_path,
    series_in_text,
    split_header,
)
from ..fields.status import Status, read_status
from ..fields.titles import Title, read_titles
from ..layout import CORE_ROLES, DATE_ROLES, FRONT_MATTER, Layout
from ..names import FileName, file_name
from ..phrases import key_of
from ..vocabulary import Vocabulary

NO_HEADER = FrontMatter({}, {})

_MERGE_MARKER = re.compile(r"^(?:(?P<start><{7})|>{7})(?: .*)?$|^(?P<fence>```|~~~)", re.M)


class ParsedRecord(NamedTuple):
    """A record before it becomes a document. Every line number in it is the file's."""

    path: str
    name: FileName
    front: str
    """Its front matter or RFC 822 header, as written."""
    body: str
    outline: Outline
    layout: Layout
    front_fields: FrontFields
    titles: list[Title]
    status: Status
    series: Series | None = None
    faults: tuple[Fault, ...] = ()
    entry_lines: range | None = None
    """Its lines, if it is one entry of a log."""
    is_row: bool = False
    """Whether it is a row of a table. Its body is then made from the cells."""
    body_path: str | None = None
    """The file that holds the body, if `path` holds only the header. Blocks have its lines."""
    is_excerpt: bool = False
    """Whether the outline leaves out most of the body, as `series.excerpt` does."""

    @property
    def first_line(self) -> int:
        return self.entry_lines[0] if self.entry_lines else 1

    @property
    def last_line(self) -> int:
        if self.entry_lines:
            return self.entry_lines[-1]
        text = self.front if self.body_path else self.front + self.body
        return text.rstrip("\n").count("\n") + 1

    @property
    def body_line(self) -> int:
        """The line on which the body starts."""
        return 1 if self.body_path else self.first_line + self.front.count("\n")

    @property
    def roles(self) -> set[str]:
        """The roles of its sections and labelled entries."""
        return self.layout.by_role.keys() | self.layout.entries.keys()

    @property
    def parts(self) -> frozenset[str]:
        """The parts that are typical of a record, as far as it has them."""
        return CORE_ROLES & self.roles

    @property
    def has_status(self) -> bool:
        return self.status.value != "unknown" or self.status.ambiguous

    @property
    def calls_itself_a_record(self) -> bool:
        extra = self.front_fields.fields.get("extra", {})
        typed = key_of(str(extra.get("type", ""))[:40]) in self.layout.vocabulary.record_names
        return typed or any(title.marked and title.number is not None for title in self.titles)


def split_front(text: str, path: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """Cuts the front matter or the RFC 822 header off a text."""
    front, body = front_matter.split(text)
    return (front, body) if front else split_header(text, file_name(path), vocabulary)


def parse_record(front: str, body: str, path: str, vocabulary: Vocabulary) -> ParsedRecord:
    """Parses a whole file as one record. Raises InputError if its front matter is broken."""
    name, first_line = file_name(path), front.count("\n") + 1
    settled_front, front_faults = _without_merge_conflicts(front, 1)
    text, faults = _without_merge_conflicts(body, first_line)
    is_fenced = front.lstrip().startswith(("---", "+++"))
    header = front_matter.read(settled_front, path) if is_fenced else read_header(settled_front)
    series = series_in_header(header, name, vocabulary)
    is_excerpt = bool(series and series.key) and markup_of(path) == RESTRUCTURED
    with _within_nesting_limit(path):
        if is_excerpt:
            outline = excerpt(text, first_line, vocabulary)
        else:
            outline = parse_outline(text, markup_of(path), first_line)
    layout = Layout(outline.blocks, vocabulary)
    series = series or series_in_text(layout, name) or series_in_path(path, name)
    parsed = from_layout(path, name, header, layout, series)
    return parsed._replace(
        front=front,
        body=body,
        outline=outline,
        faults=(*front_faults, *faults),
        is_excerpt=is_excerpt,
    )


def parse_with_header_file(
    header: FrontMatter, front: str, path: str, body: str, body_path: str, vocabulary: Vocabulary
) -> ParsedRecord:
    """Parses a record whose header is a file of its own, as `kep.yaml` is beside its README."""
    name = file_name(path)
    own_front, text = front_matter.split(body)
    with _within_nesting_limit(body_path):
        outline = parse_outline(text, markup_of(body_path), own_front.count("\n") + 1)
    layout = Layout(outline.blocks, vocabulary)
    series = series_in_header(header, name, vocabulary) or series_in_text(layout, name)
    # A finding has one file, so whatever can be at fault is read from the header alone.
    layout.entries, layout.title, layout.preamble = {}, None, []
    parsed = from_layout(path, name, header, layout, series)
    return parsed._replace(front=front, body=body, outline=outline, body_path=body_path)


def from_layout(
    path: str, name: FileName, header: FrontMatter, layout: Layout, series: Series | None = None
) -> ParsedRecord:
    """Reads the header, titles and status. The caller adds the texts."""
    if series:
        name = _in_series(name, series)
    front_fields = FrontFields(header, layout, name.series, series.key if series else "")
    if series and series.key:
        _prefer_header(layout)
    titles, status = read_titles(layout, name), read_status(layout, name.series)
    outline = Outline(layout.blocks)
    return ParsedRecord(path, name, "", "", outline, layout, front_fields, titles, status, series)


@contextmanager
def _within_nesting_limit(path: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise too_deep(path, None) from None


def _in_series(name: FileName, series: Series) -> FileName:
    if not name.identified and (digits := re.search(r"\d+", name.stem)):
        name = FileName(name.stem, name.stem[: digits.start()], digits[0], series.number)
    return name._replace(series=name.series or series.prefix)


def _prefer_header(layout: Layout) -> None:
    """Lets the header alone give the status and dates.

    In a proposal's long text, "Status" or "Date" is usually about its subject.
    """
    for roles in (("status",), DATE_ROLES):
        in_header = {
            role: entries
            for role in roles
            if (entries := [e for e in layout.entries.get(role, ()) if e.place == FRONT_MATTER])
        }
        if in_header:
            for role in roles:
                layout.entries.pop(role, None)
            layout.entries |= in_header


def _without_merge_conflicts(text: str, first_line: int) -> tuple[str, list[Fault]]:
    """Blanks each conflict that a merge left behind, since neither side can be believed."""
    if "<<<<<<<" not in text:
        return text, []
    pieces, faults = [], []
    position, start, in_code, line = 0, None, False, first_line
    for marker in _MERGE_MARKER.finditer(text):
        if marker["fence"]:
            in_code = in_code if start is not None else not in_code
        elif marker["start"] and not in_code:
            start = marker.start() if start is None else start
        elif start is not None:
            line += text.count("\n", position, start)
            message = "It holds an unresolved merge conflict, of which neither side is read."
            faults.append(Fault("record-merge-resolved", message, "Resolve the conflict.", line))
            length = text.count("\n", start, marker.end())
            pieces += text[position:start], "\n" * length
            position, start, line = marker.end(), None, line + length
    return "".join(pieces) + text[position:], faults
