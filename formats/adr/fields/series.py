"""Recognises numbered proposals, such as PEPs and KEPs, by their shape and whatever their prefix.

A proposal says its own series and number: in a header key (`PEP: 8`, `kep-number: 19`), in a field
(`Proposal: SE-0296`), or in its title (`RFC 103: ...`).
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...front_matter import FrontMatter
from ...markup.outline import PARAGRAPH, Block, Outline
from ..layout import Layout
from ..names import FileName, record_folder, series_of, series_of_folder
from ..vocabulary import Vocabulary

USUAL_PREFIX = r"[A-Z]{1,5}[EI]P|RF[CD]"
"""Enhancement proposals, improvement proposals, and requests for comments or discussion."""

_HEADER = re.compile(
    r"\n{0,9}(?P<fence>(?:```\w{0,9}|<pre>)\n)?"
    r"(?P<lines>(?P<indent> {0,4})[A-Za-z][\w-]{0,30}:.*\n(?:.*\n){2,200}?)"
    r"(?(fence)(?:```|</pre>) *\n|(?=[ \t]*\n|\Z))"
)
_HEADER_LINE = re.compile(r"([A-Za-z][\w-]{0,30}):(?!//)")
_NUMBER_KEY = re.compile(r"([A-Za-z]{2,8})([-_ ]?(?:number|no)\b)?", re.I)
_CODE = re.compile(r"\[?([A-Z]{1,8})([-_ ]?)#?(\d{1,7})(?!\d)(?: ?[\]:.—–-]|$)")
_FIELD = re.compile(r"([^:\t]{1,30})[:\t]\s*(.*)")
_MOST_HEADER_LINES = 12

_RST_ROLE = re.compile(r":([a-z]{2,8}):`(?:[^`<]{0,200}<)?(\d{1,7})\b")
_TELLING_ROLES = ("summary", "status", "decision", "proposal", "rationale")
_OPENING_SECTIONS = 2


class Series(NamedTuple):
    """The series and number that a record gives itself."""

    prefix: str
    number: int
    key: str = ""
    """The header key that says so, if one does."""

    @property
    def is_usual(self) -> bool:
        return is_usual_prefix(self.prefix)


def is_usual_prefix(prefix: str) -> bool:
    return bool(re.fullmatch(USUAL_PREFIX, prefix.upper()))


def split_header(text: str, name: FileName, vocabulary: Vocabulary) -> tuple[str, str]:
    """Cuts a proposal's RFC 822 header off its text. Any other text has no such header."""
    header = _HEADER.match(text, 0, 50_000)
    if header and series_in_header(read_header(header[0]), name, vocabulary):
        return header[0], text[header.end() :]
    return "", text


def read_header(front: str) -> FrontMatter:
    """Reads the fields of what `split_header` cut off. An indented line continues a value."""
    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    if header := _HEADER.match(front):
        key = ""
        first_line = front.count("\n", 0, header.start("lines")) + 1
        for number, line in enumerate(header["lines"].split("\n"), first_line):
            line = line.removeprefix(header["indent"])
            if field := _HEADER_LINE.match(line):
                key, line = field[1], line[field.end() :]
                lines.setdefault(key, number)
            values[key] = f"{values.get(key, '')} {line.strip()}".strip()
    return FrontMatter(values, lines)


def series_in_header(header: FrontMatter, name: FileName, vocabulary: Vocabulary) -> Series | None:
    """Finds `PEP: 8`, `kep-number: 19` or `id: RFC-103` among a header's keys."""
    for key, value in header.values.items():
        text = str(value).strip() if isinstance(value, str | int) else ""
        label = _NUMBER_KEY.fullmatch(key)
        if label and text.isascii() and text.isdecimal() and len(text) < 8:
            series = Series(label[1].lower(), int(text), key)
            in_name = re.match(rf"{label[1]}[-_ ]?0*{series.number}(?!\d)", name.stem, re.I)
            # Of a usual prefix, the word "number" and the file's number, two are enough.
            signs = series.is_usual + bool(label[2]) + (series.number == name.number)
            if (in_name or signs >= 2) and _is_a_series(series, vocabulary):
                return series
        elif key.lower() == "id" and (series := _code_at_start(text, name, vocabulary)):
            return series
    return None


def series_in_text(layout: Layout, name: FileName) -> Series | None:
    """Finds the file's own number behind a prefix, in the title or in a field under it."""
    titles = [*layout.values("title"), *filter(None, [layout.title])]
    for title in titles:
        if series := _code_at_start(title.text, name, layout.vocabulary):
            return series
    for label, value in _header_fields(layout):
        if series := _code_at_start(value, name, layout.vocabulary):
            return series
        # As in `RFC PR: rust-lang/rfcs#243`.
        series = Series(label.split()[0].lower(), name.number or 0)
        is_own = name.marked and label[:2].isupper() and series.is_usual
        if is_own and _is_a_series(series, layout.vocabulary):
            return series
    return None


def series_in_path(path: str, name: FileName) -> Series | None:
    """Takes `rfcs/0103-queue.md` for RFC 103."""
    prefix = series_of_folder(record_folder(path))
    return Series(prefix, name.number) if prefix and name.number and not name.prefix else None


def _header_fields(layout: Layout) -> Iterator[tuple[str, str]]:
    lines = (line for block in layout.preamble[:_MOST_HEADER_LINES] for line in block.lines())
    for line in lines:
        if (field := _FIELD.match(line.text, 0, 200)) and field[1].strip():
            yield field[1], field[2].partition("\t")[0]


def _code_at_start(text: str, name: FileName, vocabulary: Vocabulary) -> Series | None:
    code = _CODE.match(text)
    if not code or int(code[3]) != name.number:
        return None
    series = Series(series_of(code[1]), int(code[3]))
    # In `0008-utf-8.md`, the title "UTF-8: everywhere" only repeats the subject.
    is_subject = name.subject.lower().lstrip("-_ ").startswith(series.prefix)
    is_code = series.is_usual or code[3][0] == "0" or (code[2] == "-" and not is_subject)
    return series if is_code and _is_a_series(series, vocabulary) else None


def _is_a_series(series: Series, vocabulary: Vocabulary) -> bool:
    """Tickets and tutorial steps are numbered too, and `adr` is the series that needs no name."""
    return bool(series_of(series.prefix)) and vocabulary.names.get(series.prefix) != "ticket"


def excerpt(body: str, first_line: int, vocabulary: Vocabulary) -> Outline:
    """Parses the headings of a proposal in reStructuredText, and the sections that give a field.

    Proposals are long, and over their whole text docutils would take most of a check's time.
    """
    from ...markup.restructured import parse_openings

    def is_wanted(position: int, heading: str) -> bool:
        return position < _OPENING_SECTIONS or vocabulary.role(heading) in _TELLING_ROLES

    return parse_openings(body, first_line, is_wanted)


def unparsed_paragraphs(body: str, line: int) -> Iterator[Block]:
    """Yields the paragraphs that an excerpt's mentions are sought in, with :pep:`8` as `PEP 8`."""
    for text in body.split("\n\n"):
        spelled = _RST_ROLE.sub(lambda role: f" {role[1].upper()} {role[2]} ", text)
        yield Block(PARAGRAPH, spelled, line)
        line += text.count("\n") + 2
